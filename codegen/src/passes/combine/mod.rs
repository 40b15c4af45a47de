//! The `combine` option: gathers a loop's updates privately, and applies them later.
//!
//! It runs after inlining and before the vectoriser. Every update of a round is decided before
//! any is rewritten, and each group of updates is safe by itself: it is applied before anything in
//! its loop that could tell, the updates of other groups included.
//!
//! [`inline`] and [`unwind`] first bring the updates and the ways out into view. [`plan`] then picks
//! each update's loop, by what [`barriers`] and [`address`] find there, and [`rewrite`] acts on that.

mod accumulator;
mod address;
mod advice;
mod barriers;
mod candidate;
mod hazard;
mod inline;
mod lanes;
mod lifetime;
mod nest;
mod object;
mod offset;
mod owner;
mod plan;
mod register;
mod rewrite;
mod round;
mod routines;
mod scatter;
mod trips;
mod unroll;
mod unwind;
mod versioning;
mod warp;

use std::collections::HashSet;
use std::ffi::CStr;

use atomcc_rules::model::{Event, Obstacle};
use inkwell::module::Module;
use inkwell::values::FunctionValue;

use self::accumulator::Group;
pub use self::advice::advise;
use self::hazard::Callees;
use self::round::{Round, admit, decision, tagged};
use self::warp::Loopless;
use crate::ir::events::Listener;
use crate::ir::metadata::{Tag, Tags};
use crate::ir::reader::{Machine, Reader};
use crate::ir::{loop_mark, option_carriers};
use crate::llvm::{self, Access, Builder, InstructionExt, Value};

/// Puts totals in registers, and hoists what the atomics kept LLVM from moving out of the loop.
/// The first SimplifyCFG rejoins split back edges before InstCombine can sink code into them.
const TIDY: &CStr =
    c"sroa,simplifycfg,early-cse,instcombine<no-verify-fixpoint>,jump-threading,simplifycfg,\
      loop-mssa(licm),gvn,loop(indvars,loop-deletion),instcombine<no-verify-fixpoint>,simplifycfg";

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
    for function in changed {
        llvm::run_function_passes(function, TIDY);
        unroll::run(function);
    }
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
    let (module, environment) =
        (reader.module, admit(reader.environment(function), reader.machine));
    let reader = &*reader;
    let report = |access: Access<'ctx>, outcome| {
        events.decided(access.instruction(), Event::Combine(&decision(access, outcome, reader)));
    };
    let environment = match environment {
        Ok(environment) => environment,
        Err(obstacle) => {
            for update in tagged(function, &reader.tags) {
                report(update, Err(obstacle.clone()));
                Tag::Combine.set(update.instruction(), None);
            }
            return false;
        }
    };
    let gather = |groups: Vec<Group<'_, 'ctx>>| {
        // Under `reduction`, nothing relies on the ordering that a gathered update was written with.
        groups.iter().flat_map(|group| &group.updates).for_each(|update| _ = update.access.relax());
        rewrite::rewrite(&Builder::new(module), function, &groups);
        !groups.is_empty()
    };

    let (mut round, mut changed) = Round::first(reader, &environment);
    let mut unreported: HashSet<_> =
        round.updates.iter().map(|(access, _)| access.instruction()).collect();

    // A row's total is applied by a copy of its update, which keeps the tag for the second round.
    if round.candidates().any(|update| update.combine.is_reduction()) {
        let mut planner = round.planner(callees);
        for update in round.candidates() {
            if let Some(combined) = planner.add_by_rows(update) {
                report(update.access, Ok(combined));
                unreported.remove(&update.instruction());
            }
        }
        if gather(planner.into_groups()) {
            (round, changed) = (Round::read(reader, &environment), true);
        }
    }

    let mut loopless = Loopless::default();
    let mut planner = round.planner(callees);
    for (access, update) in &round.updates {
        let outcome = match update.as_ref().map_err(Clone::clone).and_then(|one| planner.add(one)) {
            Err(Obstacle::NoLoopLeft | Obstacle::NoCallingLoop) if is_apart => {
                Err(Obstacle::NotInlined)
            }
            Err(Obstacle::NoLoopLeft) if is_untied_task(function) => Err(Obstacle::UntiedTask),
            outcome => outcome,
        };
        let outcome = outcome.or_else(|why| loopless.add(*access, why, reader, &environment));
        if unreported.contains(&access.instruction()) {
            report(*access, outcome);
        }
        Tag::Combine.set(access.instruction(), None);
    }
    gather(planner.into_groups()) | loopless.rewrite(&Builder::new(module)) | changed
}

/// Such a task queues itself again and returns, wherever it may move to another thread.
fn is_untied_task(function: FunctionValue) -> bool {
    let queues = llvm::instructions(function)
        .filter(|&call| call.callee().is_some_and(|name| name == "__kmpc_omp_task"));
    let mut tasks = queues.filter_map(|call| Value::from(call).operands().nth(2));
    tasks.any(|task| llvm::parameters(function).contains(&task))
}
