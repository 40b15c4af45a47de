//! Writes results and messages.

use std::env;
use std::fs::{self, File, Metadata, Permissions};
use std::io::{self, ErrorKind, IsTerminal, Seek, Write};
use std::os::unix::fs::{MetadataExt, PermissionsExt, fchown};
use std::path::Path;

use anyhow::{Context, Result};
use rustix::fs::{FallocateFlags, fallocate, flistxattr};
use rustix::io::Errno;

use crate::interrupt;

/// Writes a result's contents.
pub trait Fill: FnOnce(&mut dyn Write) -> io::Result<()> {}

impl<F: FnOnce(&mut dyn Write) -> io::Result<()>> Fill for F {}

/// Writes to standard output. A reader that has seen enough, such as `head`, is no error.
pub fn print(bytes: &[u8]) -> Result<()> {
    stream(|to| to.write_all(bytes))
}

/// Whether what [`print`] writes may have colours.
pub fn is_coloured() -> bool {
    io::stdout().is_terminal() && env::var_os("NO_COLOR").is_none_or(|value| value.is_empty())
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
    // Renaming would succeed even where writing is not allowed.
    let old = existing.map(|_| File::options().write(true).open(path)).transpose()?;
    let path = if old.is_some() { &path.canonicalize()? } else { path };
    let folder = path.parent().filter(|parent| *parent != Path::new("")).unwrap_or(Path::new("."));
    // Its message would name the temporary file.
    let anonymous = |error: io::Error| io::Error::from(error.kind());

    // The draft has no name, so nothing is left of it however the program ends.
    let mut draft = tempfile::tempfile_in(folder).map_err(anonymous)?;
    fill(&mut draft)?;
    draft.rewind()?;
    interrupt::deferred(|| {
        let mode = Permissions::from_mode(if old.is_some() { 0o600 } else { 0o666 });
        let new = tempfile::Builder::new().permissions(mode).tempfile_in(folder);
        let mut new = new.map_err(anonymous)?;
        let status = old.as_ref().map(File::metadata).transpose()?;
        if let Some((old, status)) = old.zip(status.as_ref())
            && !can_stand_in(new.as_file(), &old, status)
        {
            return overwrite(old, draft);
        }
        io::copy(&mut draft, new.as_file_mut())?;
        status.map_or(Ok(()), |old| new.as_file().set_permissions(old.permissions()))?;
        new.persist(path)?;
        Ok(())
    })
}

/// Gives `new` the owner of `old`, and says whether to rename it would then lose nothing: neither
/// another name of the file, nor an access list or other extended attribute.
fn can_stand_in(new: &File, old: &File, status: &Metadata) -> bool {
    // No attribute's name fits in one byte.
    let has_attributes = |file| flistxattr(file, &mut [0u8; 1]) == Err(Errno::RANGE);
    status.nlink() == 1
        && !has_attributes(old)
        && !has_attributes(new)
        && fchown(new, Some(status.uid()), Some(status.gid())).is_ok()
}

/// Reserves the space first, so that a full disk leaves the file as it was.
fn overwrite(mut old: File, mut draft: File) -> io::Result<()> {
    let size = draft.metadata()?.len();
    if let Err(full @ (Errno::NOSPC | Errno::DQUOT)) =
        fallocate(&old, FallocateFlags::KEEP_SIZE, 0, size)
    {
        return Err(full.into());
    }
    io::copy(&mut draft, &mut old)?;
    old.set_len(size)
}
