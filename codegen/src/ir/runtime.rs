//! What the passes that call `runtime/` have in common.

use inkwell::GlobalVisibility;
use inkwell::module::Module;
use inkwell::types::FunctionType;
use inkwell::values::FunctionValue;

use crate::llvm;

/// Before any constructor of the program's.
const PRIORITY: u32 = 1;

/// Whether there is a runtime for the module's target.
pub fn exists_for(module: &Module) -> bool {
    let triple = llvm::triple(module);
    let is_known = ["x86_64-", "aarch64-", "riscv64-"].iter().any(|arch| triple.starts_with(arch));
    is_known && triple.contains("-linux") && !triple.ends_with("x32") && !triple.ends_with("ilp32")
}

/// Has the program call a tool's `entry` as it starts. `false` if the module does so already.
pub fn start(module: &Module, entry: &str) -> bool {
    let is_new = module.get_function(entry).is_none();
    if is_new {
        let signature = module.get_context().void_type().fn_type(&[], false);
        llvm::add_constructor(declare(module, entry, signature), PRIORITY);
    }
    is_new
}

pub fn declare<'ctx>(
    module: &Module<'ctx>,
    entry: &str,
    signature: FunctionType<'ctx>,
) -> FunctionValue<'ctx> {
    let function = module.add_function(entry, signature, None);
    function.as_global_value().set_visibility(GlobalVisibility::Hidden);
    llvm::add_attribute(function, "nounwind");
    function
}
