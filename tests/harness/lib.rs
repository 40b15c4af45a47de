//! What the tests that run atomcc's programs have in common.

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

/// The folder of the programs under test, which are first brought up to date: `cargo test` by
/// itself builds no plugin.
pub fn bin_dir() -> &'static Path {
    static BUILT: LazyLock<PathBuf> = LazyLock::new(|| {
        let test = env::current_exe().expect("the test has a path");
        let folder = test.ancestors().nth(2).expect("tests lie in target/PROFILE/deps");
        let name = folder.file_name().expect("the folder is named for its profile");
        let mut cargo = Command::new(env!("CARGO"));
        // What Cargo tells a test about its package would look like a change to the build scripts.
        for (variable, _) in env::vars_os() {
            let text = variable.to_string_lossy();
            if text.starts_with("CARGO_PKG_")
                || text.starts_with("CARGO_MANIFEST_")
                || text == "OUT_DIR"
            {
                cargo.env_remove(variable);
            }
        }
        cargo.args(["build", "--quiet", "--workspace", "--profile"]);
        output(cargo.arg(if name == "debug" { "dev".as_ref() } else { name }));
        folder.into()
    });
    &BUILT
}

/// One of our programs.
pub fn program(name: &str) -> Command {
    Command::new(bin_dir().join(name))
}

/// One of LLVM's programs, such as `clang` or `llc`.
pub fn llvm(name: &str) -> Command {
    Command::new(Path::new(env!("LLVM_BIN_DIR")).join(name))
}

/// What `command` prints. It must succeed.
#[track_caller]
pub fn output(command: &mut Command) -> String {
    let done = command.output().unwrap_or_else(|error| panic!("cannot run {command:?}: {error}"));
    let errors = String::from_utf8_lossy(&done.stderr);
    assert!(done.status.success(), "{command:?} failed: {}\n{errors}", done.status);
    String::from_utf8_lossy(&done.stdout).into_owned()
}
