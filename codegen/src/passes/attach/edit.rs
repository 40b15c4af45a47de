//! Carries out the plans.

use std::collections::HashSet;

use atomcc_pragma::cache_hint::Direction;
use atomcc_rules::model::Event;
use inkwell::module::{Linkage, Module};
use inkwell::values::{FunctionValue, InstructionValue};

use super::hint;
use super::plan::{Edit, FunctionPlan, Passed};
use crate::ir::events::Listener;
use crate::ir::source::{
    AtomicSyntax, FrontEnd, MarkedExchange, MarkedSite, SiteKind, is_exchange, set_origins,
};
use crate::ir::{metadata, nvvm};
use crate::llvm::{self, Access, AccessKind, Call, Value, calls_any};

/// What became of the sites.
#[derive(Default)]
pub struct SiteUsage {
    /// Those that Clang generated code for.
    pub emitted: HashSet<u32>,
    /// The atomics and calls whose options came to an atomic instruction.
    pub reached: HashSet<u32>,
    /// The names that an access was made through.
    pub accessed: HashSet<(u32, Direction)>,
}

struct Editor<'a, 'ctx> {
    module: &'a Module<'ctx>,
    front_end: &'a dyn FrontEnd,
    events: &'a dyn Listener<'ctx>,
    usage: SiteUsage,
    exchanges: Vec<MarkedExchange<'ctx>>,
}

pub fn apply<'ctx>(
    module: &Module<'ctx>,
    front_end: &dyn FrontEnd,
    plans: &[FunctionPlan<'ctx>],
    events: &dyn Listener<'ctx>,
) -> (SiteUsage, Vec<MarkedExchange<'ctx>>) {
    let mut editor =
        Editor { module, front_end, events, usage: SiteUsage::default(), exchanges: vec![] };
    for (plan, function) in plans.iter().zip(copy_wrappers(plans)) {
        for (_, edit) in &plan.edits {
            if let Edit::Tag { site, passed } = *edit {
                editor.usage.reached.extend([site].into_iter().chain(passed.map(|by| by.call)));
            }
        }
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
                    Edit::OutOfReach => events.decided(instruction, Event::OutOfReach),
                    Edit::Redirect { .. } => {}
                }
            }
        }
    }
    (editor.usage, editor.exchanges)
}

/// Makes the copies that are called, and sends the calls there. Gives the function that each plan
/// is for, or `None` if nothing needs it any more.
fn copy_wrappers<'ctx>(plans: &[FunctionPlan<'ctx>]) -> Vec<Option<FunctionValue<'ctx>>> {
    let redirects = |index: usize| {
        plans[index].edits.iter().filter_map(|&(position, edit)| match edit {
            Edit::Redirect { plan } => Some((position, plan)),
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
                let name = format!("{}.atomcc.{plan}", wrapper.get_name().to_string_lossy());
                let copy = llvm::private_copy(wrapper, &name);
                needed.push(plan);
                copied.extend([wrapper, copy]);
                copy
            });
        }
    }
    for (index, function) in functions.iter().enumerate() {
        let instructions: Vec<_> = function.iter().copied().flat_map(llvm::instructions).collect();
        for (position, plan) in redirects(index).filter(|_| function.is_some()) {
            let call = Call::of(instructions[position]).expect("only calls are redirected");
            call.redirect(functions[plan].expect("its copy was made"));
        }
    }
    let erased = erase_uncalled(copied);
    functions.into_iter().map(|function| function.filter(|f| !erased.contains(f))).collect()
}

/// At -O0 nothing else would, and the atomics of a wrapper that nobody calls would be reported.
fn erase_uncalled(candidates: Vec<FunctionValue<'_>>) -> HashSet<FunctionValue<'_>> {
    let mut erased = HashSet::new();
    loop {
        let before = erased.len();
        for &function in &candidates {
            if !erased.contains(&function) && is_disposable(function) {
                llvm::erase_unused(function);
                erased.insert(function);
            }
        }
        if erased.len() == before {
            return erased;
        }
    }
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
        number: u32,
        passed: Option<Passed>,
        is_hinted: bool,
    ) -> InstructionValue<'ctx> {
        let site = self.front_end.site(number);
        let SiteKind::Atomic { mut syntax, is_unsigned } = site.kind else { return atomic };
        let user = passed.map_or(number, |by| by.call);
        let options =
            passed.map_or(site.in_force, |by| site.in_force.under_caller(by.options)).options();
        let origins = self.front_end.origins(number, passed.map(|by| (by.call, by.options)));
        set_origins(atomic, origins);
        let is_lowered = options.is_some() || self.front_end.lowers_all();
        if (is_lowered || is_hinted)
            && let Some(update) = nvvm::to_update(self.module, atomic, is_unsigned)
        {
            (atomic, syntax) = (update, AtomicSyntax::Builtin(None));
        } else if !is_lowered {
            return atomic;
        }
        let location = self.front_end.site(user).location.clone();
        let site = MarkedSite { syntax, options, location, origins };
        match Access::of(atomic).map(Access::kind) {
            Some(AccessKind::Update) => site.tag(atomic),
            _ if is_exchange(atomic) => {
                self.exchanges.push(MarkedExchange { instruction: atomic, site });
            }
            _ => {}
        }
        atomic
    }

    fn hint(&mut self, access: InstructionValue<'ctx>, operand: u32, name: u32) {
        let site = self.front_end.site(name);
        let SiteKind::Name { hints, .. } = &site.kind else { return };
        let directions: &[_] = match Access::of(access).map(Access::kind) {
            Some(AccessKind::Load) => &[Direction::Load],
            Some(AccessKind::Store) => &[Direction::Store],
            Some(_) => &[Direction::Load, Direction::Store],
            None if calls_any(access, &[nvvm::PREFIX]) => return,
            None if operand == 0 => &[Direction::Store],
            None => &[Direction::Load],
        };
        for (direction, hints) in hints.iter().filter(|(way, _)| directions.contains(way)) {
            self.usage.accessed.insert((name, *direction));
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
