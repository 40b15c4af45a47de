//! Carries out a function's plan.

use std::cell::{OnceCell, RefCell};

use inkwell::values::{FunctionValue, InstructionValue};

use super::bypass;
use super::decision::Form;
use super::plan::Group;
use super::register::Register;
use super::table::{self, Table};
use super::update::Update;
use super::warp::Warp;
use crate::llvm::{Builder, IntPredicate, Odds, Opcode};

/// A loop that may never end applies what is pending after this many trips, a power of two.
const TRIPS_BETWEEN_FLUSHES: i64 = 1 << 20;

/// A private place for updates. Each method builds code where the builder stands.
pub trait Store<'ctx> {
    /// Takes the place of an atomic.
    fn gather(&self, update: &Update<'ctx>);
    /// Applies what is pending, and leaves the store empty.
    fn flush(&self);
}

pub fn rewrite<'ctx>(
    builder: &Builder<'_, 'ctx>,
    function: FunctionValue<'ctx>,
    groups: &[Group<'_, 'ctx>],
) {
    let gates = RefCell::default();
    let memory = [const { OnceCell::new() }; table::PER_FUNCTION];
    let open = |group| -> Box<dyn Store<'ctx> + '_> {
        let &Group { start, form, table, ref updates, .. } = group;
        builder.move_before(start);
        let store: Box<dyn Store> = match form {
            Form::Warp => return Box::new(Warp(builder)),
            Form::Register | Form::RegisterAndWarp => Box::new(Register::new(builder, group)),
            Form::Table => {
                let memory = memory[table].get_or_init(|| Table::allocate(builder));
                Box::new(Table::new(builder, updates[0], *memory, &gates))
            }
        };
        builder.move_before(start);
        flush_now_and_then(builder, &*store, &group.ticks);
        for &before in &group.flushes {
            builder.move_before(before);
            store.flush();
        }
        store
    };
    // One group's update may be another's barrier, so every flush goes in first.
    let stores: Vec<_> = groups.iter().map(open).collect();
    for (group, store) in groups.iter().zip(stores) {
        for update in &group.updates {
            builder.move_before(update.instruction());
            store.gather(update);
        }
    }
    for update in groups.iter().flat_map(|it| &it.updates) {
        update.instruction().erase_from_basic_block();
    }
    bypass::add(builder, function, groups, &gates.borrow());
}

fn flush_now_and_then<'ctx>(
    builder: &Builder<'_, 'ctx>,
    store: &dyn Store<'ctx>,
    headers: &[InstructionValue<'ctx>],
) {
    let ty = builder.integer_type(32);
    let trips = builder.variable(ty, c"trips");
    builder.set(trips, ty.null());
    for &header in headers {
        builder.move_before(header);
        let count = builder.binary(Opcode::LLVMAdd, builder.get(trips), ty.constant(1));
        builder.set(trips, count);
        let rest = builder.binary(Opcode::LLVMAnd, count, ty.constant(TRIPS_BETWEEN_FLUSHES - 1));
        let is_due = builder.compare(IntPredicate::LLVMIntEQ, rest, ty.null());
        builder.when(is_due, Odds::Rarely, || store.flush());
    }
}
