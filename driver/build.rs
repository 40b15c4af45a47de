use atomcc_toolchain::Llvm;

fn main() {
    let llvm = Llvm::find();
    println!(
        "cargo::rustc-env=ATOMCC_BUILT_FOR_CLANG={}",
        llvm.program("clang", "clang-22").display()
    );
    println!("cargo::rustc-env=ATOMCC_BUILT_FOR_VERSION={}", llvm.version);
    llvm.set_run_path();
}
