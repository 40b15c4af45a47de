//! A range of bytes, in a file or in memory. A file is read only as far as it is asked for.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, Write};
use std::os::unix::fs::FileExt;

use object::{ReadCache, ReadCacheOps};

use crate::error::{Error, Result};

/// The most that compressed data may claim to hold.
const LARGEST_EXPANSION: u64 = 4 << 30;
const BLOCK: u64 = 1 << 16;

#[derive(Clone, Copy)]
pub enum Blob<'a> {
    File { file: &'a File, start: u64, len: u64 },
    Memory(&'a [u8]),
}

/// A position in a blob, for the `object` crate's readers.
pub struct Cursor<'a>(Blob<'a>, u64);

impl<'a> Blob<'a> {
    pub fn len(self) -> u64 {
        match self {
            Self::File { len, .. } => len,
            Self::Memory(bytes) => bytes.len() as u64,
        }
    }

    /// `what` names the part, for the error.
    pub fn slice(self, at: u64, len: u64, what: &str) -> Result<Self> {
        if at.checked_add(len).is_none_or(|end| end > self.len()) {
            return Err(Error::damaged(format!("{what} runs past the end")));
        }
        Ok(self.window(at, len))
    }

    /// As much of the range as there is.
    pub fn window(self, at: u64, len: u64) -> Self {
        let at = at.min(self.len());
        let len = len.min(self.len() - at);
        match self {
            Self::File { file, start, .. } => Self::File { file, start: start + at, len },
            Self::Memory(bytes) => Self::Memory(&bytes[at as usize..][..len as usize]),
        }
    }

    pub fn after(self, at: u64) -> Self {
        self.window(at, u64::MAX)
    }

    pub fn read(self) -> Result<Cow<'a, [u8]>> {
        match self {
            Self::File { file, start, len } => {
                let mut bytes = vec![0; len as usize];
                file.read_exact_at(&mut bytes, start)?;
                Ok(bytes.into())
            }
            Self::Memory(bytes) => Ok(bytes.into()),
        }
    }

    /// A little-endian number of `size` bytes.
    pub fn number(self, at: u64, size: u64) -> Result<u64> {
        Ok(little_endian(&self.slice(at, size, "a header")?.read()?))
    }

    pub fn starts_with(self, magic: &[u8]) -> bool {
        self.window(0, magic.len() as u64).read().is_ok_and(|head| *head == *magic)
    }

    /// The blob in parts that each hold a whole number of records of this size.
    pub fn blocks(self, record: u64) -> impl Iterator<Item = Result<Cow<'a, [u8]>>> {
        let step = BLOCK / record * record;
        (0..self.len()).step_by(step as usize).map(move |at| self.window(at, step).read())
    }

    /// What is left after the zeros that pad one image out to the next.
    pub fn skip_zeros(self) -> Result<Self> {
        let mut skipped = 0;
        for block in self.blocks(1) {
            let block = block?;
            let zeros = block.iter().take_while(|&&byte| byte == 0).count();
            skipped += zeros as u64;
            if zeros < block.len() {
                break;
            }
        }
        Ok(self.after(skipped))
    }

    pub fn copy_to(self, to: &mut impl Write) -> Result<()> {
        self.blocks(1).try_for_each(|block| Ok(to.write_all(&block?)?))
    }

    /// Decompresses to `size` bytes. `expand` says whether it filled its output.
    pub fn expand(self, size: u64, expand: impl Fn(&[u8], &mut [u8]) -> bool) -> Result<Vec<u8>> {
        if size > LARGEST_EXPANSION {
            return Err(Error::damaged("compressed data claims to hold more than 4 GiB"));
        }
        let mut output = vec![0; size as usize];
        let is_sound = expand(&self.read()?, &mut output);
        is_sound.then_some(output).ok_or_else(|| Error::damaged("it does not decompress"))
    }

    pub fn cached(self) -> ReadCache<Cursor<'a>> {
        ReadCache::new(Cursor(self, 0))
    }

    pub fn of_file(file: &'a File) -> io::Result<Self> {
        Ok(Self::File { file, start: 0, len: file.metadata()?.len() })
    }
}

pub fn little_endian(bytes: &[u8]) -> u64 {
    bytes.iter().rev().fold(0, |number, &byte| number << 8 | u64::from(byte))
}

/// The text up to the first zero byte.
pub fn c_string(bytes: &[u8]) -> Cow<'_, str> {
    String::from_utf8_lossy(bytes.split(|&byte| byte == 0).next().unwrap_or_default())
}

impl ReadCacheOps for Cursor<'_> {
    fn len(&mut self) -> std::result::Result<u64, ()> {
        Ok(self.0.len())
    }

    fn seek(&mut self, position: u64) -> std::result::Result<u64, ()> {
        self.1 = position;
        Ok(position)
    }

    fn read(&mut self, buffer: &mut [u8]) -> std::result::Result<usize, ()> {
        let bytes = self.0.window(self.1, buffer.len() as u64).read().map_err(drop)?;
        buffer[..bytes.len()].copy_from_slice(&bytes);
        self.1 += bytes.len() as u64;
        Ok(bytes.len())
    }

    fn read_exact(&mut self, buffer: &mut [u8]) -> std::result::Result<(), ()> {
        if self.read(buffer)? == buffer.len() { Ok(()) } else { Err(()) }
    }
}
