//! Asks Clang's driver which jobs a command line leads to (`-###`).

use std::collections::HashMap;
use std::ffi::OsString;
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::Mutex;

use anyhow::{Context, Result, bail};
use atomcc::{Driver, response_file};

use super::unit::{Unit, Unwanted};
use crate::interrupt;

pub type Job = Vec<OsString>;

pub struct Planner {
    driver: Driver,
    /// The one job of each command line met so far, by what its files share.
    plans: Mutex<HashMap<Vec<OsString>, Job>>,
}

/// What would keep Clang's driver from planning one plain compile for each side.
const OTHER_GOALS: Unwanted = Unwanted {
    flags: &["-c", "-S", "-E", "-M", "-MM", "-MD", "-MMD", "-fsyntax-only", "-emit-llvm", "-###"],
    pairs: &["-o", "-MF", "-MQ", "-MT"],
    prefixes: &["-save-temps", "--save-temps", "-fembed-bitcode"],
};

impl Planner {
    pub fn find() -> Result<Self> {
        Ok(Self { driver: Driver::find()?, plans: Mutex::default() })
    }

    /// Planning takes as long as a small compile, so files with the same flags share a plan.
    pub fn plan(&self, unit: &Unit, scratch: &Path) -> Result<Vec<Job>> {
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

/// Gives what the command printed on standard error, which is also the error if it fails.
pub fn run(command: &mut Command, folder: &Path, scratch: &Path) -> Result<Vec<u8>> {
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
