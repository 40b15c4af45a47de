//! The control-flow graph: edges, phis and natural loops.

use std::collections::{HashMap, HashSet};
use std::ffi::c_void;
use std::iter;

use inkwell::basic_block::BasicBlock;
use inkwell::values::{AsValueRef, FunctionValue, InstructionValue};
use llvm_sys::core::*;
use llvm_sys::prelude::LLVMValueRef;

use super::{Opcode, Value};

/// The shim's `VisitValueFn`.
pub(super) type VisitValue = unsafe extern "C" fn(state: *mut c_void, value: LLVMValueRef);

unsafe extern "C" {
    fn atomcc_loop_blocks(function: LLVMValueRef, state: *mut c_void, visit: VisitValue);
}

/// The natural loops of a function, each before those inside it.
pub struct LoopNest<'ctx> {
    loops: Vec<NaturalLoop<'ctx>>,
    innermost: HashMap<BasicBlock<'ctx>, usize>,
}

pub struct NaturalLoop<'ctx> {
    /// The header comes first.
    blocks: Vec<BasicBlock<'ctx>>,
    members: HashSet<BasicBlock<'ctx>>,
}

impl<'ctx> LoopNest<'ctx> {
    pub fn of(function: FunctionValue<'ctx>) -> Self {
        assert!(function.get_first_basic_block().is_some());
        // SAFETY: the function is live and has a body, and the visitor comes with its state.
        let listed = collect_values(|state, visit| unsafe {
            atomcc_loop_blocks(function.as_value_ref(), state, visit);
        });
        let mut nest = Self { loops: vec![], innermost: HashMap::new() };
        for raw in listed.split(|it| it.is_null()).filter(|it| !it.is_empty()) {
            // SAFETY: the shim lists live blocks.
            let block = |&it| unsafe { BasicBlock::new(LLVMValueAsBasicBlock(it)) };
            let blocks: Vec<_> = raw.iter().filter_map(block).collect();
            nest.innermost.extend(blocks.iter().map(|&it| (it, nest.loops.len())));
            nest.loops.push(NaturalLoop { members: blocks.iter().copied().collect(), blocks });
        }
        nest
    }

    pub fn loops(&self) -> &[NaturalLoop<'ctx>] {
        &self.loops
    }

    /// The innermost loop that holds the instruction.
    pub fn around(&self, instruction: InstructionValue<'ctx>) -> Option<&NaturalLoop<'ctx>> {
        Some(&self.loops[*self.innermost.get(&instruction.get_parent()?)?])
    }

    /// The instructions of a loop that are in no loop inside it.
    pub fn directly_in(&self, body: &NaturalLoop<'ctx>) -> Vec<InstructionValue<'ctx>> {
        let is_own = |block: &&BasicBlock<'ctx>| {
            self.innermost.get(*block) == self.innermost.get(&body.header())
        };
        body.blocks.iter().filter(is_own).flat_map(|&it| block_instructions(it)).collect()
    }
}

impl<'ctx> NaturalLoop<'ctx> {
    pub fn header(&self) -> BasicBlock<'ctx> {
        self.blocks[0]
    }

    pub fn blocks(&self) -> &[BasicBlock<'ctx>] {
        &self.blocks
    }

    pub fn has_block(&self, block: BasicBlock<'ctx>) -> bool {
        self.members.contains(&block)
    }

    /// Whether the value is an instruction of the loop.
    pub fn defines(&self, value: Value<'ctx>) -> bool {
        value.as_instruction().and_then(|it| it.get_parent()).is_some_and(|it| self.has_block(it))
    }

    pub fn instructions(&self) -> impl Iterator<Item = InstructionValue<'ctx>> {
        self.blocks.iter().flat_map(|&it| block_instructions(it))
    }

    /// The instructions that lead to the loop with no other way in, last first.
    pub fn lead_in(&self) -> impl Iterator<Item = InstructionValue<'ctx>> {
        let only = |blocks: Vec<_>| if let [block] = blocks[..] { Some(block) } else { None };
        let outside = predecessors(self.header()).filter(|&it| !self.has_block(it));
        // Unreachable code may be a ring.
        let mut met = HashSet::new();
        iter::successors(only(outside.collect()), move |&it| only(predecessors(it).collect()))
            .take_while(move |&it| met.insert(it))
            .flat_map(|block| {
                iter::successors(block.get_last_instruction(), |it| it.get_previous_instruction())
            })
    }
}

pub fn block_instructions(block: BasicBlock<'_>) -> impl Iterator<Item = InstructionValue<'_>> {
    iter::successors(block.get_first_instruction(), |it| it.get_next_instruction())
}

fn predecessors(block: BasicBlock<'_>) -> impl Iterator<Item = BasicBlock<'_>> {
    Value::from(block).users().filter_map(|it| it.as_instruction()?.get_parent())
}

/// Where a terminator can go. Empty for any other instruction.
pub fn destinations(instruction: InstructionValue<'_>) -> Vec<BasicBlock<'_>> {
    if !instruction.is_terminator() {
        return vec![];
    }
    let raw = instruction.as_value_ref();
    // SAFETY: it is a terminator, and each index is in range.
    unsafe {
        (0..LLVMGetNumSuccessors(raw))
            .filter_map(|index| BasicBlock::new(LLVMGetSuccessor(raw, index)))
            .collect()
    }
}

/// What a conditional `br` or a `switch` tests: its first operand.
pub fn tested_value(instruction: InstructionValue<'_>) -> Option<Value<'_>> {
    let value = Value::from(instruction);
    let is_choice = match value.opcode()? {
        Opcode::LLVMBr => value.operands().count() > 1,
        other => other == Opcode::LLVMSwitch,
    };
    value.operands().next().filter(|_| is_choice)
}

/// Where a conditional `br` or a `switch` goes when it tests this constant.
pub fn destination_for<'ctx>(
    choice: InstructionValue<'ctx>,
    tested: Value<'ctx>,
) -> BasicBlock<'ctx> {
    let destinations = destinations(choice);
    if Value::from(choice).opcode() != Some(Opcode::LLVMSwitch) {
        return destinations[usize::from(tested.as_integer() == Some(0))];
    }
    // SAFETY: it is a switch, and each destination but the first has a case.
    let case = |index| unsafe { LLVMGetSwitchCaseValue(choice.as_value_ref(), index as u32) };
    destinations[(1..destinations.len()).find(|&index| case(index) == tested.0).unwrap_or(0)]
}

/// The operands of a phi, each with the block that it comes from. Empty for any other value.
pub fn phi_inputs(phi: Value<'_>) -> Vec<(Value<'_>, BasicBlock<'_>)> {
    if phi.opcode() != Some(Opcode::LLVMPHI) {
        return vec![];
    }
    // SAFETY: it is a phi, with a block for each operand.
    let block = |index| unsafe { BasicBlock::new(LLVMGetIncomingBlock(phi.0, index)) };
    phi.operands().zip(0..).filter_map(|(value, index)| Some((value, block(index)?))).collect()
}

/// Gathers the values that `list` hands to its visitor.
pub(super) fn collect_values(list: impl FnOnce(*mut c_void, VisitValue)) -> Vec<LLVMValueRef> {
    unsafe extern "C" fn push(state: *mut c_void, value: LLVMValueRef) {
        // SAFETY: the state is the vector below.
        unsafe { (*state.cast::<Vec<LLVMValueRef>>()).push(value) }
    }
    let mut values = Vec::new();
    list((&raw mut values).cast(), push);
    values
}
