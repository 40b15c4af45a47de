//! Carries out a function's plan.

use std::cell::RefCell;

use atomcc_rules::model::AccumulatorKind;
use inkwell::values::{FunctionValue, InstructionValue};

use super::accumulator::{Accumulator, Group};
use super::register::Register;
use super::scatter::{FastPaths, Scatter};
use super::trips::{self, Induction};
use super::versioning;
use crate::emit::warp::Warp;
use crate::ir::gathered;
use crate::llvm::{self, Builder, IntPredicate, LoopInfo, Odds, Opcode};

/// A loop that may never end applies what is pending after this many trips, a power of two.
const TRIPS_BETWEEN_FLUSHES: i64 = 1 << 20;

pub fn rewrite<'ctx>(
    builder: &Builder<'_, 'ctx>,
    function: FunctionValue<'ctx>,
    groups: &[Group<'_, 'ctx>],
) {
    for group in groups {
        group
            .updates
            .iter()
            .for_each(|update| gathered::count(builder, update.access, &group.flushes));
    }
    let gates = RefCell::default();
    let nest = LoopInfo::of(function);
    // An accumulator that may end before the last trip cannot count on those that are left.
    let induction = |group: &Group<'_, 'ctx>| {
        let body = &nest.loops()[group.id];
        let lasts = group.flushes.iter().all(|&flush| !body.defines(flush.into()));
        Induction::of(builder, body).filter(|_| lasts && trips::has_one_exit(body))
    };
    let inductions: Vec<_> = groups.iter().map(induction).collect();
    let open = |(group, induction)| -> Box<dyn Accumulator<'ctx> + '_> {
        let &Group { start, kind, id, .. } = group;
        builder.move_before(start);
        let accumulator: Box<dyn Accumulator> = match kind {
            AccumulatorKind::Warp => return Box::new(Warp(builder)),
            AccumulatorKind::Register | AccumulatorKind::RegisterAndWarp => {
                Box::new(Register::new(builder, group))
            }
            AccumulatorKind::Scatter => {
                let beside = groups.iter().filter(|other| (other.kind, other.id) == (kind, id));
                let count = beside.map(|other| other.updates.len()).sum();
                let paths = FastPaths::for_loop(count, llvm::is_sanitized(function));
                Box::new(Scatter::new(builder, group, paths, induction, &gates))
            }
        };
        builder.move_before(start);
        flush_periodically(builder, &*accumulator, &group.periodic_flushes);
        for &before in &group.flushes {
            builder.move_before(before);
            accumulator.flush();
        }
        accumulator
    };
    // One group's update may be another's barrier, so every flush goes in first.
    let accumulators: Vec<_> = groups.iter().zip(inductions).map(open).collect();
    for (group, accumulator) in groups.iter().zip(accumulators) {
        for update in &group.updates {
            builder.move_before(update.instruction());
            accumulator.gather(update);
        }
    }
    for update in groups.iter().flat_map(|group| &group.updates) {
        update.instruction().erase_from_basic_block();
    }
    versioning::add(builder, function, &gates.borrow());
}

fn flush_periodically<'ctx>(
    builder: &Builder<'_, 'ctx>,
    accumulator: &dyn Accumulator<'ctx>,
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
        builder.when(is_due, Odds::Rarely, || accumulator.flush());
    }
}
