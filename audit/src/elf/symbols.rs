//! The symbols, and where each function starts and ends.

use std::borrow::Cow;
use std::ops::Range;

use gimli::{BaseAddresses, CieOrFde, EhFrame, LittleEndian, UnwindSection};
use object::elf::{self, Sym64};
use object::{LittleEndian as LE, U32};

use super::file::{Elf, Section};
use crate::blob::c_string;
use crate::error::{Error, Result};

/// Each undefined symbol gets an address of its own from here on, where no file has code.
const UNDEFINED: u64 = 0xA000 << 48;

pub struct Symbols<'a> {
    tables: Vec<Table<'a>>,
    /// The functions, defined or not, by address: indexes of a table and of a symbol.
    functions: Vec<(u32, u32)>,
    /// Each address where a function starts or ends, in order.
    boundaries: Vec<u64>,
    /// The data among the code, in order.
    data: Vec<Range<u64>>,
    pub is_stripped: bool,
}

struct Table<'a> {
    section: usize,
    names: Cow<'a, [u8]>,
    symbols: Vec<Symbol>,
}

#[derive(Clone, Copy)]
pub struct Symbol {
    pub address: u64,
    size: u64,
    name: u32,
    kind: Kind,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Undefined,
    Function {
        is_local: bool,
    },
    /// A local label in code, which may say that data or code starts.
    Label,
    DataInCode,
    Variable,
    Other,
}

impl<'a> Symbols<'a> {
    pub fn read(elf: &Elf<'a>) -> Result<Self> {
        let find = |kind| elf.sections.iter().find(|section| section.kind == kind);
        let tables = [find(elf::SHT_SYMTAB), find(elf::SHT_DYNSYM)].into_iter().flatten();
        let mut this = Self {
            tables: tables.map(|table| Table::read(elf, table)).collect::<Result<_>>()?,
            functions: vec![],
            boundaries: vec![],
            data: vec![],
            is_stripped: find(elf::SHT_SYMTAB).is_none(),
        };
        let mut marks: Vec<_> = elf.code().map(|section| (section.end(), false)).collect();
        for (table_index, table) in (0..).zip(&this.tables) {
            for (index, symbol) in (0..).zip(&table.symbols) {
                let range = symbol.address..symbol.address.saturating_add(symbol.size);
                match symbol.kind {
                    Kind::Undefined => this.functions.push((table_index, index)),
                    Kind::Function { .. } => {
                        this.functions.push((table_index, index));
                        this.boundaries.extend([range.start, range.end]);
                    }
                    Kind::DataInCode => marks.extend([(range.start, true), (range.end, false)]),
                    Kind::Label => match table.name(symbol).get(..2) {
                        Some("$d") => marks.push((symbol.address, true)),
                        Some("$x") => marks.push((symbol.address, false)),
                        _ => {}
                    },
                    Kind::Variable | Kind::Other => {}
                }
            }
        }
        marks.sort_by_key(|&(address, _)| address);
        let data = marks.windows(2).filter(|pair| pair[0].1);
        this.data = data.map(|pair| pair[0].0..pair[1].0).collect();

        let mut functions = std::mem::take(&mut this.functions);
        // Of a function's names, an exported one is likelier to be the user's.
        let is_local = |it: Symbol| it.kind == Kind::Function { is_local: true };
        functions.sort_by_key(|&it| (this.get(it).address, is_local(this.get(it))));
        this.functions = functions;
        if let Some(section) = elf.section(".eh_frame").filter(|_| !elf.is_relocatable) {
            add_unwind_ranges(section, &mut this.boundaries)?;
        }
        this.boundaries.sort_unstable();
        this.boundaries.dedup();
        Ok(this)
    }

    fn get(&self, (table, index): (u32, u32)) -> Symbol {
        self.tables[table as usize].symbols[index as usize]
    }

    fn name(&self, function: (u32, u32)) -> Cow<'_, str> {
        self.tables[function.0 as usize].name(&self.get(function))
    }

    /// The symbol that a relocation names, in the table with this section index.
    pub fn in_table(&self, section: usize, index: u32) -> Option<Symbol> {
        let table = self.tables.iter().find(|table| table.section == section)?;
        table.symbols.get(index as usize).copied().filter(|_| index != 0)
    }

    /// Each function's address and name, those that are imported too.
    pub fn functions(&self) -> impl Iterator<Item = (u64, Cow<'_, str>)> {
        self.functions.iter().map(|&it| (self.get(it).address, self.name(it)))
    }

    /// Each variable's addresses and name.
    pub fn variables(&self) -> impl Iterator<Item = (Range<u64>, Cow<'_, str>)> {
        self.tables.iter().flat_map(|table| {
            let variables = table.symbols.iter().filter(|it| it.kind == Kind::Variable);
            variables.map(|it| (it.address..it.address.saturating_add(it.size), table.name(it)))
        })
    }

    pub fn imports(&self) -> impl Iterator<Item = Cow<'_, str>> {
        let imported = self.functions.iter().filter(|&&it| self.get(it).kind == Kind::Undefined);
        imported.map(|&it| self.name(it))
    }

    pub fn name_at(&self, address: u64) -> Option<Cow<'_, str>> {
        let at = self.functions.partition_point(|&it| self.get(it).address < address);
        let function = *self.functions.get(at)?;
        (self.get(function).address == address).then(|| self.name(function))
    }

    /// The name of the function that an address lies in.
    pub fn name_around(&self, address: u64) -> Option<Cow<'_, str>> {
        let after = self.functions.partition_point(|&it| self.get(it).address <= address);
        let symbol = self.get(self.functions[after.checked_sub(1)?]);
        let boundary =
            self.boundaries[..self.boundaries.partition_point(|&it| it <= address)].last();
        let is_inside = address - symbol.address < symbol.size || boundary == Some(&symbol.address);
        self.name_at(symbol.address).filter(|_| is_inside)
    }

    /// A section's functions, and the gaps between them.
    pub fn pieces(&self, section: &Section) -> impl Iterator<Item = Range<u64>> {
        let (mut start, end) = (section.address, section.end());
        let later = &self.boundaries[self.boundaries.partition_point(|&it| it <= start)..];
        let ends = later.iter().copied().take_while(move |&it| it < end).chain([end]);
        ends.map(move |end| std::mem::replace(&mut start, end)..end)
    }

    /// If data lies at an address among the code, where it ends.
    pub fn end_of_data(&self, address: u64) -> Option<u64> {
        let range = self.data.get(self.data.partition_point(|range| range.end <= address))?;
        range.contains(&address).then_some(range.end)
    }
}

impl Symbol {
    /// Whether a reference to it is to its start, whatever the relocation adds.
    pub fn is_function(self) -> bool {
        matches!(self.kind, Kind::Undefined | Kind::Function { .. })
    }
}

impl<'a> Table<'a> {
    fn read(elf: &Elf<'a>, table: &Section) -> Result<Self> {
        let names = elf.sections.get(table.link);
        let names =
            names.ok_or_else(|| Error::damaged("its symbols have no names"))?.data.read()?;
        let mut large_indexes = vec![];
        let extends = |it: &&Section| it.kind == elf::SHT_SYMTAB_SHNDX && it.link == table.index;
        if let Some(section) = elf.sections.iter().find(extends) {
            section.each(|index: &U32<LE>| large_indexes.push(index.get(LE) as usize))?;
        }
        let mut symbols = vec![];
        table.each(|raw: &Sym64<LE>| {
            let (position, index) = (symbols.len(), raw.st_shndx.get(LE));
            let section = match index {
                elf::SHN_XINDEX => large_indexes.get(position).copied(),
                _ => index.index().map(usize::from),
            };
            let section = section.and_then(|index| elf.sections.get(index));
            let is_local = raw.st_bind() == elf::STB_LOCAL;
            let kind = match raw.st_type() {
                _ if index == elf::SHN_UNDEF => Kind::Undefined,
                elf::STT_OBJECT if section.is_some_and(|it| !it.is_code()) => Kind::Variable,
                _ if !section.is_some_and(Section::is_code) => Kind::Other,
                elf::STT_NOTYPE if is_local => Kind::Label,
                elf::STT_NOTYPE | elf::STT_FUNC | elf::STT_GNU_IFUNC => Kind::Function { is_local },
                elf::STT_OBJECT => Kind::DataInCode,
                _ => Kind::Other,
            };
            let address = match kind {
                Kind::Undefined => UNDEFINED | (table.index as u64) << 32 | position as u64,
                _ => raw.st_value.get(LE).wrapping_add(section.map_or(0, |it| it.bias)),
            };
            let (size, name) = (raw.st_size.get(LE), raw.st_name.get(LE));
            symbols.push(Symbol { address, size, name, kind });
        })?;
        Ok(Self { section: table.index, names, symbols })
    }

    /// Without any version.
    fn name(&self, symbol: &Symbol) -> Cow<'_, str> {
        let rest = self.names.get(symbol.name as usize..).unwrap_or_default();
        c_string(rest.split(|&byte| byte == b'@' || byte == 0).next().unwrap_or_default())
    }
}

/// The unwind tables survive stripping, and still say where each function lies.
fn add_unwind_ranges(section: &Section, boundaries: &mut Vec<u64>) -> Result<()> {
    let bytes = section.data.read()?;
    let frames = EhFrame::new(&bytes, LittleEndian);
    let bases = BaseAddresses::default().set_eh_frame(section.address);
    let mut entries = frames.entries(&bases);
    // The code can be read without them, so a damaged entry only ends the list.
    while let Ok(Some(entry)) = entries.next() {
        if let CieOrFde::Fde(partial) = entry
            && let Ok(function) = partial.parse(EhFrame::cie_from_offset)
            // A signal's return stub is said to start a byte early.
            && !function.is_signal_trampoline()
        {
            boundaries.push(function.initial_address());
        }
    }
    Ok(())
}
