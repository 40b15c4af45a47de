//! The wait after a failed attempt, and the CAS loop that has it.

use atomcc_rules::rules::{Pause, PauseInstruction};
use inkwell::basic_block::BasicBlock;
use inkwell::values::InstructionValue;

use super::emitter::Emitter;
use crate::llvm::IntPredicate::*;
use crate::llvm::Opcode::*;
use crate::llvm::{AsmEffect, Builder, Value};

impl<'ctx> Emitter<'_, 'ctx> {
    /// `attempt` takes a guess, and the blocks for when it succeeds and fails. The first attempt is
    /// a copy of its own, so that it has no counter to set up. Each later one guesses anew: what the
    /// last one found is stale after the wait.
    pub fn retry_with_waits(
        &self,
        guess: impl Fn() -> Value<'ctx>,
        attempt: impl Fn(Value<'ctx>, BasicBlock<'ctx>, BasicBlock<'ctx>) -> CasAttempt<'ctx>,
    ) -> Value<'ctx> {
        let builder = self.builder;
        let constant = |value| builder.integer_type(32).constant(value);
        let done = builder.split(c"atomic.done");
        let [at_once, waiting, at_last] = [c"atomic.at.once", c"atomic.wait", c"atomic.at.last"]
            .map(|name| builder.new_block_before(done, name));
        let first = attempt(guess(), at_once, waiting);
        self.expect(first.branch, true);
        let failed = builder.block();

        builder.move_to_end(waiting);
        let length = builder.phi(constant(0).ty(), &[(constant(self.pause.first), failed)]);
        let longer = wait(builder, self.pause, length, at_last);
        let later = attempt(guess(), at_last, waiting);
        builder.add_incoming(length, longer, builder.block());

        for block in [at_once, at_last] {
            builder.move_to_end(block);
            builder.jump(done);
        }
        builder.move_to_start(done);
        builder.phi(first.old.ty(), &[(first.old, at_once), (later.old, at_last)])
    }
}

/// Pauses `length` times, from the end of a block that has no terminator, and goes on in a new one
/// before `next`. Returns the length of the wait after this one.
pub fn wait<'ctx>(
    builder: &Builder<'_, 'ctx>,
    pause: Pause,
    length: Value<'ctx>,
    next: BasicBlock<'ctx>,
) -> Value<'ctx> {
    let (before, constant) = (builder.block(), |value| length.ty().constant(value));
    let [pausing, again] =
        [c"atomic.pause", c"atomic.again"].map(|name| builder.new_block_before(next, name));
    builder.jump(pausing);

    builder.move_to_end(pausing);
    let left = builder.phi(length.ty(), &[(length, before)]);
    match pause.instruction {
        PauseInstruction::Assembly(text) => {
            _ = builder.inline_asm(text, "", &[], &[], AsmEffect::Anything)
        }
        PauseInstruction::Intrinsic(name, arguments) => {
            builder.call_intrinsic(
                name,
                &[],
                &Vec::from_iter(arguments.iter().copied().map(constant)),
            );
        }
    }
    let fewer = builder.binary(LLVMSub, left, constant(1));
    builder.add_incoming(left, fewer, pausing);
    builder.branch(builder.compare(LLVMIntEQ, fewer, constant(0)), again, pausing);

    builder.move_to_end(again);
    let doubled = builder.binary(LLVMAdd, length, length);
    builder.binary_intrinsic("llvm.umin", doubled, constant(pause.most))
}

/// One round of a loop.
pub struct CasAttempt<'ctx> {
    /// What the swap found in memory.
    pub found: Value<'ctx>,
    /// What memory held, if this round is the last.
    pub old: Value<'ctx>,
    /// Taken if the swap succeeds.
    pub branch: InstructionValue<'ctx>,
}
