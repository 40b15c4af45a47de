//! The functions whose calls stand for an atomic.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};

use object::elf::EM_AARCH64;

use crate::elf::{Elf, Links, Symbols};
use crate::error::Result;
use crate::instruction::{Atomic, CMPXCHG, Form};
use crate::isa::{library, outline_atomic};
use crate::source;

pub struct Callees<'a> {
    symbols: &'a Symbols<'a>,
    links: Links,
    atomics: BTreeMap<u64, Atomic>,
    /// Those whose calls have yet to be found.
    sought: BTreeSet<u64>,
}

impl<'a> Callees<'a> {
    /// Starts with the libraries' atomics that the file imports or holds.
    pub fn find(elf: &Elf, symbols: &'a Symbols<'a>, links: Links) -> Result<Self> {
        let mut atomics = BTreeMap::new();
        let mut add = |address, name: &str| {
            if let Some(op) = library::operation(name) {
                let atomic = Atomic { op, name: name.into(), form: Form::LibraryCall, space: None };
                atomics.entry(address).or_insert(atomic);
            }
        };
        symbols.functions().for_each(|(address, name)| add(address, &name));
        for section in elf.code().filter(|_| elf.machine == EM_AARCH64) {
            for piece in symbols.pieces(section) {
                let head = section.data.window(piece.start - section.address, 20).read()?;
                add(piece.start, &outline_atomic(&head).unwrap_or_default());
            }
        }
        Ok(Self { symbols, links, sought: atomics.keys().copied().collect(), atomics })
    }

    /// Seeks these from now on, and says whether any is new.
    pub fn seek_wrappers(&mut self, wrappers: Vec<u64>) -> bool {
        self.sought = wrappers.into_iter().filter(|it| !self.atomics.contains_key(it)).collect();
        for &address in &self.sought {
            let name = self.name(address).map_or(source::UNNAMED.into(), Into::into);
            let atomic = Atomic { op: CMPXCHG, name, form: Form::WrapperCall, space: None };
            self.atomics.insert(address, atomic);
        }
        !self.sought.is_empty()
    }

    pub fn is_sought(&self, target: u64) -> bool {
        !self.sought.is_empty() && self.sought.contains(&self.links.follow(target))
    }

    pub fn atomic(&self, target: u64) -> Option<&Atomic> {
        self.atomics.get(&self.links.follow(target))
    }

    pub fn name(&self, target: u64) -> Option<Cow<'a, str>> {
        self.symbols.name_at(self.links.follow(target))
    }
}
