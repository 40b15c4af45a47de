//! Keeps account of the atomics that options do not reach.

use std::collections::HashSet;

use atomcc_pragma::Setting;
use atomcc_rules::model::{Event, NotReached, Spelling};
use inkwell::values::InstructionValue;

use super::atomics::{is_affected, unchangeable};
use super::calls::CallGraph;
use super::context::Passed;
use super::marks::Marked;
use super::usage::Unreached;
use crate::ir::events::Listener;
use crate::ir::written::AtomicCall;
use crate::llvm::{self, Effects, InstructionExt, Value};

pub struct Missed<'a, 'ctx> {
    calls: &'a CallGraph<'a, 'ctx>,
    marked: &'a Marked<'ctx>,
    events: &'a dyn Listener<'ctx>,
    remarked: HashSet<(InstructionValue<'ctx>, NotReached)>,
    pub unreached: Vec<Unreached>,
}

impl<'a, 'ctx> Missed<'a, 'ctx> {
    pub fn new(
        calls: &'a CallGraph<'a, 'ctx>,
        marked: &'a Marked<'ctx>,
        events: &'a dyn Listener<'ctx>,
    ) -> Self {
        Self { calls, marked, events, remarked: HashSet::new(), unreached: vec![] }
    }

    /// Notes the atomics behind a call that options do not go into.
    pub fn not_followed(
        &mut self,
        call: InstructionValue<'ctx>,
        origin: InstructionValue<'ctx>,
        passed: Passed,
        is_helper: bool,
    ) {
        let calls = self.calls;
        let callee = llvm::called_function(call);
        let name = callee.map(llvm::name_of);
        let why = match (unchangeable(call), callee) {
            (Some(why), _) => why,
            // A load, a store or a fence has a scope too.
            _ if passed.options.scope.is_some()
                && AtomicCall::of(call).is_some_and(|call| call.spelling == Spelling::Assembly) =>
            {
                NotReached::Assembly
            }
            _ if is_helper => NotReached::Helper,
            (_, None) => NotReached::Indirect,
            (_, Some(callee)) if callee.get_first_basic_block().is_some() => NotReached::Uncopyable,
            _ if name.as_ref().is_some_and(|name| calls.front_end.hides_atomics(name)) => {
                NotReached::Omitted
            }
            _ => NotReached::External,
        };
        let witness = |option: Option<Setting>| match why {
            NotReached::Assembly | NotReached::Builtin => {
                option.is_none_or(|option| is_affected(call, option)).then_some(call)
            }
            NotReached::Omitted => Some(call),
            NotReached::External => None,
            _ => calls.witness(call, callee, option),
        };
        self.note_each(passed, why, witness);
        // The compiler's own runtime has reserved names.
        let is_users =
            !name.is_some_and(|name| name.starts_with("__") || name.starts_with("llvm."));
        if why == NotReached::External && is_users {
            for callback in Value::from(call).operands().filter_map(Value::as_function) {
                let witness = |option| calls.witness(call, Some(callback), option);
                self.note_each(passed, NotReached::Indirect, witness);
            }
        }
        let restrictions = passed.options.restrictions();
        let may_update =
            || is_users && !llvm::address_operands(call).is_empty() && Effects::of(call).writes;
        if matches!(why, NotReached::Assembly | NotReached::Builtin)
            || why == NotReached::External && !restrictions.is_empty() && may_update()
        {
            self.remark(origin, why);
        }
    }

    /// Notes an atomic that each restriction misses, and one for the other options.
    pub fn note_each(
        &mut self,
        passed: Passed,
        why: NotReached,
        witness: impl Fn(Option<Setting>) -> Option<InstructionValue<'ctx>>,
    ) {
        let restrictions = passed.options.restrictions().settings();
        for option in restrictions.map(Some).chain([None]) {
            witness(option)
                .into_iter()
                .for_each(|atomic| self.note(passed.call, option, why, atomic));
        }
    }

    pub fn note(
        &mut self,
        site: u32,
        restriction: Option<Setting>,
        why: NotReached,
        atomic: InstructionValue<'ctx>,
    ) {
        let function = llvm::name_of(atomic.function());
        let atomic = self.marked.sites.get(&atomic).copied();
        let restriction = restriction.map(|(name, _)| name);
        self.unreached.push(Unreached { site, restriction, why, atomic, function });
    }

    /// `origin` is where the user hears of it: the outermost call.
    pub fn remark(&mut self, origin: InstructionValue<'ctx>, why: NotReached) {
        if self.remarked.insert((origin, why)) {
            self.events.decided(origin, Event::OutOfReach(why));
        }
    }
}
