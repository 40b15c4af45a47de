//! Builds `runtime/` into an archive for each architecture.
//!
//! rustc is seldom installed with more than the host's target. So it compiles the crate, with the
//! parts of `core` that it uses, to one module, and Clang compiles that for the other targets.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, thread};

use atomcc_toolchain::{Llvm, fail};
use xxhash_rust::xxh3::{Xxh3, xxh3_128};

const ARCHITECTURES: [&str; 3] = ["x86_64", "aarch64", "riscv64"];

/// The function attributes that name the host or its conventions.
const OF_THE_HOST: [&str; 4] = ["target-cpu", "target-features", "tune-cpu", "probe-stack"];

/// Writes `runtime-ARCHITECTURE.a`. It is empty for an architecture that this LLVM cannot build.
pub fn build(llvm: &Llvm, sources: &Path, out: &Path) {
    println!("cargo::rerun-if-changed={}", sources.display());
    let ir = compile(sources, out);
    fs::write(out.join("portable.ll"), portable(&ir)).expect("OUT_DIR is writable");
    thread::scope(|jobs| {
        for architecture in ARCHITECTURES {
            jobs.spawn(move || {
                let archive = out.join(format!("runtime-{architecture}.a"));
                fs::write(&archive, "").expect("OUT_DIR is writable");
                if let Err(fault) = pack(llvm, architecture, out, &archive) {
                    let warning = format!("there will be no runtime for {architecture}: {fault}");
                    if env::var_os("ATOMCC_WERROR").is_some() {
                        fail(&warning);
                    }
                    println!("cargo::warning={warning}");
                }
                let digest = xxh3_128(&fs::read(&archive).expect("it was written"));
                println!("cargo::rustc-env=ATOMCC_RUNTIME_{architecture}={digest:032x}");
            });
        }
    });
}

/// Leaves the host's object in `runtime.o`, and gives its IR.
fn compile(sources: &Path, out: &Path) -> String {
    let status = Command::new(env::var_os("RUSTC").expect("Cargo sets RUSTC"))
        .current_dir(sources)
        .args(["lib.rs", "--edition=2024", "--crate-name=runtime", "--crate-type=staticlib"])
        .args(["--cfg=standalone", "-Copt-level=2", "-Cpanic=abort", "-Ccodegen-units=1"])
        // rustc only brings in `core` if it is also asked to link.
        .args(["-Clto=fat", "--emit=llvm-ir,obj,link", "--out-dir"])
        .arg(out)
        .env("ATOMCC_RUNTIME_BUILD", format!("{:x}", digest(sources) as u32))
        .status();
    // A failing status makes Cargo show what rustc printed.
    assert!(status.is_ok_and(|status| status.success()), "the runtime did not build");
    fs::read_to_string(out.join("runtime.ll")).expect("rustc wrote it")
}

fn digest(path: &Path) -> u64 {
    let entries = path.read_dir().into_iter().flatten().flatten();
    let mut children: Vec<PathBuf> = entries.map(|entry| entry.path()).collect();
    children.sort();
    let mut hasher = Xxh3::new();
    hasher.update(&fs::read(path).unwrap_or_default());
    children.iter().for_each(|child| hasher.update(&digest(child).to_le_bytes()));
    hasher.digest()
}

fn portable(ir: &str) -> String {
    let names_host = |word: &str| OF_THE_HOST.iter().any(|key| word.contains(key));
    let is_kept = |line: &&str| {
        let chooses_syntax = line.starts_with("module asm") && line.contains("_syntax");
        !line.starts_with("target ") && !chooses_syntax
    };
    let without_host = |line: &str| {
        let is_attributes = line.starts_with("attributes #");
        let words = line.split(' ').filter(|word| !(is_attributes && names_host(word)));
        words.collect::<Vec<_>>().join(" ") + "\n"
    };
    ir.lines().filter(is_kept).map(without_host).collect()
}

/// The host's is rustc's own object, since a later rustc may write IR that this LLVM cannot read.
fn pack(llvm: &Llvm, architecture: &str, out: &Path, archive: &Path) -> Result<(), String> {
    let tool = |name, package| {
        let mut command = Command::new(llvm.program(name, package));
        command.current_dir(out);
        command
    };
    let object = &format!("atomcc-runtime-{architecture}.o");
    let is_host = architecture == env::consts::ARCH;
    if !is_host {
        run(tool("clang", "clang-22")
            .args(["--no-default-config", &format!("--target={architecture}-linux-gnu")])
            .args(["-O1", "-fPIC", "-w", "-c", "portable.ll", "-o", object])
            .args((architecture == "aarch64").then_some("-mno-outline-atomics")))?;
    }
    // Nothing may clash with another Rust library in the program, or show in a shared library.
    run(tool("llvm-objcopy", "llvm-22")
        .args(["--strip-debug", "--wildcard", "--keep-global-symbol=__atomcc_*"])
        .arg("--set-symbol-visibility=__atomcc_*=hidden")
        .args([if is_host { "runtime.o" } else { object }, object]))?;
    fs::remove_file(archive).expect("it was written");
    run(tool("llvm-ar", "llvm-22").arg("rcsD").arg(archive).arg(object))
}

fn run(command: &mut Command) -> Result<(), String> {
    let output = command.output().map_err(|error| format!("{command:?}: {error}"))?;
    let errors = String::from_utf8_lossy(&output.stderr);
    let first_error = || errors.lines().next().unwrap_or("a tool failed").to_owned();
    output.status.success().then_some(()).ok_or_else(first_error)
}
