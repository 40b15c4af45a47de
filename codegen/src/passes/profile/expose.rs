//! Inlines a wrapper that LLVM did not, as at `-O0`, so that each line that calls it gets a probe.

use inkwell::module::Module;
use inkwell::values::FunctionValue;

use super::target::Target;
use crate::ir::events::Listener;
use crate::llvm::{self, InstructionExt};

/// The most instructions of one function to inline, and of all together.
const MAX_CALLEE: usize = 2_000;
const MAX_GROWTH: usize = 200_000;

/// The most calls between the user's line and an atomic.
const MAX_DEPTH: usize = 8;

pub fn run<'ctx>(module: &Module<'ctx>, events: &dyn Listener<'ctx>) {
    let (mut pending, mut budget): (Vec<_>, _) = (module.get_functions().collect(), MAX_GROWTH);
    for _ in 0..MAX_DEPTH {
        let mut callers = vec![];
        for callee in pending.into_iter().filter(|&function| serves_callers(function, events)) {
            let size = llvm::instructions(callee).count();
            for call in llvm::calls_of(callee).collect::<Vec<_>>() {
                let caller = call.function();
                let fits = caller != callee && size <= MAX_CALLEE.min(budget);
                if fits && llvm::inline_call(call).is_some() {
                    budget -= size;
                    callers.push(caller);
                }
            }
        }
        pending = module.get_functions().filter(|function| callers.contains(function)).collect();
    }
}

fn serves_callers<'ctx>(function: FunctionValue<'ctx>, events: &dyn Listener<'ctx>) -> bool {
    // At `-O0` every function has both.
    let is_kept_apart =
        llvm::has_attribute(function, "noinline") && !llvm::has_attribute(function, "optnone");
    let is_for_caller = |target: Target<'ctx>| {
        let trace = events.trace(target.instruction);
        trace.users.is_none() && !trace.frames.is_empty()
    };
    !is_kept_apart && Target::all(function).any(is_for_caller)
}
