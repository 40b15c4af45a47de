//! What the passes that call `runtime/` have in common.

use inkwell::module::Module;

use crate::llvm;

/// Whether there is a runtime for the module's target.
pub fn exists_for(module: &Module) -> bool {
    let triple = llvm::triple(module);
    let is_known = ["x86_64-", "aarch64-", "riscv64-"].iter().any(|arch| triple.starts_with(arch));
    is_known && triple.contains("-linux") && !triple.ends_with("x32") && !triple.ends_with("ilp32")
}
