//! A function's loops, and the hazards in each.

use std::cell::OnceCell;
use std::collections::{HashMap, HashSet};
use std::iter;

use atomcc_rules::model::{Barrier, Location, Obstacle};
use inkwell::basic_block::BasicBlock;
use inkwell::module::Module;
use inkwell::values::{FunctionValue, InstructionValue};

use super::candidate::Candidate;
use super::hazard::{Callees, Hazard};
use super::owner;
use crate::ir::loop_mark::{self, Mark};
use crate::llvm::{
    self, Access, Analyses, BlockProfile, InstructionExt, Loop, LoopInfo, Opcode, Overlap, Runs,
    Trips, Value,
};

/// The index of a loop in its function.
pub type LoopId = usize;

pub struct Nest<'a, 'ctx> {
    pub module: &'a Module<'ctx>,
    pub callees: &'a Callees<'ctx>,
    loops: LoopInfo<'ctx>,
    pub trips: Vec<Trips>,
    analyses: Analyses<'ctx>,
    irreducible: bool,
    /// For each loop, the instructions in it that matter.
    hazards: Vec<Vec<(InstructionValue<'ctx>, Hazard)>>,
    profiles: HashMap<BasicBlock<'ctx>, BlockProfile>,
    updates: HashMap<InstructionValue<'ctx>, &'a Candidate<'ctx>>,
    users_code: OnceCell<HashSet<InstructionValue<'ctx>>>,
}

impl<'a, 'ctx> Nest<'a, 'ctx> {
    pub fn of(
        module: &'a Module<'ctx>,
        callees: &'a Callees<'ctx>,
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
            users_code: OnceCell::new(),
            module,
            callees,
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

    /// Whether the loop holds the update, and lies within what its promise covers.
    pub fn covers(&self, id: LoopId, update: &Candidate<'ctx>) -> bool {
        self.holds(id, update.instruction())
            && Mark::bounding(update.combine.cover()).any(|mark| {
                // A loop inside the lambda is none of its callers'.
                self.lacks(id, mark) && (mark != Mark::Callers || !self.lacks(id, Mark::UsersCode))
            })
    }

    /// Whether the loop lies within one run of the update's source loop, and so is the user's own.
    pub fn is_in_source_loop(&self, id: LoopId, update: &Candidate<'ctx>) -> bool {
        update.combine.cover().source_loop.is_some_and(|number| self.lacks(id, Mark::Loop(number)))
    }

    /// Whether an instruction in a library's loop runs as part of the lambda that it calls.
    pub fn is_users(&self, instruction: InstructionValue<'ctx>) -> bool {
        self.users_code
            .get_or_init(|| owner::users_code(instruction.function()))
            .contains(&instruction)
    }

    pub fn hazards(&self, id: LoopId) -> &[(InstructionValue<'ctx>, Hazard)] {
        &self.hazards[id]
    }

    pub fn update(&self, instruction: InstructionValue<'ctx>) -> Option<&'a Candidate<'ctx>> {
        self.updates.get(&instruction).copied()
    }

    pub fn overlap(&self, access: Access, other: InstructionValue, runs: Runs) -> Overlap {
        self.analyses.overlap(access, other, runs)
    }

    /// Whether a pointer or an index moves by one step, which is not zero, on each trip of the loop.
    pub fn is_strided(&self, id: LoopId, value: Value<'ctx>) -> bool {
        self.analyses.is_strided(value, self.get(id).header())
    }

    /// Where the loop is written, if its debug locations say.
    pub fn location(&self, id: LoopId) -> Option<Location> {
        let (file, line, column) = self.get(id).position()?;
        Some(Location { file, line, column })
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
            || hazards.iter().any(|(_, hazard)| *hazard == Hazard::Irregular)
            || self.exit_edges(id).any(is_funclet);
        match () {
            _ if self.normal_exits(id).next().is_none() => Err(Obstacle::Endless),
            _ if is_irregular => Err(Obstacle::Irregular),
            _ => Ok(()),
        }
    }

    /// Whether something other than a counter can end the loop.
    pub fn is_open_ended(&self, id: LoopId) -> bool {
        !self.trips[id].ends || self.normal_exits(id).nth(1).is_some()
    }

    /// The headers of the loop and of those in it that may go on for ever, while another thread
    /// waits for the update. Under `reduction` none does, but a loop that polls is spared a hang.
    pub fn unbounded_headers(&self, id: LoopId, update: &Candidate) -> Vec<BasicBlock<'ctx>> {
        let matters = |(_, hazard): &(_, Hazard)| match hazard {
            Hazard::Barrier(Barrier::AtomicRead | Barrier::Volatile) => true,
            Hazard::MayAlias(_) | Hazard::Barrier(_) => !update.combine.is_reduction(),
            _ => false,
        };
        (id..self.trips.len())
            .take_while(|&inner| self.encloses(id, inner))
            .filter(|&inner| !self.trips[inner].ends && self.hazards[inner].iter().any(matters))
            .map(|inner| self.get(inner).header())
            .collect()
    }

    pub fn any_trips(&self, id: LoopId) -> Runs {
        Runs::AnyTrips {
            scopes: self.hazards[id].iter().all(|(_, hazard)| *hazard != Hazard::Scope),
        }
    }

    pub fn holds(&self, id: LoopId, instruction: InstructionValue<'ctx>) -> bool {
        self.get(id).defines(instruction.into())
    }

    /// The loops around an instruction, out to `id`.
    pub fn within(&self, id: LoopId, inst: InstructionValue<'ctx>) -> impl Iterator<Item = LoopId> {
        self.around(inst).take_while(move |&inner| inner >= id)
    }

    fn lacks(&self, id: LoopId, mark: Mark) -> bool {
        let is_it = |(inst, hazard): &(_, Hazard)| {
            *hazard == Hazard::Mark && loop_mark::may_be(*inst, mark)
        };
        !self.hazards[id].iter().any(is_it)
    }

    /// The edges out of the loop that no exception takes.
    fn normal_exits(&self, id: LoopId) -> impl Iterator<Item = BasicBlock<'ctx>> {
        self.exit_edges(id).filter(|&exit| !is_landing_pad(exit))
    }

    fn outward(&self, from: Option<LoopId>) -> impl Iterator<Item = LoopId> {
        iter::successors(from, |&id| self.get(id).parent)
    }

    fn exit_edges(&self, id: LoopId) -> impl Iterator<Item = BasicBlock<'ctx>> {
        let branches = self.get(id).blocks().iter().filter_map(|block| block.get_terminator());
        branches.flat_map(llvm::successors).filter(move |to| !self.get(id).has_block(*to))
    }
}

pub fn is_landing_pad(block: BasicBlock) -> bool {
    Value::from(llvm::first_non_phi(block)).opcode() == Some(Opcode::LLVMLandingPad)
}

/// No code can go at the start of one.
fn is_funclet(block: BasicBlock) -> bool {
    let opcode = Value::from(llvm::first_non_phi(block)).opcode();
    matches!(opcode, Some(Opcode::LLVMCatchSwitch | Opcode::LLVMCleanupPad))
}
