//! A command line to explain, and ways to edit one.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use atomcc::{Language, Name, response_file};

/// One command line.
#[derive(Clone)]
pub struct Unit {
    pub folder: PathBuf,
    pub file: PathBuf,
    pub compiler: Name,
    pub arguments: Vec<OsString>,
    /// The flags that were written for another compiler, and are set aside if Clang refuses them.
    pub foreign: Vec<OsString>,
    /// Its build would tell it where its C++ modules are, and has not.
    pub lacks_module_map: bool,
    /// The column of a comparison that it is for.
    pub processor: Option<String>,
}

/// Options to take out of a command line.
pub struct Unwanted {
    pub flags: &'static [&'static str],
    /// Each with the argument after it.
    pub pairs: &'static [&'static str],
    pub prefixes: &'static [&'static str],
}

impl Unit {
    pub fn of_file(folder: &Path, file: &Path) -> Self {
        Self {
            folder: folder.into(),
            file: file.into(),
            compiler: Language::C.into(),
            // A name that starts with a hyphen is no option.
            arguments: vec![Path::new(".").join(file).into()],
            foreign: Vec::new(),
            lacks_module_map: false,
            processor: None,
        }
    }

    /// `-x` applies to the files after it, so a file that was named alone stays last.
    pub fn add_arguments(&mut self, more: &[OsString], before_file: bool) {
        let end = self.arguments.iter().position(|it| it == "--").unwrap_or(self.arguments.len());
        let at = if before_file { 0 } else { end };
        self.arguments.splice(at..at, response_file::flatten(more).unwrap_or_else(|| more.into()));
    }
}

impl Unwanted {
    pub fn remove_from(&self, words: &[OsString]) -> Vec<OsString> {
        self.partition(words).0
    }

    /// The words that stay, and the options that go, without their arguments.
    pub fn partition(&self, words: &[OsString]) -> (Vec<OsString>, Vec<OsString>) {
        let (mut kept, mut gone, mut words) = (Vec::new(), Vec::new(), words.iter());
        while let Some(word) = words.next() {
            let is_in = |names: &[&str]| names.iter().any(|name| word == name);
            if word.as_bytes().starts_with(b"-X") || word == "-mllvm" {
                kept.extend([word].into_iter().chain(words.next()).cloned());
            } else if is_in(self.pairs) {
                gone.push(word.clone());
                words.next();
            } else if is_in(self.flags) || starts_with_any(word, self.prefixes) {
                gone.push(word.clone());
            } else {
                kept.push(word.clone());
            }
        }
        (kept, gone)
    }
}

pub fn value_of<'a>(words: &'a [OsString], option: &str) -> Option<&'a OsString> {
    words.windows(2).rev().find(|pair| pair[0] == option).map(|pair| &pair[1])
}

pub fn joined(option: &str, value: impl AsRef<OsStr>) -> OsString {
    [option.as_ref(), value.as_ref()].join(OsStr::new(""))
}

pub fn starts_with_any(word: &OsStr, prefixes: &[&str]) -> bool {
    prefixes.iter().any(|prefix| word.as_bytes().starts_with(prefix.as_bytes()))
}
