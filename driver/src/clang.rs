//! Finds a Clang that can load the plugin.

use std::env;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, bail, ensure};

use crate::arguments;

const BUILT_FOR: &str = env!("ATOMCC_BUILT_FOR_CLANG");
const BUILT_FOR_VERSION: &str = env!("ATOMCC_BUILT_FOR_VERSION");

/// `$ATOMCC_CLANG` once it has passed a trial, or else the Clang that the plugin was built for.
pub fn find(plugin: &Path) -> Result<PathBuf> {
    let Some(named) = env::var_os("ATOMCC_CLANG").filter(|name| !name.is_empty()) else {
        return Ok(BUILT_FOR.into());
    };
    let clang = on_path(named.as_ref()).unwrap_or_else(|| named.into());
    try_out(&clang, plugin).with_context(|| format!("ATOMCC_CLANG={}", clang.display()))?;
    Ok(clang)
}

/// Where a bare name leads.
fn on_path(name: &Path) -> Option<PathBuf> {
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
