//! Reads `@FILE` arguments as Clang does.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::{Path, PathBuf};
use std::{fs, iter, mem};

/// How a file's text divides into arguments.
#[derive(Clone, Copy)]
pub(crate) enum Quoting {
    Posix,
    Windows,
}

/// `arguments` with every file expanded. `None` if one cannot be, or can be read only once.
pub fn flatten(arguments: &[OsString]) -> Option<Vec<OsString>> {
    let (quoting, mut words) = (Quoting::of(arguments), vec![]);
    for argument in arguments {
        match file_name(argument).filter(|file| file.exists()) {
            Some(_) => words.extend(quoting.expand(argument)?),
            None => words.push(argument.clone()),
        }
    }
    Some(words)
}

impl Quoting {
    /// What a command line asks for. The files themselves have no say.
    pub fn of(arguments: &[OsString]) -> Self {
        let asked = arguments.iter().rev().find_map(|word| match word.as_bytes() {
            b"--rsp-quoting=posix" => Some(Self::Posix),
            b"--rsp-quoting=windows" => Some(Self::Windows),
            _ => None,
        });
        let mode = arguments.iter().rfind(|word| word.as_bytes().starts_with(b"--driver-mode="));
        let is_cl = mode.is_some_and(|mode| mode == "--driver-mode=cl");
        asked.unwrap_or(if is_cl { Self::Windows } else { Self::Posix })
    }

    /// The arguments in the file that `argument` names, nested files included. `None` leaves it to
    /// Clang, which also has the message for a file that is missing or includes itself.
    pub fn expand(self, argument: &OsStr) -> Option<Vec<OsString>> {
        self.expand_within(file_name(argument)?, &mut vec![])
    }

    /// The arguments in a pipe, which can be read only once; or else `argument` itself.
    pub fn drain_pipe(self, argument: &OsStr) -> Vec<OsString> {
        let pipe = file_name(argument).filter(|file| !file.is_file());
        pipe.and_then(|pipe| self.read(pipe)).unwrap_or_else(|| vec![argument.into()])
    }

    fn expand_within(self, file: &Path, open: &mut Vec<PathBuf>) -> Option<Vec<OsString>> {
        // To read a pipe would take its contents from Clang.
        if !file.is_file() || open.iter().any(|outer| outer == file) {
            return None;
        }
        open.push(file.into());
        let mut arguments = vec![];
        for argument in self.read(file)? {
            match file_name(&argument).filter(|nested| nested.is_file()) {
                Some(nested) => arguments.extend(self.expand_within(nested, open)?),
                None => arguments.push(argument),
            }
        }
        open.pop();
        Some(arguments)
    }

    fn read(self, file: &Path) -> Option<Vec<OsString>> {
        let text = decode(fs::read(file).ok()?);
        Some(match self {
            Self::Posix => split(&text),
            Self::Windows => split_windows(&text),
        })
    }
}

fn file_name(argument: &OsStr) -> Option<&Path> {
    argument.as_bytes().strip_prefix(b"@").map(|name| Path::new(OsStr::from_bytes(name)))
}

/// Follows a byte-order mark.
pub fn decode(bytes: Vec<u8>) -> Vec<u8> {
    let utf16 = |rest: &[u8], unit: fn([u8; 2]) -> u16| {
        let units: Vec<_> = rest.as_chunks().0.iter().copied().map(unit).collect();
        String::from_utf16_lossy(&units).into_bytes()
    };
    match bytes.as_slice() {
        [0xEF, 0xBB, 0xBF, rest @ ..] => rest.to_vec(),
        [0xFF, 0xFE, rest @ ..] => utf16(rest, u16::from_le_bytes),
        [0xFE, 0xFF, rest @ ..] => utf16(rest, u16::from_be_bytes),
        _ => bytes,
    }
}

/// Not a shell's rules: a backslash escapes in single quotes too, and `""` is no argument.
pub fn split(text: &[u8]) -> Vec<OsString> {
    let (mut words, mut word, mut quote) = (vec![], vec![], None);
    let mut bytes = text.iter().copied();
    while let Some(byte) = bytes.next() {
        match byte {
            b'\\' => word.push(bytes.next().unwrap_or(byte)),
            _ if quote == Some(byte) => quote = None,
            _ if quote.is_some() => word.push(byte),
            b'"' | b'\'' => quote = Some(byte),
            b' ' | b'\t' | b'\r' | b'\n' => words.push(mem::take(&mut word)),
            _ => word.push(byte),
        }
    }
    words.push(word);
    words.into_iter().filter(|word| !word.is_empty()).map(OsString::from_vec).collect()
}

/// Backslashes escape only before a double quote, and inside quotes `""` is one too.
fn split_windows(text: &[u8]) -> Vec<OsString> {
    let (mut words, mut word, mut quoted) = (vec![], None::<Vec<u8>>, false);
    let mut bytes = text.iter().copied().peekable();
    while let Some(byte) = bytes.next() {
        if !quoted && b" \t\r\n\0".contains(&byte) {
            words.extend(word.take());
            continue;
        }
        let word = word.get_or_insert_default();
        match byte {
            b'\\' => {
                let count = 1 + iter::from_fn(|| bytes.next_if_eq(&b'\\')).count();
                let escapes = bytes.peek() == Some(&b'"');
                word.extend(iter::repeat_n(b'\\', if escapes { count / 2 } else { count }));
                word.extend(bytes.next_if(|_| escapes && count % 2 == 1));
            }
            b'"' if quoted && bytes.next_if_eq(&b'"').is_some() => word.push(byte),
            b'"' => quoted = !quoted,
            _ => word.push(byte),
        }
    }
    words.into_iter().chain(word).map(OsString::from_vec).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn windows_keeps_most_backslashes() {
        let text = br#"a\b\\c 'd e' "f ""g"" h\\" i\"j \\\"k """#;
        let words = [r"a\b\\c", "'d", "e'", r#"f "g" h\"#, r#"i"j"#, r#"\"k"#, ""];
        assert_eq!(split_windows(text), words);
    }

    #[test]
    fn quotes_and_backslashes_join_words() {
        let text = br#" a\ b  "c 'd'"e 'f\'g' ""
            #h"#;
        assert_eq!(split(text), ["a b", "c 'd'e", "f'g", "#h"]);
    }

    #[test]
    fn byte_order_marks_are_followed() {
        for bytes in [&b"\xEF\xBB\xBF-c"[..], b"\xFF\xFE-\0c\0", b"\xFE\xFF\0-\0c"] {
            assert_eq!(decode(bytes.to_vec()), b"-c");
        }
    }
}
