//! Unpacks a library that a program carries, once, into a folder of the user's alone.

use std::env;
use std::fs::{DirBuilder, Metadata, Permissions};
use std::io::{ErrorKind, Write};
use std::os::unix::fs::{DirBuilderExt, PermissionsExt};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use rustix::fs::{Access, access};
use rustix::process::geteuid;
use tempfile::NamedTempFile;

use super::trust::Trusted;

pub struct Embedded {
    /// How its file's name starts and ends.
    pub name: &'static str,
    pub extension: &'static str,
    pub bytes: &'static [u8],
    /// Names the file, so that versions live side by side and no compile has to read one.
    pub digest: &'static str,
}

/// A folder for libraries: `below`, which we may make, under `base`, which must be there.
struct Folder {
    base: PathBuf,
    below: PathBuf,
}

/// The user's cache, then the temporary folder.
fn folders() -> Vec<Folder> {
    let named = |name| env::var_os(name).map(PathBuf::from).filter(|path| path.is_absolute());
    let cache = named("XDG_CACHE_HOME").and_then(|cache| {
        let below = Path::new(cache.file_name()?).join("atomcc");
        Some(Folder { base: cache.parent()?.into(), below })
    });
    let home = || named("HOME").map(|base| Folder { base, below: ".cache/atomcc".into() });
    let temporary = Folder {
        base: named("TMPDIR").unwrap_or_else(|| "/tmp".into()),
        below: format!("atomcc-{}", geteuid().as_raw()).into(),
    };
    cache.or_else(home).into_iter().chain([temporary]).collect()
}

impl Embedded {
    /// Its path in the first folder that will do.
    pub fn unpack(&self) -> Result<PathBuf> {
        self.unpack_among(&folders())
    }

    fn unpack_among(&self, folders: &[Folder]) -> Result<PathBuf> {
        let trusted = Trusted::user_and_root()?;
        let mut faults = vec![];
        for folder in folders {
            match folder.open(&trusted).and_then(|opened| self.unpack_into(&opened, &trusted)) {
                Ok(library) => return Ok(library),
                Err(fault) => faults.push(format!("{fault:#}")),
            }
        }
        bail!(
            "there is nowhere to unpack the {} ({}); \
             set XDG_CACHE_HOME to a folder that only you can write to",
            self.name.trim_start_matches("libatomcc_"),
            faults.join("; ")
        )
    }

    fn unpack_into(&self, folder: &Path, trusted: &Trusted) -> Result<PathBuf> {
        let library = folder.join(format!("{}-{}.{}", self.name, self.digest, self.extension));
        let is_whole = |file: Metadata| file.is_file() && file.len() == self.bytes.len() as u64;
        if !trusted.check(&library).is_ok_and(is_whole) {
            self.write(folder, &library).with_context(|| folder.display().to_string())?;
        }
        Ok(library)
    }

    /// Many first runs may be here at once. Each renames a whole copy into place.
    fn write(&self, folder: &Path, library: &Path) -> Result<()> {
        let mut draft = NamedTempFile::new_in(folder)?;
        draft.as_file().set_permissions(Permissions::from_mode(0o700))?;
        access(draft.path(), Access::EXEC_OK).context("its file system runs no programs")?;
        draft.write_all(self.bytes)?;
        draft.as_file().sync_all()?;
        draft.persist(library)?;
        Ok(())
    }
}

impl Folder {
    /// Makes the folder if need be. The path returned has no links, and only trusted steps.
    fn open(&self, trusted: &Trusted) -> Result<PathBuf> {
        let mut path = resolve(&self.base, trusted)?;
        for step in &self.below {
            path.push(step);
            if let Err(error) = DirBuilder::new().mode(0o700).create(&path) {
                ensure!(error.kind() == ErrorKind::AlreadyExists, "{}: {error}", path.display());
            }
            if trusted.check(&path)?.is_symlink() {
                path = resolve(&path, trusted)?;
            }
        }
        Ok(path)
    }
}

fn resolve(path: &Path, trusted: &Trusted) -> Result<PathBuf> {
    let real = path.canonicalize().with_context(|| path.display().to_string())?;
    ensure!(real.is_dir(), "{} is not a folder", path.display());
    real.ancestors().try_for_each(|step| trusted.check(step).map(drop))?;
    Ok(real)
}

#[cfg(test)]
mod tests {
    use std::os::unix::fs::symlink;
    use std::{fs, thread};

    use tempfile::{TempDir, tempdir};

    use super::*;

    const PLUGIN: Embedded = Embedded {
        name: "libatomcc_plugin",
        extension: "so",
        bytes: &[7; 1 << 16],
        digest: "1234",
    };

    fn unpack(root: &TempDir, bases: &[&str]) -> Result<PathBuf> {
        let folder = |base| Folder { base: root.path().join(base), below: "cache/atomcc".into() };
        let plugin = PLUGIN.unpack_among(&bases.iter().map(folder).collect::<Vec<_>>())?;
        assert_eq!(fs::read(&plugin)?, PLUGIN.bytes);
        Ok(plugin.strip_prefix(root.path().canonicalize()?)?.into())
    }

    fn tree(folders: &[(&str, u32)]) -> TempDir {
        let root = tempdir().unwrap();
        for (name, mode) in [("", 0o700)].iter().chain(folders) {
            fs::create_dir_all(root.path().join(name)).unwrap();
            fs::set_permissions(root.path().join(name), Permissions::from_mode(*mode)).unwrap();
        }
        root
    }

    #[test]
    fn first_runs_at_once_all_get_a_whole_plugin() {
        let root = tree(&[]);
        thread::scope(|runs| {
            (0..32).for_each(|_| drop(runs.spawn(|| unpack(&root, &[""]).unwrap())))
        });
        assert_eq!(root.path().join("cache/atomcc").read_dir().unwrap().count(), 1);
    }

    #[test]
    fn a_short_or_exposed_copy_is_replaced() {
        let root = tree(&[]);
        let plugin = root.path().join(unpack(&root, &[""]).unwrap());
        fs::write(&plugin, "short").unwrap();
        unpack(&root, &[""]).unwrap();
        fs::write(&plugin, [0; PLUGIN.bytes.len()]).unwrap();
        fs::set_permissions(&plugin, Permissions::from_mode(0o666)).unwrap();
        unpack(&root, &[""]).unwrap();
    }

    #[test]
    fn folders_that_others_can_change_are_passed_over() {
        let root = tree(&[
            ("open", 0o777),
            ("open/mine", 0o700),
            ("group", 0o700),
            ("group/cache", 0o770),
            ("link", 0o700),
            ("sticky", 0o1777),
        ]);
        symlink("../open/mine", root.path().join("link/cache")).unwrap();
        let bad = ["open/mine", "group", "link", "missing"];
        let found = unpack(&root, &[&bad[..], &["sticky"]].concat()).unwrap();
        assert_eq!(found, Path::new("sticky/cache/atomcc/libatomcc_plugin-1234.so"));

        let message = unpack(&root, &bad).unwrap_err().to_string();
        for part in ["nowhere to unpack", "everyone can write", "group/cache", "missing: No such"] {
            assert!(message.contains(part), "{message}");
        }
    }
}
