//! The `combine` option: gathers a loop's updates privately, and applies them later.
//!
//! It runs after inlining and before the vectoriser. Every update of a function is decided before
//! any is rewritten, and each group of updates is safe by itself: it is applied before anything in
//! its loop that could tell, the updates of other groups included.

mod accumulator;
mod address;
mod advice;
mod barriers;
mod candidate;
mod hazard;
mod inline;
mod nest;
mod object;
mod offset;
mod owner;
mod plan;
mod prepare;
mod register;
mod rewrite;
mod routines;
mod scatter;
mod trips;
mod unwind;
mod versioning;

use std::collections::HashSet;
use std::ffi::CStr;

use atomcc_pragma::Combine;
use atomcc_rules::model::{CombineDecision, Event, Obstacle};
use inkwell::module::Module;
use inkwell::values::FunctionValue;

pub use self::advice::advise;
use self::candidate::Candidate;
use self::hazard::Callees;
use self::nest::Nest;
use self::plan::Planner;
use self::prepare::{PREPARE, admit};
use crate::ir::convert::{op_of, ty_of};
use crate::ir::events::Listener;
use crate::ir::metadata::{Tag, Tags};
use crate::ir::reader::{Machine, Reader};
use crate::ir::{loop_mark, option_carriers};
use crate::llvm::{self, Access, Builder, Value};

/// Puts totals in registers, and hoists what the atomics kept LLVM from moving out of the loop.
const TIDY: &CStr =
    c"sroa,early-cse,instcombine<no-verify-fixpoint>,jump-threading,simplifycfg,loop-mssa(licm),gvn,\
                    loop(indvars,loop-deletion),instcombine<no-verify-fixpoint>,simplifycfg";

/// Combines what it can, reports on every update under `combine`, and removes the option's tags and
/// marks. Returns whether it may have changed the module.
pub fn run<'ctx>(module: &Module<'ctx>, machine: &Machine, events: &dyn Listener<'ctx>) -> bool {
    if !Tags::of(module.get_context()).knows(Tag::Combine) {
        return false;
    }
    let had_carriers = option_carriers::restore(module);
    let apart = if machine.unoptimized { HashSet::new() } else { inline::run(module) };
    let (mut reader, callees) = (Reader::new(module, machine), Callees::of(module));
    let changed: Vec<_> = module
        .get_functions()
        .filter(|&function| {
            run_on(function, apart.contains(&function), &callees, &mut reader, events)
        })
        .collect();
    loop_mark::remove_all(module);
    // `TIDY` may merge atomics, so their options need carriers while it runs.
    option_carriers::preserve(module);
    changed.into_iter().for_each(|function| llvm::run_function_passes(function, TIDY));
    if !had_carriers {
        option_carriers::restore(module);
    }
    true
}

/// `is_apart` says that a covered loop calls the function.
fn run_on<'ctx>(
    function: FunctionValue<'ctx>,
    is_apart: bool,
    callees: &Callees<'ctx>,
    reader: &mut Reader<'_, 'ctx>,
    events: &dyn Listener<'ctx>,
) -> bool {
    if tagged(function, &reader.tags).next().is_none() {
        return false;
    }
    events.enter(function);
    let (module, machine) = (reader.module, reader.machine);
    let tags = Tags::of(module.get_context());
    let settle = |access: Access<'ctx>, outcome| {
        let (atomic, ty) = (access.instruction(), ty_of(access.ty(), module));
        let is_reduction = candidate::combine_of(atomic, &tags).is_some_and(Combine::is_reduction);
        let decision = CombineDecision { op: op_of(access), ty, is_reduction, outcome };
        events.decided(atomic, Event::Combine(&decision));
        Tag::Combine.set(atomic, None);
    };
    let environment = match admit(reader.environment(function), machine) {
        Ok(environment) => environment,
        Err(obstacle) => {
            tagged(function, &reader.tags).for_each(|update| settle(update, Err(obstacle.clone())));
            return false;
        }
    };

    let is_unused = |&update: &_| Value::from(update).is_unused();
    let has_new_exits = unwind::expose(
        function,
        tagged(function, &tags).map(Access::instruction).filter(is_unused),
    );
    llvm::run_function_passes(function, PREPARE);
    let read = |access| (access, Candidate::read(access, reader, &environment));
    let updates: Vec<_> = tagged(function, &reader.tags).map(read).collect();
    let nest = Nest::of(module, callees, function, updates.iter().flat_map(|(_, update)| update));
    let mut planner = Planner::new(nest, &environment);
    for (access, update) in &updates {
        let outcome = update.as_ref().map_err(Clone::clone).and_then(|one| planner.add(one));
        let is_elsewhere =
            is_apart && matches!(outcome, Err(Obstacle::NoLoopLeft | Obstacle::NoCallingLoop));
        settle(*access, if is_elsewhere { Err(Obstacle::NotInlined) } else { outcome });
    }
    let groups = planner.into_groups();
    // Under `reduction`, nothing relies on the ordering that a gathered update was written with.
    groups.iter().flat_map(|group| &group.updates).for_each(|update| _ = update.access.relax());
    rewrite::rewrite(&Builder::new(module), function, &groups);
    has_new_exits || !groups.is_empty()
}

fn tagged<'ctx>(function: FunctionValue<'ctx>, tags: &Tags) -> impl Iterator<Item = Access<'ctx>> {
    let updates = llvm::instructions(function).filter_map(Access::update);
    updates.filter(|update| tags.on(update.instruction()).any(|(tag, _)| tag == Tag::Combine))
}
