//! `atomtool explain`: compiles, and shows the decisions that the compiles made.

mod comparison;
mod compile;
mod database;
mod outline;
mod report;
mod retarget;
mod table;
mod text;
mod wording;

use std::env;
use std::ffi::OsString;
use std::io::{self, IsTerminal};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result};
use atomcc::Language;
use clap::{Args, ValueEnum};

use self::compile::{Compiler, Unit};
use self::report::Report;
use self::retarget::Processor;
use crate::output;
use crate::reporting::{GateOptions, Tool, html, sarif};

#[derive(Args)]
pub struct Explain {
    /// Source files
    #[arg(value_name = "FILE", required_unless_present = "project")]
    files: Vec<PathBuf>,
    /// Explain every file of this compile_commands.json, or of the one in this folder
    #[arg(short, value_name = "BUILD_DIR", conflicts_with = "files")]
    project: Option<PathBuf>,
    /// What to write to standard output
    #[arg(long, value_enum, default_value_t = Format::Text)]
    format: Format,
    /// Compile for each of these processors, as in gfx90a,gfx942,sm_80
    #[arg(long, value_name = "CPU", value_delimiter = ',', value_parser = Processor::named)]
    compare: Vec<Processor>,
    #[command(flatten)]
    gate: GateOptions,
    /// Arguments for atomcc; with -p, they follow each file's own
    #[arg(last = true, value_name = "CLANG_ARGS")]
    arguments: Vec<OsString>,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Format {
    Text,
    Json,
    Sarif,
    Html,
}

impl Explain {
    pub fn run(self) -> Result<ExitCode> {
        let here = env::current_dir().context("cannot find the current folder")?;
        let gate = self.gate.open(Tool::Explain)?;
        let compiler = Compiler::find(self.format == Format::Html)?;
        let mut units = match &self.project {
            Some(path) => database::read(path)?,
            None => (self.files.iter())
                .map(|file| Unit {
                    folder: here.clone(),
                    file: file.clone(),
                    compiler: Language::C.into(),
                    // A name that starts with a hyphen is no option.
                    arguments: vec![PathBuf::from(".").join(file).into()],
                    processor: None,
                })
                .collect(),
        };
        for unit in &mut units {
            unit.add_arguments(&self.arguments, self.project.is_none());
        }
        if !self.compare.is_empty() {
            units = units
                .iter()
                .flat_map(|unit| self.compare.iter().map(|target| target.retarget(unit)))
                .collect();
        }

        let outcomes = compiler.compile_all(&units);
        let report = Report::gather(&here, units.iter().zip(outcomes));
        let outline = outline::of(&report);
        let verdict = gate.judge(&outline);
        let coloured = io::stdout().is_terminal()
            && env::var_os("NO_COLOR").is_none_or(|value| value.is_empty());
        let shown = match self.format {
            Format::Text if self.compare.is_empty() => text::render(&report, coloured),
            Format::Text => comparison::render(&report, coloured),
            Format::Json => format!("{:#}\n", serde_json::to_value(&report)?),
            Format::Sarif => sarif::render(&outline, &verdict),
            Format::Html => html::render(&outline),
        };
        output::print(shown.as_bytes())?;
        Ok(verdict.conclude())
    }
}
