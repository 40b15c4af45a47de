//! Runs each folder of lit tests as one test: `cargo test --test lit c/scope`.

use std::path::{Path, PathBuf};

use atomcc_tests::{bin_dir, llvm};
use libtest_mimic::{Arguments, Failed, Trial};

// These two are the same as in lit.cfg.py.
const SUFFIXES: &[&str] = &["c", "cpp", "cu", "hip", "ll", "mlir", "test"];
const EXCLUDES: &[&str] = &["Inputs", "harness"];

fn main() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let mut trials = vec![];
    collect(root, root, &mut trials);
    let mut arguments = Arguments::from_args();
    // lit uses every core by itself.
    arguments.test_threads = Some(1);
    libtest_mimic::run(&arguments, trials).exit();
}

fn collect(root: &Path, folder: &Path, trials: &mut Vec<Trial>) {
    let entries = folder.read_dir().expect("the tests can be listed");
    let mut paths: Vec<_> = entries.map(|it| it.expect("the tests can be listed").path()).collect();
    paths.sort();
    let (folders, mut files): (Vec<_>, Vec<_>) = paths.into_iter().partition(|it| it.is_dir());
    files.retain(|file| {
        file.extension().is_some_and(|it| SUFFIXES.iter().any(|suffix| it == *suffix))
    });
    if !files.is_empty() {
        let name = folder.strip_prefix(root).expect("it is under the root").display().to_string();
        trials.push(Trial::test(name, move || lit(&files)));
    }
    for folder in folders.iter().filter(|it| !EXCLUDES.iter().any(|name| it.ends_with(name))) {
        collect(root, folder, trials);
    }
}

fn lit(files: &[PathBuf]) -> Result<(), Failed> {
    let done = llvm("lit")
        .args(["--succinct", "--verbose", "--no-progress-bar"])
        .arg(format!("-Dbin={}", bin_dir().display()))
        .arg(concat!("-Dllvm=", env!("LLVM_BIN_DIR")))
        .args(files)
        .output()?;
    let report = String::from_utf8_lossy(&done.stdout) + String::from_utf8_lossy(&done.stderr);
    if done.status.success() { Ok(()) } else { Err(report.into()) }
}
