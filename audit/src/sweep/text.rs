//! Decodes a section of code, and resolves its calls and branches.

use std::collections::BTreeSet;
use std::ops::Range;

use super::callees::Callees;
use crate::elf::{Relocations, Section, Symbols};
use crate::error::Result;
use crate::flow;
use crate::instruction::{Atomic, CMPXCHG, Flow, Form, Instruction, Location, Role};
use crate::isa::{Decoder, library};
use crate::llvm::Decoded;

const LONGEST_INSTRUCTION: u64 = 32;

pub struct Text<'a> {
    pub section: &'a Section<'a>,
    pub symbols: &'a Symbols<'a>,
    pub relocations: Relocations,
}

/// An instruction, or bytes that are none.
pub struct Step {
    pub range: Range<u64>,
    pub decoded: Decoded,
    /// What it branches to, loads from, or names in a relocation.
    pub target: Option<u64>,
    /// It is no instruction, but zeros that pad.
    pub is_zero: bool,
}

/// Its addresses are as a disassembler shows them.
pub struct Function {
    pub code: Vec<Instruction>,
    /// The libraries' atomics whose addresses it takes for no call that was found.
    pub escapes: Vec<String>,
}

impl Text<'_> {
    /// Visits the instructions that start in `range` and end by `limit`, and gives the next address.
    pub fn decode(
        &self,
        decoder: &mut Decoder,
        range: Range<u64>,
        limit: u64,
        mut visit: impl FnMut(&mut Decoder, Step),
    ) -> Result<u64> {
        let Section { address: start, bias, data, .. } = *self.section;
        let length = limit.min(range.end + LONGEST_INSTRUCTION) - range.start;
        let bytes = data.window(range.start - start, length).read()?;
        let mut at = range.start;
        while at < range.end {
            if let Some(end) = self.symbols.end_of_data(at) {
                at = end;
                continue;
            }
            let rest = &bytes[(at - range.start) as usize..];
            let decoded = decoder.decode(rest, at - bias);
            let size = rest.len().min(decoded.size as usize);
            let range = at..at + size as u64;
            let target = self.relocations.target(range.clone());
            let target = (target.or(decoded.target().map(|target| target.wrapping_add(bias))))
                .or_else(|| (decoder.processor.computed_address)(rest, at));
            let is_zero = !decoded.is_valid && rest[..size].iter().all(|&byte| byte == 0);
            at = range.end;
            visit(decoder, Step { range, decoded, target, is_zero });
        }
        Ok(at)
    }

    pub fn describe(
        &self,
        decoder: &mut Decoder,
        callees: &Callees,
        range: Range<u64>,
    ) -> Result<Function> {
        let mut code: Vec<Instruction> = vec![];
        let mut loads = vec![];
        self.decode(decoder, range.clone(), range.end, |decoder, step| {
            let address = step.range.start - self.section.bias;
            if !step.decoded.is_valid {
                return code.push(Instruction { address, text: "?".into(), ..Default::default() });
            }
            let prefix = code.pop_if(|last| {
                last.text.split(' ').all(|word| decoder.processor.prefixes.contains(&word))
            });
            let address = prefix.as_ref().map_or(address, |prefix| prefix.address);
            let prefix = prefix.as_ref().map(|prefix| prefix.text.as_str());
            let mut instruction = decoder.describe(&step.decoded, address, prefix);
            match (step.target, &instruction.flow) {
                (Some(target), Flow::Next) => {
                    loads.extend(callees.atomic(target).map(|atomic| (code.len(), atomic)));
                }
                (Some(target), _) => self.resolve(&mut instruction, target, &range, callees),
                (None, _) => {}
            }
            code.push(instruction);
        })?;

        let escapes = resolve_indirect_calls(&mut code, &loads);
        add_call_effects(&mut code, decoder);
        Ok(Function { code, escapes })
    }

    /// Mends a call or a jump that goes to `target`, or through a slot there.
    fn resolve(
        &self,
        instruction: &mut Instruction,
        target: u64,
        function: &Range<u64>,
        callees: &Callees,
    ) {
        let name = callees.name(target);
        let is_conditional = matches!(instruction.flow, Flow::Jump { is_conditional: true, .. });
        match &mut instruction.flow {
            Flow::Jump { targets, .. } if function.contains(&target) => {
                *targets = vec![target - self.section.bias];
                let shown = format!("{:#x}", targets[0]);
                return show_target(instruction, &shown);
            }
            // Cold code that was moved out of the function tends to come back.
            Flow::Jump { .. } if is_conditional => instruction.flow = Flow::Next,
            Flow::Jump { .. } if name.as_ref().is_some_and(|it| it.ends_with(".cold")) => {
                instruction.flow = Flow::Stop;
            }
            Flow::Jump { .. } => instruction.flow = Flow::Return { is_conditional },
            Flow::IndirectJump if name.is_some() => {
                instruction.flow = Flow::Return { is_conditional };
            }
            _ => {}
        }
        if let Some(atomic) = callees.atomic(target) {
            instruction.role = Role::Atomic(atomic.clone());
            show_target(instruction, &atomic.name);
        } else if let Some(name) = name {
            show_target(instruction, &name);
            if library::never_returns(&name) && !is_conditional {
                instruction.flow = Flow::Stop;
            }
        }
    }
}

/// Gives the calls through a register the atomic whose address was loaded into it, and returns the
/// atomics that were loaded for no call.
fn resolve_indirect_calls(code: &mut [Instruction], loads: &[(usize, &Atomic)]) -> Vec<String> {
    if loads.is_empty() {
        return vec![];
    }
    let users = flow::users_of_address(code, loads.iter().map(|&(at, _)| at));
    let mut escapes = vec![];
    for (&(_, atomic), users) in loads.iter().zip(users) {
        if users.is_empty() && atomic.form == Form::LibraryCall {
            escapes.push(atomic.name.clone());
        }
        for user in users {
            code[user].role = Role::Atomic(atomic.clone());
            if code[user].flow == Flow::IndirectJump {
                code[user].flow = Flow::Return { is_conditional: false };
            }
        }
    }
    escapes
}

/// Has each call read its arguments and write its results. A compare-exchange that fails also
/// stores what it saw through a pointer, whose variable is taken to have 16 bytes.
fn add_call_effects(code: &mut [Instruction], decoder: &Decoder) {
    let variable = |instruction: &Instruction| match instruction.exposes {
        Some(Location::Slot { from_frame, offset }) => {
            [offset, offset + 8].map(|offset| Location::Slot { from_frame, offset }).to_vec()
        }
        _ => vec![],
    };
    // Optimised code takes the address before the loop, and unoptimised code just before the call.
    let exposed: BTreeSet<_> = code.iter().flat_map(variable).collect();
    let mut since_last_call = vec![];
    for instruction in code {
        since_last_call.extend(variable(instruction));
        let is_tail_call = instruction.role.is_atomic() && instruction.flow != Flow::Next;
        if instruction.flow != Flow::Call && !is_tail_call {
            continue;
        }
        instruction.reads.extend(&decoder.arguments);
        instruction.writes.extend(&decoder.results);
        instruction.clobbers.clone_from(&decoder.clobbered);
        match &instruction.role {
            Role::Atomic(Atomic { op: CMPXCHG, form: Form::LibraryCall, .. }) => {
                instruction.writes.extend(&exposed);
            }
            Role::Atomic(Atomic { op: CMPXCHG, .. }) => instruction.writes.extend(&since_last_call),
            _ => {}
        }
        since_last_call.clear();
    }
}

/// Replaces the last operand, which in an object is only a placeholder.
fn show_target(instruction: &mut Instruction, target: &str) {
    let (before, _) = instruction.text.rsplit_once(' ').unwrap_or((&instruction.text, ""));
    instruction.text = format!("{before} {target}");
}
