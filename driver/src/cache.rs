//! Lets ccache and sccache see which plugin, Clang and configuration files a compile will use.
//!
//! They know a compiler by the program they run, which here is neither. But they also hash its
//! preprocessed output, and ccache watches every file that a line marker there names.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, Write};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::process::parent_id;
use std::path::PathBuf;
use std::{iter, str};

use anyhow::Result;

use crate::plugin;

const CACHES: &[&str] = &["ccache", "sccache"];

/// How far up to look: a cache may run us through wrappers, such as `mpicc` and a shell.
const GENERATIONS: usize = 3;

/// Whether a cache is preprocessing for its own use. Anyone else gets just what Clang prints.
pub fn is_asking(given: &[OsString]) -> bool {
    let mut ancestors = iter::successors(Some(parent_id()), |&pid| parent(pid)).take(GENERATIONS);
    given.iter().any(|word| word == "-E")
        && ancestors.find(|&pid| is_cache(pid)).is_some_and(|cache| {
            let line = fs::read(format!("/proc/{cache}/cmdline")).unwrap_or_default();
            !line.split(|&byte| byte == 0).any(|word| word == b"-E")
        })
}

/// sccache asks for none, but the markers say which headers are the system's, and so hold wrappers.
pub fn with_line_markers(arguments: &[OsString]) -> impl Iterator<Item = &OsString> {
    arguments.iter().filter(|&word| word != "-P")
}

/// Adds the name and digest of each of `files` to the output that Clang has written.
pub fn stamp<'a>(given: &[OsString], files: impl Iterator<Item = &'a PathBuf>) -> Result<()> {
    let mut text = vec![];
    for file in files {
        // A cache that asks for no markers watches no files, and may serve many installations.
        if !given.iter().any(|word| word == "-P") {
            text.extend([b"# 1 \"", file.as_os_str().as_bytes(), b"\"\n"].concat());
        }
        writeln!(text, "/* {} */", plugin::digest(file)?)?;
    }
    match given.windows(2).rfind(|pair| pair[0] == "-o").filter(|pair| pair[1] != "-") {
        Some(pair) => File::options().append(true).open(&pair[1])?.write_all(&text)?,
        None => io::stdout().write_all(&text)?,
    }
    Ok(())
}

/// Goes by the program's file, since a cache may run under a link named for the compiler.
fn is_cache(process: u32) -> bool {
    let program = fs::read_link(format!("/proc/{process}/exe")).unwrap_or_default();
    program.file_name().is_some_and(|name| CACHES.iter().any(|cache| name == *cache))
}

fn parent(process: u32) -> Option<u32> {
    let status = fs::read(format!("/proc/{process}/status")).ok()?;
    let field = status.split(|&byte| byte == b'\n').find_map(|line| line.strip_prefix(b"PPid:"))?;
    str::from_utf8(field).ok()?.trim().parse().ok()
}
