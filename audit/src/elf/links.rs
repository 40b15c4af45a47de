//! What a call or a branch leads to: through a relocation, the PLT or the GOT.

use std::collections::HashMap;
use std::ops::Range;

use object::elf;

use super::file::{Elf, Section};
use super::symbols::Symbols;
use crate::error::Result;

/// The function that each GOT slot and PLT stub of a linked file stands for.
#[derive(Default)]
pub struct Links(HashMap<u64, u64>);

/// The references that one section of an object makes, by their addresses.
#[derive(Default)]
pub struct Relocations(Vec<Reference>);

struct Reference {
    address: u64,
    target: u64,
    /// The target is this far beyond the one that is meant, less the distance to the next
    /// instruction.
    is_from_next_instruction: bool,
}

impl Links {
    /// `stub_slot` finds the slot that a stub at an address jumps through.
    pub fn read(
        elf: &Elf,
        symbols: &Symbols,
        stub_slot: fn(&[u8], u64) -> Option<u64>,
    ) -> Result<Self> {
        const INDIRECT: [elf::RelocationType; 3] =
            [elf::R_X86_64_IRELATIVE, elf::R_AARCH64_IRELATIVE, elf::R_RISCV_IRELATIVE];
        let mut links = HashMap::new();
        let gots = elf.sections.iter().filter(|it| matches!(&*it.name, ".got" | ".got.plt"));
        let gots: Vec<_> = gots.map(|it| it.address..it.end()).take(2).collect();
        let is_dynamic = |it: &&Section| it.kind == elf::SHT_RELA && it.has(elf::SHF_ALLOC);
        for section in elf.sections.iter().filter(is_dynamic) {
            section.each_relocation(|relocation| {
                if gots.iter().any(|got| got.contains(&relocation.offset)) {
                    let symbol = symbols.in_table(section.link, relocation.symbol);
                    // An ifunc's resolver has the function's name.
                    let resolver = INDIRECT.contains(&relocation.kind).then_some(relocation.addend);
                    let target = symbol.map(|it| it.address).or(resolver.map(|it| it as u64));
                    links.extend(target.map(|target| (relocation.offset, target)));
                }
            })?;
        }
        for section in elf.code().filter(|it| it.name.starts_with(".plt") || it.name == ".iplt") {
            let bytes = section.data.read()?;
            for at in (0..bytes.len()).step_by(8) {
                let address = section.address + at as u64;
                let target = stub_slot(&bytes[at..], address).and_then(|slot| links.get(&slot));
                links.extend(target.copied().map(|target| (address, target)));
            }
        }
        Ok(Self(links))
    }

    pub fn follow(&self, address: u64) -> u64 {
        self.0.get(&address).copied().unwrap_or(address)
    }
}

impl Relocations {
    pub fn read(elf: &Elf, symbols: &Symbols, section: &Section) -> Result<Self> {
        let Some(table) = section.relocations.map(|index| &elf.sections[index]) else {
            return Ok(Self::default());
        };
        let mut references = vec![];
        table.each_relocation(|relocation| {
            let Some(symbol) = symbols.in_table(table.link, relocation.symbol) else { return };
            let addend = if symbol.is_function() { 0 } else { relocation.addend };
            // RISC-V's call is two instructions, and the second is the one that jumps.
            let is_pair = elf.machine == elf::EM_RISCV
                && [elf::R_RISCV_CALL, elf::R_RISCV_CALL_PLT].contains(&relocation.kind);
            let offset = relocation.offset.wrapping_add(if is_pair { 4 } else { 0 });
            references.push(Reference {
                address: section.address.wrapping_add(offset),
                target: symbol.address.wrapping_add_signed(addend),
                is_from_next_instruction: elf.machine == elf::EM_X86_64
                    && !symbol.is_function()
                    && [elf::R_X86_64_PC32, elf::R_X86_64_PLT32].contains(&relocation.kind),
            });
        })?;
        references.sort_by_key(|it| it.address);
        Ok(Self(references))
    }

    /// What the instruction at these addresses refers to.
    pub fn target(&self, instruction: Range<u64>) -> Option<u64> {
        let reference = self.0.get(self.0.partition_point(|it| it.address < instruction.start))?;
        let to_next = instruction.end.checked_sub(reference.address).filter(|&it| it > 0)?;
        Some(reference.target.wrapping_add(to_next * u64::from(reference.is_from_next_instruction)))
    }
}
