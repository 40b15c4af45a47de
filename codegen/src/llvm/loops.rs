//! LLVM's `LoopInfo`, as a snapshot that outlives changes to the function.

use std::collections::{HashMap, HashSet};
use std::ffi::c_void;
use std::iter;
use std::ops::RangeInclusive;

use inkwell::basic_block::BasicBlock;
use inkwell::values::{AsValueRef, FunctionValue, InstructionValue};
use llvm_sys::core::*;
use llvm_sys::prelude::LLVMValueRef;

use super::cfg::predecessors;
use super::debug_info::position;
use super::ffi::{VisitValue, collect_values};
use super::instruction::{InstructionExt, block_instructions};
use super::metadata::Metadata;
use super::value::Value;

unsafe extern "C" {
    fn atomcc_loops(function: LLVMValueRef, state: *mut c_void, visit: VisitValue);
}

/// The natural loops of a function, each before those inside it.
pub struct LoopInfo<'ctx> {
    loops: Vec<Loop<'ctx>>,
    innermost: HashMap<BasicBlock<'ctx>, usize>,
}

pub struct Loop<'ctx> {
    /// The header comes first.
    blocks: Vec<BasicBlock<'ctx>>,
    members: HashSet<BasicBlock<'ctx>>,
    /// The index of the loop around it.
    pub parent: Option<usize>,
    /// `None` unless the loop has a preheader, one latch, and exits that only it leads to.
    pub preheader: Option<BasicBlock<'ctx>>,
}

impl<'ctx> LoopInfo<'ctx> {
    pub fn of(function: FunctionValue<'ctx>) -> Self {
        assert!(function.get_first_basic_block().is_some());
        // SAFETY: the function is live and has a body, and the visitor comes with its state.
        let listed = collect_values(|state, visit| unsafe {
            atomcc_loops(function.as_value_ref(), state, visit);
        });
        let mut info = Self { loops: vec![], innermost: HashMap::new() };
        for raw in listed.split(|entry| entry.is_null()).filter(|entries| !entries.is_empty()) {
            // SAFETY: the shim lists live blocks.
            let block = |&value| unsafe { BasicBlock::new(LLVMValueAsBasicBlock(value)) };
            let mut blocks: Vec<_> = raw.iter().filter_map(block).collect();
            // The header stands in for a missing preheader.
            let preheader = blocks.pop().filter(|&last| last != blocks[0]);
            let (members, parent) = (blocks.iter().copied().collect(), info.index_of(blocks[0]));
            info.innermost.extend(blocks.iter().map(|&block| (block, info.loops.len())));
            info.loops.push(Loop { blocks, members, parent, preheader });
        }
        info
    }

    pub fn loops(&self) -> &[Loop<'ctx>] {
        &self.loops
    }

    /// The index of the innermost loop that holds the block.
    pub fn index_of(&self, block: BasicBlock<'ctx>) -> Option<usize> {
        self.innermost.get(&block).copied()
    }

    /// The innermost loop that holds the instruction.
    pub fn around(&self, instruction: InstructionValue<'ctx>) -> Option<&Loop<'ctx>> {
        Some(&self.loops[self.index_of(instruction.get_parent()?)?])
    }

    /// The instructions of a loop that are in no loop inside it.
    pub fn directly_in(&self, body: &Loop<'ctx>) -> Vec<InstructionValue<'ctx>> {
        let is_own = |block: &&BasicBlock<'ctx>| {
            self.innermost.get(*block) == self.innermost.get(&body.header())
        };
        body.blocks.iter().filter(is_own).flat_map(|&block| block_instructions(block)).collect()
    }
}

impl<'ctx> Loop<'ctx> {
    pub fn header(&self) -> BasicBlock<'ctx> {
        self.blocks[0]
    }

    /// Whether it is known to be a `for`, `while` or `do`: Clang gives a `goto` no `!llvm.loop`.
    pub fn is_statement(&self) -> bool {
        let kind = self.header().get_context().get_kind_id("llvm.loop");
        let mut branches =
            super::predecessors(self.header()).filter_map(BasicBlock::get_terminator);
        branches.any(|branch| self.defines(branch.into()) && branch.get_metadata(kind).is_some())
    }

    /// File, line and column of the loop's statement or, failing that, of the branch that repeats it.
    pub fn position(&self) -> Option<(String, u32, u32)> {
        let others = self.latches().chain(self.instructions()).filter_map(position);
        self.properties().chain(others).find_map(Metadata::as_position)
    }

    /// The first and the last line of the loop's statement, unless the optimiser has lost them.
    pub fn lines(&self) -> Option<RangeInclusive<u32>> {
        let mut lines = self.properties().filter_map(Metadata::as_position).map(|at| at.1);
        let first = lines.next()?;
        Some(first..=lines.next().unwrap_or(first))
    }

    fn latches(&self) -> impl Iterator<Item = InstructionValue<'ctx>> {
        let blocks = predecessors(self.header()).filter(|&block| self.has_block(block));
        blocks.filter_map(BasicBlock::get_terminator)
    }

    fn properties(&self) -> impl Iterator<Item = Metadata<'ctx>> {
        let kind = self.header().get_context().get_kind_id("llvm.loop");
        self.latches().filter_map(move |branch| branch.attachment(kind)?.operands()).flatten()
    }

    pub fn blocks(&self) -> &[BasicBlock<'ctx>] {
        &self.blocks
    }

    pub fn has_block(&self, block: BasicBlock<'ctx>) -> bool {
        self.members.contains(&block)
    }

    /// Whether the value is an instruction of the loop.
    pub fn defines(&self, value: Value<'ctx>) -> bool {
        let block = value.as_instruction().and_then(InstructionValue::get_parent);
        block.is_some_and(|block| self.has_block(block))
    }

    pub fn instructions(&self) -> impl Iterator<Item = InstructionValue<'ctx>> {
        self.blocks.iter().flat_map(|&block| block_instructions(block))
    }

    /// The instructions that lead to the loop with no other way in, last first.
    pub fn lead_in(&self) -> impl Iterator<Item = InstructionValue<'ctx>> {
        let only = |blocks: Vec<_>| if let [block] = blocks[..] { Some(block) } else { None };
        let outside = predecessors(self.header()).filter(|&block| !self.has_block(block));
        // Unreachable blocks may form a cycle.
        let mut visited = HashSet::new();
        iter::successors(only(outside.collect()), move |&block| only(predecessors(block).collect()))
            .take_while(move |&block| visited.insert(block))
            .flat_map(|block| {
                iter::successors(block.get_last_instruction(), |at| at.get_previous_instruction())
            })
    }
}
