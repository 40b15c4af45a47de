//! The arithmetic that a processor gets on with while an atomic waits for its line.
//!
//! The clock finds the thread at the atomic all that time, but the work stays when the atomic goes.

use std::collections::HashSet;
use std::iter;

use inkwell::values::InstructionValue;

use crate::llvm::{self, Loop};

/// About as many instructions as a processor holds while they wait to run.
const LONGEST: usize = 128;

/// The most instructions that can follow the atomic within its loop before one touches memory.
pub fn length<'ctx>(atomic: InstructionValue<'ctx>, body: Option<&Loop<'ctx>>) -> u32 {
    let runs_early = |&at: &InstructionValue<'ctx>| {
        (llvm::is_pure(at) || llvm::is_jump(at)) && body.is_none_or(|body| body.defines(at.into()))
    };
    let step = |from: &HashSet<_>| {
        let next: HashSet<_> = from.iter().copied().flat_map(next).filter(runs_early).collect();
        (!next.is_empty()).then_some(next)
    };
    iter::successors(step(&HashSet::from([atomic])), step).take(LONGEST).count() as u32
}

/// A `phi` takes no time.
fn next(at: InstructionValue<'_>) -> impl Iterator<Item = InstructionValue<'_>> {
    llvm::successors(at).into_iter().map(llvm::first_non_phi).chain(at.get_next_instruction())
}
