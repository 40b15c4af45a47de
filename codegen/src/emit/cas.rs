//! The one CAS-loop builder, and the word that holds a narrow value.

use atomcc_rules::model::Op;
use inkwell::basic_block::BasicBlock;

use super::arithmetic::{apply, bits_type, clearly_unchanged, to_bits};
use super::backoff::CasAttempt;
use super::emitter::{Emitter, Rmw};
use crate::llvm::Opcode::*;
use crate::llvm::{Builder, InstructionExt, IntPredicate, MemOperand, Ordering, Type, Value};

/// A value of 8 or 16 bits inside its aligned, little-endian 32-bit word.
#[derive(Clone, Copy)]
pub struct Lane<'ctx> {
    pub word: MemOperand<'ctx>,
    /// The value's lowest bit; `None` for bit 0.
    shift: Option<Value<'ctx>>,
    /// Ones in the lane.
    mask: Value<'ctx>,
    /// Ones everywhere but in the lane.
    pub others: Value<'ctx>,
    bits: Type<'ctx>,
}

impl<'ctx> Lane<'ctx> {
    pub fn new(builder: &Builder<'_, 'ctx>, at: MemOperand<'ctx>, ty: Type<'ctx>) -> Self {
        let (word_type, bits) = (builder.integer_type(32), bits_type(builder, ty));
        let constant = |value| word_type.constant(value);
        let (mut word, mut shift) = (at, None);
        let mut mask = constant((1 << bits.bits(builder.module())) - 1);
        if at.alignment < 4 {
            let address = builder.cast(LLVMPtrToInt, at.pointer, word_type);
            let byte = builder.binary(LLVMAnd, address, constant(3));
            let bit = builder.binary(LLVMShl, byte, constant(3));
            word = MemOperand { pointer: builder.align_down(at.pointer, 4), alignment: 4, ..at };
            (shift, mask) = (Some(bit), builder.binary(LLVMShl, mask, bit));
        }
        Self { word, shift, mask, others: builder.binary(LLVMXor, mask, constant(-1)), bits }
    }

    /// The lane's bits.
    pub fn extract(&self, builder: &Builder<'_, 'ctx>, word: Value<'ctx>) -> Value<'ctx> {
        let low = self.shift.map_or(word, |shift| builder.binary(LLVMLShr, word, shift));
        builder.cast(LLVMTrunc, low, self.bits)
    }

    /// A word with these bits in the lane, and zeros elsewhere.
    pub fn place(&self, builder: &Builder<'_, 'ctx>, bits: Value<'ctx>) -> Value<'ctx> {
        let low = builder.cast(LLVMZExt, bits, self.others.ty());
        self.shift.map_or(low, |shift| builder.binary(LLVMShl, low, shift))
    }
}

impl<'ctx> Emitter<'_, 'ctx> {
    pub fn cas(&self, update: Rmw<'ctx>) -> Value<'ctx> {
        let (builder, ty) = (self.builder, update.operand.ty());
        let old = self.retry(update, bits_type(builder, ty), |seen, _| {
            let old = builder.cast(LLVMBitCast, seen, ty);
            to_bits(builder, apply(builder, update.op, old, update.operand))
        });
        builder.cast(LLVMBitCast, old, ty)
    }

    pub fn masked_cas(&self, update: Rmw<'ctx>) -> Value<'ctx> {
        if !self.may_widen {
            return self.cas(update);
        }
        let (builder, ty) = (self.builder, update.operand.ty());
        let lane = Lane::new(builder, update.at, ty);
        let value_in = |word| builder.cast(LLVMBitCast, lane.extract(builder, word), ty);
        let whole = Rmw { at: lane.word, wider: true, ..update };
        // These never carry from one bit to a lower one, so the value can stay in its lane.
        let placed = matches!(update.op, Op::Add | Op::Sub | Op::And | Op::Nand | Op::Or | Op::Xor)
            .then(|| lane.place(builder, update.operand));
        let old = self.retry(whole, lane.others.ty(), |seen, _| {
            let new = if let Some(placed) = placed {
                builder.binary(LLVMAnd, apply(builder, update.op, seen, placed), lane.mask)
            } else {
                let new = apply(builder, update.op, value_in(seen), update.operand);
                lane.place(builder, to_bits(builder, new))
            };
            builder.binary(LLVMOr, builder.binary(LLVMAnd, seen, lane.others), new)
        });
        value_in(old)
    }

    pub fn skipping_cas(&self, update: Rmw<'ctx>) -> Value<'ctx> {
        let (builder, ty) = (self.builder, update.operand.ty());
        let update = Rmw { operand: builder.freeze(update.operand), ..update };
        let old = self.retry(update, bits_type(builder, ty), |seen, done| {
            self.leave_if_unchanged(update, seen, done);
            let old = builder.cast(LLVMBitCast, seen, ty);
            to_bits(builder, apply(builder, update.op, old, update.operand))
        });
        builder.cast(LLVMBitCast, old, ty)
    }

    /// Branches to `done` if the update would leave the bits `seen` as they are, and goes on in a new block.
    /// Returns the blocks that branch.
    pub fn leave_if_unchanged(
        &self,
        update: Rmw<'ctx>,
        seen: Value<'ctx>,
        done: BasicBlock<'ctx>,
    ) -> Vec<BasicBlock<'ctx>> {
        let builder = self.builder;
        let old = builder.cast(LLVMBitCast, seen, update.operand.ty());
        let leave_if = |unchanged| {
            let (from, write) = (builder.block(), builder.new_block_before(done, c"atomic.write"));
            self.expect(builder.branch(unchanged, done, write), true);
            builder.move_to_end(write);
            from
        };
        let mut exits = vec![leave_if(clearly_unchanged(builder, update.op, old, update.operand))];
        if update.op.is_float() {
            let new = to_bits(builder, apply(builder, update.op, old, update.operand));
            exits.push(leave_if(builder.compare(IntPredicate::LLVMIntEQ, new, seen)));
        }
        exits
    }

    /// Swaps in `change` of the bits in memory until no other thread gets between, and returns the
    /// bits that it last found. `change` is also given a block to leave for without swapping.
    fn retry(
        &self,
        update: Rmw<'ctx>,
        ty: Type<'ctx>,
        change: impl Fn(Value<'ctx>, BasicBlock<'ctx>) -> Value<'ctx>,
    ) -> Value<'ctx> {
        let builder = self.builder;
        self.fenced(update, |update| {
            let attempt = |expected, done, failed| {
                let new = change(expected, done);
                let swap = builder.compare_exchange(update.at, expected, new);
                let outcome = self.inherit(update, swap);
                let found = builder.field(outcome, 0);
                let branch = builder.branch(builder.field(outcome, 1), done, failed);
                // The two are equal after a swap, and `found` saves a register.
                let only_swaps = Value::from(done).users().count() == 1;
                CasAttempt { found, old: if only_swaps { found } else { expected }, branch }
            };
            if update.waits {
                return self.retry_with_waits(|| self.first_guess(update, ty), attempt);
            }
            let guess = self.first_guess(update, ty);
            let (before, done) = (builder.block(), builder.split(c"atomic.done"));
            let head = builder.new_block_before(done, c"atomic.loop");
            builder.jump(head);

            builder.move_to_end(head);
            let expected = builder.phi(ty, &[(guess, before)]);
            let CasAttempt { found, old, .. } = attempt(expected, done, head);
            builder.add_incoming(expected, found, builder.block());
            builder.move_to_start(done);
            old
        })
    }

    fn first_guess(&self, update: Rmw<'ctx>, ty: Type<'ctx>) -> Value<'ctx> {
        let (builder, bits) = (self.builder, ty.bits(self.builder.module()));
        let at = MemOperand { volatile: false, ..update.at };
        if bits <= 64 && u64::from(at.alignment) * 8 >= bits {
            let at = MemOperand { ordering: Ordering::LLVMAtomicOrderingMonotonic, ..at };
            return self.inherit(update, builder.load(at, ty));
        }
        // An atomic load would cost as much as the swap. A torn guess only fails the first one.
        let load =
            builder.load(MemOperand { ordering: Ordering::LLVMAtomicOrderingNotAtomic, ..at }, ty);
        load.attach_node("nosanitize", &[]);
        builder.freeze(self.inherit(update, load))
    }
}
