//! Raises the CAS loops of annotated code that are really one `atomicrmw`, and says why the others
//! stay.
//!
//! In Clang's IR a loop is spread over stack slots and calls. [`expose`] gathers it into one
//! function, in SSA form; [`attempt`] follows each way through one attempt; [`plan`] judges what
//! that showed; [`rewrite`] acts on it. All of it is first tried on a scratch copy, so a function
//! with nothing to raise stays as Clang wrote it.

mod attempt;
mod expose;
mod padding;
mod plan;
mod reason;
mod retry;
mod rewrite;
mod survey;
mod term;
mod update;

use std::collections::{BTreeSet, HashSet};

use atomcc_pragma::Lowering;
use inkwell::module::Module;
use inkwell::values::{FunctionValue, InstructionValue};

use self::expose::{Exposed, Exposer};
use self::reason::Reason;
pub use self::survey::{SourceLoop, source_loops};
use self::term::Escapes;
use crate::Diagnostic;
use crate::attach::{self, Form, MarkedSite};
use crate::llvm::{self, Access, AccessKind, InstructionExt, LoopNest, Metadata};
use crate::metadata::{self, Tag};
use crate::site::Op;

/// A compare-and-exchange of a marked site.
pub struct Exchange<'ctx> {
    pub instruction: InstructionValue<'ctx>,
    pub site: MarkedSite,
}

/// Whether an instruction is a `cmpxchg` or the library call for one.
pub fn is_exchange(instruction: InstructionValue) -> bool {
    match Access::of(instruction) {
        Some(access) => access.kind() == AccessKind::CompareExchange,
        None => instruction.callee().is_some_and(|it| it.starts_with("__atomic_compare_exchange")),
    }
}

/// Runs on IR as Clang wrote it, less the marks, and returns the errors.
pub(crate) fn run<'ctx>(
    module: &Module<'ctx>,
    mut exchanges: Vec<Exchange<'ctx>>,
) -> Vec<Diagnostic> {
    exchanges.retain(|it| it.site.options.is_some());
    if exchanges.is_empty() {
        return vec![];
    }
    for exchange in exchanges.iter().filter(|it| it.site.form == Form::Operator) {
        padding::compare_as_found(module, exchange.instruction);
    }
    let (instructions, sites): (Vec<_>, Vec<_>) =
        exchanges.into_iter().map(|it| (it.instruction, it.site)).unzip();
    let mut search = Search::new(module, &instructions);

    // Several loops may call one helper for their exchange.
    let mut reasons = vec![BTreeSet::new(); sites.len()];
    for function in search.exposer.functions_with_loops() {
        let verdicts = search.trial(function);
        if verdicts.iter().any(|(_, verdict)| verdict.is_ok()) {
            let annotate = |number: usize, raised| annotate(raised, &sites[number]);
            let (exposed, _) = search.raise_all(function, annotate);
            exposed.tidy();
        }
        for (numbers, verdict) in verdicts {
            numbers.into_iter().for_each(|number| reasons[number].extend(verdict.err()));
        }
    }
    search.exposer.erase_unused_helpers();

    let (mut errors, mut reported) = (vec![], HashSet::new());
    for (number, exchange) in search.finish() {
        let site = &sites[number];
        for &reason in &reasons[number] {
            record(exchange, site, reason);
            // Clang writes one `cmpxchg` for each ordering when that is not a constant.
            if reported.insert((exchange.function(), site.location.clone(), reason)) {
                errors.extend(refuse(exchange, site, reason));
            }
        }
    }
    errors
}

/// The numbers of a loop's exchanges, and the operation that it is or the reason that it is none.
type Verdict = (Vec<usize>, Result<Op, Reason>);

/// While a search lasts, each exchange has its number in `!atomcc.source.loop`, where copying and
/// inlining keep it.
struct Search<'a, 'ctx> {
    module: &'a Module<'ctx>,
    kind: u32,
    exposer: Exposer<'a, 'ctx>,
}

impl<'a, 'ctx> Search<'a, 'ctx> {
    fn new(module: &'a Module<'ctx>, exchanges: &[InstructionValue<'ctx>]) -> Self {
        let context = module.get_context();
        for (number, &exchange) in (0..).zip(exchanges) {
            Tag::SourceLoop.set(exchange, Some(&[Metadata::integer(context, number)]));
        }
        let kind = context.get_kind_id(Tag::SourceLoop.name());
        Self { module, kind, exposer: Exposer::new(module, exchanges) }
    }

    fn trial(&mut self, function: FunctionValue<'ctx>) -> Vec<Verdict> {
        llvm::with_scratch_copy(function, |copy| self.raise_all(copy, |_, _| {}).1)
    }

    /// Raises the function's loops that can be, and shows each new `atomicrmw` to `raised`.
    fn raise_all(
        &mut self,
        function: FunctionValue<'ctx>,
        raised: impl Fn(usize, InstructionValue<'ctx>),
    ) -> (Exposed<'ctx>, Vec<Verdict>) {
        let kind = self.kind;
        let exposed = self.exposer.expose(function, |it| number(it, kind).is_some());
        let (nest, mut verdicts) = (LoopNest::of(function), vec![]);
        let escapes = &mut Escapes::default();
        for body in nest.loops() {
            let numbered = |it| Some((it, number(it, kind)?));
            let (exchanges, numbers): (Vec<_>, Vec<_>) =
                nest.directly_in(body).into_iter().filter_map(numbered).unzip();
            if !retry::is_retried(body, &exchanges) {
                continue;
            }
            let verdict = plan::plan(self.module, body, &exchanges, escapes).map(|plan| {
                for (&number, update) in numbers.iter().zip(rewrite::rewrite(self.module, &plan)) {
                    Tag::SourceLoop.set(update, None);
                    raised(number, update);
                }
                plan.update.op
            });
            verdicts.push((numbers, verdict));
        }
        (exposed, verdicts)
    }

    /// Takes the numbers off, and gives the exchanges that still had one.
    fn finish(self) -> Vec<(usize, InstructionValue<'ctx>)> {
        let instructions = self.module.get_functions().flat_map(llvm::instructions);
        let left: Vec<_> =
            instructions.filter_map(|it| Some((number(it, self.kind)?, it))).collect();
        left.iter().for_each(|&(_, exchange)| exchange.attach(self.kind, None));
        left
    }
}

fn number(instruction: InstructionValue, kind: u32) -> Option<usize> {
    Some(instruction.attachment(kind)?.operands()?.first()?.as_integer()? as usize)
}

/// Gives a raised update the permissions that the user wrote, and no default of the target's: the
/// loop needed none.
fn annotate(raised: InstructionValue, site: &MarkedSite) {
    let mut site = site.clone();
    site.options.get_or_insert_default().ignore_denormal_mode.get_or_insert(false);
    attach::tag(raised, &site);
}

fn record(exchange: InstructionValue, site: &MarkedSite, reason: Reason) {
    let text = Metadata::string(exchange.context(), &reason.to_string());
    Tag::SourceLoop.set(exchange, Some(&[text]));
    if let Some(location) = &site.location {
        metadata::set_location(exchange, location);
    }
}

fn refuse(exchange: InstructionValue, site: &MarkedSite, reason: Reason) -> Option<Diagnostic> {
    let wants_native = site.options.is_some_and(|it| it.lowering == Some(Lowering::Native));
    if wants_native && reason != Reason::NotAnUpdate {
        let message =
            format!("lowering(native) cannot be met: this CAS loop stays a loop: {reason}");
        return Some(Diagnostic::error(exchange, message));
    }
    None
}
