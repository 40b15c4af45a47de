//! Runs the compiles, as far as their last decision.
//!
//! Clang plans each command line (`-###`). Of its jobs only the compiler proper runs, once for each
//! side and architecture, and its backend only for the HTML page. So nothing needs a linker, and
//! nothing is written outside a temporary folder.

use std::ffi::OsString;
use std::fs;
use std::num::NonZero;
use std::path::Path;
use std::process::Command;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

use anyhow::{Context, Result, ensure};
use atomcc_codegen::record::Compile;
use indicatif::{ProgressBar, ProgressFinish};

use super::machine::{self, MachineCode};
use super::plan::{Job, Planner, run};
use super::refusal::Refusals;
use super::unit::{Unit, Unwanted, joined, value_of};
use crate::interrupt::Scratch;

/// A compile's decisions, and its code if that was asked for.
type Compiled = (Compile, Option<MachineCode>);

/// What a unit's compiles decided, and what stopped them.
#[derive(Default)]
pub struct Outcome {
    pub compiles: Vec<Compiled>,
    pub failure: Option<String>,
    /// Another compiler's flags that Clang refused.
    pub set_aside: Vec<OsString>,
}

pub struct Compiler {
    planner: Planner,
    refusals: Refusals,
    lists_code: bool,
}

/// What a compiler job makes.
const ACTIONS: &[&str] =
    &["-emit-obj", "-S", "-emit-llvm", "-emit-llvm-bc", "-emit-pch", "-emit-module-interface"];

/// The files that a compiler job writes beside its output, or gets from jobs that are not run.
const SIDE_FILES: Unwanted = Unwanted {
    flags: &["-fcolor-diagnostics", "-gno-column-info"],
    pairs: &[
        "-dependency-file",
        "-dependency-dot",
        "-diagnostic-log-file",
        "-fcuda-include-gpubinary",
        "-header-include-file",
        "-module-dependency-dir",
        "-opt-record-file",
        "-serialize-diagnostic-file",
        "-split-dwarf-file",
        "-split-dwarf-output",
        "-stack-usage-file",
    ],
    prefixes: &[
        "-coverage-data-file=",
        "-coverage-notes-file=",
        "-fembed-offload-object=",
        "-fmodule-output=",
        "-fmodules-cache-path=",
        "-fthin-link-bitcode=",
        "-ftime-trace",
        "-stats-file=",
        // These would hide where the source is.
        "-fdebug-compilation-dir=",
        "-fdebug-prefix-map=",
        "-ffile-compilation-dir=",
        "-fmacro-prefix-map=",
    ],
};

/// What would leave decisions to a later step.
const POSTPONING: Unwanted = Unwanted {
    flags: &["-disable-llvm-passes", "-flto", "-ffat-lto-objects"],
    pairs: &["-o"],
    prefixes: &["-flto="],
};

impl Compiler {
    pub fn find(lists_code: bool) -> Result<Self> {
        Ok(Self { planner: Planner::find()?, refusals: Refusals::default(), lists_code })
    }

    /// On every core, with a progress bar on a terminal.
    pub fn compile_all(&self, units: &[Unit]) -> Vec<Outcome> {
        let bar = ProgressBar::new(units.len() as u64).with_finish(ProgressFinish::AndClear);
        let outcomes: Vec<_> = units.iter().map(|_| OnceLock::new()).collect();
        let next = AtomicUsize::new(0);
        let work = || {
            loop {
                let index = next.fetch_add(1, Ordering::Relaxed);
                let Some(unit) = units.get(index) else { return };
                outcomes[index].get_or_init(|| {
                    let mut compiles = Vec::new();
                    let (failure, set_aside) = self.refusals.work_around(unit, |unit| {
                        compiles.clear();
                        self.compile(unit, &mut compiles)
                    });
                    Outcome { compiles, failure, set_aside }
                });
                bar.inc(1);
            }
        };
        let cores = thread::available_parallelism().map_or(1, NonZero::get);
        thread::scope(|scope| (0..cores.min(units.len())).for_each(|_| _ = scope.spawn(work)));
        outcomes.into_iter().map(|slot| slot.into_inner().unwrap_or_default()).collect()
    }

    /// Writes a C++ module's interface, if it compiles.
    pub fn precompile(&self, unit: &Unit, output: &Path) {
        self.refusals.work_around(unit, |unit| {
            let scratch = Scratch::new()?;
            let jobs = self.planner.plan(unit, scratch.path())?;
            let job = jobs.first().context("Clang does not take it for a source file")?;
            let mut command = without_goal(&SIDE_FILES.remove_from(&without_cmake_pch(job)));
            command.args(["-emit-module-interface", "-o"]).arg(output);
            run(&mut command, &unit.folder, scratch.path()).map(drop)
        });
    }

    fn compile(&self, unit: &Unit, compiles: &mut Vec<Compiled>) -> Result<()> {
        let scratch = Scratch::new()?;
        let run = |command: &mut Command| run(command, &unit.folder, scratch.path());
        let jobs = self.planner.plan(unit, scratch.path())?;
        ensure!(!jobs.is_empty(), "Clang does not take it for a source file");

        let outputs: Vec<_> = jobs.iter().filter_map(|job| value_of(job, "-o")).collect();
        let reads_source = |job: &&Vec<OsString>| {
            job.get(1).is_some_and(|word| word == "-cc1")
                && job.iter().any(|word| ACTIONS.iter().any(|action| word == action))
                && job.last().is_some_and(|input| !outputs.contains(&input))
        };
        for job in jobs.iter().filter(reads_source) {
            let mut words = SIDE_FILES.remove_from(&without_cmake_pch(job));
            words.push(joined("-fmodules-cache-path=", scratch.path().join("modules")));
            // OpenMP's device side reads the host's IR, which is a temporary file.
            let output = value_of(job, "-o").filter(|to| Path::new(to).starts_with(scratch.path()));
            if output.is_some()
                && jobs.iter().any(|other| value_of(other, "-fopenmp-host-ir-file-path") == output)
            {
                run(Command::new(&words[0]).args(&words[1..]))?;
            }
            compiles.push(self.run_job(words, unit, scratch.path())?);
        }
        Ok(())
    }

    fn run_job(&self, mut job: Job, unit: &Unit, scratch: &Path) -> Result<Compiled> {
        let (report, object) = (scratch.join("report"), scratch.join("object"));
        job.extend(["-plugin-arg-atomcc".into(), joined("report=", &report)]);
        if self.lists_code {
            // Names make IR easier to read.
            job.retain(|word| word != "-discard-value-names");
            job.extend(["-plugin-arg-atomcc".into(), "report-ir".into()]);
        }
        let decide = |goal: &[&str]| -> Result<Compile> {
            fs::write(&report, "")?;
            run(without_goal(&job).args(goal).arg("-o").arg(&object), &unit.folder, scratch)?;
            let written = fs::read(&report)?;
            ensure!(!written.is_empty(), "the plugin wrote no report");
            serde_json::from_slice(&written).context("cannot read the plugin's report")
        };
        let code = match self.lists_code.then(|| decide(machine::goal(&job))) {
            None => None,
            Some(Ok(compile)) => {
                let has_atomics = !compile.atomics.is_empty() || !compile.accesses.is_empty();
                return Ok((compile, has_atomics.then(|| MachineCode::read(&object))));
            }
            // If only the backend fails, there are decisions to show.
            Some(Err(error)) => Some(MachineCode::missing(format!("{error:#}"))),
        };
        Ok((decide(&["-emit-llvm-only"])?, code))
    }
}

/// A compiler job that is yet to be told what to make, and where.
fn without_goal(job: &[OsString]) -> Command {
    let mut words = POSTPONING.remove_from(job);
    words.retain(|word| !ACTIONS.iter().any(|action| word == action));
    let mut command = Command::new(&words[0]);
    command.args(&words[1..]);
    command
}

/// CMake names a precompiled header and then its source. The first may not be built, or not by us.
fn without_cmake_pch(job: &[OsString]) -> Vec<OsString> {
    let source = value_of(job, "-include-pch").map(|pch| Path::new(pch).with_extension(""));
    let has_source =
        job.windows(2).any(|w| w[0] == "-include" && source.as_deref() == Some(w[1].as_ref()));
    let pairs: &[_] = if has_source { &["-include-pch"] } else { &[] };
    Unwanted { flags: &[], pairs, prefixes: &[] }.remove_from(job)
}
