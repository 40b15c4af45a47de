//! Builds the probes. Around an atomic, that is:
//!
//! ```text
//! counter = &counters[PROBE];            // `counters` is thread-local
//! counter->is_inside = 1;                // read by the timer's signal handler
//! if (--counter->remaining < 0) {
//!   counter->is_inside = 0;
//!   counter = refill(..., address, is_unchanged);
//!   counter->is_inside = 1;
//! }
//! ATOMIC;
//! counter->is_inside = 0;
//! ```
//!
//! The counting is timed too, since the processor already waits for the atomic's line during it.
//! It never uses an update's result, since that could turn one instruction into a CAS loop.

use std::collections::HashMap;

use inkwell::values::InstructionValue;

use super::describe::{Entry, Plan};
use super::target::{Form, Target};
use super::unit::{COUNTER_SIZE, Unit};
use crate::emit::arithmetic::{apply, to_bits};
use crate::ir::convert::op_of;
use crate::ir::probe::Probe;
use crate::llvm::{
    self, Builder, InstructionExt, IntPredicate, MemOperand, Odds, Opcode, Ordering, Value,
};

/// The fields of the runtime's `Counter`, by their offsets in bytes.
const REMAINING: i64 = 0;
const IS_INSIDE: i64 = 8;
const FAILURES: i64 = 16;

/// The code between the first and the last store to `is_inside`.
pub struct Region<'ctx> {
    pub entry: InstructionValue<'ctx>,
    pub exit: InstructionValue<'ctx>,
    counter: Value<'ctx>,
}

pub struct Instrumenter<'a, 'ctx> {
    builder: &'a Builder<'a, 'ctx>,
    unit: Unit<'ctx>,
    /// The address of `counters`, by the instruction that it is found before.
    addresses: HashMap<InstructionValue<'ctx>, Value<'ctx>>,
}

/// The calling thread's counter for one probe.
#[derive(Clone, Copy)]
struct Counter<'ctx> {
    /// The address of `counters`.
    variable: Value<'ctx>,
    address: Value<'ctx>,
}

impl<'a, 'ctx> Instrumenter<'a, 'ctx> {
    pub fn new(builder: &'a Builder<'a, 'ctx>, probes: &[Probe]) -> Self {
        Self { builder, unit: Unit::define(builder.module(), probes), addresses: HashMap::new() }
    }

    pub fn count_entry(&mut self, &Entry { probe, branch, taken_if }: &Entry<'ctx>) {
        let (builder, counter) = (self.builder, self.counter(probe, branch, None));
        let one = self.number(1);
        let entered = llvm::tested_value(branch).zip(taken_if).map(|(test, wanted)| {
            let wanted = test.ty().constant(wanted.into());
            let is_taken = builder.compare(IntPredicate::LLVMIntEQ, test, wanted);
            builder.cast(Opcode::LLVMZExt, is_taken, one.ty())
        });
        self.count(counter, entered.unwrap_or(one), None);
    }

    /// `None` for a target that takes no time.
    pub fn instrument(&mut self, plan: &Plan<'ctx>) -> Option<Region<'ctx>> {
        let &Plan { target, probe, before_loop, .. } = plan;
        for &load in &plan.first_loads {
            let counter = self.counter(probe, load, None);
            self.set_inside(counter.address, true);
            self.leave_after(load, counter.address);
        }
        let counter = self.counter(probe, target.instruction, before_loop);
        let updates = match target.form {
            Form::Gathered(updates, _) => {
                self.count(counter, updates, None);
                target.instruction.replace_with(updates);
                return None;
            }
            Form::Routine => self.number(0),
            _ => self.number(1),
        };
        let entry = self.set_inside(counter.address, true);
        let counter = self.count(counter, updates, Some(target));
        Some(Region { entry, exit: self.leave_after(target.instruction, counter), counter })
    }

    /// Gives the address of the counter to go on with. On x86 the subtraction is one instruction,
    /// so a signal handler that counts too loses nothing.
    fn count(
        &self,
        counter: Counter<'ctx>,
        updates: Value<'ctx>,
        timed: Option<Target<'ctx>>,
    ) -> Value<'ctx> {
        let (builder, word) = (self.builder, updates.ty());
        let remaining =
            builder.binary(Opcode::LLVMSub, read(builder, counter.address, REMAINING), updates);
        write(builder, counter.address, REMAINING, remaining);
        // A probe that only times must leave the spares too.
        let how =
            if updates.is_zero() { IntPredicate::LLVMIntSLE } else { IntPredicate::LLVMIntSLT };
        let has_run_out = builder.compare(how, remaining, word.null());
        let (before, after) = (builder.block(), builder.split(c"counted"));
        let due = builder.new_block_before(after, c"refill");
        builder.branch_with_odds(has_run_out, Odds::HardlyEver, [due, after]);

        builder.move_to_end(due);
        let address = timed.and_then(|target| target.address);
        let is_unchanged = timed.and_then(|target| self.is_unchanged(target));
        let arguments = [
            self.unit.description,
            counter.variable,
            counter.address,
            updates,
            address.unwrap_or(builder.pointer_type(0).null()),
            is_unchanged.map_or(word.null(), |flag| builder.cast(Opcode::LLVMZExt, flag, word)),
        ];
        if timed.is_some() {
            self.set_inside(counter.address, false);
        }
        let refilled = builder.call(self.unit.refill, &arguments);
        if timed.is_some() {
            self.set_inside(refilled, true);
        }
        let ways = [(counter.address, before), (refilled, builder.block())];
        builder.jump(after);

        builder.move_to_start(after);
        builder.phi(counter.address.ty(), &ways)
    }

    /// By a look at the cell just before the update. A volatile cell must not be read once more.
    fn is_unchanged(&self, target: Target<'ctx>) -> Option<Value<'ctx>> {
        let builder = self.builder;
        let (old, new) = match target.form {
            Form::Exchange(attempt) => (attempt.value(), attempt.desired()),
            Form::Update(update) => {
                let (at, ty) = (update.mem_operand(), update.ty());
                let bits = ty.bits(builder.module());
                let is_scalar = !matches!(ty.shape(), llvm::Shape::Vector(_));
                let is_plain = is_scalar && bits <= u64::from(at.alignment.min(8)) * 8;
                if !is_plain || at.volatile || llvm::has_attribute(builder.function(), "strictfp") {
                    return None;
                }
                let at = MemOperand { ordering: Ordering::LLVMAtomicOrderingMonotonic, ..at };
                let old = unsanitized(builder.load(at, ty)).into();
                (old, apply(builder, op_of(update), old, update.value()))
            }
            Form::Call(_) | Form::Gathered(..) | Form::Routine => return None,
        };
        let [old, new] = [old, new].map(|value| builder.freeze(to_bits(builder, value)));
        Some(builder.compare(IntPredicate::LLVMIntEQ, old, new))
    }

    fn set_inside(&self, counter: Value<'ctx>, is_inside: bool) -> InstructionValue<'ctx> {
        write(self.builder, counter, IS_INSIDE, self.number(is_inside.into()))
    }

    /// The rules and the backend know some uses of a result only if they come straight after it.
    fn leave_after(
        &self,
        atomic: InstructionValue<'ctx>,
        counter: Value<'ctx>,
    ) -> InstructionValue<'ctx> {
        let is_cheap_use = |last: InstructionValue<'ctx>, next: InstructionValue<'ctx>| {
            use Opcode::*;
            let next = Value::from(next);
            matches!(next.opcode(), Some(LLVMAnd | LLVMOr | LLVMXor | LLVMICmp))
                && next.operands().any(|operand| operand == last.into())
        };
        let next_of =
            |at: InstructionValue<'ctx>| at.get_next_instruction().expect("no terminator");
        let mut last = atomic;
        while is_cheap_use(last, next_of(last)) {
            last = next_of(last);
        }
        self.builder.move_before(next_of(last));
        self.set_inside(counter, false)
    }

    /// Leaves the builder before `at`. In a shared library the variable takes a call to find, which
    /// is made `before_loop` if there is such a place.
    fn counter(
        &mut self,
        probe: usize,
        at: InstructionValue<'ctx>,
        before_loop: Option<InstructionValue<'ctx>>,
    ) -> Counter<'ctx> {
        let (builder, ty) = (self.builder, self.unit.counters.ty());
        let find = |place| {
            builder.move_before(place);
            builder.call_intrinsic("llvm.threadlocal.address", &[ty], &[self.unit.counters])
        };
        let variable = match before_loop {
            Some(branch) => *self.addresses.entry(branch).or_insert_with(|| find(branch)),
            None => find(at),
        };
        builder.move_before(at);
        let first = unsanitized(builder.load(field(variable), ty)).into();
        Counter {
            variable,
            address: builder.offset(first, self.number((probe * COUNTER_SIZE) as i64)),
        }
    }

    fn number(&self, value: i64) -> Value<'ctx> {
        self.builder.integer_type(64).constant(value)
    }
}

impl<'ctx> Region<'ctx> {
    /// Adds a flag to the probe's failed attempts, at the builder's place.
    pub fn add_failure(&self, builder: &Builder<'_, 'ctx>, has_failed: Value<'ctx>) {
        let one = builder.cast(Opcode::LLVMZExt, has_failed, builder.integer_type(64));
        let sum = builder.binary(Opcode::LLVMAdd, read(builder, self.counter, FAILURES), one);
        write(builder, self.counter, FAILURES, sum);
    }
}

fn read<'ctx>(builder: &Builder<'_, 'ctx>, counter: Value<'ctx>, offset: i64) -> Value<'ctx> {
    let word = builder.integer_type(64);
    unsanitized(builder.load(field(builder.offset(counter, word.constant(offset))), word)).into()
}

fn write<'ctx>(
    builder: &Builder<'_, 'ctx>,
    counter: Value<'ctx>,
    offset: i64,
    value: Value<'ctx>,
) -> InstructionValue<'ctx> {
    let address = builder.offset(counter, value.ty().constant(offset));
    unsanitized(builder.store(field(address), value))
}

/// Volatile, so that neither a link's optimiser nor the backend moves it past the atomic.
fn field(address: Value) -> MemOperand {
    MemOperand { volatile: true, ..MemOperand::plain(address, 8) }
}

fn unsanitized(access: InstructionValue) -> InstructionValue {
    access.attach_node("nosanitize", &[]);
    access
}
