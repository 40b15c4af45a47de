//! Reads `@FILE` arguments as Clang does on Unix.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::{Path, PathBuf};
use std::{fs, mem};

/// The arguments in the file that `argument` names, nested files included. `None` leaves it to
/// Clang, which also has the message for a file that is missing or includes itself.
pub fn expand(argument: &OsStr) -> Option<Vec<OsString>> {
    expand_within(file_name(argument)?, &mut vec![])
}

/// `arguments` with every file expanded. `None` if one cannot be, or can be read only once.
pub fn flatten(arguments: &[OsString]) -> Option<Vec<OsString>> {
    let mut words = vec![];
    for argument in arguments {
        match file_name(argument).filter(|file| file.exists()) {
            Some(_) => words.extend(expand(argument)?),
            None => words.push(argument.clone()),
        }
    }
    Some(words)
}

fn file_name(argument: &OsStr) -> Option<&Path> {
    argument.as_bytes().strip_prefix(b"@").map(|name| Path::new(OsStr::from_bytes(name)))
}

fn expand_within(file: &Path, open: &mut Vec<PathBuf>) -> Option<Vec<OsString>> {
    // To read a pipe would take its contents from Clang.
    if !file.is_file() || open.iter().any(|outer| outer == file) {
        return None;
    }
    open.push(file.into());
    let mut arguments = vec![];
    for argument in split(&decode(fs::read(file).ok()?)) {
        match file_name(&argument).filter(|nested| nested.is_file()) {
            Some(nested) => arguments.extend(expand_within(nested, open)?),
            None => arguments.push(argument),
        }
    }
    open.pop();
    Some(arguments)
}

/// Follows a byte-order mark.
fn decode(bytes: Vec<u8>) -> Vec<u8> {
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

#[cfg(test)]
mod tests {
    use super::*;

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
