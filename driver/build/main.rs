//! Records which Clang the programs are for, and builds what they carry.

mod runtime;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use atomcc_toolchain::{Llvm, fail};
use xxhash_rust::xxh3::xxh3_128;

fn main() {
    let llvm = Llvm::find();
    println!(
        "cargo::rustc-env=ATOMCC_BUILT_FOR_CLANG={}",
        llvm.program("clang", "clang-22").display()
    );
    println!("cargo::rustc-env=ATOMCC_BUILT_FOR_VERSION={}", llvm.version);
    for (whose, folder) in ["USER", "SYSTEM"].map(|whose| (whose, config_folder(&llvm, whose))) {
        println!("cargo::rustc-env=ATOMCC_CONFIG_{whose}_DIR={}", folder.unwrap_or_default());
    }
    llvm.set_run_path();

    let (workspace, out) = (path("CARGO_MANIFEST_DIR").with_file_name(""), path("OUT_DIR"));
    runtime::build(&llvm, &workspace.join("runtime/src"), &out);
    // `cargo test -p atomcc` and the like also leave the plugin out, but install nothing.
    let is_development = path("PROFILE") == Path::new("debug") && out.starts_with(&workspace);
    let embeds = !cfg!(feature = "separate-plugin") && !is_development;
    let plugin = if embeds { build_plugin(&workspace, &out) } else { vec![] };
    println!("cargo::rustc-env=ATOMCC_EMBEDDED_DIGEST={:032x}", xxh3_128(&plugin));
    fs::write(out.join("embedded"), plugin).expect("OUT_DIR is writable");
}

/// Where Clang was built to look for configuration files, besides its own folder.
fn config_folder(llvm: &Llvm, whose: &str) -> Option<String> {
    let header = llvm.bin_dir().with_file_name("include/clang/Config/config.h");
    let text = fs::read_to_string(header).ok()?;
    let (_, rest) = text.split_once(&format!("#define CLANG_CONFIG_FILE_{whose}_DIR \""))?;
    let folder = rest.split('"').next().filter(|folder| !folder.is_empty())?;
    let base = if whose == "SYSTEM" { llvm.bin_dir() } else { PathBuf::new() };
    Some(base.join(folder).display().to_string())
}

/// Cargo cannot yet make a program depend on a shared library, so this runs a second Cargo.
fn build_plugin(workspace: &Path, out: &Path) -> Vec<u8> {
    let (folder, target, profile) = (out.join("plugin"), path("TARGET"), path("PROFILE"));
    let status = Command::new(path("CARGO"))
        .current_dir(workspace)
        .args(["build", "--locked", "--package", "atomcc-frontend", "--target"])
        .arg(&target)
        .args((profile == Path::new("release")).then_some("--release"))
        // The first Cargo holds the locks of its own folders.
        .env("CARGO_TARGET_DIR", &folder)
        .env("CARGO_BUILD_BUILD_DIR", &folder)
        .env_remove("RUSTC_WORKSPACE_WRAPPER")
        .status();
    // A failing status makes Cargo show what the second one printed.
    assert!(status.is_ok_and(|it| it.success()), "the plugin did not build");

    for source in ["Cargo.lock", "Cargo.toml", "codegen", "frontend", "pragma", "rules"] {
        println!("cargo::rerun-if-changed={}", workspace.join(source).display());
    }
    let plugin = folder.join(target).join(profile).join("libatomcc_plugin.so");
    fs::read(&plugin).unwrap_or_else(|error| fail(&format!("{}: {error}", plugin.display())))
}

fn path(variable: &str) -> PathBuf {
    env::var_os(variable).unwrap_or_else(|| panic!("Cargo sets {variable}")).into()
}
