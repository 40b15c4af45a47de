//! Carries out the plans.

use std::collections::HashSet;

use atomcc_pragma::cache_hint::Direction;
use atomcc_pragma::{AtomicOptions, InForce};
use inkwell::module::{Linkage, Module};
use inkwell::values::{FunctionValue, InstructionValue};

use super::calls::COPY_INFIX;
use super::context::{Passed, PassedName, Route};
use super::flag::flag_options;
use super::hint;
use super::lambdas::Covers;
use super::plan::{Edit, FunctionPlan};
use super::usage::SiteUsage;
use crate::ir::events::Listener;
use crate::ir::overruled;
use crate::ir::source::{
    AtomicSyntax, FrontEnd, MarkedExchange, MarkedSite, NameHints, SiteKind, is_exchange,
    set_origins,
};
use crate::ir::written::may_not_be_native;
use crate::ir::{loop_mark, metadata, nvvm, thread_scope};
use crate::llvm::{self, Access, AccessKind, Value, calls_any};

struct Editor<'a, 'ctx> {
    module: &'a Module<'ctx>,
    front_end: &'a dyn FrontEnd,
    events: &'a dyn Listener<'ctx>,
    /// What `-fatomic=` gives an atomic that has no site.
    command_line: Option<AtomicOptions>,
    usage: &'a mut SiteUsage,
    exchanges: Vec<MarkedExchange<'ctx>>,
}

pub fn apply<'ctx>(
    module: &Module<'ctx>,
    front_end: &dyn FrontEnd,
    plans: &[FunctionPlan<'ctx>],
    command_line: Option<AtomicOptions>,
    usage: &mut SiteUsage,
    covers: &mut Covers<'ctx>,
    events: &dyn Listener<'ctx>,
) -> Vec<MarkedExchange<'ctx>> {
    let mut editor = Editor { module, front_end, events, command_line, usage, exchanges: vec![] };
    for (plan, function) in plans.iter().zip(make_copies(plans)) {
        let Some(function) = function else { continue };
        events.enter(function);
        let instructions: Vec<_> = llvm::instructions(function).collect();
        for edits in plan.edits.chunk_by(|one, next| one.0 == next.0) {
            let mut instruction = instructions[edits[0].0];
            // Tagging comes last in the plan and first here, for it may replace the instruction.
            let is_hint = |edit: &Edit| matches!(edit, Edit::Hint { .. });
            let (hints, tags): (Vec<_>, Vec<_>) = edits.iter().map(|&(_, e)| e).partition(is_hint);
            let is_hinted = !hints.is_empty();
            for edit in tags.into_iter().chain(hints) {
                match edit {
                    Edit::Tag { site, passed } => {
                        instruction = editor.tag(instruction, site, passed, is_hinted)
                    }
                    Edit::Hint { operand, name } => editor.hint(instruction, operand, name),
                    Edit::EnterLoop(number) => {
                        loop_mark::insert(module, instruction, loop_mark::Mark::Loop(number))
                    }
                    Edit::Cover(cover) => _ = covers.insert(instruction, cover),
                    Edit::WidenFence(to) => thread_scope::widen_fence(module, instruction, to),
                    Edit::Redirect { .. } => {}
                }
            }
        }
    }
    editor.exchanges
}

/// Makes the copies that are called, and sends the calls there. Gives the function that each plan
/// is for, or `None` if nothing needs it any more.
fn make_copies<'ctx>(plans: &[FunctionPlan<'ctx>]) -> Vec<Option<FunctionValue<'ctx>>> {
    let redirects = |index: usize| {
        plans[index].edits.iter().filter_map(|&(position, edit)| match edit {
            Edit::Redirect { operand, plan } => Some(((position, operand), plan)),
            _ => None,
        })
    };
    let mut functions: Vec<_> =
        plans.iter().map(|plan| (!plan.is_copy).then_some(plan.function)).collect();
    let mut needed: Vec<_> = (0..plans.len()).filter(|&index| !plans[index].is_copy).collect();
    let mut copied = vec![];
    // Every copy is made before any function is changed.
    while let Some(index) = needed.pop() {
        for (_, plan) in redirects(index) {
            functions[plan].get_or_insert_with(|| {
                let wrapper = plans[plan].function;
                let name = format!("{}{COPY_INFIX}{plan}", wrapper.get_name().to_string_lossy());
                let copy = llvm::private_copy(wrapper, &name);
                needed.push(plan);
                copied.extend([wrapper, copy]);
                copy
            });
        }
    }
    for (index, function) in functions.iter().enumerate() {
        let instructions: Vec<_> = function.iter().copied().flat_map(llvm::instructions).collect();
        for ((position, operand), plan) in redirects(index).filter(|_| function.is_some()) {
            let copy = functions[plan].expect("its copy was made");
            Value::from(instructions[position]).set_operand(operand, copy.into());
        }
    }
    let erased = erase_uncalled(copied);
    functions.into_iter().map(|function| function.filter(|f| !erased.contains(f))).collect()
}

/// At -O0 nothing else would, and the atomics of a function that nobody calls would be reported.
fn erase_uncalled(mut pending: Vec<FunctionValue<'_>>) -> HashSet<FunctionValue<'_>> {
    let (candidates, mut erased): (HashSet<_>, _) =
        (pending.iter().copied().collect(), HashSet::new());
    while let Some(function) = pending.pop() {
        if !erased.contains(&function) && is_disposable(function) {
            let operands =
                llvm::instructions(function).flat_map(|inst| Value::from(inst).operands());
            pending.extend(
                operands
                    .filter_map(Value::as_function)
                    .filter(|callee| candidates.contains(callee)),
            );
            llvm::erase_unused(function);
            erased.insert(function);
        }
    }
    erased
}

fn is_disposable(function: FunctionValue) -> bool {
    use Linkage::{AvailableExternally, Internal, LinkOnceODR};
    matches!(function.get_linkage(), Internal | LinkOnceODR | AvailableExternally)
        && Value::from(function).is_unused()
}

impl<'ctx> Editor<'_, 'ctx> {
    /// Gives the instruction that stands in the place of `atomic` afterwards.
    fn tag(
        &mut self,
        mut atomic: InstructionValue<'ctx>,
        site: Option<(u32, InForce)>,
        passed: Option<Passed>,
        is_hinted: bool,
    ) -> InstructionValue<'ctx> {
        let user =
            passed.map(|by| by.call).or(site.map(|site| site.0)).expect("something is in force");
        let written = site.and_then(|(number, in_force)| match self.front_end.site(number).kind {
            SiteKind::Atomic { syntax, is_unsigned } => {
                Some((number, in_force, syntax, is_unsigned))
            }
            _ => None,
        });
        let (mut syntax, is_unsigned) =
            written.map_or((AtomicSyntax::Builtin(None), None), |own| (own.2, Some(own.3)));
        // Only the source tells whether such a call compares with a sign.
        let compares = calls_any(atomic, &["llvm.nvvm.atomic.max", "llvm.nvvm.atomic.min"]);
        let is_unsigned = is_unsigned.or((!compares).then_some(false));
        let options = match written {
            Some((_, own, ..)) => passed.map_or(own, |by| own.under_caller(by.options)).options(),
            None => Passed::from_site(site, passed).map(|by| {
                let flag =
                    self.command_line.map(|it| flag_options(atomic, it, Some(self.front_end)));
                flag.unwrap_or_default().overridden_by(by.options)
            }),
        };
        let origins = self.front_end.origins(
            site.map_or(user, |site| site.0),
            passed.map(|by| by.call),
            options,
        );
        set_origins(atomic, origins);
        let is_lowered = options.is_some() || self.front_end.lowers_all();
        if (is_lowered || is_hinted)
            && let Some(update) =
                is_unsigned.and_then(|is| nvvm::to_update(self.module, atomic, is))
        {
            (atomic, syntax) = (update, AtomicSyntax::Builtin(None));
        } else if let Some(exchange) = options.and_then(|_| nvvm::to_exchange(self.module, atomic))
        {
            (atomic, syntax) = (exchange, AtomicSyntax::Builtin(None));
        } else if !is_lowered {
            return atomic;
        }
        if let Some((number, own, ..)) = written {
            let in_force = passed.map_or(own, |by| own.under_caller(by.options));
            overruled::note(atomic, in_force, self.front_end.site(number).location.as_ref());
        }
        let location = self.front_end.site(user).location.clone();
        let is_native =
            |options: Option<AtomicOptions>| options.is_some_and(AtomicOptions::wants_native);
        if (is_native(options) || is_native(self.command_line))
            && may_not_be_native(atomic, self.module)
        {
            metadata::set_native(atomic, is_native(options));
            location.iter().for_each(|location| metadata::set_location(atomic, location));
        }
        // In a wrapper's loop, the rest waits until `raise` has shown the loop to be an update.
        let is_withheld = passed.is_some_and(|by| by.through_retry)
            && options.is_some_and(|it| AtomicOptions { combine: None, ..it }.weakens_ordering());
        let site = MarkedSite { syntax, options, location, origins, is_withheld };
        match Access::of(atomic).map(Access::kind) {
            Some(AccessKind::Update) => site.tag(atomic),
            _ => {
                let mut options = options.unwrap_or_default();
                if is_withheld {
                    options = options.with_written_ordering();
                }
                thread_scope::apply(atomic, options.scope);
                if is_exchange(atomic) {
                    metadata::apply_ordering(atomic, &options);
                    self.exchanges.push(MarkedExchange { instruction: atomic, site });
                }
            }
        }
        atomic
    }

    fn hint(&mut self, access: InstructionValue<'ctx>, operand: u32, name: PassedName) {
        let site = self.front_end.site(name.site);
        let SiteKind::Name(data) = &site.kind else { return };
        let directions: &[_] = match Access::of(access).map(Access::kind) {
            Some(AccessKind::Load) => &[Direction::Load],
            Some(AccessKind::Store) => &[Direction::Store],
            Some(_) => &[Direction::Load, Direction::Store],
            None if calls_any(access, &[nvvm::PREFIX]) => return,
            None if operand == 0 => &[Direction::Store],
            None => &[Direction::Load],
        };
        let applies = |pragma: &&NameHints| {
            directions.contains(&pragma.direction)
                && (pragma.reach_calls || name.route != Route::Helper)
        };
        for NameHints { direction, hints, .. } in data.hints.iter().filter(applies) {
            self.usage.accessed.insert((name.site, *direction));
            hint::attach(access, operand, hints, self.front_end.hint_format());
            // Clang may have given the access no debug location for its remark.
            if let Some(location) = &site.location
                && self.events.wants_decisions()
                && metadata::location(access).is_none()
            {
                metadata::set_location(access, location);
            }
        }
    }
}
