//! The library that `-fatomic-profile` and `-fatomic-check` link. Every build of the programs
//! carries it, and unpacks it as it would the plugin.

use std::ffi::OsString;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use atomcc_pragma::flags;

use crate::arguments::{self, PLUGIN_ARGUMENT, value};
use crate::plugin::Embedded;

struct Runtime {
    architecture: &'static str,
    /// How a linker's `-m` names it.
    emulation: &'static str,
    archive: Embedded,
}

macro_rules! runtime {
    ($architecture:literal, $emulation:literal) => {
        Runtime {
            architecture: $architecture,
            emulation: $emulation,
            archive: Embedded {
                name: "libatomcc_runtime",
                extension: "a",
                bytes: include_bytes!(concat!(env!("OUT_DIR"), "/runtime-", $architecture, ".a")),
                digest: env!(concat!("ATOMCC_RUNTIME_", $architecture)),
            },
        }
    };
}

static RUNTIMES: [Runtime; 3] = [
    runtime!("x86_64", "elf_x86_64"),
    runtime!("aarch64", "aarch64linux"),
    runtime!("riscv64", "elf64lriscv"),
];

/// What the runtime calls. Since glibc 2.34 these are empty, and all is in the C library.
const SYSTEM_LIBRARIES: [&str; 3] = ["-lpthread", "-ldl", "-lrt"];

/// Whether a command line has a flag that needs the runtime.
pub fn is_wanted(words: &[OsString]) -> bool {
    let names = arguments::options(words).filter_map(|option| match option {
        [side, flag] if side == "-Xarch_host" => Some(flag),
        _ => option.first(),
    });
    let names = names.filter_map(|flag| value(flag, PLUGIN_ARGUMENT).or(value(flag, "-f")));
    let names = names.filter_map(|name| name.to_str()).filter(|name| flags::is_switch(name));
    flags::parse(names).0.instruments()
}

/// What to add to the arguments of the linker's `job`: nothing if its output is linked again, or is
/// for a target whose code is not instrumented.
pub fn linker_arguments(job: &[OsString]) -> Result<Vec<OsString>> {
    let emulation = job.windows(2).find(|pair| pair[0] == "-m").map(|pair| &pair[1]);
    let is_partial = job.iter().any(|word| word == "-r" || word == "--relocatable");
    let is_for_job = |runtime: &&Runtime| emulation.is_some_and(|name| name == runtime.emulation);
    let Some(runtime) = RUNTIMES.iter().find(is_for_job).filter(|_| !is_partial) else {
        return Ok(vec![]);
    };
    Ok([runtime.path()?.into()].into_iter().chain(SYSTEM_LIBRARIES.map(Into::into)).collect())
}

/// The archive for a target triple.
pub fn find(triple: &str) -> Result<PathBuf> {
    let is_for_target = |runtime: &&Runtime| {
        triple.split('-').next() == Some(runtime.architecture) && triple.contains("-linux")
    };
    let runtime = RUNTIMES.iter().find(is_for_target);
    runtime.with_context(|| format!("there is no runtime for '{triple}'"))?.path()
}

impl Runtime {
    fn path(&self) -> Result<PathBuf> {
        ensure!(
            !self.archive.bytes.is_empty(),
            "this atomcc has no runtime for {}: its build said why",
            self.architecture
        );
        self.archive.unpack()
    }
}
