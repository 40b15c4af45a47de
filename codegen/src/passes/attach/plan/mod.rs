//! Works out what each function needs, without changing any. Where a call gives a function options or
//! hints that reach something, there is a plan for a private copy of it.

mod access;
mod call;

use std::collections::{HashMap, HashSet};

use atomcc_pragma::{AtomicOptions, Cover, InForce, Setting, Threads};
use atomcc_rules::model::NotReached;
use inkwell::module::Module;
use inkwell::values::{FunctionValue, InstructionValue};

use super::atomics::{self, is_affected, unchangeable};
use super::calls::CallGraph;
use super::context::{Passed, PassedName};
use super::hint::NameFinder;
use super::marks::Marked;
use super::missed::Missed;
use super::provenance::Wrappers;
use super::scope::FunctionScope;
use super::synchronisation::Purposes;
use super::usage::SiteUsage;
use super::worklist::Worklist;
use crate::ir::events::Listener;
use crate::ir::reader::{Machine, Reader};
use crate::ir::source::{FunctionKind, SiteKind};
use crate::ir::thread_scope;
use crate::llvm::{self, Access, Call, MemIntrinsic};

pub struct FunctionPlan<'ctx> {
    pub function: FunctionValue<'ctx>,
    /// The edits are for a copy of the function.
    pub is_copy: bool,
    /// Each with the position of its instruction, which is the same in a copy.
    pub edits: Vec<(usize, Edit)>,
}

#[derive(Clone, Copy, Debug)]
pub enum Edit {
    /// The instruction is an atomic, and these are in force there.
    Tag { site: Option<(u32, InForce)>, passed: Option<Passed> },
    /// The operand is reached through a hinted name.
    Hint { operand: u32, name: PassedName },
    /// The operand, a function, must be the copy that this plan is for.
    Redirect { operand: usize, plan: usize },
    /// The instruction leads into a loop that a caller's `combine` covers.
    EnterLoop(u32),
    /// The instruction is an atomic or leads to one, and the user's `reduction` is in force there.
    Cover(Cover),
    /// The instruction is a fence that reaches fewer threads than these.
    WidenFence(Threads),
}

struct CallPlanner<'a, 'ctx> {
    calls: &'a CallGraph<'a, 'ctx>,
    marked: &'a Marked<'ctx>,
    names: NameFinder<'a, 'ctx>,
    reader: Reader<'a, 'ctx>,
    worklist: Worklist<'a, 'ctx>,
    usage: SiteUsage,
    missed: Missed<'a, 'ctx>,
    /// The plans that differ from their function's own by an edit that is no redirection.
    differing: Vec<usize>,
    /// For each plan, those whose context has led to it.
    callers: HashMap<usize, Vec<usize>>,
}

/// One instruction of the function that is being planned.
struct Visit<'a, 'ctx> {
    scope: &'a FunctionScope<'a, 'ctx>,
    plan: usize,
    instruction: InstructionValue<'ctx>,
    site: Option<(u32, InForce)>,
    /// Where the user hears of it: the outermost call that led here.
    origin: InstructionValue<'ctx>,
}

/// The plans for a module, in an order that is the same each time.
pub fn plan<'ctx>(
    module: &Module<'ctx>,
    calls: &CallGraph<'_, 'ctx>,
    marked: &Marked<'ctx>,
    events: &dyn Listener<'ctx>,
) -> (Vec<FunctionPlan<'ctx>>, SiteUsage) {
    let is_root = |function: &FunctionValue<'ctx>| {
        function.get_first_basic_block().is_some()
            && (marked.functions.contains(function) || calls.site_around(*function).is_some())
    };
    let worklist = Worklist::new(module, module.get_functions().filter(is_root));
    let (missed, (usage, differing, callers)) =
        (Missed::new(calls, marked, events), Default::default());
    let names = NameFinder::new(module, calls, marked);
    // Clang has named the processor on each function.
    let machine = Machine::default();
    let reader = Reader::new(module, &machine);
    let mut planner =
        CallPlanner { calls, marked, names, reader, worklist, usage, missed, differing, callers };
    let (wrappers, mut plans) = (Wrappers::new(calls), vec![]);
    let purposes = Purposes::new(module, calls);
    while let Some(task) = planner.worklist.tasks.get(plans.len()).cloned() {
        events.enter(task.function);
        let edits = planner.edits(
            &FunctionScope::new(&task, calls, marked, &wrappers, &purposes),
            plans.len(),
            task.origin,
        );
        plans.push(FunctionPlan { function: task.function, is_copy: task.origin.is_some(), edits });
    }

    // A copy is needed only if what it inherits comes to an atomic or an access.
    let mut needed = HashSet::new();
    while let Some(plan) = planner.differing.pop() {
        if needed.insert(plan) {
            planner.differing.extend(planner.callers.remove(&plan).unwrap_or_default());
        }
    }
    for FunctionPlan { edits, .. } in &mut plans {
        edits.retain(
            |(_, edit)| !matches!(edit, Edit::Redirect { plan, .. } if !needed.contains(plan)),
        );
    }
    let (unreached, stopped_at_call) = (planner.missed.unreached, planner.names.stopped_at_call);
    (plans, SiteUsage { unreached, stopped_at_call, ..planner.usage })
}

impl<'ctx> CallPlanner<'_, 'ctx> {
    fn edits(
        &mut self,
        scope: &FunctionScope<'_, 'ctx>,
        plan: usize,
        origin: Option<InstructionValue<'ctx>>,
    ) -> Vec<(usize, Edit)> {
        let mut edits = vec![];
        for (position, instruction) in llvm::instructions(scope.function).enumerate() {
            let is_atomic = atomics::is_atomic(instruction);
            let mut visit = Visit {
                scope,
                plan,
                instruction,
                site: None,
                origin: origin.unwrap_or(instruction),
            };
            if is_atomic || llvm::is_call(instruction) {
                visit.site = self.site(&visit);
            }
            let own = if thread_scope::is_fence(instruction) {
                Vec::from_iter(self.fence(&visit))
            } else if is_atomic
                || Access::of(instruction).is_some()
                || MemIntrinsic::of(instruction).is_some()
            {
                self.access(&visit, is_atomic)
            } else {
                Call::of(instruction).map(|call| self.call(&visit, call)).unwrap_or_default()
            };
            let cover = self.cover(&visit, is_atomic).map(Edit::Cover);
            edits.extend(own.into_iter().chain(cover).map(|edit| (position, edit)));
        }
        let entries = scope.loop_entries();
        if !entries.is_empty() {
            let positions = llvm::instructions(scope.function).enumerate();
            edits.extend(positions.filter_map(|(position, branch)| {
                Some((position, Edit::EnterLoop(*entries.get(&branch)?)))
            }));
        }
        edits
    }

    fn cover(&self, visit: &Visit<'_, 'ctx>, is_atomic: bool) -> Option<Cover> {
        let Visit { scope, instruction, site, .. } = *visit;
        if !is_atomic && !llvm::is_call(instruction) {
            return None;
        }
        let outer =
            scope.ambient(instruction).filter(|_| !self.calls.is_in_wrapper(scope.function));
        let combine = Passed::from_site(site, outer)?.options.combine?;
        let leads_to_atomic =
            || llvm::called_function(instruction).is_some_and(|f| self.calls.leads_to_atomic(f));
        (combine.is_reduction() && (is_atomic || leads_to_atomic())).then(|| combine.cover())
    }

    /// The site of an atomic or a call, with what is in force there.
    fn site(&mut self, visit: &Visit<'_, 'ctx>) -> Option<(u32, InForce)> {
        let number = visit.scope.site(visit.instruction)?;
        let site = self.calls.front_end.site(number);
        let is_wrapper = self.calls.kind(visit.scope.function) == FunctionKind::Wrapper;
        let in_force = if is_wrapper { site.in_force.in_wrapper() } else { site.in_force };
        let in_force = if visit.scope.is_coroutine() { in_force.in_coroutine() } else { in_force };
        if site.kind != SiteKind::Unmarked {
            return Some((number, in_force));
        }
        // Code that may be outside the block can be made slower for its sake, but not an error.
        if in_force.passed_on().is_some_and(AtomicOptions::wants_native) {
            const NATIVE: Setting = ("lowering", "native");
            let inst = visit.instruction;
            let atomic =
                Some(inst).filter(|_| is_affected(inst, NATIVE) && unchangeable(inst).is_none());
            let atomic = atomic.or_else(|| {
                self.calls.witness(inst, Some(llvm::called_function(inst)?), Some(NATIVE))
            });
            atomic.into_iter().for_each(|atomic| {
                self.missed.note(number, Some(NATIVE), NotReached::Unmarked, atomic)
            });
        }
        Some((number, in_force.without_native()))
    }
}
