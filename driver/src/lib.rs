//! The compiler drivers: they find Clang and the plugin, respell our flags, and become Clang.
//!
//! Nothing here may use LLVM: to load it twice would add to every compile.

mod arguments;
mod clang;
mod plugin;
mod response_file;

use std::env;
use std::ffi::OsString;
use std::io::{self, Write};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::process::CommandExt;
use std::process::{Command, ExitCode};

use anyhow::{Context, Result};

/// Whether to act as `clang` or as `clang++`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Language {
    C,
    Cxx,
}

/// Replaces this process with Clang. Returns only for `--print-plugin` or an error.
pub fn run(language: Language) -> ExitCode {
    match become_clang(language, env::args_os().skip(1).collect()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            let name = if language == Language::C { "atomcc" } else { "atomcxx" };
            eprintln!("{name}: error: {error:#}");
            ExitCode::FAILURE
        }
    }
}

fn become_clang(language: Language, given: Vec<OsString>) -> Result<()> {
    let plugin = plugin::find()?;
    if given.iter().any(|argument| argument == "--print-plugin") {
        return Ok(io::stdout().write_all(&[plugin.as_os_str().as_bytes(), b"\n"].concat())?);
    }
    let clang = clang::find(&plugin)?;
    let error = Command::new(&clang).args(arguments::for_clang(language, &plugin, given)).exec();
    Err(error).with_context(|| format!("cannot run {}", clang.display()))
}
