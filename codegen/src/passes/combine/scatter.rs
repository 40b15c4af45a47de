//! Gathers updates to computed addresses. The loop has the fast paths, and the routines the rest:
//!
//! ```c
//! if (cell - base < bytes)  array[cell - base] += term;
//! else if (countdown > 0)   countdown--, atomic(cell, term);
//! else if (countdown < 0)   prefetch(cell), swap(queue[countdown++ % 32]), atomic(older);
//! else                      head = gather(head, cell, term, countdown, trips_left);
//! ```
//!
//! It starts with no storage and, unless the loop is known to be long, with a pause. So a short loop
//! calls nothing.

use std::cell::RefCell;

use inkwell::values::InstructionValue;

use super::accumulator::{Accumulator, Group};
use super::candidate::Candidate;
use super::object;
use super::offset::{self, looks_same};
use super::routines::{Routines, from_total, to_total};
use super::trips::Induction;
use super::versioning::Gate;
use crate::llvm::IntPredicate::{LLVMIntEQ, LLVMIntNE, LLVMIntSGT, LLVMIntUGE};
use crate::llvm::Opcode::{LLVMAdd, LLVMAnd, LLVMMul, LLVMSub};
use crate::llvm::{self, Builder, InstructionExt, MemOperand, Metadata, Odds, Value, Variable};

/// The updates that are plain atomics before any storage is taken. `accumulator.c` has it too.
const FIRST_PAUSE: i64 = 512;

/// A loop of this many trips needs no first pause, even if few of them make an update.
const MANY_TRIPS: usize = 4096;

/// The most accumulators for one group of updates.
const MAX_OBJECTS: usize = 8;

/// `forms.h` has it too.
const QUEUE_LENGTH: i64 = 32;

/// The fields of `Head` in `forms.h`, by their offsets in pointers.
#[derive(Clone, Copy)]
enum Field {
    Countdown,
    Base,
    Bytes,
    Array,
    /// An array of `Update`, whose two fields take 8 bytes each.
    Queue,
}

/// Which fast paths each update has. `gather` takes what they would have.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum FastPaths {
    Pause,
    PauseAndArray,
    All,
}

/// One accumulator for each object that a group updates, since an array covers one range of memory.
/// The objects may still alias: the updates commute.
pub struct Scatter<'a, 'ctx> {
    builder: &'a Builder<'a, 'ctx>,
    start: InstructionValue<'ctx>,
    routines: Routines<'ctx>,
    paths: FastPaths,
    /// What counts the trips to the accumulator's end, if anything does.
    induction: Option<Induction<'ctx>>,
    private_type: Option<[Metadata<'ctx>; 3]>,
    objects: Vec<(Value<'ctx>, State<'ctx>)>,
    /// Where `gather` lists its tests.
    gates: &'a RefCell<Vec<Gate<'ctx>>>,
}

/// The accumulator's `Head`, and copies of those fields that are worth a register.
#[derive(Clone, Copy)]
struct State<'ctx> {
    head: Variable<'ctx>,
    countdown: Variable<'ctx>,
    base: Variable<'ctx>,
    bytes: Variable<'ctx>,
    array: Variable<'ctx>,
}

impl FastPaths {
    /// For a loop with so many updates to computed addresses: fewer for more, to bound its code.
    pub fn for_loop(updates: usize, is_sanitized: bool) -> Self {
        match updates {
            // A sanitizer must not see the storage, which it does not know to be private.
            _ if is_sanitized => Self::Pause,
            ..=8 => Self::All,
            9..=64 => Self::PauseAndArray,
            _ => Self::Pause,
        }
    }
}

impl<'a, 'ctx> Scatter<'a, 'ctx> {
    /// Builds an empty one.
    pub fn new(
        builder: &'a Builder<'a, 'ctx>,
        group: &Group<'_, 'ctx>,
        paths: FastPaths,
        induction: Option<Induction<'ctx>>,
        gates: &'a RefCell<Vec<Gate<'ctx>>>,
    ) -> Self {
        let &Group { ref updates, start, .. } = group;
        let routines = Routines::of(builder.module(), updates[0]);
        // What LLVM inferred of the function's accesses left out the storage.
        llvm::remove_attribute(updates[0].instruction().function(), "memory");
        let private_type = offset::private_type(builder);
        let induction = induction.filter(|_| paths > FastPaths::Pause);
        let mut scatter = Self {
            builder,
            start,
            routines,
            paths,
            induction,
            private_type,
            objects: vec![],
            gates,
        };
        for update in updates {
            if scatter.objects.len() < MAX_OBJECTS && scatter.state_for(update).is_none() {
                let state = State::new(builder);
                scatter.empty(state);
                if let Some(induction) = &scatter.induction {
                    let (pause, none) = (builder.get(state.countdown), state.countdown.ty.null());
                    let is_short = induction.has_fewer_trips(builder, MANY_TRIPS);
                    builder.set(state.countdown, builder.select(is_short, pause, none));
                }
                scatter.objects.push((object::base(update.access.pointer()), state));
            }
        }
        scatter
    }

    fn state_for(&self, update: &Candidate<'ctx>) -> Option<State<'ctx>> {
        let own = object::base(update.access.pointer());
        let found = self.objects.iter().find(|(object, _)| looks_same(*object, own));
        found.map(|(_, state)| *state)
    }

    fn empty(&self, state: State<'ctx>) {
        self.builder.set(state.head, self.routines.idle);
        self.builder.set(state.countdown, state.countdown.ty.constant(FIRST_PAUSE));
        for copy in [state.base, state.bytes, state.array] {
            self.builder.set(copy, copy.ty.null());
        }
    }

    /// Builds what an update does if it is not in the array, and gives the test of the pause.
    fn miss(&self, state: State<'ctx>, update: &Candidate<'ctx>) -> Value<'ctx> {
        let builder = self.builder;
        let pause = builder.get(state.countdown);
        let is_paused = builder.compare(LLVMIntSGT, pause, pause.ty().null());
        let direct = || {
            builder.clone_instruction(update.instruction());
            builder.set(state.countdown, builder.binary(LLVMSub, pause, pause.ty().constant(1)));
        };
        builder.either(is_paused, Odds::Even, direct, || self.enqueue(state, update));
        is_paused
    }

    fn enqueue(&self, state: State<'ctx>, update: &Candidate<'ctx>) {
        let builder = self.builder;
        let cell = update.access.pointer();
        let term = to_total(builder, builder.freeze(update.term(builder)));
        let (countdown, word) = (builder.get(state.countdown), state.countdown.ty);
        let call = || {
            let trips_left =
                self.induction.as_ref().map(|induction| induction.trips_left(builder, word));
            let trips_left = trips_left.unwrap_or(word.constant(-1));
            let arguments = [builder.get(state.head), cell, term, countdown, trips_left];
            let head = builder.call(self.routines.gather, &arguments);
            builder.set(state.head, head);
            let copies = [
                (Field::Countdown, state.countdown),
                (Field::Base, state.base),
                (Field::Bytes, state.bytes),
                (Field::Array, state.array),
            ];
            let needed = if self.paths == FastPaths::Pause { 1 } else { copies.len() };
            for &(field, copy) in &copies[..needed] {
                let field = Variable { ty: copy.ty, ..self.field(state, field) };
                builder.set(copy, builder.get(field));
            }
        };
        if self.paths < FastPaths::All {
            return call();
        }
        let exchange = || {
            // For writing, to keep in every cache, as data.
            let [write, keep, data] = [1, 3, 1].map(|flag| builder.integer_type(32).constant(flag));
            builder.call_intrinsic("llvm.prefetch", &[cell.ty()], &[cell, write, keep, data]);
            builder.set(state.countdown, builder.binary(LLVMAdd, countdown, word.constant(1)));
            let index = builder.binary(LLVMAnd, countdown, word.constant(QUEUE_LENGTH - 1));
            let offset = builder.binary(LLVMMul, index, word.constant(16));
            let entry = builder.offset(self.field(state, Field::Queue).address, offset);
            let [older_cell, older_term] = [(0, cell), (8, term)].map(|(at, new)| {
                let address = builder.offset(entry, word.constant(at));
                let older = builder.get(Variable { address, ty: new.ty() });
                builder.set(Variable { address, ty: new.ty() }, new);
                older
            });
            let is_empty = builder.compare(LLVMIntEQ, older_cell, cell.ty().null());
            let older_term = from_total(builder, older_term, update.access.ty());
            builder.either(
                is_empty,
                Odds::Rarely,
                || {},
                || update.apply(builder, older_cell, older_term),
            );
        };
        let is_over = builder.compare(LLVMIntEQ, countdown, word.null());
        builder.either(is_over, Odds::Rarely, call, exchange);
    }

    /// A field, as a pointer.
    fn field(&self, state: State<'ctx>, field: Field) -> Variable<'ctx> {
        let first = Variable { address: self.builder.get(state.head), ty: state.head.ty };
        self.builder.element(first, state.countdown.ty.constant(field as i64))
    }
}

impl<'ctx> State<'ctx> {
    fn new(builder: &Builder<'_, 'ctx>) -> Self {
        let pointer = builder.pointer_type(0);
        let word = builder.integer_type(pointer.bits(builder.module()));
        let [head, array] = [c"head", c"array"].map(|name| builder.variable(pointer, name));
        let [countdown, base, bytes] =
            [c"countdown", c"base", c"bytes"].map(|name| builder.variable(word, name));
        Self { head, countdown, base, bytes, array }
    }
}

impl<'ctx> Accumulator<'ctx> for Scatter<'_, 'ctx> {
    fn gather(&self, update: &Candidate<'ctx>) {
        let builder = self.builder;
        let state = self.state_for(update).unwrap_or(self.objects[0].1);
        let miss = |misses_array| {
            let is_paused = self.miss(state, update);
            self.gates.borrow_mut().push(Gate {
                start: self.start,
                pause: state.countdown,
                bytes: state.bytes,
                is_paused,
                misses_array,
            });
        };
        if self.paths == FastPaths::Pause {
            return miss(None);
        }
        let offset = offset::from_base(builder, builder.get(state.base), update.access.pointer());
        let hit = || {
            let address = builder.offset(builder.get(state.array), offset);
            let total = MemOperand::plain(address, update.site.ty.bits() as u32 / 8);
            let load = builder.load(total, update.access.ty());
            let store =
                builder.store(total, update.join(builder, load.into(), update.term(builder)));
            if let Some(tag) = &self.private_type {
                [load, store].iter().for_each(|access| access.attach_node("tbaa", tag));
            }
        };
        let misses_array = builder.compare(LLVMIntUGE, offset, builder.get(state.bytes));
        builder.either(misses_array, Odds::HardlyEver, || miss(Some(misses_array)), hit);
    }

    /// Starts a new pause too, so that updates between frequent barriers never take storage.
    fn flush(&self) {
        let builder = self.builder;
        for &(_, state) in &self.objects {
            let head = builder.get(state.head);
            let has_storage = builder.compare(LLVMIntNE, head, self.routines.idle);
            builder.when(has_storage, Odds::Rarely, || {
                builder.call(self.routines.release, &[head]);
            });
            self.empty(state);
        }
    }
}
