//! Picks a loop and an accumulator for each update, and groups the updates that can share a total.

use atomcc_rules::model::{AccumulatorKind, Barrier, Combined, Heat, NoScatter, Obstacle};
use inkwell::basic_block::BasicBlock;
use inkwell::values::InstructionValue;

use super::accumulator::{Group, TOO_FEW_TRIPS};
use super::address;
use super::barriers::Pending;
use super::candidate::Candidate;
use super::nest::{LoopId, Nest, is_landing_pad};
use super::routines;
use super::warp::{self, Brings};
use crate::ir::convert::block_heat;
use crate::ir::reader::Environment;
use crate::llvm;

/// The most places in and around one loop that may apply a group's pending updates.
const MAX_FLUSHES: usize = 48;

/// The same for the exits that only an exception takes.
const MAX_LANDING_PADS: usize = 100;

/// The most alias queries for one function, which bounds the time of a quadratic analysis.
const MAX_QUERIES: usize = 200_000;

pub struct Planner<'a, 'ctx> {
    groups: Vec<Group<'a, 'ctx>>,
    nest: Nest<'a, 'ctx>,
    environment: &'a Environment<'ctx>,
    queries: usize,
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
        Self { groups: vec![], nest, environment, queries: 0 }
    }

    /// Adds the update to a group, if some loop around it allows and repays that.
    pub fn add(&mut self, update: &'a Candidate<'ctx>) -> Result<Combined, Obstacle> {
        let is_lambdas = update.combine.cover().source_loop.is_none();
        let no_loop = if is_lambdas { Obstacle::NoCallingLoop } else { Obstacle::NoLoopLeft };
        let loops = self.covering_loops(update)?;
        let choice = self.best(&loops, update).unwrap_or(Err(no_loop))?;
        let combined = self.describe(&choice);
        self.join(choice.group);
        Ok(combined)
    }

    /// Adds the update to a register's group, if each row of a nest has one address and the rows'
    /// totals can then be gathered over the nest. Describes that second step.
    pub fn add_by_rows(&mut self, update: &'a Candidate<'ctx>) -> Option<Combined> {
        let loops = self.covering_loops(update).ok()?;
        // Under `on`, other updates may be relying on this one to be applied where its row ends.
        if !update.combine.is_reduction() || loops.len() < 2 {
            return None;
        }
        let row = self.best(&loops, update)?.ok()?.group;
        if row.kind != AccumulatorKind::Register || !row.periodic_flushes.is_empty() {
            return None;
        }
        let outer: Vec<_> = loops.into_iter().filter(|&id| id < row.id).collect();
        let whole =
            self.best(&outer, update)?.ok().filter(|choice| choice.interrupted_by.is_none())?;
        let rows =
            outer.iter().filter(|&&id| id >= whole.group.id).map(|&id| self.nest.trips[id].most);
        (rows.fold(1, u32::saturating_mul) > TOO_FEW_TRIPS).then(|| {
            self.join(row);
            self.describe(&whole)
        })
    }

    /// Ends the analysis, so that the function may change.
    pub fn into_groups(self) -> Vec<Group<'a, 'ctx>> {
        self.groups
    }

    /// The loops that the update may be gathered over, innermost first.
    fn covering_loops(&mut self, update: &Candidate<'ctx>) -> Result<Vec<LoopId>, Obstacle> {
        let mut loops = Vec::new();
        for id in self.nest.around(update.instruction()) {
            self.queries += self.nest.size(id);
            if self.queries > MAX_QUERIES {
                return Err(Obstacle::TooLarge);
            }
            loops.extend(self.nest.covers(id, update).then_some(id));
        }
        Ok(loops)
    }

    /// The cheapest form, applied least often. If every loop refuses, the innermost says why.
    fn best(
        &self,
        loops: &[LoopId],
        update: &'a Candidate<'ctx>,
    ) -> Option<Result<Choice<'a, 'ctx>, Obstacle>> {
        let rank = |choice: &Choice| (choice.group.kind.cost(), choice.applied);
        loops.iter().map(|&id| self.consider(id, update)).reduce(|best, outer| {
            match (&best, &outer) {
                (Ok(best), Ok(next)) if rank(next) < rank(best) => outer,
                (Err(_), Ok(_)) => outer,
                _ => best,
            }
        })
    }

    fn describe(&self, Choice { group, interrupted_by, .. }: &Choice) -> Combined {
        let (interrupted_by, over) = (interrupted_by.clone(), self.nest.location(group.id));
        Combined { accumulator: group.kind, interrupted_by, over }
    }

    fn consider(
        &self,
        id: LoopId,
        update: &'a Candidate<'ctx>,
    ) -> Result<Choice<'a, 'ctx>, Obstacle> {
        let nest = &self.nest;
        nest.check(id)?;
        let pending = Pending::new(nest, id, update);
        pending.check()?;
        let address = address::invariant(&pending);
        let kind = match address {
            Some(_) if warp::check(update, Brings::Total, self.environment).is_ok() => {
                AccumulatorKind::RegisterAndWarp
            }
            Some(_) => AccumulatorKind::Register,
            None => self.kind_for_varying_address(id, update).map_err(Obstacle::Moving)?,
        };

        // A warp's update is never pending.
        let barriers = if kind == AccumulatorKind::Warp { vec![] } else { pending.barriers() };
        let frequency = |inst| nest.profile(inst).frequency;
        let interruptions: f64 = barriers.iter().map(|(inst, _)| frequency(*inst)).sum();
        let worst = barriers.iter().rev().max_by(|a, b| frequency(a.0).total_cmp(&frequency(b.0)));
        let interrupted_by = worst.map(|(_, why)| match why {
            Barrier::Call(name) => Barrier::Call(name.as_deref().map(llvm::demangle)),
            Barrier::CalleesUpdate(name) => Barrier::CalleesUpdate(llvm::demangle(name)),
            _ => why.clone(),
        });
        let saving = f64::from(update.cost) - f64::from(kind.cost());
        if saving * frequency(update.instruction()) <= f64::from(update.cost) * interruptions {
            let barrier = interrupted_by.filter(|_| saving > 0.0);
            return Err(
                barrier.map_or(Obstacle::Cheap, |why| pending.blame(Obstacle::Interrupted(why)))
            );
        }

        if kind == AccumulatorKind::Scatter && address::never_repeats(&pending) {
            return Err(Obstacle::Distinct);
        }

        let mut flushes: Vec<_> = barriers.into_iter().map(|(inst, _)| inst).collect();
        let exits = nest.exits(id);
        let pads = exits.iter().filter(|&&exit| is_landing_pad(exit)).count();
        if flushes.len() + exits.len() - pads > MAX_FLUSHES || pads > MAX_LANDING_PADS {
            return Err(Obstacle::TooLarge);
        }
        flushes.extend(exits.into_iter().map(start_of));
        let start = nest.get(id).preheader.and_then(BasicBlock::get_terminator);
        let start = start.ok_or(Obstacle::Irregular)?;
        let headers = nest.unbounded_headers(id, update).into_iter().map(start_of).collect();
        let group = Group {
            updates: vec![update],
            kind,
            address: address.unwrap_or_default(),
            start,
            flushes,
            periodic_flushes: headers,
            latches: nest.latch_after(update.instruction()).into_iter().collect(),
            id,
        };
        Ok(Choice { group, interrupted_by, applied: frequency(start) + interruptions })
    }

    fn kind_for_varying_address(
        &self,
        id: LoopId,
        update: &Candidate<'ctx>,
    ) -> Result<AccumulatorKind, NoScatter> {
        let (nest, atomic) = (&self.nest, update.instruction());
        let target = self.environment.processor.arch.target();
        if target.is_gpu() {
            warp::check(update, Brings::Operand, self.environment).map_err(NoScatter::Warp)?;
            return Ok(AccumulatorKind::Warp);
        }
        let heat = self.environment.heat().unwrap_or_else(|| block_heat(nest.profile(atomic)));
        let loops = nest.around(atomic).take_while(|&inner| nest.encloses(id, inner));
        let trips = loops.map(|inner| nest.trips[inner].most);
        match () {
            _ if update.access.pointer().ty().address_space() != Some(0) => Err(NoScatter::Memory),
            _ if !routines::may_be_called_from(self.environment.function) => {
                Err(NoScatter::Handlers)
            }
            _ if heat == Heat::Cold => Err(NoScatter::Cold),
            _ if trips.fold(1, u32::saturating_mul) <= TOO_FEW_TRIPS => Err(NoScatter::Short),
            _ => Ok(AccumulatorKind::Scatter),
        }
    }

    /// Merges a group of one update with a like group, or adds it.
    fn join(&mut self, mut new: Group<'a, 'ctx>) {
        let update = new.updates[0];
        let is_like = |old: &&mut Group<'a, 'ctx>| {
            (old.id, old.kind) == (new.id, new.kind)
                && old.updates[0].is_like(update)
                && (old.kind == AccumulatorKind::Scatter
                    || old.updates[0].access.pointer() == update.access.pointer())
        };
        if let Some(group) = self.groups.iter_mut().find(is_like) {
            new.flushes.retain(|flush| !group.flushes.contains(flush));
            group.flushes.append(&mut new.flushes);
            new.latches.retain(|latch| !group.latches.contains(latch));
            group.latches.append(&mut new.latches);
            group.updates.push(update);
            return;
        }
        self.groups.push(new);
    }
}

/// The first instruction that code can go before.
fn start_of(block: BasicBlock<'_>) -> InstructionValue<'_> {
    let first = llvm::first_non_phi(block);
    first.get_next_instruction().filter(|_| is_landing_pad(block)).unwrap_or(first)
}
