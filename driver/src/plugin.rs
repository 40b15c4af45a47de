//! Finds the plugin.

use std::env;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};

const FILE_NAME: &str = "libatomcc_plugin.so";

/// The plugin that lies beside this program.
pub fn find() -> Result<PathBuf> {
    let program = env::current_exe().context("cannot find this program's own path")?;
    let plugin = program.with_file_name(FILE_NAME);
    ensure!(plugin.is_file(), "the plugin {} is missing; `cargo build` makes it", plugin.display());
    Ok(plugin)
}
