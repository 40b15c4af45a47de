//! Picks a loop and a form for each update, and groups the updates that can share a total.

use std::cell::OnceCell;
use std::collections::HashSet;

use inkwell::basic_block::BasicBlock;
use inkwell::values::{FunctionValue, InstructionValue};

use super::decision::{Barrier, Combined, Form, NoTable, Obstacle};
use super::nest::{LoopId, Nest};
use super::update::Update;
use super::{table, warp};
use crate::cost::Heat;
use crate::llvm::{self, Opcode, Value};
use crate::read::Environment;
use crate::target::Arch;

/// The most places in and around one loop that may apply a group's pending updates.
const MOST_FLUSHES: usize = 48;

/// The most alias queries for one function, which bounds the time of a quadratic analysis.
const MOST_QUERIES: usize = 200_000;

/// Updates that share a register or a table, and the instructions that code goes before.
pub struct Group<'a, 'ctx> {
    pub updates: Vec<&'a Update<'ctx>>,
    pub form: Form,
    /// For a register, what computes the first update's address in the loop.
    pub address: Vec<InstructionValue<'ctx>>,
    /// For a table, which of the function's it is.
    pub table: usize,
    /// The end of the preheader.
    pub start: InstructionValue<'ctx>,
    /// Barriers, and the starts of exits.
    pub flushes: Vec<InstructionValue<'ctx>>,
    /// The starts of the headers of loops that may never end.
    pub ticks: Vec<InstructionValue<'ctx>>,
    /// The ends of the latches of the innermost loops around the updates.
    pub latches: Vec<InstructionValue<'ctx>>,
    id: LoopId,
}

pub struct Planner<'a, 'ctx> {
    groups: Vec<Group<'a, 'ctx>>,
    nest: Nest<'a, 'ctx>,
    environment: &'a Environment<'ctx>,
    queries: usize,
    is_recursive: OnceCell<bool>,
}

/// A way to gather an update.
struct Choice<'a, 'ctx> {
    group: Group<'a, 'ctx>,
    interrupted_by: Option<Barrier>,
    /// How often the update is applied, for each call of the function.
    applied: f64,
}

impl<'a, 'ctx> Planner<'a, 'ctx> {
    pub fn new(nest: Nest<'a, 'ctx>, environment: &'a Environment<'ctx>) -> Self {
        Self { groups: vec![], nest, environment, queries: 0, is_recursive: OnceCell::new() }
    }

    /// Adds the update to a group, if some loop around it allows and repays that.
    pub fn add(&mut self, update: &'a Update<'ctx>) -> Result<Combined, Obstacle> {
        let mut loops = Vec::new();
        for id in self.nest.around(update.instruction()) {
            self.queries += self.nest.size(id);
            if self.queries > MOST_QUERIES {
                return Err(Obstacle::TooLarge);
            }
            loops.extend(self.nest.covers(id, update).then_some(id));
        }
        let choices = loops.into_iter().map(|id| self.consider(id, update));
        let rank = |it: &Choice| (it.group.form.cost(), it.applied);
        // If every loop refuses, the innermost says why.
        let best = choices.reduce(|best, outer| match (&best, &outer) {
            (Ok(best), Ok(it)) if rank(it) < rank(best) => outer,
            (Err(_), Ok(_)) => outer,
            _ => best,
        });
        let Choice { group, interrupted_by, .. } = best.unwrap_or(Err(Obstacle::NoLoopLeft))?;
        let form = group.form;
        self.join(group)?;
        Ok(Combined { form, interrupted_by })
    }

    /// Ends the analysis, so that the function may change.
    pub fn into_groups(self) -> Vec<Group<'a, 'ctx>> {
        self.groups
    }

    fn consider(&self, id: LoopId, update: &'a Update<'ctx>) -> Result<Choice<'a, 'ctx>, Obstacle> {
        let nest = &self.nest;
        nest.check(id)?;
        let address = nest.steady_address(id, update);
        let form = match address {
            Some(_) if warp::pays_after_loop(update, self.environment) => Form::RegisterAndWarp,
            Some(_) => Form::Register,
            None => self.form_for_moving(id, update).map_err(Obstacle::Moving)?,
        };

        // A warp's update is never pending.
        let barriers = if form == Form::Warp { vec![] } else { nest.barriers(id, update) };
        let frequency = |it| nest.profile(it).frequency;
        let interruptions: f64 = barriers.iter().map(|(it, _)| frequency(*it)).sum();
        let worst = barriers.iter().rev().max_by(|a, b| frequency(a.0).total_cmp(&frequency(b.0)));
        let interrupted_by = worst.map(|(_, why)| why.clone());
        let saving = f64::from(update.cost) - f64::from(form.cost());
        if saving * frequency(update.instruction()) <= f64::from(update.cost) * interruptions {
            let barrier = interrupted_by.filter(|_| saving > 0.0);
            return Err(barrier.map_or(Obstacle::Cheap, Obstacle::Interrupted));
        }

        let mut flushes: Vec<_> = barriers.into_iter().map(|(it, _)| it).collect();
        flushes.extend(nest.exits(id).into_iter().filter_map(start_of));
        if flushes.len() > MOST_FLUSHES {
            return Err(Obstacle::TooLarge);
        }
        let start = nest.loops[id].preheader.and_then(BasicBlock::get_terminator);
        let start = start.ok_or(Obstacle::Irregular)?;
        let ticks = nest.unbounded_headers(id).into_iter().map(start_of).collect::<Option<_>>();
        let group = Group {
            updates: vec![update],
            form,
            address: address.unwrap_or_default(),
            table: 0,
            start,
            flushes,
            ticks: ticks.ok_or(Obstacle::Irregular)?,
            latches: nest.latch_after(update.instruction()).into_iter().collect(),
            id,
        };
        Ok(Choice { group, interrupted_by, applied: frequency(start) + interruptions })
    }

    fn form_for_moving(&self, id: LoopId, update: &Update<'ctx>) -> Result<Form, NoTable> {
        let (nest, atomic) = (&self.nest, update.instruction());
        if warp::pays_in_loop(update, self.environment) {
            return Ok(Form::Warp);
        }
        let on_gpu = matches!(self.environment.processor.arch, Arch::Amdgpu | Arch::Nvptx);
        let heat = self.environment.heat().unwrap_or_else(|| nest.profile(atomic).into());
        let loops = nest.around(atomic).take_while(|&it| nest.encloses(id, it));
        let trips = loops.map(|it| nest.loops[it].max_trips.unwrap_or(u32::MAX));
        match () {
            _ if on_gpu || update.access.pointer().ty().address_space() != Some(0) => {
                Err(NoTable::Memory)
            }
            _ if heat == Heat::Cold => Err(NoTable::Cold),
            _ if trips.fold(1, u32::saturating_mul) <= table::TOO_FEW_TRIPS => Err(NoTable::Short),
            _ if *self.is_recursive.get_or_init(|| calls_itself(self.environment.function)) => {
                Err(NoTable::Recursive)
            }
            _ => Ok(Form::Table),
        }
    }

    /// Merges a group of one update with a like group, or adds it.
    fn join(&mut self, mut new: Group<'a, 'ctx>) -> Result<(), Obstacle> {
        let update = new.updates[0];
        let is_like = |it: &&mut Group<'a, 'ctx>| {
            (it.id, it.form) == (new.id, new.form)
                && it.updates[0].is_like(update)
                && (it.form == Form::Table
                    || it.updates[0].access.pointer() == update.access.pointer())
        };
        if let Some(group) = self.groups.iter_mut().find(is_like) {
            new.flushes.retain(|it| !group.flushes.contains(it));
            group.flushes.append(&mut new.flushes);
            new.latches.retain(|it| !group.latches.contains(it));
            group.latches.append(&mut new.latches);
            group.updates.push(update);
            return Ok(());
        }
        if new.form == Form::Table {
            let is_taken = |table| {
                let mut holders =
                    self.groups.iter().filter(|it| (it.form, it.table) == (Form::Table, table));
                holders.any(|it| {
                    self.nest.encloses(it.id, new.id) || self.nest.encloses(new.id, it.id)
                })
            };
            let free = (0..table::PER_FUNCTION).find(|&it| !is_taken(it));
            new.table = free.ok_or(Obstacle::Moving(NoTable::Taken))?;
        }
        self.groups.push(new);
        Ok(())
    }
}

/// The first instruction that code can go before. `None` for an exception's handler: only a call
/// leads there, and nothing is pending during a call that may throw.
fn start_of(block: BasicBlock<'_>) -> Option<InstructionValue<'_>> {
    use Opcode::*;
    let opcode = |it: &InstructionValue| Value::from(*it).opcode();
    llvm::block_instructions(block)
        .find(|it| opcode(it) != Some(LLVMPHI))
        .filter(|it| !matches!(opcode(it), Some(LLVMLandingPad | LLVMCatchSwitch | LLVMCleanupPad)))
}

/// Whether direct calls lead from the function back to it.
fn calls_itself(function: FunctionValue) -> bool {
    let (mut seen, mut callers) = (HashSet::new(), vec![function]);
    while let Some(caller) = callers.pop() {
        let callees = llvm::instructions(caller).filter_map(llvm::called_function);
        callers.extend(callees.filter(|&it| seen.insert(it)));
    }
    seen.contains(&function)
}
