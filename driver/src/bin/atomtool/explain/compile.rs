//! Runs the compiles, as far as their last decision.
//!
//! Clang plans each command line (`-###`). Of its jobs only the compiler proper runs, once for each
//! side and architecture, and with no output but the plugin's report. So nothing needs an assembler
//! or a linker, and nothing is written outside a temporary folder.

use std::collections::HashMap;
use std::ffi::{OsStr, OsString};
use std::fs;
use std::num::NonZero;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, OnceLock};
use std::thread;

use anyhow::{Context, Result, bail, ensure};
use atomcc::{Driver, Name, response_file};
use atomcc_codegen::record::Compile;
use indicatif::{ProgressBar, ProgressFinish};

use crate::interrupt::{self, Scratch};

/// One command line.
#[derive(Clone)]
pub struct Unit {
    pub folder: PathBuf,
    pub file: PathBuf,
    pub compiler: Name,
    pub arguments: Vec<OsString>,
    /// The column of a comparison that it is for.
    pub processor: Option<String>,
}

/// What a unit's compiles decided, and what stopped them.
#[derive(Default)]
pub struct Outcome {
    pub compiles: Vec<Compile>,
    pub failure: Option<String>,
}

pub struct Compiler {
    driver: Driver,
    lists_ir: bool,
    /// The one job of each command line met so far, by what its files share.
    plans: Mutex<HashMap<Vec<OsString>, Job>>,
}

type Job = Vec<OsString>;

/// Options to take out of a command line.
pub struct Unwanted {
    pub flags: &'static [&'static str],
    /// Each with the argument after it.
    pub pairs: &'static [&'static str],
    pub prefixes: &'static [&'static str],
}

/// What would keep Clang's driver from planning one plain compile for each side.
const OTHER_GOALS: Unwanted = Unwanted {
    flags: &["-c", "-S", "-E", "-M", "-MM", "-MD", "-MMD", "-fsyntax-only", "-emit-llvm", "-###"],
    pairs: &["-o", "-MF", "-MQ", "-MT"],
    prefixes: &["-save-temps", "--save-temps", "-fembed-bitcode"],
};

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

impl Unit {
    /// `-x` applies to the files after it, so a file that was named alone stays last.
    pub fn add_arguments(&mut self, more: &[OsString], before_file: bool) {
        let end = self.arguments.iter().position(|it| it == "--").unwrap_or(self.arguments.len());
        let at = if before_file { 0 } else { end };
        self.arguments.splice(at..at, response_file::flatten(more).unwrap_or_else(|| more.into()));
    }
}

impl Compiler {
    pub fn find(lists_ir: bool) -> Result<Self> {
        Ok(Self { driver: Driver::find()?, lists_ir, plans: Mutex::default() })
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
                    let failure = self.compile(unit, &mut compiles).err();
                    Outcome { compiles, failure: failure.map(|error| format!("{error:#}")) }
                });
                bar.inc(1);
            }
        };
        let cores = thread::available_parallelism().map_or(1, NonZero::get);
        thread::scope(|scope| (0..cores.min(units.len())).for_each(|_| _ = scope.spawn(work)));
        outcomes.into_iter().map(|slot| slot.into_inner().unwrap_or_default()).collect()
    }

    /// Planning takes as long as a small compile, so files with the same flags share a plan.
    fn plan(&self, unit: &Unit, scratch: &Path) -> Result<Vec<Job>> {
        let mut arguments: Vec<OsString> = vec!["-###".into(), "-c".into(), "-w".into()];
        arguments.extend(OTHER_GOALS.remove_from(&unit.arguments));
        let source = unit.folder.join(&unit.file).canonicalize().ok();
        let shared = arguments.split_last().and_then(|(input, flags)| {
            (unit.folder.join(input).canonicalize().ok()? == source?).then_some(())?;
            let compiler = unit.compiler.for_clang();
            let kind = [unit.folder.as_os_str(), &compiler, Path::new(input).extension()?];
            Some((input, [&kind.map(OsString::from), flags].concat()))
        });
        let known = |key| self.plans.lock().ok()?.get(key).cloned();
        if let Some((input, key)) = &shared
            && let Some(mut job) = known(key)
        {
            job.pop();
            // A profile knows static functions by this name.
            let name = Path::new(input).file_name().unwrap_or_default();
            job.extend(["-main-file-name".into(), name.into(), (*input).clone()]);
            return Ok(vec![job]);
        }
        let (mut command, _line) = self.driver.command(&unit.compiler, &arguments, &unit.folder)?;
        let plan = run(&mut command, &unit.folder, scratch)?;
        let jobs = jobs_in(&plan);
        if let (Some((input, key)), [job]) = (shared, &jobs[..])
            && job.last() == Some(input)
            && let Ok(mut plans) = self.plans.lock()
        {
            plans.insert(key, job.clone());
        }
        Ok(jobs)
    }

    fn compile(&self, unit: &Unit, compiles: &mut Vec<Compile>) -> Result<()> {
        let scratch = Scratch::new()?;
        let run = |command: &mut Command| run(command, &unit.folder, scratch.path());
        let jobs = self.plan(unit, scratch.path())?;
        ensure!(!jobs.is_empty(), "Clang does not take it for a source file");

        let report = scratch.path().join("report");
        let outputs: Vec<_> = jobs.iter().filter_map(|job| value_of(job, "-o")).collect();
        let reads_source = |job: &&Vec<OsString>| {
            job.get(1).is_some_and(|word| word == "-cc1")
                && job.iter().any(|word| ACTIONS.iter().any(|action| word == action))
                && job.last().is_some_and(|input| !outputs.contains(&input))
        };
        for job in jobs.iter().filter(reads_source) {
            let mut words = SIDE_FILES.remove_from(&without_cmake_pch(job));
            words.push(joined("-fmodules-cache-path=", &scratch.path().join("modules")));
            // OpenMP's device side reads the host's IR, which is a temporary file.
            let output = value_of(job, "-o").filter(|to| Path::new(to).starts_with(scratch.path()));
            if output.is_some()
                && jobs.iter().any(|other| value_of(other, "-fopenmp-host-ir-file-path") == output)
            {
                run(Command::new(&words[0]).args(&words[1..]))?;
            }
            let mut words = POSTPONING.remove_from(&words);
            words.retain(|word| !ACTIONS.iter().any(|action| word == action));
            // Names make IR easier to read.
            words.retain(|word| !self.lists_ir || word != "-discard-value-names");
            let mut command = Command::new(&words[0]);
            command.args(&words[1..]).arg("-emit-llvm-only");
            command.arg("-plugin-arg-atomcc").arg(joined("report=", &report));
            if self.lists_ir {
                command.args(["-plugin-arg-atomcc", "report-ir"]);
            }
            run(&mut command)?;
            let written = fs::read(&report).context("the plugin wrote no report")?;
            compiles
                .push(serde_json::from_slice(&written).context("cannot read the plugin's report")?);
            fs::remove_file(&report)?;
        }
        Ok(())
    }
}

impl Unwanted {
    pub fn remove_from(&self, words: &[OsString]) -> Vec<OsString> {
        let (mut kept, mut words) = (Vec::new(), words.iter());
        while let Some(word) = words.next() {
            let is_in = |names: &[&str]| names.iter().any(|name| word == name);
            if word.as_bytes().starts_with(b"-X") || word == "-mllvm" {
                kept.extend([word].into_iter().chain(words.next()).cloned());
            } else if is_in(self.pairs) {
                words.next();
            } else if !is_in(self.flags)
                && !self.prefixes.iter().any(|it| word.as_bytes().starts_with(it.as_bytes()))
            {
                kept.push(word.clone());
            }
        }
        kept
    }
}

/// Each job of a plan is a line of quoted words, and a word may hold line breaks.
fn jobs_in(plan: &[u8]) -> Vec<Job> {
    let (mut jobs, mut job) = (Vec::new(), Vec::new());
    let (mut quoted, mut escaped) = (false, false);
    for line in plan.split_inclusive(|&byte| byte == b'\n') {
        if !quoted && !line.starts_with(b" \"") {
            continue;
        }
        for &byte in line {
            quoted ^= byte == b'"' && !escaped;
            escaped = byte == b'\\' && !escaped;
        }
        job.extend(line);
        if !quoted {
            jobs.push(response_file::split(&job));
            job.clear();
        }
    }
    jobs
}

/// CMake names a precompiled header and then its source. The first may not be built, or not by us.
fn without_cmake_pch(job: &[OsString]) -> Vec<OsString> {
    let source = value_of(job, "-include-pch").map(|pch| Path::new(pch).with_extension(""));
    let has_source =
        job.windows(2).any(|w| w[0] == "-include" && source.as_deref() == Some(w[1].as_ref()));
    let pairs: &[_] = if has_source { &["-include-pch"] } else { &[] };
    Unwanted { flags: &[], pairs, prefixes: &[] }.remove_from(job)
}

/// Gives what the command printed on standard error, which is also the error if it fails.
fn run(command: &mut Command, folder: &Path, scratch: &Path) -> Result<Vec<u8>> {
    command.current_dir(folder).env("TMPDIR", scratch).stdin(Stdio::null());
    let done = interrupt::output(command)
        .with_context(|| format!("cannot run Clang in {}", folder.display()))?;
    if !done.status.success() {
        let printed = String::from_utf8_lossy(&done.stderr);
        // A plan starts with Clang's version, and goes on with its jobs.
        let is_plan = command.get_args().any(|word| word == "-###");
        let lines = printed.lines().filter(|line| !is_plan || line.contains("error: "));
        let message = lines.collect::<Vec<_>>().join("\n");
        bail!("it does not compile ({})\n{message}", done.status);
    }
    Ok(done.stderr)
}

pub fn value_of<'a>(words: &'a [OsString], option: &str) -> Option<&'a OsString> {
    words.windows(2).rev().find(|pair| pair[0] == option).map(|pair| &pair[1])
}

fn joined(option: &str, path: &Path) -> OsString {
    [option.as_ref(), path.as_os_str()].join(OsStr::new(""))
}
