//! The innermost cycle of the control flow around an instruction, whether it is a loop or not.

use std::collections::HashSet;

use inkwell::basic_block::BasicBlock;
use inkwell::values::InstructionValue;

use crate::llvm::{self, Loop, LoopInfo, Opcode, Value};

/// How deep two addresses are compared.
const MAX_DEPTH: u32 = 8;

pub struct Cycle<'ctx> {
    /// In the function's order.
    pub blocks: Vec<BasicBlock<'ctx>>,
    members: HashSet<BasicBlock<'ctx>>,
    /// The blocks that control comes in at. A natural loop has one, its header.
    pub entries: HashSet<BasicBlock<'ctx>>,
}

impl<'ctx> Cycle<'ctx> {
    /// `is_irreducible` says that the function has some cycle that `loops` lacks.
    pub fn around(
        block: BasicBlock<'ctx>,
        loops: &LoopInfo<'ctx>,
        is_irreducible: bool,
    ) -> Option<Self> {
        let natural = loops.index_of(block).map(|index| &loops.loops()[index]);
        if is_irreducible {
            let is_inside =
                |block| natural.is_none_or(|body| body.has_block(block) && block != body.header());
            let after = llvm::reachable_by(successors(block), successors, is_inside);
            let is_after = |block| after.contains(&block);
            let members =
                llvm::reachable_by(llvm::predecessors(block), llvm::predecessors, is_after);
            if members.contains(&block) {
                let blocks = block.get_parent()?.get_basic_block_iter();
                return Some(Self::new(blocks.filter(|block| members.contains(block)).collect()));
            }
        }
        natural.map(Self::of)
    }

    pub fn of(body: &Loop<'ctx>) -> Self {
        Self::new(body.blocks().to_vec())
    }

    fn new(blocks: Vec<BasicBlock<'ctx>>) -> Self {
        let members: HashSet<_> = blocks.iter().copied().collect();
        let is_entry = |block: &BasicBlock<'ctx>| {
            llvm::predecessors(*block).any(|from| !members.contains(&from))
        };
        let entries = blocks.iter().copied().filter(is_entry).collect();
        Self { blocks, members, entries }
    }

    pub fn has(&self, block: BasicBlock<'ctx>) -> bool {
        self.members.contains(&block)
    }

    pub fn defines(&self, value: Value<'ctx>) -> bool {
        value
            .as_instruction()
            .and_then(InstructionValue::get_parent)
            .is_some_and(|block| self.has(block))
    }

    pub fn instructions(&self) -> impl Iterator<Item = InstructionValue<'ctx>> {
        self.blocks.iter().flat_map(|&block| llvm::block_instructions(block))
    }

    /// Whether the value is a phi that hands something from one trip to the next.
    pub fn carries(&self, value: Value<'ctx>) -> bool {
        let block = value.as_instruction().and_then(InstructionValue::get_parent);
        value.opcode() == Some(Opcode::LLVMPHI)
            && block.is_some_and(|block| self.entries.contains(&block))
    }

    /// The blocks that the same trip can go on to from this one, the first ones outside included.
    pub fn rest_of_trip(&self, from: BasicBlock<'ctx>) -> HashSet<BasicBlock<'ctx>> {
        let next = |block| if self.has(block) { successors(block) } else { vec![] };
        llvm::reachable_by(next(from), next, |block| !self.entries.contains(&block))
    }

    /// The block that control comes from into the cycle.
    pub fn way_in(&self) -> Option<BasicBlock<'ctx>> {
        self.blocks
            .iter()
            .flat_map(|&block| llvm::predecessors(block))
            .find(|&from| !self.has(from))
    }

    /// Whether the value is computed in the same way, from the same things, on every trip.
    pub fn is_invariant(&self, value: Value<'ctx>) -> bool {
        let stored: Vec<_> = self.instructions().filter_map(llvm::Access::store).collect();
        let (mut pending, mut met) = (vec![value], HashSet::new());
        while let Some(value) = pending.pop() {
            if !self.defines(value) || !met.insert(value) {
                continue;
            }
            let is_overwritten = |load: llvm::Access<'ctx>| {
                !load.is_simple()
                    || stored.iter().any(|store| is_same(store.pointer(), load.pointer()))
            };
            if self.carries(value) || llvm::Access::load(value).is_some_and(is_overwritten) {
                return false;
            }
            pending.extend(value.operands());
        }
        true
    }
}

/// Whether two values are one, or are computed alike.
pub fn is_same<'ctx>(one: Value<'ctx>, other: Value<'ctx>) -> bool {
    fn within<'ctx>(depth: u32, one: Value<'ctx>, other: Value<'ctx>) -> bool {
        let alike = |(first, second)| {
            !one.is_alloca()
                && one.opcode() != Some(Opcode::LLVMPHI)
                && llvm::same_operation(first, second)
                && one
                    .operands()
                    .zip(other.operands())
                    .all(|(one, other)| within(depth - 1, one, other))
        };
        one == other
            || depth > 0 && one.as_instruction().zip(other.as_instruction()).is_some_and(alike)
    }
    within(MAX_DEPTH, one, other)
}

pub fn successors(block: BasicBlock<'_>) -> Vec<BasicBlock<'_>> {
    block.get_terminator().map(llvm::successors).unwrap_or_default()
}
