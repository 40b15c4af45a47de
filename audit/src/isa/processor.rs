//! The facts that make LLVM's disassembly of a processor into [`Instruction`]s.

use crate::instruction::{Instruction, Location, Role};

/// Registers have the names of LLVM's target descriptions.
#[derive(Clone, Copy)]
pub struct Processor {
    /// For the report.
    pub name: &'static str,
    pub triple: &'static str,
    pub cpu: &'static str,
    pub features: &'static str,
    /// The size of the shortest instruction.
    pub alignment: u32,
    /// Says what an instruction is, from its text. Whether it is atomic must follow from its opcode
    /// and prefixes alone.
    pub role: fn(&str) -> Role,
    /// Mnemonics that never go on.
    pub traps: &'static [&'static str],
    /// Prefixes that LLVM decodes as instructions of their own.
    pub prefixes: &'static [&'static str],
    /// The places on the stack that an instruction's text names.
    pub slots: fn(&str) -> Vec<Location>,
    /// The place on the stack whose address an instruction's text takes.
    pub exposed_slot: fn(&str) -> Option<Location>,
    /// Mends what LLVM's description of an instruction says, where that misleads.
    pub refine: fn(&mut Instruction, Special),
    /// The address of the GOT slot that the PLT stub at an address jumps through.
    pub stub_slot: fn(&[u8], u64) -> Option<u64>,
    /// The address that the instructions at an address compute between them, for a call.
    pub computed_address: fn(&[u8], u64) -> Option<u64>,
    /// Registers that hold no program's value, such as the stack pointer.
    pub untracked: &'static [&'static str],
    /// The register that says which lanes of a GPU run.
    pub lane_mask: Option<&'static str>,
    /// Where a call's first two arguments are.
    pub arguments: &'static [&'static str],
    pub results: &'static [&'static str],
    /// What else a call may overwrite.
    pub clobbered: &'static [&'static str],
}

/// What `refine` may need to know of an instruction's registers.
#[derive(Clone, Copy)]
pub struct Special<'a> {
    pub lane_mask: &'a [Location],
    /// The first register that it writes.
    pub first_result: &'a [Location],
}

/// The value of the first entry whose key starts the text.
pub fn by_prefix(text: &str, table: &[(&str, &'static str)]) -> Option<&'static str> {
    table.iter().find(|(prefix, _)| text.starts_with(prefix)).map(|&(_, value)| value)
}

/// The 32-bit instruction with this index.
pub fn word(bytes: &[u8], index: usize) -> Option<u32> {
    Some(u32::from_le_bytes(*bytes.get(index * 4..)?.first_chunk()?))
}

/// A frame pointer may be in use as any other register, so only an offset that fits a variable is
/// taken for a slot's.
pub fn variable(from_frame: bool, offset: i64) -> Option<Location> {
    (!from_frame || offset < 0 && offset % 4 == 0).then_some(Location::Slot { from_frame, offset })
}

/// The slot of an operand such as `-8(%rbp)`, given the frame and stack pointers in parentheses.
pub fn displaced_slot(text: &str, frame: &str, stack: &str) -> Option<Location> {
    let (before, _) = text.split_once(frame).or_else(|| text.split_once(stack))?;
    let offset = before.rsplit([' ', '*']).next()?;
    let offset = if offset.is_empty() { 0 } else { offset.parse().ok()? };
    Some(Location::Slot { from_frame: text.contains(frame), offset })
}
