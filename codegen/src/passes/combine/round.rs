//! One round of planning: a function's updates under `combine`, as they stand now.

use std::ffi::CStr;

use atomcc_pragma::Combine;
use atomcc_rules::model::{CombineDecision, Combined, Obstacle};
use inkwell::values::FunctionValue;

use super::candidate::{self, Candidate};
use super::hazard::Callees;
use super::nest::Nest;
use super::plan::Planner;
use super::unwind;
use crate::ir::convert::{op_of, ty_of};
use crate::ir::metadata::{Tag, Tags};
use crate::ir::reader::{Environment, Machine, Reader};
use crate::llvm::{self, Access, Value};

/// Gives each loop a preheader, and exits of its own.
const PREPARE: &CStr = c"loop-simplify";

pub struct Round<'a, 'ctx> {
    pub updates: Vec<(Access<'ctx>, Result<Candidate<'ctx>, Obstacle>)>,
    reader: &'a Reader<'a, 'ctx>,
    environment: &'a Environment<'ctx>,
}

impl<'a, 'ctx> Round<'a, 'ctx> {
    /// A function's first round, and whether getting ready for it gave the function new ways out.
    pub fn first(reader: &'a Reader<'a, 'ctx>, environment: &'a Environment<'ctx>) -> (Self, bool) {
        let written = tagged(environment.function, &reader.tags).map(Access::instruction);
        let unused = written.filter(|&update| Value::from(update).is_unused());
        let changed = unwind::expose(environment.function, unused);
        (Self::read(reader, environment), changed)
    }

    pub fn read(reader: &'a Reader<'a, 'ctx>, environment: &'a Environment<'ctx>) -> Self {
        llvm::run_function_passes(environment.function, PREPARE);
        let read = |access| (access, Candidate::read(access, reader, environment));
        let updates = tagged(environment.function, &reader.tags).map(read).collect();
        Self { updates, reader, environment }
    }

    pub fn candidates(&self) -> impl Iterator<Item = &Candidate<'ctx>> {
        self.updates.iter().flat_map(|(_, update)| update)
    }

    pub fn planner(&'a self, callees: &'a Callees<'ctx>) -> Planner<'a, 'ctx> {
        let (module, function) = (self.reader.module, self.environment.function);
        Planner::new(Nest::of(module, callees, function, self.candidates()), self.environment)
    }
}

/// Refuses a function that nothing can be combined in.
pub fn admit<'ctx>(
    environment: Option<Environment<'ctx>>,
    machine: &Machine,
) -> Result<Environment<'ctx>, Obstacle> {
    let environment = environment.ok_or(Obstacle::NoRule)?;
    match () {
        _ if machine.unoptimized || environment.has("optnone") => Err(Obstacle::Unoptimized),
        _ if environment.has("presplitcoroutine") => Err(Obstacle::Irregular),
        _ => Ok(environment),
    }
}

/// What to report of an update that still has its tag.
pub fn decision<'ctx>(
    update: Access<'ctx>,
    outcome: Result<Combined, Obstacle>,
    reader: &Reader<'_, 'ctx>,
) -> CombineDecision {
    let combine = candidate::combine_of(update.instruction(), &reader.tags);
    let (op, ty) = (op_of(update), ty_of(update.ty(), reader.module));
    CombineDecision { op, ty, is_reduction: combine.is_some_and(Combine::is_reduction), outcome }
}

/// A function's updates under `combine`.
pub fn tagged<'ctx>(
    function: FunctionValue<'ctx>,
    tags: &Tags,
) -> impl Iterator<Item = Access<'ctx>> {
    let updates = llvm::instructions(function).filter_map(Access::update);
    updates.filter(|update| tags.on(update.instruction()).any(|(tag, _)| tag == Tag::Combine))
}
