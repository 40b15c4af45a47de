//! Looks through a link's inputs for bitcode that leaves work to the plugin.

use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};
use std::str;

use memchr::memmem;

use crate::arguments::value;

/// Bitcode holds metadata strings as plain bytes, so it takes no LLVM to find these: the flag of a
/// module whose hints wait for the link, and the carriers of the options that do.
const WAITING: &[&str] = &[
    "atomcc.cache_hint_format",
    "atomcc.carrier:atomcc.skip.unchanged",
    "atomcc.carrier:atomcc.backoff",
];

const MEMBER_HEADER: u64 = 60;

/// The first such object or library among a linker's arguments. `reads_fat` says that the link takes
/// the bitcode of an object that has machine code too.
pub fn first_waiting(arguments: &[OsString], reads_fat: bool) -> Option<PathBuf> {
    let waits = |file: &PathBuf| Scanner { reads_fat }.file(file, true).unwrap_or(false);
    files(arguments).into_iter().find(waits)
}

/// Every argument that may be a file, and the archive of each `-l`.
fn files(arguments: &[OsString]) -> Vec<PathBuf> {
    let (mut files, mut folders, mut libraries, mut is_static) = (vec![], vec![], vec![], false);
    let mut words = arguments.iter().map(OsString::as_os_str);
    while let Some(word) = words.next() {
        let mut operand = |option| match value(word, option)? {
            joined if joined.is_empty() => words.next(),
            joined => Some(joined),
        };
        if let Some(folder) = operand("-L") {
            folders.push(Path::new(folder));
        } else if let Some(name) = operand("-l") {
            libraries.push((name, is_static));
        } else if word == "-o" {
            words.next();
        } else if ["-static", "-Bstatic", "-Bdynamic"].iter().any(|mode| word == *mode) {
            is_static = word != "-Bdynamic";
        } else if value(word, "-").is_none() {
            files.push(word.into());
        }
    }
    for (name, is_static) in libraries {
        let with = |suffix: &str| ["lib".as_ref(), name, suffix.as_ref()].join(OsStr::new(""));
        let names = match value(name, ":") {
            Some(exact) => vec![exact.into()],
            None if is_static => vec![with(".a")],
            None => vec![with(".so"), with(".a")],
        };
        let mut paths = folders.iter().flat_map(|dir| names.iter().map(|name| dir.join(name)));
        files.extend(paths.find(|path| path.is_file()));
    }
    files
}

/// Each method gives `None` for a file that cannot be read, which is the linker's to report.
struct Scanner {
    reads_fat: bool,
}

impl Scanner {
    fn file(&self, path: &Path, may_be_archive: bool) -> Option<bool> {
        let size = path.metadata().ok().filter(|it| it.is_file())?.len();
        let file = File::open(path).ok()?;
        match &read(&file, 0, 8)?[..] {
            b"!<arch>\n" if may_be_archive => self.archive(&file, size, None),
            b"!<thin>\n" if may_be_archive => self.archive(&file, size, path.parent()),
            _ => self.object(&file, 0, size),
        }
    }

    /// Of an object that is machine code, only the first bytes are read.
    fn object(&self, file: &File, start: u64, size: u64) -> Option<bool> {
        let has_bitcode = match read(file, start, size.min(18))?[..] {
            [b'B', b'C', 0xC0, 0xDE, ..] | [0xDE, 0xC0, 0x17, 0x0B, ..] => true,
            // A relocatable file, in either byte order.
            [0x7F, b'E', b'L', b'F', .., 1, 0] | [0x7F, b'E', b'L', b'F', .., 0, 1] => {
                self.reads_fat
            }
            _ => false,
        };
        let bytes = if has_bitcode { read(file, start, size)? } else { return Some(false) };
        Some(WAITING.iter().any(|mark| memmem::find(&bytes, mark.as_bytes()).is_some()))
    }

    /// The members of a thin archive are files, which it names from the folder `thin`.
    fn archive(&self, file: &File, end: u64, thin: Option<&Path>) -> Option<bool> {
        let mut at = 8;
        while at < end {
            let header = read(file, at, MEMBER_HEADER)?;
            let size: u64 = str::from_utf8(&header[48..58]).ok()?.trim().parse().ok()?;
            at += MEMBER_HEADER;
            if size > end - at {
                return None;
            } else if let Some(folder) = thin.filter(|_| header.starts_with(b"// ")) {
                let names = read(file, at, size)?;
                let names =
                    names.split(|&byte| byte == b'\n').filter_map(|it| it.strip_suffix(b"/"));
                let mut members = names.map(|name| folder.join(OsStr::from_bytes(name)));
                return Some(members.any(|member| self.file(&member, false) == Some(true)));
            } else if self.object(file, at, size)? {
                return Some(true);
            }
            at += size.next_multiple_of(2);
        }
        Some(false)
    }
}

fn read(file: &File, start: u64, size: u64) -> Option<Vec<u8>> {
    let mut bytes = vec![0; size.try_into().ok()?];
    file.read_exact_at(&mut bytes, start).ok().map(|()| bytes)
}
