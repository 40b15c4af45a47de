//! Gives a loop an exit for each exception that may leave it, so that code can run on that way out.
//!
//! Where no code is put there, SimplifyCFG takes the exit away again.

use std::collections::{BTreeMap, HashSet};
use std::iter;

use inkwell::values::{FunctionValue, InstructionValue};

use crate::llvm::{self, Effects, LoopInfo};

/// Does so for every loop around the updates. Returns whether the function changed.
pub fn expose<'ctx>(
    function: FunctionValue<'ctx>,
    updates: impl Iterator<Item = InstructionValue<'ctx>>,
) -> bool {
    let nest = LoopInfo::of(function);
    let innermost = |inst: InstructionValue<'ctx>| nest.index_of(inst.get_parent()?);
    let outermost = |inst| iter::successors(innermost(inst), |&id| nest.loops()[id].parent).last();
    let wanted: HashSet<_> = updates.filter_map(outermost).collect();
    // The calls of one loop share an exit, which no other loop leads to.
    let mut by_loop = BTreeMap::<_, Vec<_>>::new();
    for call in llvm::instructions(function).filter(|&inst| llvm::is_call(inst)) {
        if Effects::of(call).unwinds && outermost(call).is_some_and(|id| wanted.contains(&id)) {
            by_loop.entry(innermost(call)).or_default().push(call);
        }
    }
    by_loop.values().fold(false, |changed, calls| llvm::expose_unwinding(calls) | changed)
}
