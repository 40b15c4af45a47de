//! The `combine` option: gathers a loop's relaxed updates privately, and applies them later.
//!
//! It runs after inlining and before the vectoriser. Every update of a function is decided before
//! any is rewritten, and each group of updates is safe by itself: it is applied before anything in
//! its loop that could tell, the updates of other groups included.

mod bypass;
mod decision;
mod entry;
mod nest;
mod plan;
mod register;
mod rewrite;
mod role;
mod table;
mod update;
mod warp;

use std::ffi::CStr;

use inkwell::module::Module;
use inkwell::values::FunctionValue;

pub use self::decision::{Barrier, Combined, Decision, Form, NoTable, Obstacle};
pub(crate) use self::entry::mark_loop_entry;
use self::nest::Nest;
use self::plan::Planner;
use self::update::Update;
use crate::carrier;
use crate::llvm::{self, Access, Builder};
use crate::metadata::{Tag, Tags};
use crate::read::{Environment, Machine, Reader};
use crate::site::Ty;

/// Gives each loop a preheader, and exits of its own.
const PREPARE: &CStr = c"loop-simplify";

/// Puts totals in registers, and hoists what the atomics held in the loop.
const TIDY: &CStr =
    c"sroa,early-cse,instcombine<no-verify-fixpoint>,simplifycfg,loop-mssa(licm),gvn,\
                    loop(indvars,loop-deletion),instcombine<no-verify-fixpoint>,simplifycfg";

/// Combines what it can, reports on every update under `combine`, and removes the option's tags and
/// marks. Returns whether it may have changed the module.
pub fn combine(module: &Module, machine: &Machine, report: &mut dyn FnMut(&Decision)) -> bool {
    if !Tags::of(module.get_context()).knows(Tag::Combine) {
        return false;
    }
    let was_loaded = carrier::unload(module);
    let mut reader = Reader::new(module, machine);
    let changed: Vec<_> =
        module.get_functions().filter(|&it| run_on(it, machine, &mut reader, report)).collect();
    entry::remove_marks(module);
    if was_loaded {
        carrier::load(module);
    }
    changed.into_iter().for_each(|it| llvm::run_function_passes(it, TIDY));
    true
}

fn run_on<'ctx>(
    function: FunctionValue<'ctx>,
    machine: &Machine,
    reader: &mut Reader<'_, 'ctx>,
    report: &mut dyn FnMut(&Decision),
) -> bool {
    if tagged(function, &reader.tags).next().is_none() {
        return false;
    }
    let module = reader.module;
    let mut settle = |access: Access, outcome| {
        let (atomic, ty) = (access.instruction(), Ty::of(access.ty(), module));
        report(&Decision { atomic, op: access.operation().into(), ty, outcome });
        Tag::Combine.set(atomic, None);
    };
    let environment = match admit(reader.environment(function), machine) {
        Ok(environment) => environment,
        Err(obstacle) => {
            tagged(function, &reader.tags).for_each(|it| settle(it, Err(obstacle.clone())));
            return false;
        }
    };

    llvm::run_function_passes(function, PREPARE);
    let read = |access| (access, Update::read(access, reader, &environment));
    let updates: Vec<_> = tagged(function, &reader.tags).map(read).collect();
    let nest = Nest::of(function, updates.iter().flat_map(|(_, it)| it));
    let mut planner = Planner::new(nest, &environment);
    for (access, update) in &updates {
        settle(*access, update.as_ref().map_err(Clone::clone).and_then(|it| planner.add(it)));
    }
    let groups = planner.into_groups();
    rewrite::rewrite(&Builder::new(module), function, &groups);
    !groups.is_empty()
}

fn tagged<'ctx>(function: FunctionValue<'ctx>, tags: &Tags) -> impl Iterator<Item = Access<'ctx>> {
    let updates = llvm::instructions(function).filter_map(Access::update);
    updates.filter(|it| tags.on(it.instruction()).any(|(tag, _)| tag == Tag::Combine))
}

/// Refuses a function that nothing can be combined in.
fn admit<'ctx>(
    environment: Option<Environment<'ctx>>,
    machine: &Machine,
) -> Result<Environment<'ctx>, Obstacle> {
    match environment.ok_or(Obstacle::NoRule)? {
        it if machine.unoptimized || it.has("optnone") => Err(Obstacle::Unoptimized),
        it if it.has("presplitcoroutine") => Err(Obstacle::Irregular),
        it => Ok(it),
    }
}
