//! Finds a Clang that can load the plugin, and runs it under a name like ours.

use std::env;
use std::ffi::OsString;
use std::fs::File;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::FileExt;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, bail, ensure};

use crate::arguments;
use crate::name::{Language, Name};

const BUILT_FOR: &str = env!("ATOMCC_BUILT_FOR_CLANG");
const BUILT_FOR_VERSION: &str = env!("ATOMCC_BUILT_FOR_VERSION");

/// A Clang, as one command is to run it.
pub struct Clang {
    pub path: PathBuf,
    name: Name,
    /// Whether it can be run under another name. One behind a script never sees that name, and
    /// under `-no-canonical-prefixes` Clang takes it for its own path.
    takes_alias: bool,
}

/// `$ATOMCC_CLANG` once it has passed a trial, or else the Clang that the plugin was built for.
pub fn find(plugin: &Path) -> Result<PathBuf> {
    let Some(clang) = named() else { return Ok(BUILT_FOR.into()) };
    try_out(&clang, plugin).with_context(|| format!("ATOMCC_CLANG={}", clang.display()))?;
    Ok(clang)
}

/// [`find`] with no trial, for a command that loads no plugin.
pub fn untried() -> PathBuf {
    named().unwrap_or_else(|| BUILT_FOR.into())
}

/// The `clang-scan-deps` of the Clang that the plugin was built for.
pub fn scanner() -> PathBuf {
    Path::new(BUILT_FOR).with_file_name("clang-scan-deps")
}

impl Clang {
    /// For a command with these arguments.
    pub fn new(path: PathBuf, name: Name, given: &[OsString]) -> Self {
        let mut start = [0; 2];
        let read = File::open(&path).and_then(|file| file.read_exact_at(&mut start, 0));
        let is_script = read.is_ok() && start == *b"#!";
        let mut switches =
            given.iter().filter(|word| word.as_bytes().ends_with(b"canonical-prefixes"));
        let is_literal = switches.next_back().is_some_and(|last| last == "-no-canonical-prefixes");
        Self { path, name, takes_alias: !is_script && !is_literal }
    }

    /// Clang takes its default target and configuration files from the name that it runs under.
    pub fn command(&self) -> Command {
        let mut command = Command::new(&self.path);
        if self.takes_alias {
            command.arg0(self.alias());
        }
        command
    }

    /// Where a link to Clang with a name like ours would lie. It need not exist.
    pub fn alias(&self) -> PathBuf {
        self.folder().unwrap_or_default().join(self.name.for_clang())
    }

    /// The folder of the program itself, whatever links lead to it.
    pub fn folder(&self) -> Option<PathBuf> {
        Some(self.path.canonicalize().ok()?.parent()?.into())
    }

    /// Says in options what the name says, where the name cannot.
    pub fn leading_arguments(&self) -> Vec<OsString> {
        let mode = (self.name.language == Language::Cxx).then(|| "--driver-mode=g++".into());
        let target = self.name.prefix.as_ref().filter(|_| !self.takes_alias);
        mode.into_iter().chain(target.map(|it| arguments::joined("--target=", it))).collect()
    }

    pub fn cannot_run(&self) -> String {
        format!("cannot run {}", self.path.display())
    }
}

fn named() -> Option<PathBuf> {
    let name = env::var_os("ATOMCC_CLANG").filter(|name| !name.is_empty())?;
    Some(on_path(name.as_ref()).unwrap_or_else(|| name.into()))
}

/// Where a bare name leads.
pub fn on_path(name: &Path) -> Option<PathBuf> {
    let folders = env::var_os("PATH").filter(|_| name.components().count() == 1)?;
    env::split_paths(&folders).map(|folder| folder.join(name)).find(|path| path.is_file())
}

/// A Clang of another build may crash on the plugin, or load it to no effect.
fn try_out(clang: &Path, plugin: &Path) -> Result<()> {
    let probe = |program: &mut Command| {
        // Without this, a name that leads back to us would start trials without end.
        let output = program.env_remove("ATOMCC_CLANG").stdin(Stdio::null()).output();
        output.map(|it| String::from_utf8_lossy(&it.stdout).into_owned()).context("cannot run it")
    };
    let is_us = probe(Command::new(clang).arg("--print-plugin"))?.contains("atomcc_plugin");
    ensure!(!is_us, "it is atomcc itself, and must be a Clang");

    let version = probe(Command::new(clang).arg("-dumpversion"))?;
    let release = |version: &str| version.trim().split('.').take(2).collect::<Vec<_>>().join(".");
    if release(&version) != release(BUILT_FOR_VERSION) {
        bail!(
            "it says it is version '{}', but the plugin was built for Clang {BUILT_FOR_VERSION}",
            version.trim()
        );
    }

    let list_macros = ["-E", "-dM", "-fno-crash-diagnostics", "-xc", "-"];
    let macros = probe(Command::new(clang).arg(arguments::load(plugin)).args(list_macros))?;
    ensure!(
        macros.contains("__ATOMCC__"),
        "it cannot load the plugin, which was built for {BUILT_FOR}"
    );
    Ok(())
}
