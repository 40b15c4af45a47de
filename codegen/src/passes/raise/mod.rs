//! Raises the CAS loops of annotated code that are really one `atomicrmw`, and says why the others
//! stay.
//!
//! In Clang's IR a loop is spread over stack slots and calls. [`expose`] gathers it into one
//! function, in SSA form; [`walk`] follows each way through one attempt; [`plan`] judges what
//! that showed; [`rewrite`] acts on it. [`search`] takes each loop of a function as far as its plan.
//! All of it is first tried on a scratch copy, so a function with nothing to raise stays as Clang
//! wrote it. Under `backoff`, [`waiting`] later adds a wait to the loops that stay.

mod attempt;
mod copies;
mod effect;
mod exit_edge;
mod expose;
mod extremum;
mod local;
mod meaning;
mod nan_test;
mod operation;
mod padding;
mod plan;
mod relation;
mod rewrite;
mod rotation;
mod search;
mod slots;
mod speculation;
mod survey;
mod term;
mod update;
mod values;
mod variables;
mod waiting;
mod walk;

use std::collections::BTreeSet;

use atomcc_pragma::AtomicOptions;
use atomcc_rules::model::NotRaised;
use inkwell::module::Module;
use inkwell::values::InstructionValue;

use self::meaning::Meaning;
use self::search::{RetryLoop, Search};
pub use self::survey::read_meanings;
pub use self::waiting::back_off;
use crate::ir::backoff_mark;
use crate::ir::early_exit::EarlyExit;
use crate::ir::events::Listener;
use crate::ir::inline_ptx;
use crate::ir::metadata::{self, Tag, Tags};
use crate::ir::source::{AtomicSyntax, MarkedExchange, MarkedSite, is_exchange};
use crate::llvm::{self, Access, InstructionExt, Metadata, join};

/// Puts each exchange that has no options yet under those that `options_for` gives it, if any.
pub fn mark_exchanges<'ctx>(
    module: &Module<'ctx>,
    options_for: impl Fn(InstructionValue<'ctx>) -> Option<AtomicOptions>,
) -> Vec<MarkedExchange<'ctx>> {
    let tags = Tags::of(module.get_context());
    let is_lowered = |at| tags.on(at).any(|(tag, _)| tag == Tag::Lowered);
    let is_new =
        |&at: &InstructionValue<'ctx>| is_exchange(at) && !tags.is_annotated(at) && !is_lowered(at);
    let mark = |instruction| {
        let options = options_for(instruction)?;
        if options.wants_native() {
            metadata::set_native(instruction, true);
        }
        let syntax = AtomicSyntax::Builtin(None);
        let site = MarkedSite {
            syntax,
            options: Some(options),
            location: None,
            origins: None,
            is_withheld: false,
        };
        Some(MarkedExchange { instruction, site })
    };
    llvm::module_instructions(module).filter(is_new).filter_map(mark).collect()
}

/// Runs on IR that may or may not have been optimised, and that has no marks. Returns the
/// annotated exchanges that remain.
pub fn run<'ctx>(
    module: &Module<'ctx>,
    mut exchanges: Vec<MarkedExchange<'ctx>>,
    events: &dyn Listener<'ctx>,
) -> Vec<MarkedExchange<'ctx>> {
    exchanges.retain(|exchange| exchange.site.options.is_some());
    if exchanges.is_empty() {
        return exchanges;
    }
    for exchange in
        exchanges.iter().filter(|exchange| exchange.site.syntax == AtomicSyntax::Operator)
    {
        padding::compare_as_found(module, exchange.instruction);
    }
    let (instructions, sites): (Vec<_>, Vec<_>) =
        exchanges.into_iter().map(|exchange| (exchange.instruction, exchange.site)).unzip();
    let mut search = Search::new(module, &instructions, &sites);

    // Several loops may call one helper for their exchange.
    let mut reasons = vec![BTreeSet::new(); sites.len()];
    search.each_function(|search, function| {
        events.enter(function);
        let mut can_change = false;
        let try_out = |found: RetryLoop<'ctx>| match found.plan {
            // Raising one loop may change the verdict on the next.
            Ok(plan) => {
                rewrite::rewrite(module, &plan);
                can_change = true;
            }
            Err(reason) => {
                can_change |= found.is_withheld_update;
                found.numbers.iter().for_each(|&number| _ = reasons[number].insert(reason))
            }
        };
        let is_versioned =
            llvm::with_scratch_copy(function, |copy| search.each_loop(copy, try_out).is_versioned);
        let raise = |found: RetryLoop<'ctx>| {
            let updates = found.plan.iter().flat_map(|plan| rewrite::rewrite(module, plan));
            updates
                .zip(&found.numbers)
                .for_each(|((update, meaning), &number)| annotate(update, meaning, &sites[number]));
            let numbered = found.exchanges.iter().zip(&found.numbers);
            for (&exchange, &number) in numbered.filter(|_| found.is_withheld_update) {
                sites[number].weaken(exchange);
            }
        };
        // A function is versioned by its parameter, which its callers no longer could.
        if can_change || is_versioned && search.is_open {
            search.each_loop(function, raise).tidy();
        }
    });
    search.exposer.erase_unused_helpers();

    // Of several loops around one exchange, an update is the one that `lowering(native)` minds.
    let mut remaining = vec![];
    for (number, exchange) in search.finish() {
        let site = &sites[number];
        let options = site.options.unwrap_or_default();
        if !reasons[number].is_empty() && options.backoff == Some(true) {
            backoff_mark::set(exchange);
        }
        // A later compile may find a loop around it, and must not give that a flag's promises.
        let is_restricted = options.restrictions() != AtomicOptions::default();
        if is_restricted || inline_ptx::number(exchange).is_some() {
            Tag::Annotated.switch(exchange, true);
        }
        reasons[number].last().into_iter().for_each(|&reason| record(exchange, site, reason));
        remaining.push(MarkedExchange { instruction: exchange, site: site.clone() });
    }
    remaining
}

/// Gives a raised update the permissions that the user wrote, and no default of the target's: the
/// loop needed none.
fn annotate(raised: InstructionValue, meaning: Meaning, site: &MarkedSite) {
    // Its plan has given it the ordering and the scope that the syntax means.
    let mut site = MarkedSite { syntax: AtomicSyntax::Builtin(None), ..site.clone() };
    let options = site.options.get_or_insert_default();
    options.ignore_denormal_mode.get_or_insert(false);
    // An early exit is that test already, and at any ordering.
    if EarlyExit::of(raised).is_some() {
        options.skip_unchanged = None;
    }
    site.tag(raised);
    // `ordering(relaxed)` says nothing of the loop's loads, which the update stands for too.
    Access::of(raised).inspect(|it| it.set_ordering(join(it.ordering(), meaning.of_loads)));
}

fn record(exchange: InstructionValue, site: &MarkedSite, reason: NotRaised) {
    let text = Metadata::string(exchange.context(), &reason.to_string());
    Tag::SourceLoop.set(exchange, Some(&[text]));
    if let Some(location) = &site.location {
        metadata::set_location(exchange, location);
    }
}
