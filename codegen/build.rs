use atomcc_toolchain::Llvm;

fn main() {
    let llvm = Llvm::find();
    llvm.link_llvm();
    llvm.set_run_path();
}
