use atomcc_toolchain::Llvm;

fn main() {
    let llvm = Llvm::find();
    llvm.require_header("clang/Frontend/FrontendPluginRegistry.h", "libclang-22-dev");
    // Nothing refers to the objects that register the plugin, so the linker must be told to keep them.
    llvm.shim("shim").link_lib_modifier("+whole-archive").compile("atomcc_clang_shim");
    llvm.link_clang();
    llvm.link_llvm();
    llvm.set_run_path();
}
