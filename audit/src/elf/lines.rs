//! The source lines of an address, from DWARF.

use std::collections::HashMap;

use addr2line::Context;
use gimli::{Dwarf, EndianSlice, LittleEndian, SectionId};
use object::elf;

use super::file::{Elf, Relocation, Section};
use super::symbols::Symbols;
use crate::blob::little_endian;
use crate::error::{Error, Result};
use crate::llvm::{self, Compression};
use crate::report::Frame;
use crate::source;

/// The sections of debug info that lines and inlined calls need.
pub struct Lines(HashMap<SectionId, Vec<u8>>);

impl Lines {
    pub fn read(elf: &Elf, symbols: &Symbols) -> Result<Self> {
        use SectionId::*;
        let mut sections = HashMap::new();
        for id in [
            DebugAbbrev,
            DebugAddr,
            DebugInfo,
            DebugLine,
            DebugLineStr,
            DebugRanges,
            DebugRngLists,
            DebugStr,
            DebugStrOffsets,
        ] {
            let Some(section) = elf.section(id.name()) else { continue };
            let mut bytes = contents(section)?;
            if let Some(table) = section.relocations.map(|index| &elf.sections[index]) {
                table.each_relocation(|relocation| {
                    let symbol = symbols.in_table(table.link, relocation.symbol);
                    relocate(elf, &mut bytes, &relocation, symbol.map_or(0, |it| it.address));
                })?;
            }
            sections.insert(id, bytes);
        }
        Ok(Self(sections))
    }

    /// For each address, the inlined calls that lead to it, outermost first.
    pub fn frames(&self, addresses: impl Iterator<Item = u64>) -> Result<Vec<Vec<Frame>>> {
        let section = |id| {
            let bytes = self.0.get(&id).map_or(&[][..], Vec::as_slice);
            Ok(EndianSlice::new(bytes, LittleEndian))
        };
        let find = || -> gimli::Result<_> {
            let context = Context::from_dwarf(Dwarf::load::<_, gimli::Error>(section)?)?;
            addresses.map(|address| frames_at(&context, address)).collect()
        };
        find().map_err(Error::damaged)
    }
}

fn frames_at(
    context: &Context<EndianSlice<LittleEndian>>,
    address: u64,
) -> gimli::Result<Vec<Frame>> {
    let mut found = context.find_frames(address).skip_all_loads()?;
    let mut frames = vec![];
    while let Some(frame) = found.next()? {
        let Some((file, location)) = frame.location.and_then(|it| Some((it.file?, it))) else {
            continue;
        };
        frames.push(Frame {
            function: frame.function.map(|it| source::demangle(&it.name.to_string_lossy())),
            file: source::tidy(file),
            line: location.line,
            column: location.column.filter(|&column| column != 0),
        });
    }
    frames.reverse();
    Ok(frames)
}

fn contents(section: &Section) -> Result<Vec<u8>> {
    if !section.has(elf::SHF_COMPRESSED) {
        return Ok(section.data.read()?.into_owned());
    }
    let is_zstd = section.data.number(0, 4)? == elf::ELFCOMPRESS_ZSTD.0.into();
    let method = if is_zstd { Compression::Zstd } else { Compression::Zlib };
    let (size, stream) = (section.data.number(8, 8)?, section.data.after(24));
    stream.expand(size, |input, output| llvm::decompress(method, input, output))
}

/// Does the linker's work on an object's debug info. RISC-V leaves even differences to the linker.
fn relocate(elf: &Elf, bytes: &mut [u8], relocation: &Relocation, symbol: u64) -> Option<()> {
    let (set, add, subtract): (Update, Update, Update) =
        (|_, new| new, u64::wrapping_add, u64::wrapping_sub);
    type Update = fn(u64, u64) -> u64;
    let bytes = bytes.get_mut(usize::try_from(relocation.offset).ok()?..)?;
    let value = symbol.wrapping_add_signed(relocation.addend);
    let (size, update) = match (elf.machine, relocation.kind) {
        (elf::EM_X86_64, elf::R_X86_64_64)
        | (elf::EM_AARCH64, elf::R_AARCH64_ABS64)
        | (elf::EM_AMDGPU, R_AMDGPU_ABS64)
        | (elf::EM_RISCV, elf::R_RISCV_64) => (8, set),
        (elf::EM_X86_64, elf::R_X86_64_32)
        | (elf::EM_AARCH64, elf::R_AARCH64_ABS32)
        | (elf::EM_AMDGPU, R_AMDGPU_ABS32)
        | (elf::EM_RISCV, elf::R_RISCV_32 | elf::R_RISCV_SET32) => (4, set),
        (elf::EM_RISCV, kind) => match kind {
            elf::R_RISCV_SET8 => (1, set),
            elf::R_RISCV_SET16 => (2, set),
            elf::R_RISCV_ADD8 => (1, add),
            elf::R_RISCV_ADD16 => (2, add),
            elf::R_RISCV_ADD32 => (4, add),
            elf::R_RISCV_ADD64 => (8, add),
            elf::R_RISCV_SUB8 => (1, subtract),
            elf::R_RISCV_SUB16 => (2, subtract),
            elf::R_RISCV_SUB32 => (4, subtract),
            elf::R_RISCV_SUB64 => (8, subtract),
            elf::R_RISCV_SET_ULEB128 => return update_leb128(bytes, |old| set(old, value)),
            elf::R_RISCV_SUB_ULEB128 => return update_leb128(bytes, |old| subtract(old, value)),
            _ => return None,
        },
        _ => return None,
    };
    let field = bytes.get_mut(..size)?;
    field.copy_from_slice(&update(little_endian(field), value).to_le_bytes()[..size]);
    Some(())
}

const R_AMDGPU_ABS64: elf::RelocationType = elf::RelocationType(3);
const R_AMDGPU_ABS32: elf::RelocationType = elf::RelocationType(6);

/// The number keeps its length.
fn update_leb128(bytes: &mut [u8], update: impl Fn(u64) -> u64) -> Option<()> {
    let last = bytes.iter().take(9).position(|byte| byte & 0x80 == 0)?;
    let field = &mut bytes[..=last];
    let mut value =
        update(field.iter().rev().fold(0, |sum, byte| sum << 7 | u64::from(byte & 0x7F)));
    for byte in field {
        *byte = *byte & 0x80 | value as u8 & 0x7F;
        value >>= 7;
    }
    Some(())
}
