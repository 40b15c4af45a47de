//! Names the variable at an address of a program or a shared library.

use std::fs::File;
use std::ops::Range;

use crate::blob::Blob;
use crate::elf::{Elf, Symbols};
use crate::error::Result;
use crate::source::demangle;

/// The variables of a symbol table, at the addresses that the file gives them.
pub struct Variables(Vec<(Range<u64>, String)>);

impl Variables {
    /// A stripped file has only those that it exports.
    pub fn read(file: &File) -> Result<Self> {
        let symbols = Symbols::read(&Elf::parse(Blob::of_file(file)?)?)?;
        let mut all: Vec<_> = symbols.variables().map(|(at, name)| (at, name.into())).collect();
        all.sort_by_key(|(at, _)| (at.start, at.end));
        Ok(Self(all))
    }

    /// The name of the one that holds an address, and the address's offset in it.
    pub fn at(&self, address: u64) -> Option<(String, u64)> {
        let (range, name) = self.0[..self.0.partition_point(|it| it.0.start <= address)].last()?;
        range.contains(&address).then(|| (demangle(name), address - range.start))
    }
}
