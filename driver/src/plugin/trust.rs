//! Decides whether another user could have replaced a file.

use std::fs::Metadata;
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use rustix::fs::Mode;
use rustix::process::geteuid;

/// Those who may change a path.
pub struct Trusted {
    owners: Vec<u32>,
    groups: Vec<u32>,
}

/// The plugin must be no easier to replace than the program, which the user chose to run. So the
/// program's owner counts, as does a group that can already change the program. The folders above
/// the program's need no check: whoever can swap one swaps the program too.
pub fn check_adjacent(plugin: &Path, program: &Path) -> Result<()> {
    let home = program.parent().unwrap_or(program);
    let (program_status, home_status) = (status(program)?, status(home)?);
    let mut trusted = Trusted::user_and_root()?;
    trusted.owners.extend([program_status.uid(), home_status.uid()]);
    let changes_program = |entry: &&Metadata| mode(entry).contains(Mode::WGRP) && !is_sticky(entry);
    trusted.groups.extend(
        [&program_status, &home_status].into_iter().filter(changes_program).map(MetadataExt::gid),
    );

    trusted.check(home)?;
    if trusted.check(plugin)?.is_symlink() {
        for step in plugin.canonicalize()?.ancestors().take_while(|dir| !home.starts_with(dir)) {
            trusted.check(step)?;
        }
    }
    Ok(())
}

impl Trusted {
    pub fn user_and_root() -> Result<Self> {
        // In a user namespace, root goes by another number.
        let owners = vec![geteuid().as_raw(), 0, status(Path::new("/"))?.uid()];
        Ok(Self { owners, groups: vec![] })
    }

    /// Checks one file, folder or link: not what is above it, nor what it leads to.
    pub fn check(&self, path: &Path) -> Result<Metadata> {
        let (status, name) = (status(path)?, path.display());
        ensure!(self.owners.contains(&status.uid()), "{name} belongs to user {}", status.uid());
        if !status.is_symlink() && !is_sticky(&status) {
            ensure!(!mode(&status).contains(Mode::WOTH), "everyone can write to {name}");
            ensure!(
                !mode(&status).contains(Mode::WGRP) || self.groups.contains(&status.gid()),
                "group {} can write to {name}",
                status.gid()
            );
        }
        Ok(status)
    }
}

/// In such a folder, as in /tmp, nobody can replace what is another's.
fn is_sticky(status: &Metadata) -> bool {
    status.is_dir() && mode(status).contains(Mode::SVTX)
}

fn mode(status: &Metadata) -> Mode {
    Mode::from_raw_mode(status.mode())
}

fn status(path: &Path) -> Result<Metadata> {
    path.symlink_metadata().with_context(|| path.display().to_string())
}

#[cfg(test)]
mod tests {
    use super::*;

    // Only root can make a file of another user's, so here the user changes instead.
    #[test]
    fn a_strangers_file_is_refused() {
        let file = tempfile::NamedTempFile::new().unwrap();
        assert!(Trusted::user_and_root().unwrap().check(file.path()).is_ok());
        let another = Trusted { owners: vec![geteuid().as_raw() + 1], groups: vec![] };
        assert!(another.check(file.path()).unwrap_err().to_string().contains("belongs to user"));
    }
}
