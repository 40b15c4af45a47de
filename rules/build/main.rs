//! Turns each rule file into Rust.

mod matcher;

use std::path::Path;
use std::process::Command;
use std::{env, fs};

use atomcc_toolchain::{Llvm, fail};

const TARGETS: [&str; 5] = ["X86", "AArch64", "RiscV", "Amdgpu", "Nvptx"];

fn main() {
    let tblgen = Llvm::find().program("llvm-tblgen", "llvm-22");
    let out = env::var_os("OUT_DIR").expect("Cargo sets OUT_DIR");
    println!("cargo::rerun-if-changed=targets");
    for target in TARGETS {
        let code = matcher::generate(&read_records(&tblgen, target));
        fs::write(Path::new(&out).join(format!("{target}.rs")), code).expect("OUT_DIR is writable");
    }
}

fn read_records(tblgen: &Path, target: &str) -> serde_json::Value {
    let output = Command::new(tblgen)
        .args(["--dump-json", "-I", "targets", &format!("targets/{target}.td")])
        .output()
        .unwrap_or_else(|error| fail(&format!("cannot run {}: {error}", tblgen.display())));
    if !output.status.success() {
        fail(
            String::from_utf8_lossy(&output.stderr).lines().next().unwrap_or("llvm-tblgen failed"),
        );
    }
    serde_json::from_slice(&output.stdout).expect("llvm-tblgen writes JSON")
}
