use std::env;
use std::path::Path;
use std::process::Command;

use atomcc_toolchain::{Llvm, fail};

fn main() {
    let llvm = Llvm::find();
    llvm.require_header("clang/Frontend/FrontendPluginRegistry.h", "libclang-22-dev");
    // Nothing refers to the objects that register the plugin, so the linker must be told to keep them.
    llvm.shim("shim").link_lib_modifier("+whole-archive").compile("atomcc_clang_shim");
    leave_clang_to_the_host(&llvm);
    llvm.link_llvm();
    llvm.set_run_path();
}

/// `opt` aborts if it loads Clang's library, since both define one command-line option. So the
/// plugin does not link it, and its references to Clang are weak.
fn leave_clang_to_the_host(llvm: &Llvm) {
    let out = env::var_os("OUT_DIR").expect("Cargo sets OUT_DIR");
    let status = Command::new(llvm.program("llvm-objcopy", "llvm-22"))
        .args(["--wildcard", "--weaken-symbol=_Z*5clang*"])
        .arg(Path::new(&out).join("libatomcc_clang_shim.a"))
        .status();
    if !status.is_ok_and(|it| it.success()) {
        fail("llvm-objcopy could not weaken the shim's references to Clang");
    }
}
