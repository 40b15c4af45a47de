//! The layout assertions, as the real compilers take them.

use std::fs;
use std::process::Command;

use atomcc_toolchain::Llvm;
use atomcc_toolchain::layout::assertions;

const DESCRIPTION: &str = "// A comment.\n\
    STRUCT(Job, 8, 4)\nFIELD(Job, Count, 0, 4)\nFIELD(Job, PrintsIRNow, 4, 1)\n\n\
    ENUM(Level, 1)\nVALUE(Level, Note, 0)\nVALUE(Level, Error, 1) // Another.";
const CPP: &str = "struct Job { unsigned Count; bool PrintsIRNow; };
    enum class Level : unsigned char { Note, Error };";
const RUST: &str = "#[repr(C)] pub struct Job { count: u32, prints_ir_now: bool }
    #[repr(u8)] pub enum Level { Note, Error }";

/// Expects the compiler to accept `types`, and to refuse it after any one of the edits.
#[track_caller]
fn check(compiler: &[&str], types: &str, assertions: &str, edits: &[(&str, &str)]) {
    let folder = tempfile::tempdir().unwrap();
    let compiles = |types: &str, assertions: &str| {
        fs::write(folder.path().join("input"), format!("{types}\n{assertions}")).unwrap();
        let mut command = Command::new(compiler[0]);
        command.args(&compiler[1..]).arg("input").current_dir(&folder);
        command.output().unwrap().status.success()
    };
    assert!(compiles(types, assertions), "{assertions}");
    for (from, to) in edits {
        let edited = types.replace(from, to);
        assert!(compiles(&edited, "") && !compiles(&edited, assertions), "{edited}");
    }
}

#[test]
fn a_change_in_cpp_alone_does_not_compile() {
    let clang = Llvm::find().program("clang++", "clang-22");
    let compiler = [clang.to_str().unwrap(), "-std=c++17", "-fsyntax-only", "-xc++"];
    let edits = [
        ("unsigned Count; bool PrintsIRNow;", "bool PrintsIRNow; unsigned Count;"),
        ("bool", "short"),
        ("Now;", "Now, InPadding;"),
        ("unsigned char", "int"),
        ("Note, Error", "Error, Note"),
        ("Error", "Error, Fatal"),
    ];
    check(&compiler, CPP, &assertions(DESCRIPTION).unwrap().cpp, &edits);
}

#[test]
fn a_change_in_rust_alone_does_not_compile() {
    let compiler = ["rustc", "--edition=2024", "--crate-type=lib", "--emit=metadata"];
    let edits = [
        ("count: u32, prints_ir_now: bool", "prints_ir_now: bool, count: u32"),
        ("bool", "u16"),
        ("bool", "bool, in_padding: bool"),
        ("u8", "i32"),
        ("Note, Error", "Error, Note"),
        ("Error", "Error, Fatal"),
    ];
    check(&compiler, RUST, &assertions(DESCRIPTION).unwrap().rust, &edits);
}

#[test]
fn a_bad_line_is_named() {
    let error = |description| assertions(description).unwrap_err();
    assert!(error("\nSTRUCT(Job, 8)").starts_with("2: expected STRUCT("));
    assert_eq!(error("VALUE(Level, Note, 0)"), "1: Note does not follow its type, Level");
}
