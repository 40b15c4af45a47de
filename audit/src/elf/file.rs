//! The header and the sections.

use object::elf::{self, FileHeader64, Machine, Rela64, SectionFlags, SectionType};
use object::read::elf::{FileHeader, SectionHeader};
use object::{LittleEndian as LE, Pod, pod};

use crate::blob::{Blob, c_string};
use crate::error::{Error, Result};

pub struct Elf<'a> {
    pub machine: Machine,
    pub flags: u32,
    pub is_relocatable: bool,
    pub sections: Vec<Section<'a>>,
}

pub struct Section<'a> {
    pub index: usize,
    pub name: String,
    pub kind: SectionType,
    pub flags: SectionFlags,
    pub address: u64,
    /// An object's sections all start at 0, so its code is laid out here as a linker would. This is
    /// what was added to the addresses that a disassembler shows.
    pub bias: u64,
    pub data: Blob<'a>,
    pub link: usize,
    /// The section of its relocations.
    pub relocations: Option<usize>,
}

/// DWARF takes address 0 for code that was discarded.
const FIRST_ADDRESS: u64 = 0x1000;
/// No sum of an address below this and a size overflows.
const ADDRESS_LIMIT: u64 = u64::MAX - (1 << 20);

impl<'a> Elf<'a> {
    pub fn parse(blob: Blob<'a>) -> Result<Self> {
        if !blob.starts_with(b"\x7FELF\x02\x01") && blob.len() > 5 {
            return Err(Error::Foreign("it is an ELF file, but not 64-bit little-endian".into()));
        }
        let cache = blob.cached();
        let header = FileHeader64::<LE>::parse(&cache)?;
        let table = header.section_headers(LE, &cache).map_err(|_| {
            Error::damaged("its section table runs past the end, or has the wrong form")
        })?;
        if table.is_empty() {
            return Err(Error::Foreign("it was stripped of its section table".into()));
        }
        let data = |header: &elf::SectionHeader64<LE>| {
            let (at, len) = header.file_range(LE).unwrap_or_default();
            blob.slice(at, len, "a section")
        };
        let names = table.get(header.shstrndx(LE, &cache)? as usize);
        let names = data(names.ok_or_else(|| Error::damaged("its sections have no names"))?)?;
        let names = names.read()?;

        let machine = header.e_machine(LE);
        let is_relocatable = header.e_type(LE) == elf::ET_REL;
        let (mut sections, mut next_address) = (vec![], FIRST_ADDRESS);
        for (index, header) in table.iter().enumerate() {
            let mut section = Section {
                index,
                name: c_string(names.get(header.sh_name(LE) as usize..).unwrap_or_default()).into(),
                kind: header.sh_type(LE),
                flags: header.sh_flags(LE),
                address: if is_relocatable { 0 } else { header.sh_addr(LE) },
                bias: 0,
                // A cubin has kinds of section of its own that take no room in the file.
                data: data(header).or_else(|error| match machine {
                    elf::EM_CUDA => Ok(Blob::Memory(&[])),
                    _ => Err(error),
                })?,
                link: header.sh_link(LE) as usize,
                relocations: None,
            };
            if section.address.saturating_add(section.data.len()) > ADDRESS_LIMIT {
                return Err(Error::damaged("a section runs past the last address"));
            }
            if is_relocatable && section.is_code() {
                (section.address, section.bias) = (next_address, next_address);
                next_address += section.data.len() + FIRST_ADDRESS;
            }
            sections.push(section);
        }
        for (index, header) in table.iter().enumerate().filter(|_| is_relocatable) {
            if let Some(target) = sections.get_mut(header.sh_info(LE) as usize)
                && [elf::SHT_RELA, elf::SHT_REL, elf::SHT_CREL].contains(&header.sh_type(LE))
            {
                target.relocations = Some(index);
            }
        }
        Ok(Self { machine, flags: header.e_flags(LE).0, is_relocatable, sections })
    }

    /// Skips the copies that a group holds, as of DWARF's type units.
    pub fn section(&self, name: &str) -> Option<&Section<'a>> {
        self.sections.iter().find(|it| it.name == name && !it.has(elf::SHF_GROUP))
    }

    pub fn code(&self) -> impl Iterator<Item = &Section<'a>> {
        self.sections.iter().filter(|section| section.is_code())
    }
}

impl Section<'_> {
    pub fn has(&self, flag: SectionFlags) -> bool {
        self.flags.0 & flag.0 != 0
    }

    pub fn is_code(&self) -> bool {
        self.has(elf::SHF_EXECINSTR)
    }

    pub fn end(&self) -> u64 {
        self.address + self.data.len()
    }

    /// Visits the entries of a table, without holding all of them.
    pub fn each<T: Pod>(&self, mut visit: impl FnMut(&T)) -> Result<()> {
        for block in self.data.blocks(size_of::<T>() as u64) {
            let block = block?;
            let entries = pod::slice_from_all_bytes::<T>(&block)
                .map_err(|()| Error::damaged(format!("{} ends within an entry", self.name)))?;
            entries.iter().for_each(&mut visit);
        }
        Ok(())
    }

    /// Visits the entries of a section of relocations.
    pub fn each_relocation(&self, mut visit: impl FnMut(Relocation)) -> Result<()> {
        if self.kind == elf::SHT_CREL {
            for entry in object::read::elf::CrelIterator::new(&self.data.read()?)? {
                let entry = entry?;
                let (offset, addend) = (entry.r_offset, entry.r_addend);
                visit(Relocation { offset, kind: entry.r_type, symbol: entry.r_sym, addend });
            }
            return Ok(());
        } else if self.kind != elf::SHT_RELA {
            return Err(Error::Foreign(format!("{} has relocations without addends", self.name)));
        }
        self.each(|entry: &Rela64<LE>| {
            visit(Relocation {
                offset: entry.r_offset.get(LE),
                kind: entry.r_type(LE, false),
                symbol: entry.r_sym(LE, false),
                addend: entry.r_addend.get(LE),
            });
        })
    }
}

pub struct Relocation {
    pub offset: u64,
    pub kind: elf::RelocationType,
    pub symbol: u32,
    pub addend: i64,
}
