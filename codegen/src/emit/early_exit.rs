//! A minimum or maximum that makes no store when the cell beats its operand.

use atomcc_rules::model::{Kind, Op};
use atomcc_rules::rules::{Carries, Decision, Strategy};

use super::arithmetic::{apply, bits_type, clearly_unchanged, to_bits};
use super::backoff::wait;
use super::emitter::{Emitter, Rmw};
use crate::ir::early_exit::{EarlyExit, tested_load};
use crate::llvm::FloatPredicate::{LLVMRealOGE, LLVMRealOLE};
use crate::llvm::Ordering::{self, *};
use crate::llvm::{Access, Builder, IntPredicate, MemOperand, Opcode, Value};

impl<'ctx> Emitter<'_, 'ctx> {
    /// `build` makes the update as it was decided, with no test.
    pub fn exit_early(
        &self,
        update: Rmw<'ctx>,
        early_exit: EarlyExit,
        decision: &Decision,
        build: impl FnOnce(Rmw<'ctx>) -> Value<'ctx>,
    ) -> Value<'ctx> {
        let is_plain = decision.kind() == Kind::Plain;
        match !is_plain && self.target.carries(self.features) == Carries::Nothing {
            // Such a processor has no ordered load for the test.
            true => self.fenced(update, |it| self.test_first(it, early_exit, decision, build)),
            false => self.test_first(update, early_exit, decision, build),
        }
    }

    fn test_first(
        &self,
        update: Rmw<'ctx>,
        early_exit: EarlyExit,
        decision: &Decision,
        build: impl FnOnce(Rmw<'ctx>) -> Value<'ctx>,
    ) -> Value<'ctx> {
        let (builder, strongest) = (self.builder, reading_part(update.at.ordering));
        let ordering = match (early_exit, decision.kind()) {
            (_, Kind::Plain) => return build(update),
            // An option may have relaxed the update since it was raised.
            (EarlyExit::Load(written), _) if written as u32 <= strongest as u32 => written,
            // This load stands for the source's failed exchange.
            (EarlyExit::Load(_), _) | (_, Kind::Cas) => strongest,
            _ => return build(update),
        };
        let update = Rmw { operand: builder.freeze(update.operand), ..update };
        let is_tested = matches!(early_exit, EarlyExit::Tested { .. });
        let may_go_on =
            is_tested && decision.kind() == Kind::Cas && !decision.uses(&[Strategy::Backoff]);
        if let Some(guess) =
            tested_load(update.original).filter(|_| may_go_on && is_extremum(update.op))
        {
            return self.swap_from_tested(self.with_known_scope(update), early_exit, guess);
        }
        let seen = self.read(self.with_known_scope(update), ordering);
        if decision.kind() == Kind::Cas {
            let update = Rmw { waits: decision.uses(&[Strategy::Backoff]), ..update };
            return self.swap_until_beaten(self.with_known_scope(update), early_exit, seen);
        }
        let seen = builder.cast(Opcode::LLVMBitCast, seen, update.operand.ty());
        let is_beaten = is_beaten(builder, update.op, early_exit, seen, update.operand);
        let (tested, done) = (builder.block(), builder.split(c"atomic.done"));
        let write = builder.new_block_before(done, c"atomic.write");
        builder.branch(is_beaten, done, write);

        builder.move_to_end(write);
        builder.move_before(builder.jump(done));
        let written = (build(update), builder.block());
        builder.move_to_start(done);
        builder.phi(seen.ty(), &[(seen, tested), written])
    }

    /// The loop as people write it. Its exchange keeps the whole ordering: a fence around the loop
    /// would cost the early exit too.
    fn swap_until_beaten(
        &self,
        update: Rmw<'ctx>,
        early_exit: EarlyExit,
        guess: Value<'ctx>,
    ) -> Value<'ctx> {
        let (builder, on_failure) = (self.builder, reading_part(update.at.ordering));
        let (before, done) = (builder.block(), builder.split(c"atomic.done"));
        let [head, write] =
            [c"atomic.loop", c"atomic.write"].map(|name| builder.new_block_before(done, name));
        builder.jump(head);

        builder.move_to_end(head);
        let expected = builder.phi(guess.ty(), &[(guess, before)]);
        let first_wait = builder.integer_type(32).constant(self.pause.first);
        let length = update.waits.then(|| builder.phi(first_wait.ty(), &[(first_wait, before)]));
        let old = builder.cast(Opcode::LLVMBitCast, expected, update.operand.ty());
        let is_beaten = is_beaten(builder, update.op, early_exit, old, update.operand);
        builder.branch(is_beaten, done, write);

        builder.move_to_end(write);
        // InstCombine makes another operation of one whose operand is its type's least or greatest.
        let new = match is_extremum(update.op) {
            true => update.operand,
            false => apply(builder, update.op, old, update.operand),
        };
        let swap = builder.compare_exchange(update.at, expected, to_bits(builder, new));
        Access::of(swap).inspect(|swap| swap.make_weak(on_failure));
        let outcome = self.inherit(update, swap);
        let (mut next, swapped) = (builder.field(outcome, 0), builder.field(outcome, 1));
        if let Some(length) = length {
            let waiting = builder.new_block_before(done, c"atomic.wait");
            self.expect(builder.branch(swapped, done, waiting), true);
            builder.move_to_end(waiting);
            let longer = wait(builder, self.pause, length, done);
            builder.add_incoming(length, longer, builder.block());
            next = self.read(update, on_failure);
            builder.jump(head);
        } else {
            builder.branch(swapped, done, head);
        }
        builder.add_incoming(expected, next, builder.block());
        builder.move_to_start(done);
        old
    }

    /// The same loop, going on from the value that the source has tested, with no second load.
    fn swap_from_tested(
        &self,
        update: Rmw<'ctx>,
        early_exit: EarlyExit,
        guess: Value<'ctx>,
    ) -> Value<'ctx> {
        let (builder, ty) = (self.builder, update.operand.ty());
        let is_beaten = |bits| {
            let old = builder.cast(Opcode::LLVMBitCast, bits, ty);
            (old, is_beaten(builder, update.op, early_exit, old, update.operand))
        };
        let (guess, before) = (to_bits(builder, guess), builder.block());
        let done = builder.split(c"atomic.done");
        let head = builder.new_block_before(done, c"atomic.loop");
        builder.jump(head);

        builder.move_to_end(head);
        let expected = builder.phi(guess.ty(), &[(guess, before)]);
        // The test that was found need not be the source's, so the result does not rest on it.
        let new = builder.select(is_beaten(expected).1, expected, to_bits(builder, update.operand));
        let swap = builder.compare_exchange(update.at, expected, new);
        Access::of(swap).inspect(|swap| swap.make_weak(reading_part(update.at.ordering)));
        let outcome = self.inherit(update, swap);
        let (found, swapped) = (builder.field(outcome, 0), builder.field(outcome, 1));
        let (old, gives_up) = is_beaten(found);
        builder.branch(builder.binary(Opcode::LLVMOr, swapped, gives_up), done, head);
        builder.add_incoming(expected, found, head);
        builder.move_to_start(done);
        old
    }

    /// Loads the cell's bits.
    fn read(&self, update: Rmw<'ctx>, ordering: Ordering) -> Value<'ctx> {
        let at = MemOperand { ordering, ..update.at };
        self.inherit(update, self.builder.load(at, bits_type(self.builder, update.operand.ty())))
    }
}

/// Whether the source's loop ends with no write when it finds `old`.
pub fn is_beaten<'ctx>(
    builder: &Builder<'_, 'ctx>,
    op: Op,
    early_exit: EarlyExit,
    old: Value<'ctx>,
    operand: Value<'ctx>,
) -> Value<'ctx> {
    let unchanged = || clearly_unchanged(builder, op, old, operand);
    match (op, early_exit == EarlyExit::Tested { writes_on_tie: true }) {
        (Op::FMin | Op::FMax, true) => unchanged(),
        (Op::FMin, false) => builder.compare_floats(LLVMRealOLE, old, operand),
        (Op::FMax, false) => builder.compare_floats(LLVMRealOGE, old, operand),
        (Op::Min | Op::Max | Op::UMin | Op::UMax, true) => {
            let unchanged = unchanged();
            let differs = builder.compare(IntPredicate::LLVMIntNE, old, operand);
            builder.binary(Opcode::LLVMAnd, unchanged, differs)
        }
        (_, true) => builder.integer_type(1).null(),
        (Op::Min | Op::Max | Op::UMin | Op::UMax, false) => unchanged(),
        (_, false) => {
            let new = to_bits(builder, apply(builder, op, old, operand));
            builder.compare(IntPredicate::LLVMIntEQ, new, to_bits(builder, old))
        }
    }
}

fn is_extremum(op: Op) -> bool {
    matches!(op, Op::Min | Op::Max | Op::UMin | Op::UMax | Op::FMin | Op::FMax)
}

/// The ordering that an update has as a read.
fn reading_part(ordering: Ordering) -> Ordering {
    match ordering {
        LLVMAtomicOrderingRelease => LLVMAtomicOrderingMonotonic,
        LLVMAtomicOrderingAcquireRelease => LLVMAtomicOrderingAcquire,
        other => other,
    }
}
