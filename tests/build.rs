use atomcc_toolchain::Llvm;

fn main() {
    println!("cargo::rustc-env=LLVM_BIN_DIR={}", Llvm::find().bin_dir().display());
}
