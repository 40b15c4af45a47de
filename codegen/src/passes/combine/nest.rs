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
            updates: updates.map(|update| (update.instruction(), update)).collect(),
            analyses,
            loops,
        }
    }

    pub fn get(&self, id: LoopId) -> &Loop<'ctx> {
        &self.loops.loops()[id]
    }

    /// The loops around an instruction, innermost first.
    pub fn around(&self, instruction: InstructionValue<'ctx>) -> impl Iterator<Item = LoopId> {
        self.outward(instruction.get_parent().and_then(|block| self.loops.index_of(block)))
    }

    /// Whether `inner` is `outer` or lies in it.
    pub fn encloses(&self, outer: LoopId, inner: LoopId) -> bool {
        self.outward(Some(inner)).any(|id| id == outer)
    }

    pub fn profile(&self, instruction: InstructionValue<'ctx>) -> BlockProfile {
        instruction.get_parent().map(|block| self.profiles[&block]).unwrap_or_default()
    }

    /// How many alias queries an update in the loop takes.
    pub fn size(&self, id: LoopId) -> usize {
        self.hazards[id].len()
    }

    /// Whether the loop holds the update and lies within one run of its source loop.
    pub fn covers(&self, id: LoopId, update: &Candidate<'ctx>) -> bool {
        let enters = |(inst, hazard): &(_, Hazard)| {
            *hazard == Hazard::Entry && loop_mark::may_enter(*inst, update.source_loop)
        };
        self.holds(id, update.instruction()) && !self.hazards[id].iter().any(enters)
    }

    /// The blocks outside the loop that it leads to, each once.
    pub fn exits(&self, id: LoopId) -> Vec<BasicBlock<'ctx>> {
        let mut seen = HashSet::new();
        self.exit_edges(id).filter(|&block| seen.insert(block)).collect()
    }

    /// The branch that ends a trip of the innermost loop around an instruction.
    pub fn latch_after(
        &self,
        instruction: InstructionValue<'ctx>,
    ) -> Option<InstructionValue<'ctx>> {
        let blocks = self.get(self.around(instruction).next()?).blocks();
        let mut branches = blocks.iter().filter_map(|block| block.get_terminator());
        branches.find(|&branch| llvm::successors(branch).contains(&blocks[0]))
    }

    /// Refuses a loop that no update may be pending in.
    pub fn check(&self, id: LoopId) -> Result<(), Obstacle> {
        let hazards = &self.hazards[id];
        let is_irregular = self.irreducible
            || self.get(id).preheader.is_none()
            || hazards.iter().any(|(_, hazard)| *hazard == Hazard::Irregular);
        let is_open_ended =
            |id: LoopId| !self.trips[id].ends || self.exit_edges(id).nth(1).is_some();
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
        let has_atomics = |id: LoopId| {
            self.hazards[id]
                .iter()
                .any(|(_, hazard)| matches!(hazard, Hazard::MayAlias(_) | Hazard::Barrier(_)))
        };
        (id..self.trips.len())
            .take_while(|&inner| self.encloses(id, inner))
            .filter(|&inner| !self.trips[inner].ends && has_atomics(inner))
            .map(|inner| self.get(inner).header())
            .collect()
    }

    /// The instructions in the loop before which the update must be applied.
    pub fn barriers(
        &self,
        id: LoopId,
        update: &Candidate<'ctx>,
    ) -> Vec<(InstructionValue<'ctx>, Barrier)> {
        let runs = self.any_trips(id);
        let may_overlap = |inst| self.analyses.overlap(update.access, inst, runs) != Overlap::No;
        let commutes = |inst| self.updates.get(&inst).is_some_and(|rmw| rmw.commutes_with(update));
        let barrier = |(inst, hazard): &(InstructionValue<'ctx>, Hazard)| match hazard {
            Hazard::Barrier(why) => Some((*inst, why.clone())),
            Hazard::MayAlias(why) if !commutes(*inst) && may_overlap(*inst) => {
                Some((*inst, why.clone()))
            }
            Hazard::Plain { .. } if self.breaks_promise(*inst, update) && may_overlap(*inst) => {
                Some((*inst, Barrier::PlainAccess))
            }
            _ => None,
        };
        self.hazards[id].iter().filter_map(barrier).collect()
    }

    /// The instructions in the loop that compute the update's address, operands first, if they give
    /// one address from each barrier to the next. LLVM leaves loads there, since for all it knows
    /// the update changes what they read.
    pub fn invariant_address(
        &self,
        id: LoopId,
        update: &Candidate<'ctx>,
    ) -> Option<Vec<InstructionValue<'ctx>>> {
        let mut steps = Vec::new();
        let is_barrier = |hazard: &Hazard| matches!(hazard, Hazard::Barrier(_));
        let has_barriers = self.hazards[id].iter().any(|(_, hazard)| is_barrier(hazard));
        // A barrier between a load and the update may change what a second load would read.
        let is_fresh = |load: &InstructionValue<'ctx>| {
            iter::successors(Some(update.instruction()), |inst| inst.get_previous_instruction())
                .take_while(|&inst| !Hazard::of(inst).as_ref().is_some_and(is_barrier))
                .any(|inst| inst == *load)
        };
        let is_invariant = self.is_invariant(id, update.access.pointer(), &mut steps, 0);
        let mut loads = steps.iter().filter(|&&step| Access::of(step).is_some());
        (is_invariant && (!has_barriers || loads.all(is_fresh))).then_some(steps)
    }

    fn is_invariant(
        &self,
        id: LoopId,
        value: Value<'ctx>,
        steps: &mut Vec<InstructionValue<'ctx>>,
        depth: usize,
    ) -> bool {
        use Opcode::*;
        let is_new = |&inst: &_| self.holds(id, inst) && !steps.contains(&inst);
        let Some(step) = value.as_instruction().filter(is_new) else { return true };
        let invariant = depth + steps.len() < ADDRESS_STEPS
            && matches!(
                value.opcode(),
                Some(LLVMLoad | LLVMGetElementPtr | LLVMAddrSpaceCast)
                    | Some(LLVMAdd | LLVMSub | LLVMMul | LLVMShl | LLVMLShr | LLVMAShr)
                    | Some(LLVMAnd | LLVMOr | LLVMTrunc | LLVMZExt | LLVMSExt)
            )
            && value.operands().all(|operand| self.is_invariant(id, operand, steps, depth + 1))
            && Access::of(step).is_none_or(|load| self.keeps_its_value(id, load));
        steps.push(step);
        invariant
    }

    fn keeps_its_value(&self, id: LoopId, load: Access<'ctx>) -> bool {
        let runs = self.any_trips(id);
        let is_promised = |inst| {
            self.updates.get(&inst).is_some_and(|update| {
                self.covers(id, update) && !self.breaks_promise(load.instruction(), update)
            })
        };
        let may_change = |(inst, hazard): &(_, Hazard)| {
            matches!(hazard, Hazard::Plain { writes: true } | Hazard::MayAlias(_))
                && self.analyses.overlap(load, *inst, runs) != Overlap::No
                && !is_promised(*inst)
        };
        Hazard::of(load.instruction()) == Some(Hazard::Plain { writes: false })
            && !self.hazards[id].iter().any(may_change)
    }

    /// Whether an ordinary access looks like one to what the update changes. Next to the update that
    /// takes proof, since data and counters often share a struct. Further out the same object is
    /// enough: a loop over rounds commonly reads or resets the last round's results.
    fn breaks_promise(&self, access: InstructionValue<'ctx>, update: &Candidate<'ctx>) -> bool {
        let own_loop = self.around(update.instruction()).next();
        if own_loop.is_some_and(|id| self.holds(id, access)) {
            return self.analyses.overlap(update.access, access, Runs::SameTrip)
                == Overlap::Certain;
        }
        let mut addresses = Value::from(access).operands();
        addresses.any(|address| is_same_object(address, update.access.pointer()))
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
    fn within(&self, id: LoopId, inst: InstructionValue<'ctx>) -> impl Iterator<Item = LoopId> {
        self.around(inst).take_while(move |&inner| inner >= id)
    }

    fn outward(&self, from: Option<LoopId>) -> impl Iterator<Item = LoopId> {
        iter::successors(from, |&id| self.get(id).parent)
    }

    fn exit_edges(&self, id: LoopId) -> impl Iterator<Item = BasicBlock<'ctx>> {
        let branches = self.get(id).blocks().iter().filter_map(|block| block.get_terminator());
        branches.flat_map(llvm::successors).filter(move |to| !self.get(id).has_block(*to))
    }
}

/// Whether two pointers are offsets from one, or from pointers that are loaded from one place.
fn is_same_object<'ctx>(one: Value<'ctx>, other: Value<'ctx>) -> bool {
    let base = |pointer: Value<'ctx>| {
        let steps = iter::successors(Some(pointer), |step| match step.origin() {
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
