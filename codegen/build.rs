//! Compiles the C++ shim, and `combine`'s routines to bitcode.

use std::env;
use std::path::Path;
use std::process::Command;

use atomcc_toolchain::{Llvm, fail};

/// The name, target and kind of storage of each build of the routines. One that makes no system
/// calls serves every architecture with pointers of its width.
const ROUTINES: [(&str, &str, &str); 7] = [
    ("x86-64", "x86_64-linux-gnu", "SYSTEM_CALLS"),
    ("aarch64", "aarch64-linux-gnu", "SYSTEM_CALLS"),
    ("riscv", "riscv64-linux-gnu", "SYSTEM_CALLS"),
    ("large-pool-64", "riscv64-none-elf", "LARGE_POOL"),
    ("large-pool-32", "riscv32-none-elf", "LARGE_POOL"),
    ("small-pool-64", "riscv64-none-elf", "SMALL_POOL"),
    ("small-pool-32", "riscv32-none-elf", "SMALL_POOL"),
];

fn main() {
    let llvm = Llvm::find();
    llvm.shim("shim").compile("atomcc_codegen_shim");
    llvm.link_llvm();
    llvm.set_run_path();
    compile_routines(&llvm.program("clang", "clang-22"));
}

fn compile_routines(clang: &Path) {
    println!("cargo::rerun-if-changed=routines");
    let out = env::var_os("OUT_DIR").expect("Cargo sets OUT_DIR");
    for (name, target, storage) in ROUTINES {
        let mut command = Command::new(clang);
        command
            .args(["--no-default-config", "-std=c23", "-Wall", "-Wextra", "-O1", "-ffreestanding"])
            .args(["-fno-strict-aliasing", "-fno-stack-protector", "-fvisibility=hidden"])
            .args(["-fno-unroll-loops", "-fno-ident", "-emit-llvm", "-c", "routines/accumulator.c"])
            .args(env::var_os("ATOMCC_WERROR").map(|_| "-Werror"))
            .args([format!("--target={target}"), format!("-D{storage}")])
            .arg("-o")
            .arg(Path::new(&out).join(format!("{name}.bc")));
        if !command.status().is_ok_and(|status| status.success()) {
            fail(&format!("{command:?} failed"));
        }
    }
}
