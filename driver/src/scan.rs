//! Stands in for `clang-scan-deps`, which CMake runs on C++20 sources with the compiler's arguments.
//!
//! The scanner has a Clang of its own, which knows neither our flags nor our macro. CMake prefers a
//! scanner that lies beside the compiler, and so finds this one.

use std::convert::Infallible;
use std::ffi::OsString;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result};

use crate::clang::{self, Clang};
use crate::command_line::CommandLine;
use crate::name::{Language, Name};

/// Becomes the real scanner. A command for another compiler is passed on as it is.
pub fn run(given: &[OsString]) -> Result<Infallible> {
    let scanner = clang::scanner();
    let mut command = Command::new(&scanner);
    let compiler_at = given.iter().position(|word| word == "--").map_or(given.len(), |at| at + 1);
    let (own, compile) = given.split_at(compiler_at);
    command.args(own);
    let _open_for_scanner = match compile.first().and_then(|compiler| our_name(compiler.as_ref())) {
        Some(name) => {
            let clang = Clang::new(clang::untried(), name, &[]);
            let line = CommandLine::new(&clang, None, &compile[1..], Path::new(""))?;
            command.arg(clang.alias()).arg("-D__ATOMCC__").args(&line.arguments);
            Some(line)
        }
        None => {
            command.args(compile);
            None
        }
    };
    Err(command.exec())
        .with_context(|| format!("cannot run {} (from clang-tools-22)", scanner.display()))
}

/// What the compiler's name says, if it leads to one of our drivers.
fn our_name(compiler: &Path) -> Option<Name> {
    let real = clang::on_path(compiler).unwrap_or_else(|| compiler.into()).canonicalize().ok()?;
    let is = |own: &str| {
        let mut names = [&real, compiler].into_iter().filter_map(Path::file_name);
        names.any(|name| name.to_string_lossy().contains(own))
    };
    let language =
        if is("atomcxx") { Language::Cxx } else { is("atomcc").then_some(Language::C)? };
    Some(Name::parse(compiler, language))
}
