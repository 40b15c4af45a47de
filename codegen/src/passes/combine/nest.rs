//! A function's loops, and what stands in the way of keeping an update pending in one.

use std::collections::{HashMap, HashSet};
use std::iter;

use atomcc_rules::model::{Barrier, Obstacle};
use inkwell::basic_block::BasicBlock;
use inkwell::values::{FunctionValue, InstructionValue};

use super::candidate::Candidate;
use super::hazard::Hazard;
use crate::ir::loop_mark;
use crate::llvm::{
    self, Access, Analyses, BlockProfile, Loop, LoopInfo, Opcode, Overlap, PointerOrigin, Runs,
    Trips, Value,
};

/// The most instructions that an address may take to compute again.
const ADDRESS_STEPS: usize = 16;

/// The index of a loop in its function.
pub type LoopId = usize;

pub struct Nest<'a, 'ctx> {
    loops: LoopInfo<'ctx>,
    pub trips: Vec<Trips>,
    analyses: Analyses<'ctx>,
    irreducible: bool,

    /// For each loop, the instructions in it that matter.
    hazards: Vec<Vec<(InstructionValue<'ctx>, Hazard)>>,
    profiles: HashMap<BasicBlock<'ctx>, BlockProfile>,
    updates: HashMap<InstructionValue<'ctx>, &'a Candidate<'ctx>>,
}

impl<'a, 'ctx> Nest<'a, 'ctx> {
    pub fn of(
        function: FunctionValue<'ctx>,
        updates: impl Iterator<Item = &'a Candidate<'ctx>>,
    ) -> Self {
        let analyses = Analyses::of(function);
        let loops = LoopInfo::of(function);
        let hazards_in = |body: &Loop<'ctx>| {
            body.instructions()
                .filter_map(|instruction| Some((instruction, Hazard::of(instruction)?)))
                .collect()
        };
        let blocks = function.get_basic_blocks();
        Self {
            irreducible: analyses.is_irreducible(),
            hazards: loops.loops().iter().map(hazards_in).collect(),
            trips: loops.loops().iter().map(|body| analyses.trips(body.header())).collect(),
            profiles: iter::zip(blocks.clone(), llvm::block_profiles(&blocks)).collect(),
            updates: updates.map(|it| (it.instruction(), it)).collect(),
            analyses,
            loops,
        }
    }

    pub fn get(&self, id: LoopId) -> &Loop<'ctx> {
        &self.loops.loops()[id]
    }

    /// The loops around an instruction, innermost first.
    pub fn around(&self, instruction: InstructionValue<'ctx>) -> impl Iterator<Item = LoopId> {
        self.outward(instruction.get_parent().and_then(|it| self.loops.index_of(it)))
    }

    /// Whether `inner` is `outer` or lies in it.
    pub fn encloses(&self, outer: LoopId, inner: LoopId) -> bool {
        self.outward(Some(inner)).any(|it| it == outer)
    }

    pub fn profile(&self, instruction: InstructionValue<'ctx>) -> BlockProfile {
        instruction.get_parent().map(|it| self.profiles[&it]).unwrap_or_default()
    }

    /// How many alias queries an update in the loop takes.
    pub fn size(&self, id: LoopId) -> usize {
        self.hazards[id].len()
    }

    /// Whether the loop holds the update and lies within one run of its source loop.
    pub fn covers(&self, id: LoopId, update: &Candidate<'ctx>) -> bool {
        let enters = |(it, hazard): &(_, Hazard)| {
            *hazard == Hazard::Entry && loop_mark::may_enter(*it, update.source_loop)
        };
        self.holds(id, update.instruction()) && !self.hazards[id].iter().any(enters)
    }

    /// The blocks outside the loop that it leads to, each once.
    pub fn exits(&self, id: LoopId) -> Vec<BasicBlock<'ctx>> {
        let mut seen = HashSet::new();
        self.exit_edges(id).filter(|&it| seen.insert(it)).collect()
    }

    /// The branch that ends a trip of the innermost loop around an instruction.
    pub fn latch_after(
        &self,
        instruction: InstructionValue<'ctx>,
    ) -> Option<InstructionValue<'ctx>> {
        let blocks = self.get(self.around(instruction).next()?).blocks();
        let mut branches = blocks.iter().filter_map(|it| it.get_terminator());
        branches.find(|&it| llvm::successors(it).contains(&blocks[0]))
    }

    /// Refuses a loop that no update may be pending in.
    pub fn check(&self, id: LoopId) -> Result<(), Obstacle> {
        let hazards = &self.hazards[id];
        let is_irregular = self.irreducible
            || self.get(id).preheader.is_none()
            || hazards.iter().any(|(_, hazard)| *hazard == Hazard::Irregular);
        let is_open_ended =
            |it: LoopId| !self.trips[it].ends || self.exit_edges(it).nth(1).is_some();
        let may_be_awaited = |(read, hazard): &(_, Hazard)| {
            *hazard == Hazard::Barrier(Barrier::AtomicRead)
                && self.within(id, *read).any(is_open_ended)
        };
        match () {
            _ if self.exit_edges(id).next().is_none() => Err(Obstacle::Endless),
            _ if is_irregular => Err(Obstacle::Irregular),
            _ if hazards.iter().any(may_be_awaited) => Err(Obstacle::MayWait),
            _ => Ok(()),
        }
    }

    /// The headers of the loop and of those in it that may go on making atomics for ever.
    pub fn unbounded_headers(&self, id: LoopId) -> Vec<BasicBlock<'ctx>> {
        let has_atomics = |it: LoopId| {
            self.hazards[it]
                .iter()
                .any(|(_, hazard)| matches!(hazard, Hazard::Suspect(_) | Hazard::Barrier(_)))
        };
        (id..self.trips.len())
            .take_while(|&it| self.encloses(id, it))
            .filter(|&it| !self.trips[it].ends && has_atomics(it))
            .map(|it| self.get(it).header())
            .collect()
    }

    /// The instructions in the loop before which the update must be applied.
    pub fn barriers(
        &self,
        id: LoopId,
        update: &Candidate<'ctx>,
    ) -> Vec<(InstructionValue<'ctx>, Barrier)> {
        let runs = self.any_trips(id);
        let may_overlap = |it| self.analyses.overlap(update.access, it, runs) != Overlap::No;
        let commutes = |it| self.updates.get(&it).is_some_and(|it| it.commutes_with(update));
        let barrier = |(it, hazard): &(InstructionValue<'ctx>, Hazard)| match hazard {
            Hazard::Barrier(why) => Some((*it, why.clone())),
            Hazard::Suspect(why) if !commutes(*it) && may_overlap(*it) => Some((*it, why.clone())),
            Hazard::Plain { .. } if self.breaks_promise(*it, update) && may_overlap(*it) => {
                Some((*it, Barrier::PlainAccess))
            }
            _ => None,
        };
        self.hazards[id].iter().filter_map(barrier).collect()
    }

    /// The instructions in the loop that compute the update's address, operands first, if they give
    /// one address from each barrier to the next. LLVM leaves loads there, since for all it knows
    /// the update changes what they read.
    pub fn steady_address(
        &self,
        id: LoopId,
        update: &Candidate<'ctx>,
    ) -> Option<Vec<InstructionValue<'ctx>>> {
        let mut steps = Vec::new();
        let is_barrier = |hazard: &Hazard| matches!(hazard, Hazard::Barrier(_));
        let has_barriers = self.hazards[id].iter().any(|(_, hazard)| is_barrier(hazard));
        // A barrier between a load and the update may change what a second load would read.
        let is_fresh = |load: &InstructionValue<'ctx>| {
            iter::successors(Some(update.instruction()), |it| it.get_previous_instruction())
                .take_while(|&it| !Hazard::of(it).as_ref().is_some_and(is_barrier))
                .any(|it| it == *load)
        };
        let is_steady = self.is_steady(id, update.access.pointer(), &mut steps, 0);
        let mut loads = steps.iter().filter(|&&it| Access::of(it).is_some());
        (is_steady && (!has_barriers || loads.all(is_fresh))).then_some(steps)
    }

    fn is_steady(
        &self,
        id: LoopId,
        value: Value<'ctx>,
        steps: &mut Vec<InstructionValue<'ctx>>,
        depth: usize,
    ) -> bool {
        use Opcode::*;
        let step = value.as_instruction().filter(|&it| self.holds(id, it) && !steps.contains(&it));
        let Some(step) = step else { return true };
        let steady = depth + steps.len() < ADDRESS_STEPS
            && matches!(
                value.opcode(),
                Some(LLVMLoad | LLVMGetElementPtr | LLVMAddrSpaceCast)
                    | Some(LLVMAdd | LLVMSub | LLVMMul | LLVMShl | LLVMLShr | LLVMAShr)
                    | Some(LLVMAnd | LLVMOr | LLVMTrunc | LLVMZExt | LLVMSExt)
            )
            && value.operands().all(|it| self.is_steady(id, it, steps, depth + 1))
            && Access::of(step).is_none_or(|load| self.keeps_its_value(id, load));
        steps.push(step);
        steady
    }

    fn keeps_its_value(&self, id: LoopId, load: Access<'ctx>) -> bool {
        let runs = self.any_trips(id);
        let is_promised = |it| {
            self.updates.get(&it).is_some_and(|update| {
                self.covers(id, update) && !self.breaks_promise(load.instruction(), update)
            })
        };
        let may_change = |(it, hazard): &(_, Hazard)| {
            matches!(hazard, Hazard::Plain { writes: true } | Hazard::Suspect(_))
                && self.analyses.overlap(load, *it, runs) != Overlap::No
                && !is_promised(*it)
        };
        Hazard::of(load.instruction()) == Some(Hazard::Plain { writes: false })
            && !self.hazards[id].iter().any(may_change)
    }

    /// Whether an ordinary access looks like one to what the update changes. Next to the update that
    /// takes proof, since data and counters often share a struct. Further out the same object is
    /// enough: a loop over rounds commonly reads or resets the last round's results.
    fn breaks_promise(&self, access: InstructionValue<'ctx>, update: &Candidate<'ctx>) -> bool {
        let own_loop = self.around(update.instruction()).next();
        if own_loop.is_some_and(|it| self.holds(it, access)) {
            return self.analyses.overlap(update.access, access, Runs::SameTrip)
                == Overlap::Certain;
        }
        let mut addresses = Value::from(access).operands();
        addresses.any(|it| is_same_object(it, update.access.pointer()))
    }

    fn any_trips(&self, id: LoopId) -> Runs {
        Runs::AnyTrips {
            scopes: self.hazards[id].iter().all(|(_, hazard)| *hazard != Hazard::Scope),
        }
    }

    fn holds(&self, id: LoopId, instruction: InstructionValue<'ctx>) -> bool {
        self.get(id).defines(instruction.into())
    }

    /// The loops around an instruction, out to `id`.
    fn within(&self, id: LoopId, it: InstructionValue<'ctx>) -> impl Iterator<Item = LoopId> {
        self.around(it).take_while(move |&it| it >= id)
    }

    fn outward(&self, from: Option<LoopId>) -> impl Iterator<Item = LoopId> {
        iter::successors(from, |&it| self.get(it).parent)
    }

    fn exit_edges(&self, id: LoopId) -> impl Iterator<Item = BasicBlock<'ctx>> {
        let branches = self.get(id).blocks().iter().filter_map(|it| it.get_terminator());
        branches.flat_map(llvm::successors).filter(move |to| !self.get(id).has_block(*to))
    }
}

/// Whether two pointers are offsets from one, or from pointers that are loaded from one place.
fn is_same_object<'ctx>(one: Value<'ctx>, other: Value<'ctx>) -> bool {
    let base = |pointer: Value<'ctx>| {
        let steps = iter::successors(Some(pointer), |it| match it.origin() {
            PointerOrigin::Derived(sources) if sources.len() == 1 => sources.first().copied(),
            _ => None,
        });
        steps.take(ADDRESS_STEPS).last().unwrap_or(pointer)
    };
    match (base(one), base(other)) {
        (one, other) if one == other => true,
        (one, other) => matches!(
            (one.origin(), other.origin()),
            (PointerOrigin::LoadedFrom(one), PointerOrigin::LoadedFrom(other)) if one == other
        ),
    }
}
