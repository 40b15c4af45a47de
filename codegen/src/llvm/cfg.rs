//! The control-flow graph: edges and phis.

use std::collections::HashSet;
use std::ffi::{CStr, c_char};
use std::hash::Hash;

use inkwell::basic_block::BasicBlock;
use inkwell::values::{AsValueRef, InstructionValue};
use llvm_sys::core::*;
use llvm_sys::prelude::LLVMBasicBlockRef;

use super::instruction::block_instructions;
use super::value::Value;
use super::{Opcode, version};

unsafe extern "C" {
    fn atomcc_split_edges(
        to: LLVMBasicBlockRef,
        from: *mut LLVMBasicBlockRef,
        count: usize,
        suffix: *const c_char,
    ) -> LLVMBasicBlockRef;
}

pub fn predecessors(block: BasicBlock<'_>) -> impl Iterator<Item = BasicBlock<'_>> {
    Value::from(block).users().filter_map(|user| user.as_instruction()?.get_parent())
}

/// Where a terminator can go. Empty for any other instruction.
pub fn successors(instruction: InstructionValue<'_>) -> Vec<BasicBlock<'_>> {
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

/// The instructions that control can reach from `starts`, short of any at which it `stops`.
pub fn reachable<'ctx>(
    starts: impl IntoIterator<Item = InstructionValue<'ctx>>,
    stops: impl Fn(InstructionValue<'ctx>) -> bool,
) -> HashSet<InstructionValue<'ctx>> {
    reachable_by(starts, next_instructions, |at| !stops(at))
}

/// What may run straight after an instruction.
pub fn next_instructions(at: InstructionValue<'_>) -> impl Iterator<Item = InstructionValue<'_>> {
    let firsts = successors(at).into_iter().filter_map(BasicBlock::get_first_instruction);
    firsts.chain(at.get_next_instruction())
}

/// The `starts` and all that steps lead to from them, by way of nodes that it `admits`.
pub fn reachable_by<Node: Copy + Eq + Hash, Next: IntoIterator<Item = Node>>(
    starts: impl IntoIterator<Item = Node>,
    step: impl Fn(Node) -> Next,
    admits: impl Fn(Node) -> bool,
) -> HashSet<Node> {
    let (mut found, mut pending) = (HashSet::new(), Vec::from_iter(starts));
    while let Some(node) = pending.pop() {
        if admits(node) && found.insert(node) {
            pending.extend(step(node));
        }
    }
    found
}

/// What a conditional `br` or a `switch` tests: its first operand.
pub fn tested_value(instruction: InstructionValue<'_>) -> Option<Value<'_>> {
    let value = Value::from(instruction);
    value.operands().next().filter(|_| is_jump(instruction) && value.operands().count() > 1)
}

/// Where a conditional `br` or a `switch` goes when it tests this constant.
pub fn successor_for<'ctx>(
    choice: InstructionValue<'ctx>,
    tested: Value<'ctx>,
) -> BasicBlock<'ctx> {
    let successors = successors(choice);
    if Value::from(choice).opcode() != Some(Opcode::LLVMSwitch) {
        return successors[usize::from(tested.as_integer() == Some(0))];
    }
    // SAFETY: it is a switch, and each destination but the first has a case.
    let case = |index| unsafe { LLVMGetSwitchCaseValue(choice.as_value_ref(), index as u32) };
    successors[(1..successors.len()).find(|&index| case(index) == tested.0).unwrap_or(0)]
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

/// The phis that a block starts with.
pub fn phis(block: BasicBlock<'_>) -> impl Iterator<Item = Value<'_>> {
    block_instructions(block)
        .map(Value::from)
        .take_while(|value| value.opcode() == Some(Opcode::LLVMPHI))
}

pub fn first_non_phi(block: BasicBlock<'_>) -> InstructionValue<'_> {
    block_instructions(block).nth(phis(block).count()).expect("the block has a terminator")
}

/// Sends the edges from some blocks, which end in `br` or `switch`, through one new block.
pub fn split_edges<'ctx>(
    from: &[BasicBlock<'ctx>],
    to: BasicBlock<'ctx>,
    suffix: &CStr,
) -> BasicBlock<'ctx> {
    let mut from: Vec<_> = from.iter().map(BasicBlock::as_mut_ptr).collect();
    // SAFETY: all are live, and the array comes with its length.
    unsafe {
        let (start, count) = (from.as_mut_ptr(), from.len());
        BasicBlock::new(atomcc_split_edges(to.as_mut_ptr(), start, count, suffix.as_ptr()))
    }
    .expect("a branch does not lead to an exception pad")
}

/// Whether it is a `br` or a `switch`: a terminator that does nothing but pick a block.
pub fn is_jump(instruction: InstructionValue) -> bool {
    version::is_branch(instruction) || Value::from(instruction).opcode() == Some(Opcode::LLVMSwitch)
}
