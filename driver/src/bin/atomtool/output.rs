//! Writes results and messages.

use std::fs;
use std::io::{self, ErrorKind, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use anyhow::{Context, Result};

/// Writes a result's contents.
pub trait Fill: FnOnce(&mut dyn Write) -> io::Result<()> {}

impl<F: FnOnce(&mut dyn Write) -> io::Result<()>> Fill for F {}

/// Writes to standard output. A reader that has seen enough, such as `head`, is no error.
pub fn print(bytes: &[u8]) -> Result<()> {
    stream(|to| to.write_all(bytes))
}

fn stream(fill: impl Fill) -> Result<()> {
    let mut out = io::stdout().lock();
    match fill(&mut out).and_then(|()| out.flush()) {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        result => result.context("cannot write to standard output"),
    }
}

/// Writes to standard error, with nowhere to complain if that fails. Control characters from the
/// input are shown, not obeyed.
pub fn report(text: &str) {
    let text = text.replace(|c: char| c.is_control() && c != '\n', "\u{FFFD}");
    io::stderr().write_all(text.as_bytes()).ok();
}

/// Replaces a file whole, or leaves it as it was. `-` is standard output.
pub fn write(path: &Path, fill: impl Fill) -> Result<()> {
    if path == Path::new("-") { stream(fill) } else { write_file(path, fill) }
}

/// [`write`], where `-` is a name like any other.
pub fn write_file(path: &Path, fill: impl Fill) -> Result<()> {
    replace(path, fill).with_context(|| format!("cannot write {}", path.display()))
}

fn replace(path: &Path, fill: impl Fill) -> io::Result<()> {
    let existing = fs::metadata(path).ok();
    if existing.as_ref().is_some_and(|target| !target.is_file()) {
        // A device or a pipe is written to, never replaced.
        return fill(&mut fs::File::create(path)?);
    }
    let path = if existing.is_some() {
        // Renaming would succeed even where writing is not allowed.
        fs::OpenOptions::new().write(true).open(path)?;
        &path.canonicalize()?
    } else {
        path
    };
    let folder = path.parent().filter(|parent| *parent != Path::new("")).unwrap_or(Path::new("."));
    let mut file = (tempfile::Builder::new().permissions(fs::Permissions::from_mode(0o666)))
        .tempfile_in(folder)
        // Its message would name the temporary file.
        .map_err(|error| io::Error::from(error.kind()))?;
    fill(file.as_file_mut())?;
    if let Some(existing) = existing {
        file.as_file().set_permissions(existing.permissions())?;
    }
    file.persist(path)?;
    Ok(())
}
