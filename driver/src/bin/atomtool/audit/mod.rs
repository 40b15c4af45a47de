//! `atomtool audit`: lists the atomics of finished code.

mod outline;
mod text;
mod wording;

use std::env;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::Result;
use atomcc_audit::{Options, Report, Unread};
use atomcc_codegen::record::VERSION;
use clap::Args;

use crate::output;
use crate::reporting::{Failure, Format, GateOptions, Tool, html, sarif};

#[derive(Args)]
pub struct Audit {
    /// Objects, archives, programs, shared libraries, cubins, fatbins or PTX
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
    /// What to write to standard output
    #[arg(long, value_enum, default_value_t = Format::Text)]
    format: Format,
    /// Show each atomic's instructions: its loop, and the fences around it
    #[arg(long)]
    listing: bool,
    #[command(flatten)]
    gate: GateOptions,
}

impl Audit {
    pub fn run(self) -> Result<ExitCode> {
        let gate = self.gate.open(Tool::Audit)?;
        let options = Options { listings: self.listing || self.format == Format::Html };
        let (mut report, mut failures) = (Report::default(), vec![]);
        for path in &self.files {
            match atomcc_audit::read_file(path, options) {
                Ok(part) => report.append(part),
                Err(error) => {
                    let file = path.display().to_string();
                    report.unread.push(Unread::object(&file, &error));
                    failures.push(Failure { file, message: error.to_string() });
                }
            }
        }
        if let Ok(here) = env::current_dir() {
            shorten_paths(&mut report, &here);
        }

        let outline = outline::of(&report, failures);
        let verdict = gate.judge(&outline);
        let shown = match self.format {
            Format::Text => text::render(&report),
            Format::Json => {
                let mut json = serde_json::to_value(&report)?;
                json["version"] = VERSION.into();
                format!("{json:#}\n")
            }
            Format::Sarif => sarif::render(&outline, &verdict),
            Format::Html => html::render(&outline),
        };
        output::print(shown.as_bytes())?;
        Ok(verdict.conclude())
    }
}

/// Names the source files beneath `folder` from there.
fn shorten_paths(report: &mut Report, folder: &Path) {
    for site in &mut report.sites {
        for file in site.frames.iter_mut().map(|frame| &mut frame.file).chain(&mut site.file) {
            if let Ok(relative) = Path::new(file).strip_prefix(folder) {
                *file = relative.display().to_string();
            }
        }
    }
}
