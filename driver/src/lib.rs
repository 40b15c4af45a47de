//! The compiler drivers: they find Clang and the plugin, respell our flags, and become Clang.
//!
//! Nothing here may use LLVM: to load it twice would add to every compile.

mod arguments;
mod cache;
mod clang;
mod command_line;
mod config;
mod link;
mod name;
pub mod plugin;
pub mod response_file;
mod runtime;
mod scan;
mod warning_log;

use std::env;
use std::ffi::OsString;
use std::io::{self, Write};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode, Output, Stdio};

use anyhow::{Context, Result};

use crate::clang::Clang;
pub use crate::command_line::CommandLine;
pub use crate::name::{Language, Name};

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

    /// What `atomcc` runs in `folder` for arguments that lead to no link. The command line must be
    /// kept until the command has run.
    pub fn command(
        &self,
        name: &Name,
        given: &[OsString],
        folder: &Path,
    ) -> Result<(Command, CommandLine)> {
        let clang = Clang::new(self.clang.clone(), name.clone(), given);
        let line = CommandLine::new(&clang, Some(&self.plugin), given, folder)?;
        let mut command = clang.command();
        command.args(&line.arguments);
        Ok((command, line))
    }
}

/// Replaces this process with Clang, unless there is something to add to what Clang prints.
pub fn run(language: Language) -> ExitCode {
    let mut words = env::args_os();
    let name = Name::parse(words.next().unwrap_or_default().as_ref(), language);
    let own = if name.language == Language::C { "atomcc" } else { "atomcxx" };
    run_clang(name, &words.collect::<Vec<_>>()).unwrap_or_else(|error| {
        eprintln!("{own}: error: {error:#}");
        ExitCode::FAILURE
    })
}

/// Replaces this process with `clang-scan-deps`.
pub fn scan_dependencies() -> ExitCode {
    let Err(error) = scan::run(&env::args_os().skip(1).collect::<Vec<_>>());
    eprintln!("atomcc: error: {error:#}");
    ExitCode::FAILURE
}

fn run_clang(name: Name, given: &[OsString]) -> Result<ExitCode> {
    let plugin = plugin::find()?;
    if given.iter().any(|argument| argument == "--print-plugin") {
        return print_path(&plugin);
    }
    io::stdout().write_all(arguments::completions(given).as_bytes())?;
    let flat = response_file::flatten(given);
    let clang = Clang::new(clang::find(&plugin)?, name, flat.as_deref().unwrap_or(given));
    let mut line = CommandLine::new(&clang, Some(&plugin), given, Path::new(""))?;
    if let Some(at) = line.arguments.iter().position(|argument| argument == "--print-runtime") {
        line.arguments[at] = "-print-target-triple".into();
        let done = clang.command().args(&line.arguments).stderr(Stdio::inherit()).output();
        let triple = done.with_context(|| clang.cannot_run())?.stdout;
        return print_path(&runtime::find(String::from_utf8_lossy(&triple).trim())?);
    }
    let link = link::plan(&clang, &plugin, &line.arguments, &line.words)?;
    line.add(link.options);

    let mut command = clang.command();
    if link.loss.is_some_and(|loss| !loss.announce(&mut command)) {
        return Ok(ExitCode::FAILURE);
    }
    let _open_for_clang = warning_log::offer(&mut command);
    let (arguments, cannot_run) = (&line.arguments, || clang.cannot_run());
    let status = if cache::is_asking(given) {
        let status = command.args(cache::with_line_markers(arguments)).status();
        let status = status.with_context(cannot_run)?;
        if status.success() {
            cache::stamp(given, [&plugin, &clang.path].into_iter().chain(&line.files))?;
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

fn print_path(path: &Path) -> Result<ExitCode> {
    io::stdout().write_all(&[path.as_os_str().as_bytes(), b"\n"].concat())?;
    Ok(ExitCode::SUCCESS)
}
