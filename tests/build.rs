use atomcc_toolchain::Llvm;

fn main() {
    let llvm = Llvm::find();
    println!("cargo::rustc-env=LLVM_BIN_DIR={}", llvm.bin_dir().display());
    llvm.set_run_path();
}
