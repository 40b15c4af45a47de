//! The CAS loop that waits after a failed attempt.

use atomcc_rules::rules::PauseInstruction;
use inkwell::basic_block::BasicBlock;
use inkwell::values::InstructionValue;

use super::emitter::Emitter;
use crate::llvm::IntPredicate::*;
use crate::llvm::Opcode::*;
use crate::llvm::{AsmEffect, Value};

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
        let [at_once, wait, pause, again, at_last] = [
            c"atomic.at.once",
            c"atomic.wait",
            c"atomic.pause",
            c"atomic.again",
            c"atomic.at.last",
        ]
        .map(|name| builder.new_block_before(done, name));
        let first = attempt(guess(), at_once, wait);
        self.expect(first.branch, true);
        let failed = builder.block();

        builder.move_to_end(wait);
        let length = builder.phi(constant(0).ty(), &[(constant(self.pause.first), failed)]);
        builder.jump(pause);

        builder.move_to_end(pause);
        let left = builder.phi(length.ty(), &[(length, wait)]);
        match self.pause.instruction {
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
        builder.add_incoming(left, fewer, pause);
        builder.branch(builder.compare(LLVMIntEQ, fewer, constant(0)), again, pause);

        builder.move_to_end(again);
        let doubled = builder.binary(LLVMAdd, length, length);
        let longer = builder.binary_intrinsic("llvm.umin", doubled, constant(self.pause.most));
        let later = attempt(guess(), at_last, wait);
        builder.add_incoming(length, longer, builder.block());

        for block in [at_once, at_last] {
            builder.move_to_end(block);
            builder.jump(done);
        }
        builder.move_to_start(done);
        builder.phi(first.old.ty(), &[(first.old, at_once), (later.old, at_last)])
    }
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
