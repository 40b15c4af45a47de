//! Reads the file that one process wrote. `runtime/src/profile/write.rs` is its author.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result, anyhow, bail, ensure};
use atomcc_codegen::probe::Probe;
use memchr::memmem;
use serde::Deserialize;

const FORMAT: &str = "atomcc-profile";
const VERSION: u64 = 1;

/// A thousand busy sites take about this much.
const LARGEST_MEBIBYTES: u64 = 256;
/// A profile names its format within this many bytes.
const HEAD: u64 = 4096;

/// One process, from its start or its `fork` to its end.
#[derive(Deserialize)]
pub struct Process {
    format: String,
    version: u64,
    /// The date of the start, since 1970.
    pub started_ns: u64,
    pub wall_ns: u64,
    pub cpu_ns: u64,
    /// How many it was allowed to run on.
    pub processors: u32,
    /// The time of an add that no other thread contends for.
    pub atomic_ps: u64,
    /// The program left the timers' signal alone.
    pub kept_signal: bool,
    /// The system refused its `perf` clock, so all threads were sampled at the same moments.
    #[serde(default)]
    pub sampled_at_ticks: bool,
    /// The runtime never lacked memory.
    pub counted_all: bool,
    pub threads: Vec<Slot>,
    pub objects: Vec<Object>,
    pub units: Vec<Unit>,
}

/// The threads that used one set of counters, each after the last had ended.
#[derive(Deserialize)]
pub struct Slot {
    pub cpu_ns: u64,
    /// For a processor; 0 if the system does not say.
    pub waited_ns: u64,
    /// Their CPU time, each from its first atomic on.
    pub sampled_ns: u64,
    /// How often the clock looked at them in that time.
    pub ticks: u64,
}

/// The program or a shared library.
#[derive(Deserialize)]
pub struct Object {
    /// What the loader added to its addresses.
    pub base: u64,
    pub path: String,
}

/// A translation unit.
#[derive(Deserialize)]
pub struct Unit {
    pub probes: Vec<Probe>,
    pub tallies: Vec<Tally>,
}

/// What one slot has seen of one probe.
#[derive(Deserialize)]
pub struct Tally {
    pub probe: usize,
    #[serde(rename = "thread")]
    pub slot: usize,
    pub count: u64,
    /// The compare-exchanges that failed.
    pub failures: u64,
    /// The slot's ticks that found it at the atomic.
    pub ticks: u64,
    /// Each of the `count` was as likely to be one of these.
    pub samples: Vec<Sample>,
}

#[derive(Deserialize)]
pub struct Sample {
    /// Threads are numbered in the order of their first atomics.
    pub thread: u64,
    pub address: u64,
    /// 1 if the update changed nothing.
    pub unchanged: u8,
}

/// What every version has.
#[derive(Deserialize)]
struct Header {
    format: String,
    version: u64,
}

impl Process {
    /// Every index in the result is in range.
    pub fn read(path: &Path) -> Result<Self> {
        let name = path.display();
        let bytes = contents(path).with_context(|| format!("cannot read {name}"))?;
        Self::parse(&bytes).with_context(|| format!("cannot read {name}"))
    }

    /// Names the source files beneath `folder` from there.
    pub fn shorten_paths(&mut self, folder: &Path) {
        for probe in self.units.iter_mut().flat_map(|unit| &mut unit.probes) {
            let Probe::Site(site) = probe else { continue };
            for file in site.coverings.iter_mut().map(|it| &mut it.file).chain([&mut site.file]) {
                if let Ok(relative) = Path::new(file).strip_prefix(folder) {
                    *file = relative.display().to_string();
                }
            }
        }
    }

    fn parse(bytes: &[u8]) -> Result<Self> {
        let process: Self = serde_json::from_slice(bytes).or_else(|error| {
            if let Ok(Header { format, version }) = serde_json::from_slice(bytes) {
                check_header(&format, version)?;
            }
            ensure!(!error.is_eof(), "it is truncated");
            bail!("it is damaged: {error}")
        })?;
        check_header(&process.format, process.version)?;
        for (number, unit) in process.units.iter().enumerate() {
            unit.check(&process.threads)
                .with_context(|| format!("it is damaged: unit {number}"))?;
        }
        Ok(process)
    }
}

impl Unit {
    fn check(&self, slots: &[Slot]) -> Result<()> {
        for Tally { probe, slot, count, .. } in &self.tallies {
            ensure!(*probe < self.probes.len(), "there is no probe {probe}");
            ensure!(*slot < slots.len(), "there is no thread {slot}");
            ensure!(*count > 0, "probe {probe} has a count of 0");
        }
        for probe in &self.probes {
            let Probe::Site(site) = probe else { continue };
            for index in site.coverings.iter().map(|covering| covering.entries) {
                ensure!(self.probes.get(index) == Some(&Probe::Loop), "probe {index} is no loop");
            }
        }
        Ok(())
    }
}

fn contents(path: &Path) -> Result<Vec<u8>> {
    let (file, mut bytes) = (File::open(path)?, vec![]);
    (&file).take(HEAD).read_to_end(&mut bytes)?;
    ensure!(!bytes.is_empty(), "it is empty");
    let is_named = memmem::find(&bytes, format!("\"{FORMAT}\"").as_bytes()).is_some();
    let is_cut_in_name = format!("{{\"format\":\"{FORMAT}").as_bytes().starts_with(&bytes);
    ensure!(is_cut_in_name || is_named && bytes.starts_with(b"{"), foreign());

    // A pipe has no size until it is read.
    let (largest, stated) = (LARGEST_MEBIBYTES << 20, file.metadata()?.len());
    if stated <= largest {
        file.take(largest).read_to_end(&mut bytes)?;
    }
    let size = stated.max(bytes.len() as u64);
    ensure!(size <= largest, "it is larger than the limit of {LARGEST_MEBIBYTES} MiB");
    Ok(bytes)
}

fn check_header(format: &str, version: u64) -> Result<()> {
    ensure!(format == FORMAT, foreign());
    ensure!(
        version == VERSION,
        "it has version {version}, and this atomtool reads version {VERSION}; \
         use the one that came with the atomcc that built the program"
    );
    Ok(())
}

fn foreign() -> anyhow::Error {
    anyhow!("it is not a profile; a program built with -fatomic-profile writes atomcc-PID.profile")
}
