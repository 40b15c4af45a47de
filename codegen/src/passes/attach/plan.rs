//! Works out what each function needs, without changing any. Where a call gives a function options or
//! hints that reach something, there is a plan for a private copy of it.

use std::collections::{HashMap, HashSet};

use atomcc_pragma::cache_hint::Direction;
use atomcc_pragma::{AtomicOptions, Cover, InForce, Setting, Threads};
use atomcc_rules::model::NotReached;
use inkwell::module::Module;
use inkwell::values::{FunctionValue, InstructionValue};

use super::arguments;
use super::atomics::{self, is_affected, unchangeable};
use super::calls::CallGraph;
use super::context::{Context, Passed, PassedName};
use super::hint::NameFinder;
use super::marks::Marked;
use super::missed::Missed;
use super::provenance::Wrappers;
use super::scope::FunctionScope;
use super::synchronisation::Purposes;
use super::usage::SiteUsage;
use super::worklist::Worklist;
use crate::ir::events::Listener;
use crate::ir::source::{FunctionKind, SiteKind};
use crate::ir::thread_scope;
use crate::ir::written::AtomicCall;
use crate::llvm::{self, Access, AccessKind, Call, InstructionExt, MemIntrinsic, Value};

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
    let mut planner =
        CallPlanner { calls, marked, names, worklist, usage, missed, differing, callers };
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
    (plans, SiteUsage { unreached: planner.missed.unreached, ..planner.usage })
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

    fn fence(&mut self, visit: &Visit<'_, 'ctx>) -> Option<Edit> {
        let Visit { scope, instruction, .. } = *visit;
        let passed = Passed::from_site(self.site(visit), scope.ambient(instruction))?;
        let threads = passed.options.scope?.threads;
        self.usage.restricted.insert(passed.call);
        thread_scope::is_narrower(instruction, None, threads).then(|| {
            self.differing.push(visit.plan);
            Edit::WidenFence(threads)
        })
    }

    fn access(&mut self, visit: &Visit<'_, 'ctx>, is_atomic: bool) -> Vec<Edit> {
        let Visit { scope, instruction, site, .. } = *visit;
        let (mut edits, mut passed) = (vec![], None);
        for operand in llvm::address_operands(instruction) {
            let pointer = instruction.operand(operand);
            if is_atomic {
                passed = passed.or(scope.handed(instruction, pointer).object);
            }
            let [handed, own] = self.names.of_address(&scope.context.names, instruction, pointer);
            if !handed.is_empty() || passed.is_some() {
                self.differing.push(visit.plan);
            }
            // A name here comes second, and so wins.
            edits.extend(handed.into_iter().chain(own).map(|name| Edit::Hint { operand, name }));
        }
        if is_atomic && (site.is_some() || passed.is_some()) {
            self.usage
                .restricted
                .extend(site.map(|site| site.0).into_iter().chain(passed.map(|by| by.call)));
            // A promise about orderings leaves loads and stores alone, but one about scopes does not.
            let is_update = !Access::of(instruction).is_some_and(|access| {
                matches!(access.kind(), AccessKind::Load | AccessKind::Store)
            });
            let promises = |options: AtomicOptions| {
                let for_access =
                    AtomicOptions { scope: options.scope, ..options.with_written_ordering() };
                !if is_update { options } else { for_access }.promises().is_empty()
            };
            let own = site.filter(|(_, in_force)| in_force.passed_on().is_none_or(promises));
            let whole = passed.filter(|by| promises(by.options));
            self.usage
                .reached
                .extend(own.map(|site| site.0).into_iter().chain(whole.map(|by| by.call)));
            if let Some(by) = passed.filter(|by| by.is_withheld && is_update) {
                self.missed.note(by.call, None, NotReached::Synchronisation, instruction);
            }
            edits.push(Edit::Tag { site, passed });
        }
        edits
    }

    fn call(&mut self, visit: &Visit<'_, 'ctx>, call: Call<'ctx>) -> Vec<Edit> {
        let Visit { scope, instruction, site, .. } = *visit;
        let (outer, arguments) = (scope.ambient(instruction), call.arguments());
        let mut passed = Passed::from_site(site, outer.or_else(|| scope.context.passed()));
        if passed.is_none()
            && !scope.context.has_names()
            && self.marked.expression_of(instruction).is_none()
        {
            return vec![];
        }
        let mut edits = self.outlined_regions(visit, outer);
        // The option cannot change such an atomic, but the survey can hold it to the option.
        if passed.is_some_and(|by| by.options.lowering.is_some())
            && AtomicCall::of(instruction).is_some()
        {
            let inherited = outer.or_else(|| scope.context.passed());
            edits.push(Edit::Tag { site, passed: inherited });
            self.differing.push(visit.plan);
            if passed.is_some_and(|by| by.options.wants_native()) {
                self.usage
                    .restricted
                    .extend(site.map(|site| site.0).into_iter().chain(inherited.map(|by| by.call)));
                passed = passed
                    .map(|by| by.with(by.options.without_native()))
                    .filter(|by| !by.options.for_atomics().is_empty());
            }
        }
        let callee = call.function();
        let kind = callee
            .filter(|&callee| self.calls.can_copy(callee))
            .map(|callee| self.calls.kind(callee));
        let ambient = Passed::from_site(site, outer).and_then(Passed::ambient);
        let reaches_calls = ambient.is_some_and(|passed| passed.options.reaches_calls());
        // What a helper's own pragma misses by itself, it reaches under its caller's `reach(calls)`.
        if outer.is_some()
            && reaches_calls
            && self.calls.witness(instruction, callee, None).is_some()
        {
            self.usage.reached.extend(site.map(|site| site.0));
            self.usage.restricted.extend(site.map(|site| site.0));
        }
        let mut context = match kind {
            Some(FunctionKind::Wrapper) => Context::new(
                ambient,
                arguments
                    .iter()
                    .map(|&argument| {
                        arguments::to_wrapper(scope, instruction, site, argument, ambient)
                    })
                    .collect(),
            ),
            Some(FunctionKind::Helper) => Context::new(ambient.filter(|_| reaches_calls), vec![]),
            Some(FunctionKind::Library) => Context::new(
                ambient.and_then(|passed| passed.with(passed.options.turned_off()).restrictions()),
                vec![],
            ),
            Some(FunctionKind::Outlined) => return edits,
            None => Context::default(),
        };
        if let Some(passed) = passed
            && (kind.is_none() || kind == Some(FunctionKind::Helper) && !reaches_calls)
        {
            self.missed.not_followed(instruction, visit.origin, passed, kind.is_some());
        }
        if let Some(callee) = callee.filter(|_| kind.is_some()) {
            if kind != Some(FunctionKind::Library) {
                context.names = self.names.of_arguments(&scope.context.names, instruction, callee);
            }
            let operand = Value::from(instruction).operands().count() - 1;
            edits.extend(self.redirect(visit, operand, callee, context));
        }
        edits
    }

    /// A function's OpenMP regions and blocks inherit what it does. Its own pragmas are there already.
    fn outlined_regions(&mut self, visit: &Visit<'_, 'ctx>, outer: Option<Passed>) -> Vec<Edit> {
        let Some(outer) = outer else { return vec![] };
        // A task may run after the loop that made it.
        let options = outer.options.map_combine(|combine| combine.covering(Cover::default()));
        let context = Context::new(Some(outer.with(options)), vec![]);
        let calls = self.calls;
        let is_region = |&function: &FunctionValue<'ctx>| {
            calls.can_copy(function) && calls.kind(function) == FunctionKind::Outlined
        };
        let operands = Value::from(visit.instruction).operands().enumerate();
        operands
            .filter_map(|(index, operand)| {
                let region = operand.as_function().filter(is_region)?;
                if calls.is_offloaded(region) {
                    let witness = |option| calls.witness(visit.instruction, Some(region), option);
                    self.missed.note_each(outer, NotReached::Offloaded, witness);
                }
                self.redirect(visit, index, region, context.clone())
            })
            .collect()
    }

    fn redirect(
        &mut self,
        visit: &Visit<'_, 'ctx>,
        operand: usize,
        callee: FunctionValue<'ctx>,
        mut context: Context,
    ) -> Option<Edit> {
        let leads_to =
            |setting| self.calls.witness(visit.instruction, Some(callee), setting).is_some();
        // A fence is no atomic, but it has a scope.
        let is_of_use = |passed: Passed| {
            let scope = AtomicOptions { scope: passed.options.scope, ..Default::default() };
            leads_to(None) || scope.restrictions().settings().any(|wide| leads_to(Some(wide)))
        };
        if !context.has_names() && !context.passed().is_some_and(is_of_use) {
            return None;
        }
        // A wrapper's atomics are reported at the user's call, so each call needs its own copy.
        if let Some(passed) = &mut context.ambient
            && self.calls.kind(callee) != FunctionKind::Wrapper
        {
            *passed = self.worklist.share(
                callee,
                *passed,
                Some(self.calls.front_end.site(passed.call).block),
            );
        }
        let plan = self.worklist.copy(callee, context.clone(), visit.origin).or_else(|| {
            // The remark stands in for a warning that the pragma reaches nothing.
            self.usage.reached.extend(context.passed().map(|passed| passed.call));
            self.usage.restricted.extend(context.passed().map(|passed| passed.call));
            let accesses = |name: PassedName| {
                [Direction::Load, Direction::Store].map(|direction| (name.site, direction))
            };
            self.usage
                .accessed
                .extend(context.names.iter().map(|named| named.name).flat_map(accesses));
            if context.has_more_than_restrictions() {
                self.missed.remark(visit.origin, NotReached::Budget);
            }
            self.worklist.reduced_copy(callee, &context, visit.origin)
        })?;
        self.callers.entry(plan).or_default().push(visit.plan);
        Some(Edit::Redirect { operand, plan })
    }
}
