//! `atomtool migrate`.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use atomcc_source_tools::{Source, Spelling, diff, for_each_source, migrate};

use crate::check::{refuse, rendered, show};
use crate::output;

#[derive(clap::Args)]
pub struct Migrate {
    /// The spelling to end up with
    #[arg(long, value_name = "SPELLING")]
    to: Target,
    /// Replace the files, rather than print a diff
    #[arg(long)]
    write: bool,
    /// Source files, and folders to search for those that Git does not ignore
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Target {
    /// #pragma clang atomic
    Pragma,
    /// [[clang::atomic]]
    Attribute,
}

impl Migrate {
    pub fn run(self) -> Result<ExitCode> {
        let to = match self.to {
            Target::Pragma => Spelling::Pragma,
            Target::Attribute => Spelling::Attribute,
        };
        let work = |source: &Source| {
            let migration = migrate(source, to)?;
            let shown = migration.rewritten.as_ref().filter(|_| !self.write);
            let diff = shown.map_or(vec![], |new| diff(source, new));
            Ok((rendered(source, &migration.left), diff, migration))
        };
        let (mut rewritten, mut left, mut failed) = (0, 0, false);
        for (path, result) in for_each_source(&self.paths, work) {
            let Ok((messages, diff, migration)) = result.inspect_err(|why| refuse(&path, why))
            else {
                failed = true;
                continue;
            };
            output::print(&diff)?;
            show(&messages);
            left += migration.left.len();
            let new = migration.rewritten.filter(|_| self.write);
            match new.map_or(Ok(()), |bytes| output::write_file(&path, |to| to.write_all(&bytes))) {
                Ok(()) => rewritten += migration.rewritten_blocks,
                Err(error) => {
                    output::report(&format!("atomtool: error: {error:#}\n"));
                    failed = true;
                }
            }
        }
        let blocks = if rewritten == 1 { "block" } else { "blocks" };
        let verb = if self.write { "rewritten" } else { "to rewrite" };
        output::report(&format!("{rewritten} {blocks} {verb}, {left} left\n"));
        Ok(if failed || left > 0 { ExitCode::FAILURE } else { ExitCode::SUCCESS })
    }
}
