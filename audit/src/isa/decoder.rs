//! LLVM's disassembler for one [`Processor`].

use std::collections::HashMap;

use super::processor::{Processor, Special};
use crate::error::{Error, Result};
use crate::instruction::{Flow, Instruction, Location};
use crate::llvm::{Decoded, Disassembler};

pub struct Decoder {
    pub processor: Processor,
    disassembler: Disassembler,
    /// Whether each opcode is atomic, so that it is printed only once.
    atomic_opcodes: Vec<Option<bool>>,
    /// The same, for the few that come with prefixes.
    atomic_with_prefixes: HashMap<(u32, u32), bool>,
    untracked: Vec<Location>,
    lane_mask: Vec<Location>,
    pub arguments: Vec<Location>,
    pub results: Vec<Location>,
    pub clobbered: Vec<Location>,
}

impl Decoder {
    pub fn new(processor: Processor) -> Result<Self> {
        let Processor { name, triple, cpu, features, .. } = processor;
        let disassembler = Disassembler::new(triple, cpu, features)
            .ok_or_else(|| Error::Foreign(format!("this LLVM has no disassembler for {name}")))?;
        let named = |names: &[&str]| {
            let registers = names.iter().map(|name| disassembler.register(name).expect(name));
            registers.flat_map(|it| disassembler.units(it)).map(Location::Register).collect()
        };
        Ok(Self {
            untracked: named(processor.untracked),
            lane_mask: named(processor.lane_mask.as_slice()),
            arguments: named(processor.arguments),
            results: named(processor.results),
            clobbered: named(processor.clobbered),
            atomic_opcodes: vec![],
            atomic_with_prefixes: HashMap::new(),
            processor,
            disassembler,
        })
    }

    /// Decodes the instruction that `bytes` start with. Its size is never 0.
    pub fn decode(&mut self, bytes: &[u8], address: u64) -> Decoded {
        let mut decoded = self.disassembler.decode(bytes, address);
        if !decoded.is_valid || decoded.size == 0 {
            decoded.is_valid = false;
            decoded.size = decoded.size.max(self.processor.alignment);
        }
        decoded
    }

    /// Whether the instruction just decoded is atomic.
    pub fn is_atomic(&mut self, decoded: &Decoded) -> bool {
        let ask = || (self.processor.role)(&self.disassembler.text()).is_atomic();
        if decoded.prefixes != 0 {
            let known = self.atomic_with_prefixes.entry((decoded.opcode, decoded.prefixes));
            return *known.or_insert_with(ask);
        }
        let opcode = decoded.opcode as usize;
        if self.atomic_opcodes.len() <= opcode {
            self.atomic_opcodes.resize(opcode + 1, None);
        }
        *self.atomic_opcodes[opcode].get_or_insert_with(ask)
    }

    /// All about the instruction just decoded. `prefix` is one that was decoded on its own.
    pub fn describe(&self, decoded: &Decoded, address: u64, prefix: Option<&str>) -> Instruction {
        let mut text = self.disassembler.text();
        if let Some(prefix) = prefix {
            text = format!("{prefix} {text}");
        }
        let role = (self.processor.role)(&text);
        let mut instruction = Instruction { address, role, text, ..Instruction::default() };
        instruction.flow = self.flow(decoded, instruction.mnemonic());

        let mut first_result = vec![];
        for operand in self.disassembler.operands() {
            let units = self.disassembler.units(operand.register).into_iter();
            let units = units.map(Location::Register).filter(|it| !self.untracked.contains(it));
            if !operand.is_written {
                instruction.reads.extend(units);
            } else if first_result.is_empty() && !operand.is_implicit {
                first_result.extend(units);
                instruction.writes.extend(&first_result);
            } else {
                instruction.writes.extend(units);
            }
        }
        let slots = (self.processor.slots)(&instruction.text);
        if decoded.may_load {
            instruction.reads.extend(&slots);
        }
        // What is read through the address may be the slot.
        instruction.exposes = (self.processor.exposed_slot)(&instruction.text);
        instruction.reads.extend(instruction.exposes);
        // An atomic on the stack is followed like one anywhere else.
        if decoded.may_store && !instruction.role.is_atomic() {
            instruction.writes.extend(&slots);
        }
        let special = Special { lane_mask: &self.lane_mask, first_result: &first_result };
        (self.processor.refine)(&mut instruction, special);
        instruction
    }

    fn flow(&self, decoded: &Decoded, mnemonic: &str) -> Flow {
        let is_conditional = decoded.is_conditional;
        match decoded.target() {
            _ if self.processor.traps.contains(&mnemonic) => Flow::Stop,
            _ if decoded.is_call => Flow::Call,
            _ if decoded.is_return => Flow::Return { is_conditional: false },
            _ if !decoded.is_branch => Flow::Next,
            Some(target) if !decoded.is_indirect => {
                Flow::Jump { targets: vec![target], is_conditional }
            }
            _ => Flow::IndirectJump,
        }
    }
}
