//! Code that is still in the IR, and that the backend is certain to drop.

use inkwell::basic_block::BasicBlock;
use inkwell::module::Linkage;
use inkwell::values::{FunctionValue, InstructionValue};

use crate::ir::cycle::successors;
use crate::ir::space_test;
use crate::llvm;

/// Keeps those of a function's instructions that can run.
pub fn retain<'ctx>(instructions: &mut Vec<InstructionValue<'ctx>>, function: FunctionValue<'ctx>) {
    let is_emitted = function.get_linkage() != Linkage::AvailableExternally;
    let Some(entry) = function.get_first_basic_block().filter(|_| is_emitted) else {
        return instructions.clear();
    };
    let step =
        |block| certain_successor(block).map_or_else(|| successors(block), |only| vec![only]);
    let live = llvm::reachable_by([entry], step, |_| true);
    instructions.retain(|at| at.get_parent().is_some_and(|block| live.contains(&block)));
}

fn certain_successor(block: BasicBlock<'_>) -> Option<BasicBlock<'_>> {
    let branch = block.get_terminator()?;
    let holds = space_test::answer(llvm::tested_value(branch)?.as_instruction()?)?;
    Some(llvm::successors(branch)[usize::from(!holds)])
}
