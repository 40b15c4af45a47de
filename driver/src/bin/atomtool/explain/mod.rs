//! `atomtool explain`: compiles, and shows the decisions that the compiles made.

mod cell;
mod comparison;
mod compile;
mod database;
mod machine;
mod modules;
mod outline;
mod plan;
mod refusal;
mod report;
mod retarget;
mod text;
mod unit;
mod wording;

use std::env;
use std::ffi::OsString;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::Args;

use self::compile::Compiler;
use self::database::Project;
use self::report::Report;
use self::retarget::Processor;
use self::unit::Unit;
use crate::output;
use crate::reporting::{Format, GateOptions, Tool, html, sarif};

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

impl Explain {
    pub fn run(self) -> Result<ExitCode> {
        let here = env::current_dir().context("cannot find the current folder")?;
        let gate = self.gate.open(Tool::Explain)?;
        let compiler = Compiler::find(self.format == Format::Html)?;
        let Project { mut units, omissions, stand_ins: _stand_ins } = match &self.project {
            Some(path) => Project::read(path)?,
            None => {
                let units = self.files.iter().map(|file| Unit::of_file(&here, file)).collect();
                Project { units, ..Project::default() }
            }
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

        let _modules = modules::precompile(&compiler, &mut units)?;
        let outcomes = compiler.compile_all(&units);
        let report = Report::gather(&here, units.iter().zip(outcomes), omissions);
        let outline = outline::of(&report);
        let verdict = gate.judge(&outline);
        let coloured = output::is_coloured();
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
