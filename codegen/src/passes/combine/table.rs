//! Gathers updates to computed addresses in a direct-mapped table on the stack.
//!
//! One number, the credit, says whether the table is open. Each update earns one. While the credit is
//! negative, updates are atomics, so a short loop never touches the table. Once it is open, a miss
//! costs credit. When the misses have used that up, the table is drained and stays shut for longer
//! than the last time; it then opens with more credit, to fill more of its slots.

use std::cell::RefCell;

use super::accumulator::Accumulator;
use super::candidate::Candidate;
use crate::llvm::IntPredicate::{self, LLVMIntEQ, LLVMIntNE, LLVMIntSLE, LLVMIntSLT};
use crate::llvm::Opcode::{self, LLVMAdd, LLVMLShr, LLVMMul, LLVMPtrToInt, LLVMTrunc, LLVMZExt};
use crate::llvm::{Builder, Odds, Value, Variable};

const SLOT_BITS: i64 = 10;
const SLOTS: i64 = 1 << SLOT_BITS;

/// So many atomics take more than ten times as long as clearing the table.
const FIRST_PAUSE: i64 = 256;
const PAUSE_GROWTH: i64 = 8;
const MAX_PAUSE: i64 = 1024 * SLOTS;

/// The table stays open while two updates in three hit.
const MISS_PENALTY: i64 = 3;
const MAX_CREDIT: i64 = 4 * SLOTS;

/// 2^64 over the golden ratio. Its multiples spread a run of cells evenly, whatever their stride.
const GOLDEN: u64 = 0x9e37_79b9_7f4a_7c15;

pub struct Table<'a, 'ctx> {
    builder: &'a Builder<'a, 'ctx>,
    /// Stands for all the table's updates.
    representative: &'a Candidate<'ctx>,
    /// The first of an array with the address in each slot, or null.
    addresses: Variable<'ctx>,
    totals: Variable<'ctx>,
    /// The slots in use, so that draining takes time in proportion to them.
    filled: Variable<'ctx>,
    filled_count: Variable<'ctx>,
    credit: Variable<'ctx>,
    /// How many updates the table was last shut for.
    pause: Variable<'ctx>,
    /// Where `gather` lists its tests.
    gates: &'a RefCell<Vec<Gate<'ctx>>>,
}

/// The tests of the credit at one update.
pub struct Gate<'ctx> {
    credit: Variable<'ctx>,
    pub is_shut: Value<'ctx>,
    /// Whether the table opens after this update.
    is_due: Value<'ctx>,
}

impl<'ctx> Gate<'ctx> {
    pub fn shares_table(&self, other: &Self) -> bool {
        self.credit.address == other.credit.address
    }

    /// Builds the test that the table is shut, and will be after so many more updates.
    pub fn stays_shut(&self, builder: &Builder<'_, 'ctx>, updates: usize) -> Value<'ctx> {
        // A flush between them starts a pause, which must outlast them too.
        assert!((updates as i64) < FIRST_PAUSE);
        let bound = self.credit.ty.constant(-(updates as i64));
        builder.compare(LLVMIntSLT, builder.get(self.credit), bound)
    }

    /// Each test, with its answer for those updates.
    pub fn while_shut(&self) -> [(Value<'ctx>, Value<'ctx>); 2] {
        let truth = self.is_shut.ty();
        [(self.is_shut, truth.constant(1)), (self.is_due, truth.null())]
    }
}

impl<'a, 'ctx> Table<'a, 'ctx> {
    /// Room for an address and a total of 8 bytes, and a slot's number of 2, in each slot.
    pub fn allocate(builder: &Builder<'_, 'ctx>) -> Value<'ctx> {
        builder.variable(builder.integer_type(64).array(SLOTS as u64 * 18 / 8), c"table").address
    }

    /// Builds a shut one.
    pub fn new(
        builder: &'a Builder<'a, 'ctx>,
        representative: &'a Candidate<'ctx>,
        memory: Value<'ctx>,
        gates: &'a RefCell<Vec<Gate<'ctx>>>,
    ) -> Self {
        let word = builder.integer_type(64);
        let array = |index: i64, ty| {
            let words = Variable { address: memory, ty: word };
            Variable { ty, ..builder.element(words, word.constant(index * SLOTS)) }
        };
        let table = Self {
            builder,
            representative,
            addresses: array(0, representative.access.pointer().ty()),
            totals: array(1, representative.access.ty()),
            filled: array(2, builder.integer_type(16)),
            filled_count: builder.variable(word, c"filled"),
            credit: builder.variable(word, c"credit"),
            pause: builder.variable(word, c"pause"),
            gates,
        };
        builder.set(table.filled_count, word.null());
        table.shut_for(word.constant(FIRST_PAUSE));
        table
    }

    fn shut_for(&self, pause: Value<'ctx>) {
        self.builder.set(self.pause, pause);
        self.builder.set(self.credit, self.compute(LLVMMul, pause, -1));
    }

    fn open(&self) {
        let builder = self.builder;
        // Across a call to `memset`, the loop's values would need registers that must be saved.
        let slot = builder.variable(self.credit.ty, c"slot");
        builder.set(slot, slot.ty.null());
        let clear_one = || {
            builder
                .set(builder.element(self.addresses, builder.get(slot)), self.addresses.ty.null());
            self.count(slot, 1);
        };
        builder.repeat_while(|| self.is(slot, LLVMIntNE, SLOTS), clear_one);
        builder.set(self.credit, self.compute(LLVMLShr, builder.get(self.pause), 1));
    }

    fn look_up(&self, update: &Candidate<'ctx>) {
        let builder = self.builder;
        let (address, term) = (update.access.pointer(), update.term(builder));
        let cell_bytes = update.site.ty.bits() / 8;
        let bits = builder.cast(LLVMPtrToInt, address, self.credit.ty);
        let hash = self.compute(LLVMMul, bits, (GOLDEN / cell_bytes) as i64);
        let slot = self.compute(LLVMLShr, hash, 64 - SLOT_BITS);
        let (occupant, total) =
            (builder.element(self.addresses, slot), builder.element(self.totals, slot));

        let hit = || builder.set(total, update.join(builder, builder.get(total), term));
        let miss = || {
            self.make_room(slot);
            builder.set(occupant, address);
            builder.set(total, term);
            self.pay_for_miss();
        };
        builder.either(
            builder.compare(LLVMIntNE, builder.get(occupant), address),
            Odds::Rarely,
            miss,
            hit,
        );
    }

    fn make_room(&self, slot: Value<'ctx>) {
        let builder = self.builder;
        let occupant = builder.get(builder.element(self.addresses, slot));
        let enlist = || {
            let next = builder.element(self.filled, builder.get(self.filled_count));
            builder.set(next, builder.cast(LLVMTrunc, slot, next.ty));
            self.count(self.filled_count, 1);
        };
        let is_free = builder.compare(LLVMIntEQ, occupant, occupant.ty().null());
        builder.either(is_free, Odds::Even, enlist, || self.apply(slot));
    }

    fn pay_for_miss(&self) {
        let builder = self.builder;
        builder.set(self.credit, self.at_most(builder.get(self.credit), MAX_CREDIT));
        self.count(self.credit, -MISS_PENALTY);
        builder.when(self.is(self.credit, LLVMIntSLE, 0), Odds::Rarely, || {
            self.drain();
            let longer = self.compute(LLVMMul, builder.get(self.pause), PAUSE_GROWTH);
            self.shut_for(self.at_most(longer, MAX_PAUSE));
        });
    }

    fn drain(&self) {
        let builder = self.builder;
        let drain_one = || {
            self.count(self.filled_count, -1);
            let slot = builder.get(builder.element(self.filled, builder.get(self.filled_count)));
            self.apply(builder.cast(LLVMZExt, slot, self.credit.ty));
        };
        builder.repeat_while(|| self.is(self.filled_count, LLVMIntNE, 0), drain_one);
    }

    fn apply(&self, slot: Value<'ctx>) {
        let at = |array| self.builder.get(self.builder.element(array, slot));
        self.representative.apply(self.builder, at(self.addresses), at(self.totals));
    }

    fn count(&self, counter: Variable<'ctx>, step: i64) {
        self.builder.set(counter, self.compute(LLVMAdd, self.builder.get(counter), step));
    }

    fn is(&self, counter: Variable<'ctx>, how: IntPredicate, than: i64) -> Value<'ctx> {
        self.builder.compare(how, self.builder.get(counter), counter.ty.constant(than))
    }

    fn at_most(&self, value: Value<'ctx>, most: i64) -> Value<'ctx> {
        self.builder.call_intrinsic("llvm.smin", &[value.ty()], &[value, value.ty().constant(most)])
    }

    fn compute(&self, opcode: Opcode, left: Value<'ctx>, right: i64) -> Value<'ctx> {
        self.builder.binary(opcode, left, left.ty().constant(right))
    }
}

impl<'ctx> Accumulator<'ctx> for Table<'_, 'ctx> {
    fn gather(&self, update: &Candidate<'ctx>) {
        let builder = self.builder;

        let is_shut = self.is(self.credit, LLVMIntSLT, 0);
        self.count(self.credit, 1);
        let direct = || {
            builder.clone_instruction(update.instruction());
            let is_due = self.is(self.credit, LLVMIntEQ, 0);
            builder.when(is_due, Odds::Rarely, || self.open());
            self.gates.borrow_mut().push(Gate { credit: self.credit, is_shut, is_due });
        };
        builder.either(is_shut, Odds::Rarely, direct, || self.look_up(update));
    }

    /// Shuts the table, so that updates between frequent barriers stay direct.
    fn flush(&self) {
        self.drain();
        self.shut_for(self.builder.get(self.pause));
    }
}
