//! Finds and reads Clang's configuration files, which may hold our flags or choose the linker.

use std::ffi::{OsStr, OsString};
use std::fs::{self, File};
use std::io::Write;
use std::os::fd::AsRawFd;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::{env, mem};

use anyhow::{Context, Result};
use rustix::fs::{MemfdFlags, memfd_create};

use crate::arguments::{self, joined, value};
use crate::clang::Clang;
use crate::response_file;

/// The options from which Clang works out the name of its default files.
const CHOOSE_DEFAULTS: &[&str] = &[
    "--driver-mode=",
    "--target=",
    "-target",
    "-arch",
    "-EB",
    "-EL",
    "-m16",
    "-m32",
    "-m64",
    "-mx32",
    "-mabi=",
    "-maix",
    "-march=",
    "-mbig-endian",
    "-mcpu=",
    "-miamcu",
    "-mlittle-endian",
];

/// The files of one command.
#[derive(Default)]
pub struct Config {
    /// Their arguments, which come before the command line's.
    pub words: Vec<OsString>,
    /// Every file that was read.
    pub files: Vec<PathBuf>,
}

struct Reader {
    /// Where a bare name is looked for, in order.
    folders: Vec<PathBuf>,
    files: Vec<PathBuf>,
}

impl Config {
    /// The files for the command line `given`, run in `here`. It takes a run of Clang to choose among
    /// the default files, so they count only if one has a word that `matters`. A file that is
    /// missing or broken gives no words at all, and is left for Clang to report.
    pub fn read(
        clang: &Clang,
        given: &[OsString],
        here: &Path,
        matters: impl Fn(&OsStr) -> bool,
    ) -> Result<Self> {
        let mut reader = Reader { folders: search_path(clang, given, here), files: vec![] };
        let named = arguments::options(given).filter_map(|option| match option {
            [flag, name] if flag == "--config" => Some(name.as_os_str()),
            _ => value(&option[0], "--config="),
        });
        let named: Option<Vec<_>> = named.map(|name| reader.read_named(name, here)).collect();
        let Some(named) = named.map(|files| files.concat()) else { return Ok(Self::default()) };

        let has_defaults = env::var_os("CLANG_NO_DEFAULT_CONFIG").is_none_or(|it| it.is_empty())
            && !arguments::options(given).any(|option| option[0] == "--no-default-config");
        let candidates = if has_defaults { reader.candidates() } else { vec![] };
        let contents: Vec<_> = candidates.iter().map(|it| reader.read_named(it, here)).collect();
        let mut words = vec![];
        if !candidates.is_empty()
            && contents.iter().flatten().flatten().chain(&named).any(|word| matters(word))
        {
            for name in choose_defaults(clang, given, &candidates)? {
                let Some(more) = reader.read_named(&name, here) else { return Ok(Self::default()) };
                words.extend(more);
            }
        }
        words.extend(named);
        reader.files.sort();
        reader.files.dedup();
        Ok(Self { words, files: reader.files })
    }
}

/// Puts `words` in a file in memory, and gives the arguments that make it Clang's only configuration.
/// On the command line they would mean something else: Clang would warn of unused ones.
pub fn replacement(words: &[OsString]) -> Result<(File, [OsString; 2])> {
    let mut text = vec![];
    for word in words {
        text.extend(word.as_bytes().iter().flat_map(|&byte| [b'\\', byte]));
        text.push(b'\n');
    }
    let created = memfd_create("atomcc.cfg", MemfdFlags::empty());
    let mut file = File::from(created.context("cannot pass on the configuration files")?);
    file.write_all(&text)?;
    let option = format!("--config=/proc/self/fd/{}", file.as_raw_fd());
    Ok((file, ["--no-default-config".into(), option.into()]))
}

/// The user's folder, the system's, and Clang's own.
fn search_path(clang: &Clang, given: &[OsString], here: &Path) -> Vec<PathBuf> {
    let last = |prefix, built_in: &'static str| {
        let values = arguments::options(given).filter_map(|option| value(&option[0], prefix));
        Some(Path::new(values.last().unwrap_or(built_in.as_ref())))
            .filter(|it| *it != Path::new(""))
    };
    let user = last("--config-user-dir=", env!("ATOMCC_CONFIG_USER_DIR")).map(|folder| {
        let at_home = folder.strip_prefix("~").ok().zip(env::home_dir());
        at_home.map_or_else(|| here.join(folder), |(below, home)| home.join(below))
    });
    let system = last("--config-system-dir=", env!("ATOMCC_CONFIG_SYSTEM_DIR"));
    user.into_iter().chain(system.map(|folder| here.join(folder))).chain(clang.folder()).collect()
}

/// Shows Clang an empty file for each candidate, and asks which of them it loads.
fn choose_defaults(
    clang: &Clang,
    given: &[OsString],
    candidates: &[OsString],
) -> Result<Vec<OsString>> {
    let empties = tempfile::tempdir().context("cannot make a temporary folder")?;
    candidates.iter().try_for_each(|name| fs::write(empties.path().join(name), ""))?;
    let chooses = |option: &&[OsString]| {
        CHOOSE_DEFAULTS.iter().any(|prefix| value(&option[0], prefix).is_some())
    };
    let mut command = clang.command();
    command.args(clang.leading_arguments());
    command.args(arguments::options(given).filter(chooses).flatten());
    command.arg(joined("--config-user-dir=", empties.path())).arg("--version");
    let answer = command.stdin(Stdio::null()).output().with_context(|| clang.cannot_run())?.stdout;
    let lines = answer.split(|&byte| byte == b'\n').map(OsStr::from_bytes);
    let files = lines.filter_map(|line| value(line, "Configuration file: "));
    Ok(files.filter_map(|file| Some(Path::new(file).file_name()?.into())).collect())
}

impl Reader {
    /// The names of all the files that could be default ones.
    fn candidates(&self) -> Vec<OsString> {
        let entries = self.folders.iter().filter_map(|folder| folder.read_dir().ok()).flatten();
        let names = entries.flatten().map(|entry| entry.file_name());
        names
            .filter(|name| name.as_bytes().ends_with(b".cfg") && self.find(name).is_some())
            .collect()
    }

    fn find(&self, name: &OsStr) -> Option<PathBuf> {
        self.folders.iter().map(|folder| folder.join(name)).find(|file| file.is_file())
    }

    /// The file of a `--config=`: a path from `base`, or a name to search for.
    fn locate(&self, name: &OsStr, base: &Path) -> Option<PathBuf> {
        if name.as_bytes().contains(&b'/') { Some(base.join(name)) } else { self.find(name) }
    }

    fn read_named(&mut self, name: &OsStr, here: &Path) -> Option<Vec<OsString>> {
        self.read(&self.locate(name, here)?, &mut vec![])
    }

    /// `open` lists the files that include this one.
    fn read(&mut self, file: &Path, open: &mut Vec<PathBuf>) -> Option<Vec<OsString>> {
        let (file, real) = (env::current_dir().ok()?.join(file), file.canonicalize().ok()?);
        if !real.is_file() || open.contains(&real) {
            return None;
        }
        let (folder, text) = (file.parent()?, response_file::decode(fs::read(&file).ok()?));
        self.files.push(real.clone());
        open.push(real);
        let mut words = vec![];
        for word in split(&text) {
            let word = with_folder(&word, folder);
            if let Some(name) = value(&word, "@") {
                words.extend(self.read(&folder.join(name), open)?);
            } else if let Some(name) = value(&word, "--config=") {
                words.extend(self.read(&self.locate(name, folder)?, open)?);
            } else {
                words.push(word);
            }
        }
        open.pop();
        Some(words)
    }
}

/// As in a response file, but a line may be a comment, and a backslash joins it to the next.
fn split(mut text: &[u8]) -> Vec<OsString> {
    let (mut words, mut line) = (vec![], vec![]);
    loop {
        text = match text {
            [b' ' | b'\t' | b'\r' | b'\n', rest @ ..] if line.is_empty() => rest,
            [b'#', ..] if line.is_empty() => {
                &text[text.iter().position(|&byte| byte == b'\n').unwrap_or(text.len())..]
            }
            [b'\\', b'\n', rest @ ..] | [b'\\', b'\r', b'\n', rest @ ..] => rest,
            [b'\\', escaped, rest @ ..] => {
                line.extend([b'\\', *escaped]);
                rest
            }
            [b'\n', rest @ ..] => {
                words.extend(response_file::split(&mem::take(&mut line)));
                rest
            }
            [byte, rest @ ..] => {
                line.push(*byte);
                rest
            }
            [] => return [words, response_file::split(&line)].concat(),
        }
    }
}

/// Replaces each `<CFGDIR>`. What follows one is a path below the folder.
fn with_folder(word: &OsStr, folder: &Path) -> OsString {
    const TOKEN: &[u8] = b"<CFGDIR>";
    let (mut done, mut rest) = (vec![], word.as_bytes());
    while let Some(at) = memchr::memmem::find(rest, TOKEN) {
        done.extend([&rest[..at], folder.as_os_str().as_bytes()].concat());
        rest = &rest[at + TOKEN.len()..];
        done.extend(rest.first().filter(|&&next| next != b'/').map(|_| b'/'));
    }
    OsString::from_vec([&done, rest].concat())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn comments_start_lines_and_quotes_end_with_them() {
        let text = b" # a \\\n-b #c \"d\n-e\\\r\nf g\\ h";
        assert_eq!(split(text), ["-b", "#c", "d", "-ef", "g h"]);
    }

    #[test]
    fn the_folder_is_followed_by_a_separator() {
        let word = with_folder("-Wl,<CFGDIR>/a,<CFGDIR>b,<CFGDIR>".as_ref(), "/c".as_ref());
        assert_eq!(word, "-Wl,/c/a,/c/b,/c");
    }
}
