//! `atomtool check`, and the way that it and `migrate` report.

use std::env;
use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::Result;
use atomcc_source_tools::{Error, Message, Source, check, for_each_source, render};

use crate::output;

#[derive(clap::Args)]
pub struct Check {
    /// Source files, and folders to search for those that Git does not ignore
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
}

impl Check {
    pub fn run(self) -> Result<ExitCode> {
        let mut is_clean = true;
        let work = |source: &Source| Ok(rendered(source, &check(source)?));
        for (path, result) in for_each_source(&self.paths, work) {
            is_clean &= result.as_ref().is_ok_and(String::is_empty);
            match result {
                Ok(findings) => show(&findings),
                Err(error) => refuse(&path, &error),
            }
        }
        Ok(if is_clean { ExitCode::SUCCESS } else { ExitCode::FAILURE })
    }
}

pub fn rendered(source: &Source, messages: &[Message]) -> String {
    let wants_colour = || env::var_os("NO_COLOR").is_none_or(|value| value.is_empty());
    render(source, messages, !messages.is_empty() && io::stderr().is_terminal() && wants_colour())
}

/// Writes what [`rendered`] gave, whose only control characters are its own colours.
pub fn show(messages: &str) {
    io::stderr().write_all(messages.as_bytes()).ok();
}

pub fn refuse(path: &Path, error: &Error) {
    output::report(&format!("atomtool: error: {}: {error}\n", path.display()));
}
