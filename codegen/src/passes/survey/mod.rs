//! Finds the atomics that no rule rewrites: loads, stores, fences, compare-exchanges and the loops
//! around them, inline assembly, builtins and library calls. It tells of them, checks them against
//! `lowering(native)`, and changes nothing.
//!
//! It runs after the optimiser, so it meets only code that is compiled, and before the lowering
//! pass, so every CAS loop that it meets is one that somebody wrote.

mod describe;
mod live;
mod loops;
mod split_lock;

use std::collections::HashSet;

use atomcc_rules::model::{
    Event, Listed, NotRaised, Operation, Severity, SourceLoop, Spelling, Ty,
};
use atomcc_rules::rules::assembly::LoneAtom;
use atomcc_rules::rules::listing;
use inkwell::module::Module;
use inkwell::values::InstructionValue;

use self::loops::FoundLoop;
use crate::ir::events::{Code, Listener};
use crate::ir::metadata::Tag;
use crate::ir::nvvm;
use crate::ir::reader::{Machine, Reader};
use crate::ir::retry::Retry;
use crate::ir::written::{AtomicCall, Exchange};
use crate::llvm::{self, Access, Call, InstructionExt};

struct Survey<'a, 'ctx> {
    reader: Reader<'a, 'ctx>,
    events: &'a dyn Listener<'ctx>,
    /// Whether to tell of everything, and not just of what is wrong.
    lists: bool,
    /// Inlining, unrolling and run-time orderings would repeat a diagnostic.
    diagnosed: HashSet<String>,
}

/// `is_first_compile` says that nothing in the module has been lowered before.
pub fn run<'ctx>(
    module: &Module<'ctx>,
    machine: &Machine,
    is_first_compile: bool,
    events: &dyn Listener<'ctx>,
) {
    let (reader, lists) =
        (Reader::new(module, machine), is_first_compile && events.wants_decisions());
    if !lists && !reader.tags.any_ours() {
        return;
    }
    let mut survey = Survey { reader, events, lists, diagnosed: HashSet::new() };
    let mut exchanges = Vec::new();
    for function in module.get_functions() {
        let may_be_atomic =
            |&at: &InstructionValue| at.sync_scope().is_some() || AtomicCall::of(at).is_some();
        let is_wanted = |&at: &InstructionValue| {
            (lists || survey.reader.tags.is_annotated(at)) && may_be_atomic(&at)
        };
        let mut atomics: Vec<_> = llvm::instructions(function).filter(is_wanted).collect();
        if atomics.is_empty() {
            continue;
        }
        events.enter(function);
        live::retain(&mut atomics, function);
        let is_judged = |&at: &InstructionValue<'ctx>| {
            (lists || survey.wants_native(at)) && Exchange::of(at).is_some()
        };
        exchanges.extend(atomics.iter().copied().filter(is_judged));
        atomics.into_iter().for_each(|atomic| survey.visit(atomic, is_first_compile));
    }
    loops::find(module, &exchanges, events).into_iter().for_each(|found| survey.visit_loop(found));
}

impl<'ctx> Survey<'_, 'ctx> {
    fn visit(&mut self, atomic: InstructionValue<'ctx>, is_first_compile: bool) {
        let access = Access::of(atomic);
        if is_first_compile && let Some(access) = access {
            self.check_alignment(access);
        }
        if Access::update(atomic).is_some() {
            return;
        }
        let call = AtomicCall::of(atomic);
        if let Some(why) = call.as_ref().and_then(|call| call.doubt) {
            self.doubt(
                Code::of(atomic),
                &format!("this code may hold an atomic or a retry loop: {why}"),
            );
        }
        if call.is_some_and(|call| call.atomics.iter().any(|written| written.is_retried)) {
            self.visit_loop(FoundLoop { code: Code::of(atomic), retry: Retry::Updates });
        }
        for listed in describe::atomics(atomic, &mut self.reader) {
            self.check_native(atomic, &listed);
            if self.lists {
                self.events.decided(atomic, Event::Listed(&listed));
            }
        }
    }

    fn check_alignment(&mut self, access: Access<'ctx>) {
        let atomic = access.instruction();
        let Some(crossing) = split_lock::crossing(access, self.reader.module) else { return };
        let Some(environment) = self.reader.environment(atomic.function()) else { return };
        let message = listing::split_lock(
            crossing == split_lock::Crossing::Certain,
            environment.processor.arch,
        );
        self.events.decided(atomic, Event::SplitLock(&message));
        if crossing == split_lock::Crossing::Certain && self.reader.tags.is_annotated(atomic) {
            self.diagnose(Severity::NewWarning, Code::of(atomic), &message);
        }
    }

    fn check_native(&mut self, atomic: InstructionValue<'ctx>, listed: &Listed) {
        if self.wants_native(atomic)
            && let Some(message) = listing::not_native(listed)
        {
            // The option is about updates. For the rest, a call is worth knowing of.
            let severity =
                if listed.operation.is_update() { Severity::Error } else { Severity::NewWarning };
            self.diagnose(severity, Code::of(atomic), &message);
        }
    }

    fn visit_loop(&mut self, FoundLoop { code, retry }: FoundLoop<'ctx>) {
        let exchange = match (retry, code.instruction) {
            (Retry::Doubtful(why), _) => {
                return self.doubt(code, &format!("this compare-exchange may be retried: {why}"));
            }
            (_, exchange) => exchange.expect("a loop that is judged has its exchange"),
        };
        let is_written =
            AtomicCall::of(exchange).is_some_and(|call| call.spelling != Spelling::Library);
        let text = Call::of(exchange).and_then(Call::assembly);
        let is_convertible =
            nvvm::is_exchange(exchange) || text.is_some_and(|text| LoneAtom::read(&text).is_some());
        let why = match retry {
            Retry::Updates if is_convertible && !self.reader.tags.is_annotated(exchange) => {
                NotRaised::Unconverted
            }
            Retry::Updates if is_written && !is_convertible => NotRaised::Assembly,
            Retry::Updates => NotRaised::Tangled,
            _ => NotRaised::NotAnUpdate,
        };
        if self.wants_native(exchange) {
            let waits = NotRaised::NotAnUpdate.to_string();
            let mut whys =
                recorded_reason(exchange, &self.reader).into_iter().chain([why.to_string()]);
            if let Some(why) = whys.find(|why| *why != waits) {
                let message =
                    format!("lowering(native) cannot be met: this CAS loop stays a loop: {why}");
                self.diagnose(Severity::Error, Code::of(exchange), &message);
            }
        }
        if self.lists {
            let attempts = describe::atomics(exchange, &mut self.reader);
            let attempt =
                attempts.iter().find(|listed| listed.operation == Operation::CompareExchange);
            let found = SourceLoop {
                swapped: attempt.and_then(|listed| listed.ty).unwrap_or(Ty::Huge),
                update: Err(why),
            };
            describe::with_loop_ruling(exchange, attempt, &mut self.reader, |ruling| {
                self.events.notify(code, Event::SourceLoop(found, ruling));
            });
        }
    }

    fn doubt(&mut self, code: Code<'ctx>, message: &str) {
        if code.instruction.is_some_and(|at| self.wants_native(at)) {
            self.diagnose(
                Severity::NewWarning,
                code.clone(),
                &format!("lowering(native) is not checked: {message}"),
            );
        }
        if self.lists {
            self.events.notify(code, Event::Unread(message));
        }
    }

    fn wants_native(&self, atomic: InstructionValue) -> bool {
        self.reader.tags.options(atomic).wants_native()
    }

    fn diagnose(&mut self, severity: Severity, code: Code<'ctx>, message: &str) {
        if self.diagnosed.insert(format!("{:?} {message}", code.location))
            || code.location.is_none()
        {
            self.events.notify(code, Event::Diagnostic(severity, message));
        }
    }
}

/// Why the `raise` pass left the loop, if it met it.
fn recorded_reason(exchange: InstructionValue, reader: &Reader) -> Option<String> {
    let (_, node) = reader.tags.on(exchange).find(|&(tag, _)| tag == Tag::SourceLoop)?;
    node.operands()?.first()?.as_string()
}
