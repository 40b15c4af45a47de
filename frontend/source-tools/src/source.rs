//! A file's text, and the way back to its bytes.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use crate::Error;
use crate::limits::SIZE_LIMIT_MIB;

const BYTE_ORDER_MARK: &[u8] = b"\xEF\xBB\xBF";

pub struct Source {
    pub path: PathBuf,
    /// Without the byte-order mark, and with line ends as they are.
    pub text: String,
    has_byte_order_mark: bool,
    /// Whatever is not UTF-8 is read as Latin-1, which gives every byte back unchanged.
    is_latin1: bool,
}

/// What a file's name says about it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum FileKind {
    C,
    /// C++, CUDA or HIP.
    Cxx,
    /// Of either language.
    Header,
    /// May be included anywhere, a function's body too.
    Fragment,
}

impl Source {
    pub fn read(path: &Path) -> Result<Self, Error> {
        let limit = SIZE_LIMIT_MIB << 20;
        let file = File::open(path)?;
        // A pipe has no length until it is read.
        let length = file.metadata()?.len();
        let mut bytes = vec![];
        if length <= limit {
            bytes.reserve(length as usize);
            file.take(limit + 1).read_to_end(&mut bytes)?;
        }
        if length.max(bytes.len() as u64) > limit {
            return Err(Error::TooLarge);
        }
        Self::decode(path, bytes)
    }

    pub fn decode(path: &Path, mut bytes: Vec<u8>) -> Result<Self, Error> {
        if bytes.contains(&0) {
            return Err(Error::NotText);
        }
        let has_byte_order_mark = bytes.starts_with(BYTE_ORDER_MARK);
        if has_byte_order_mark {
            bytes.drain(..BYTE_ORDER_MARK.len());
        }
        let (text, is_latin1) = match String::from_utf8(bytes) {
            Ok(text) => (text, false),
            Err(error) => (error.as_bytes().iter().copied().map(char::from).collect(), true),
        };
        Ok(Self { path: path.into(), text, has_byte_order_mark, is_latin1 })
    }

    /// `text`, which is this file's own with ASCII edits, in this file's encoding.
    pub(crate) fn encode(&self, text: &str) -> Vec<u8> {
        let mut bytes = if self.has_byte_order_mark { BYTE_ORDER_MARK.into() } else { vec![] };
        if self.is_latin1 {
            bytes.extend(text.chars().map(|c| c as u8));
        } else {
            bytes.extend(text.as_bytes());
        }
        bytes
    }

    /// A file with an unknown suffix, such as `<atomic>`, counts as a header.
    pub(crate) fn kind(&self) -> FileKind {
        FileKind::of(&self.path).unwrap_or(FileKind::Header)
    }

    /// Whether the text is C, and never read as C++.
    pub(crate) fn is_c(&self) -> bool {
        self.kind() == FileKind::C && !self.may_contain("__cplusplus")
    }

    /// A quick way to pass over most files.
    pub(crate) fn may_contain(&self, word: &str) -> bool {
        self.offsets_of(word).next().is_some() || self.may_split(word)
    }

    pub(crate) fn offsets_of<'a>(&'a self, word: &'a str) -> impl Iterator<Item = usize> {
        memchr::memmem::find_iter(self.text.as_bytes(), word)
    }

    /// Whether a line splice may stand in the middle of `word`.
    pub(crate) fn may_split(&self, word: &str) -> bool {
        memchr::memchr_iter(b'\\', self.text.as_bytes()).any(|backslash| {
            let (before, after) = self.text.split_at(backslash);
            (1..word.len()).any(|length| before.ends_with(&word[..length]))
                && after[1..].starts_with(['\r', '\n', ' ', '\t'])
        })
    }
}

impl FileKind {
    pub fn of(path: &Path) -> Option<Self> {
        Some(match path.extension()?.to_str()? {
            "c" | "cl" => Self::C,
            "C" | "cc" | "cpp" | "cxx" | "c++" | "cppm" | "ixx" | "cu" | "hip" => Self::Cxx,
            "h" | "H" | "hh" | "hpp" | "hxx" | "h++" | "cuh" | "ipp" | "tcc" | "tpp" => {
                Self::Header
            }
            "inc" | "inl" | "def" => Self::Fragment,
            _ => return None,
        })
    }
}
