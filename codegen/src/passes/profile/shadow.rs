//! The arithmetic that a processor gets on with while an atomic waits for its line.
//!
//! The clock finds the thread at the atomic all that time, but the work stays when the atomic goes.

use std::collections::HashSet;

use inkwell::values::InstructionValue;

use crate::ir::probe::LONGEST_SHADOW;
use crate::llvm::{self, Loop, LoopInfo};

/// The fewest instructions that follow the atomic before one touches memory. `body` is the loop
/// around it, which it is taken to stay in. A loop of nothing but arithmetic is taken to be long.
pub fn length<'ctx>(
    atomic: InstructionValue<'ctx>,
    nest: &LoopInfo<'ctx>,
    body: Option<&Loop<'ctx>>,
) -> u32 {
    let retry = nest.around(atomic).filter(|own| Some(own.header()) != body.map(Loop::header));
    let mut front: Vec<_> = match retry {
        Some(retry) => {
            retry.instructions().flat_map(next).filter(|&at| !retry.defines(at.into())).collect()
        }
        None => next(atomic).collect(),
    };
    let mut seen = HashSet::new();
    for length in 0..LONGEST_SHADOW {
        front.retain(|&at| {
            seen.insert(at)
                && body.is_none_or(|body| body.defines(at.into()))
                && !nest.around(at).is_some_and(|inner| starts_arithmetic(inner, at))
        });
        if !front.iter().copied().all(is_arithmetic) {
            return length;
        }
        front = front.into_iter().flat_map(next).collect();
    }
    LONGEST_SHADOW
}

fn starts_arithmetic<'ctx>(body: &Loop<'ctx>, at: InstructionValue<'ctx>) -> bool {
    at == llvm::first_non_phi(body.header()) && body.instructions().all(is_arithmetic)
}

fn is_arithmetic(at: InstructionValue) -> bool {
    llvm::is_pure(at) || llvm::is_jump(at)
}

/// A `phi` takes no time.
fn next(at: InstructionValue<'_>) -> impl Iterator<Item = InstructionValue<'_>> {
    llvm::successors(at).into_iter().map(llvm::first_non_phi).chain(at.get_next_instruction())
}
