//! Compiles the C++ shim.

use atomcc_toolchain::Llvm;

fn main() {
    let llvm = Llvm::find();
    llvm.shim("shim").compile("atomcc_audit_shim");
    llvm.link_llvm();
    llvm.set_run_path();
}
