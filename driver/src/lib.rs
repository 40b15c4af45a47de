//! The compiler drivers: they find Clang and the plugin, respell our flags, and become Clang.
//!
//! Nothing here may use LLVM: to load it twice would add to every compile.

mod arguments;
mod cache;
mod clang;
mod language;
mod link;
pub mod plugin;
pub mod response_file;
mod warning_log;

use std::env;
use std::ffi::OsString;
use std::io::{self, Write};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Command, ExitCode, Output, Stdio};

use anyhow::{Context, Result};

pub use crate::language::Language;

/// Clang with the plugin, for a program that runs compiles of its own.
pub struct Driver {
    clang: PathBuf,
    plugin: PathBuf,
}

impl Driver {
    pub fn find() -> Result<Self> {
        let plugin = plugin::find()?;
        Ok(Self { clang: clang::find(&plugin)?, plugin })
    }

    /// What `atomcc` runs for arguments that lead to no link.
    pub fn command(&self, language: Language, given: &[OsString]) -> Command {
        let mut command = Command::new(&self.clang);
        command.args(arguments::for_clang(language, &self.plugin, given));
        command
    }
}

/// Replaces this process with Clang, unless there is something to add to what Clang prints.
pub fn run(language: Language) -> ExitCode {
    let given: Vec<_> = env::args_os().skip(1).collect();
    run_clang(language, &given).unwrap_or_else(|error| {
        let name = if language == Language::C { "atomcc" } else { "atomcxx" };
        eprintln!("{name}: error: {error:#}");
        ExitCode::FAILURE
    })
}

fn run_clang(language: Language, given: &[OsString]) -> Result<ExitCode> {
    let plugin = plugin::find()?;
    if given.iter().any(|argument| argument == "--print-plugin") {
        io::stdout().write_all(&[plugin.as_os_str().as_bytes(), b"\n"].concat())?;
        return Ok(ExitCode::SUCCESS);
    }
    io::stdout().write_all(arguments::completions(given).as_bytes())?;
    let clang = clang::find(&plugin)?;
    let mut arguments = arguments::for_clang(language, &plugin, given);
    let end_of_options = arguments.iter().position(|word| word == "--").unwrap_or(arguments.len());
    let link_options = link::options(&clang, &plugin, &arguments);
    arguments.splice(end_of_options..end_of_options, link_options);

    let mut command = Command::new(&clang);
    let _open_for_clang = warning_log::offer(&mut command);
    let cannot_run = || format!("cannot run {}", clang.display());
    let status = if cache::is_asking(given) {
        let status = command.args(cache::with_line_markers(arguments)).status();
        let status = status.with_context(cannot_run)?;
        if status.success() {
            cache::stamp(given, &[&plugin, &clang])?;
        }
        status
    } else if given == ["--version"] {
        let done = command.args(arguments).stderr(Stdio::inherit()).output();
        let Output { status, mut stdout, .. } = done.with_context(cannot_run)?;
        let (version, digest) = (env!("CARGO_PKG_VERSION"), plugin::digest(&plugin)?);
        writeln!(stdout, "atomcc {version} (plugin {digest})")?;
        io::stdout().write_all(&stdout)?;
        status
    } else {
        return Err(command.args(arguments).exec()).with_context(cannot_run);
    };
    Ok(if status.success() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
