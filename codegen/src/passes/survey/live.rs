//! Code that is still in the IR, and that the backend is certain to drop.

use inkwell::basic_block::BasicBlock;
use inkwell::module::Linkage;
use inkwell::values::{FunctionValue, InstructionValue};

use super::cycle::successors;
use crate::ir::pointer::real_space;
use crate::ir::processor::target_of;
use crate::llvm::{self, Call, InstructionExt};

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

/// Libraries ask which memory an address is in, and the backend answers where it can tell.
fn certain_successor(block: BasicBlock<'_>) -> Option<BasicBlock<'_>> {
    let branch = block.get_terminator()?;
    let test = llvm::tested_value(branch)?.as_instruction()?;
    let (name, pointer) = (test.callee()?, *Call::of(test)?.arguments().first()?);
    let (target, function) = (target_of(test)?, test.function());
    let asked =
        target.space_tested_by(&name).filter(|_| !llvm::has_attribute(function, "optnone"))?;
    let real = Some(real_space(pointer, function, target))
        .filter(|&space| space != atomcc_rules::model::Space::Generic)?;
    Some(llvm::successors(branch)[usize::from(real != asked)])
}
