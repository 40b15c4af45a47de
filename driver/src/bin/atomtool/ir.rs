//! `atomtool verify` and `atomtool lower`.

use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Result, bail};
use atomcc_codegen::lower::Remark;
use atomcc_codegen::standalone::{Retarget, Unit};
use atomcc_codegen::{Diagnostic, Location, Severity};
use atomcc_pragma::hint::HintFormat;
use clap::Args;

use crate::input::Input;
use crate::output;

#[derive(Args)]
pub struct Verify {
    /// A .ll, .bc or .mlir file, or - for standard input
    file: PathBuf,
    #[command(flatten)]
    target: TargetFlags,
    #[command(flatten)]
    hints: HintFlags,
}

#[derive(Args)]
pub struct Lower {
    /// A .ll, .bc or .mlir file, or - for standard input
    file: PathBuf,
    #[command(flatten)]
    target: TargetFlags,
    #[command(flatten)]
    hints: HintFlags,
    /// Write the IR here instead of to standard output
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,
    /// Say on standard error what each atomic and each cache hint became, and why
    #[arg(long)]
    remarks: bool,
}

#[derive(Args)]
struct TargetFlags {
    /// The target triple, in place of the module's
    #[arg(long, value_name = "TRIPLE")]
    target: Option<String>,
    /// The processor, in place of each function's
    #[arg(long)]
    cpu: Option<String>,
    /// Features to add or remove, as in +lse,-outline-atomics
    #[arg(long, allow_hyphen_values = true)]
    features: Option<String>,
}

#[derive(Args)]
struct HintFlags {
    /// How !mem.cache_hint numbers operands [default: as the module declares, or else rfc]
    #[arg(long, value_name = "FORMAT", value_parser = ["rfc", "llvm23"])]
    cache_hint_format: Option<String>,
}

impl HintFlags {
    fn format(&self) -> Option<HintFormat> {
        let name = self.cache_hint_format.as_deref()?;
        Some(if name == "rfc" { HintFormat::Rfc } else { HintFormat::Llvm23 })
    }
}

impl Verify {
    pub fn run(self) -> Result<ExitCode> {
        let is_valid = open_verified(&self.file, self.target, &self.hints)?.is_some();
        Ok(if is_valid { ExitCode::SUCCESS } else { ExitCode::FAILURE })
    }
}

impl Lower {
    pub fn run(self) -> Result<ExitCode> {
        let Some((name, unit)) = open_verified(&self.file, self.target, &self.hints)? else {
            return Ok(ExitCode::FAILURE);
        };
        if !unit.has_target() {
            bail!("{name} has no target triple: name one with --target");
        }
        let mut remarks = String::new();
        let mut note = |it: Remark| {
            remarks += &line(&name, it.location().as_ref(), "remark", &it.function(), it.text);
        };
        let (errors, hints) = unit.lower_hints(self.hints.format(), || {
            unit.lower(if self.remarks { Some(&mut note) } else { None })
        });
        for it in hints.iter().filter(|_| self.remarks) {
            remarks += &line(&name, it.location.as_ref(), "remark", &it.function, &it.to_string());
        }
        output::report(&remarks);
        if !report(&name, &errors) {
            return Ok(ExitCode::FAILURE);
        }
        let destination = self.output.as_deref().unwrap_or(Path::new("-"));
        output::write(destination, |to| unit.print(to))?;
        Ok(ExitCode::SUCCESS)
    }
}

/// The input's name and its module; `None` after the verifier's errors.
fn open_verified(
    file: &Path,
    flags: TargetFlags,
    hints: &HintFlags,
) -> Result<Option<(String, Unit)>> {
    let input = Input::read(file)?;
    let name = input.name.clone();
    let retarget = Retarget { triple: flags.target, cpu: flags.cpu, features: flags.features };
    // MLIR's lines come as debug info, which is for the findings and not for the output.
    let located = input.is_mlir.then(|| input.located_ir()).transpose()?;
    let unit = Unit::open(&name, input.into_ir()?, retarget.clone())?;
    let findings = match located {
        Some(ir) => Unit::open(&name, ir, retarget)?.verify(hints.format()),
        None => unit.verify(hints.format()),
    };
    Ok(report(&name, &findings).then_some((name, unit)))
}

/// Prints the findings, and returns whether none is an error.
fn report(input: &str, findings: &[Diagnostic]) -> bool {
    let lines = (findings.iter())
        .map(|it| line(input, it.location.as_ref(), it.severity, &it.function, &it.message));
    output::report(&lines.collect::<String>());
    findings.iter().all(|it| it.severity != Severity::Error)
}

fn line(
    input: &str,
    at: Option<&Location>,
    label: impl Display,
    function: &str,
    text: &str,
) -> String {
    let place = at.map_or_else(|| input.into(), ToString::to_string);
    format!("{place}: {label}: in function '{function}': {text}\n")
}
