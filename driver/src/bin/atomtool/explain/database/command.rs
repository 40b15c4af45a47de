//! One entry of a database: its compiler, its arguments and its language.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::{Component, Path, PathBuf};
use std::{fs, mem};

use anyhow::{Result, ensure};
use atomcc::response_file;

use super::super::unit::{starts_with_any, value_of};

pub struct Command {
    /// Absolute.
    pub folder: PathBuf,
    pub file: PathBuf,
    /// The compiler, without the launchers before it.
    pub program: PathBuf,
    pub arguments: Vec<OsString>,
}

/// Programs that run the command that follows them.
const LAUNCHERS: &[&str] =
    &["buildcache", "ccache", "distcc", "env", "gomacc", "icecc", "icerun", "pump", "sccache"];

/// In lower case.
const CLANG_EXTENSIONS: &[&str] = &[
    "bc", "c", "c++", "c++m", "cc", "ccm", "cl", "cp", "cpp", "cppm", "cu", "cuh", "cxx", "cxxm",
    "h", "hh", "hip", "hpp", "hxx", "i", "ii", "ixx", "ll", "m", "mm",
];
const FORTRAN_EXTENSIONS: &[&str] =
    &["cuf", "f", "f03", "f08", "f18", "f77", "f90", "f95", "for", "fpp", "ftn"];

impl Command {
    pub fn new(folder: PathBuf, file: PathBuf, words: Vec<OsString>) -> Result<Self> {
        ensure!(!words.is_empty(), "its command is empty");
        let launches = |word: &&OsString| {
            let name = Path::new(word).file_stem().unwrap_or_default();
            LAUNCHERS.iter().any(|launcher| name == *launcher) || is_assignment(word)
        };
        let launchers = words.iter().take_while(launches).count();
        let mut arguments = words[launchers..].to_vec();
        // With no compiler named, distcc and icecc run `cc`.
        let names_compiler = arguments.first().is_some_and(|first| {
            !starts_with_any(first, &["-"]) && folder.join(first) != folder.join(&file)
        });
        let program = if names_compiler { arguments.remove(0).into() } else { "cc".into() };
        Ok(Self { folder, file, program, arguments })
    }

    /// The file, as an absolute path.
    pub fn source(&self) -> PathBuf {
        self.resolve(&self.file)
    }

    /// An absolute path, which does not lead through the entry's folder unless it ends there: an
    /// unbuilt tree may lack that.
    pub fn resolve(&self, path: impl AsRef<Path>) -> PathBuf {
        let mut whole = self.folder.clone();
        for part in path.as_ref().components() {
            match part {
                Component::ParentDir if !whole.exists() => _ = whole.pop(),
                _ => whole.push(part),
            }
        }
        whole.canonicalize().unwrap_or(whole)
    }

    /// The file's extension, in lower case.
    pub fn extension(&self) -> String {
        self.file.extension().unwrap_or_default().to_string_lossy().to_lowercase()
    }

    /// What `-x` says.
    pub fn language(&self) -> Option<&OsStr> {
        let joined = self.arguments.iter().rev().find_map(|it| it.as_bytes().strip_prefix(b"-x"));
        let separate = value_of(&self.arguments, "-x").map(OsString::as_os_str);
        separate.or(joined.map(OsStr::from_bytes))
    }

    /// Why the file is not one for Clang, if it is not.
    pub fn other_language(&self) -> Option<&'static str> {
        let (extension, language) = (self.extension(), self.language().unwrap_or_default());
        if FORTRAN_EXTENSIONS.contains(&&*extension) || starts_with_any(language, &["f77", "f95"]) {
            Some("in Fortran")
        } else if ["s", "sx", "asm"].contains(&&*extension) || starts_with_any(language, &["as"]) {
            Some("in assembly")
        } else if CLANG_EXTENSIONS.contains(&&*extension)
            || starts_with_any(language, &["c", "hip", "objective-c"])
        {
            None
        } else {
            Some("in other languages")
        }
    }

    /// Their names are relative to the entry's folder. One that cannot be read is left for Clang to
    /// complain of.
    pub fn expand_response_files(&mut self) {
        let words = mem::take(&mut self.arguments);
        self.arguments = self.expand(words, &mut Vec::new());
    }

    fn expand(&self, words: Vec<OsString>, open: &mut Vec<PathBuf>) -> Vec<OsString> {
        let mut expanded = Vec::new();
        for word in words {
            let name = word.as_bytes().strip_prefix(b"@").map(OsStr::from_bytes);
            let file = name.map(|name| self.resolve(name)).filter(|file| !open.contains(file));
            match file.and_then(|file| Some((read_words(&file)?, file))) {
                Some((contents, file)) => {
                    open.push(file);
                    expanded.extend(self.expand(contents, open));
                    open.pop();
                }
                None => expanded.push(word),
            }
        }
        expanded
    }
}

/// The arguments in a response file.
pub fn read_words(file: &Path) -> Option<Vec<OsString>> {
    let bytes = file.is_file().then(|| fs::read(file))?.ok()?;
    Some(response_file::split(&response_file::decode(bytes)))
}

/// As in `CCACHE_DIR=/cache`.
fn is_assignment(word: &OsStr) -> bool {
    let mut bytes = word.as_bytes().iter();
    bytes.find(|&&byte| !byte.is_ascii_alphanumeric() && byte != b'_') == Some(&b'=')
}
