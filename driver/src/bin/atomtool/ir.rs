//! `atomtool verify` and `atomtool lower`.

use std::cell::Cell;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Result, bail};
use atomcc_codegen::{Retarget, Unit};
use atomcc_pragma::hint::HintFormat;
use atomcc_rules::model::{Diagnostic, Severity};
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
        if !succeeds(&name, |show| unit.lower(self.hints.format(), self.remarks, show)) {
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
    let with_lines = located.map(|ir| Unit::open(&name, ir, retarget)).transpose()?;
    let verified = with_lines.as_ref().unwrap_or(&unit);
    Ok(succeeds(&name, |show| verified.verify(hints.format(), show)).then_some((name, unit)))
}

/// Prints what `work` finds, remarks first, and returns whether none of it is an error.
fn succeeds(input: &str, work: impl FnOnce(&dyn Fn(&[Diagnostic]))) -> bool {
    let failed = Cell::new(false);
    work(&|findings| {
        let (remarks, faults): (Vec<_>, Vec<_>) =
            findings.iter().partition(|finding| finding.severity == Severity::Remark);
        output::report(
            &remarks.iter().chain(&faults).map(|finding| line(input, finding)).collect::<String>(),
        );
        failed.set(failed.get() || faults.iter().any(|fault| fault.severity == Severity::Error));
    });
    !failed.get()
}

fn line(input: &str, finding: &Diagnostic) -> String {
    let place = finding.location.as_ref().map_or_else(|| input.into(), ToString::to_string);
    format!("{place}: {}: {}\n", finding.severity, Diagnostic { location: None, ..finding.clone() })
}
