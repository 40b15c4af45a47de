//! One round of planning: a function's updates under `combine`, as they stand now.

use std::ffi::CStr;

use atomcc_rules::model::Obstacle;
use inkwell::values::FunctionValue;

use super::candidate::Candidate;
use super::hazard::Callees;
use super::nest::Nest;
use super::plan::Planner;
use crate::ir::metadata::{Tag, Tags};
use crate::ir::reader::{Environment, Machine, Reader};
use crate::llvm::{self, Access};

/// Gives each loop a preheader, and exits of its own.
const PREPARE: &CStr = c"loop-simplify";

pub struct Round<'a, 'ctx> {
    pub updates: Vec<(Access<'ctx>, Result<Candidate<'ctx>, Obstacle>)>,
    reader: &'a Reader<'a, 'ctx>,
    environment: &'a Environment<'ctx>,
}

impl<'a, 'ctx> Round<'a, 'ctx> {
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

/// A function's updates under `combine`.
pub fn tagged<'ctx>(
    function: FunctionValue<'ctx>,
    tags: &Tags,
) -> impl Iterator<Item = Access<'ctx>> {
    let updates = llvm::instructions(function).filter_map(Access::update);
    updates.filter(|update| tags.on(update.instruction()).any(|(tag, _)| tag == Tag::Combine))
}
