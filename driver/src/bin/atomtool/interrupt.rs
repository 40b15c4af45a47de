//! Ends the program on a signal, but only after it has cleaned up and finished any file.

use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};
use std::sync::{Mutex, MutexGuard, Once, PoisonError};
use std::{fs, io, thread};

use anyhow::{Context, Result};
use rustix::process::{Pid, Signal, WaitId, WaitIdOptions, kill_process, waitid};
use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM};
use signal_hook::iterator::Signals;
use signal_hook::low_level::emulate_default_handler;

/// What a signal must not leave behind. The program does not end while this is locked.
static PENDING: Mutex<Pending> = Mutex::new(Pending { folders: vec![], children: vec![] });

struct Pending {
    folders: Vec<PathBuf>,
    children: Vec<Pid>,
}

/// A temporary folder.
pub struct Scratch(PathBuf);

impl Scratch {
    pub fn new() -> Result<Self> {
        let mut pending = pending();
        let folder = tempfile::tempdir().context("cannot make a temporary folder")?.keep();
        pending.folders.push(folder.clone());
        Ok(Self(folder))
    }

    pub fn path(&self) -> &Path {
        &self.0
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        let mut pending = pending();
        fs::remove_dir_all(&self.0).ok();
        pending.folders.retain(|folder| *folder != self.0);
    }
}

/// Runs `work` to its end, whatever signal comes.
pub fn deferred<T>(work: impl FnOnce() -> T) -> T {
    let _pending = pending();
    work()
}

/// [`Command::output`], for a child that must not outlive us: it would write to its folder again.
pub fn output(command: &mut Command) -> io::Result<Output> {
    let mut before = pending();
    let child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
    let id = Pid::from_child(&child);
    before.children.push(id);
    drop(before);
    let output = child.wait_with_output();
    pending().children.retain(|&child| child != id);
    output
}

/// The first call starts the thread that waits for signals.
fn pending() -> MutexGuard<'static, Pending> {
    static WATCH: Once = Once::new();
    WATCH.call_once(|| {
        // `nohup` and a shell's background jobs start a program with some signals ignored.
        let ignored = ignored_signals().unwrap_or(0);
        let heeded = [SIGHUP, SIGINT, SIGQUIT, SIGTERM].into_iter();
        if let Ok(mut signals) = Signals::new(heeded.filter(|n| ignored >> (n - 1) & 1 == 0)) {
            thread::spawn(move || signals.forever().for_each(end));
        }
    });
    lock()
}

fn lock() -> MutexGuard<'static, Pending> {
    PENDING.lock().unwrap_or_else(PoisonError::into_inner)
}

fn end(signal: i32) {
    let pending = lock();
    for &child in &pending.children {
        kill_process(child, Signal::KILL).ok();
        waitid(WaitId::Pid(child), WaitIdOptions::EXITED | WaitIdOptions::NOWAIT).ok();
    }
    pending.folders.iter().for_each(|folder| _ = fs::remove_dir_all(folder));
    emulate_default_handler(signal).ok();
}

fn ignored_signals() -> Option<u64> {
    let status = fs::read_to_string("/proc/self/status").ok()?;
    let mask = status.lines().find_map(|line| line.strip_prefix("SigIgn:"))?;
    u64::from_str_radix(mask.trim(), 16).ok()
}
