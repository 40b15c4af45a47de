//! `atomtool profile`: says which atomics took a program's time, and what to do about each.
//!
//! | Module | Job |
//! |---|---|
//! | [`file`] | Reads what one process wrote |
//! | [`merge`] | Makes [`site`]s of that, with [`cells`], [`sharing`] and [`names`] |
//! | [`advice`] | Chooses each site's [`cure`], by [`cost`] and [`gain`] |
//! | [`report`] | Has the results, which [`text`] and [`html`] show |

mod advice;
mod cells;
mod cost;
mod cure;
mod file;
mod gain;
mod html;
mod merge;
mod names;
mod report;
mod sharing;
mod site;
mod summary;
mod text;
mod wording;

use std::env;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use clap::Args;

use self::file::Process;
use self::merge::Merger;
use self::report::Report;
use crate::output;
use crate::reporting::Format;

#[derive(Args)]
pub struct Profile {
    /// What runs of a program built with -fatomic-profile wrote; several are merged
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
    /// What to write to standard output
    #[arg(long, default_value = "text", value_parser = Format::other_than(Format::Sarif))]
    format: Format,
}

impl Profile {
    pub fn run(self) -> Result<ExitCode> {
        let mut merger = Merger::default();
        for path in &self.files {
            let mut process = Process::read(path)?;
            if let Ok(here) = env::current_dir() {
                process.shorten_paths(&here);
            }
            merger.add(path.display().to_string(), &process);
        }
        let report = Report::of(&merger.profile);
        let shown = match self.format {
            Format::Text => text::render(&report, output::is_coloured()),
            Format::Json => format!("{:#}\n", serde_json::to_value(&report)?),
            Format::Html => html::render(&report, &merger.profile),
            Format::Sarif => unreachable!("the command line refuses it"),
        };
        output::print(shown.as_bytes()).map(|()| ExitCode::SUCCESS)
    }
}
