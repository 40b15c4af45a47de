//! The edits for a call: what its callee inherits, and which copy of that it must go to.

use atomcc_pragma::cache_hint::Direction;
use atomcc_pragma::{AtomicOptions, Cover};
use atomcc_rules::model::NotReached;
use inkwell::values::FunctionValue;

use super::{CallPlanner, Edit, Visit};
use crate::ir::source::FunctionKind;
use crate::ir::written::AtomicCall;
use crate::llvm::{self, Call, Value};
use crate::passes::attach::arguments;
use crate::passes::attach::context::{Context, Passed, PassedName};
use crate::passes::attach::synchronisation::has_synchronising_name;

impl<'ctx> CallPlanner<'_, 'ctx> {
    pub(super) fn call(&mut self, visit: &Visit<'_, 'ctx>, call: Call<'ctx>) -> Vec<Edit> {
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
            Some(FunctionKind::Helper) => {
                let passed = ambient.filter(|_| reaches_calls).zip(callee);
                Context::new(passed.map(|(passed, helper)| self.for_helper(passed, helper)), vec![])
            }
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

    /// A library that is included with `-I` has no wrappers, and its locks are still its own: Kokkos
    /// guards a wide atomic with a lock from one table, which all blocks share.
    fn for_helper(&self, passed: Passed, helper: FunctionValue<'ctx>) -> Passed {
        let is_librarys_lock = passed.options.weakens_ordering()
            && has_synchronising_name(helper)
            && self.calls.front_end.is_from_other_header(&llvm::name_of(helper), passed.call);
        match is_librarys_lock {
            true => {
                Passed { is_withheld: true, ..passed.with(passed.options.with_written_ordering()) }
            }
            false => passed,
        }
    }

    /// A function's OpenMP regions and blocks inherit what it does. Its own pragmas are there already.
    fn outlined_regions(&mut self, visit: &Visit<'_, 'ctx>, outer: Option<Passed>) -> Vec<Edit> {
        // A task may run after the loop that made it.
        let uncovered =
            |options: AtomicOptions| options.map_combine(|it| it.covering(Cover::default()));
        let context = Context::new(outer.map(|outer| outer.with(uncovered(outer.options))), vec![]);
        let calls = self.calls;
        let is_region = |&function: &FunctionValue<'ctx>| {
            calls.can_copy(function) && calls.kind(function) == FunctionKind::Outlined
        };
        let operands = Value::from(visit.instruction).operands().enumerate();
        operands
            .filter_map(|(index, operand)| {
                let region = operand.as_function().filter(is_region)?;
                if let Some(outer) = outer.filter(|_| calls.is_offloaded(region)) {
                    let witness = |option| calls.witness(visit.instruction, Some(region), option);
                    self.missed.note_each(outer, NotReached::Offloaded, witness);
                }
                let names =
                    self.names.of_arguments(&visit.scope.context.names, visit.instruction, region);
                self.redirect(visit, index, region, Context { names, ..context.clone() })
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
