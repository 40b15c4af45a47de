//! Shell completions and man pages, made from the definition of the command line.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::{Args, Command};
use clap_complete::Shell;

use crate::output;

#[derive(Args)]
pub struct Completions {
    shell: Shell,
}

#[derive(Args)]
pub struct ManPages {
    folder: PathBuf,
}

impl Completions {
    pub fn run(self, mut atomtool: Command) -> Result<ExitCode> {
        let mut script = vec![];
        clap_complete::generate(self.shell, &mut atomtool, "atomtool", &mut script);
        output::print(&script).map(|()| ExitCode::SUCCESS)
    }
}

impl ManPages {
    pub fn run(self, atomtool: Command) -> Result<ExitCode> {
        clap_mangen::generate_to(atomtool, &self.folder)
            .with_context(|| format!("cannot write to {}", self.folder.display()))?;
        Ok(ExitCode::SUCCESS)
    }
}
