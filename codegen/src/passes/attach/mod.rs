//! Turns the front end's marks into metadata, before any pass has seen the IR.
//!
//! [`marks`] finds each site's instructions, [`plan`] follows options and hints from there into the
//! functions that are called, and [`edit`] changes the IR. [`lambdas`] then marks the loops that call
//! a lambda under `combine(reduction)`.

mod arguments;
mod atomics;
mod calls;
mod context;
mod edit;
mod flag;
mod hint;
mod lambdas;
mod marks;
mod missed;
mod plan;
mod provenance;
mod scope;
mod synchronisation;
mod usage;
mod worklist;

use atomcc_pragma::AtomicOptions;
use atomcc_rules::model::{Event, Severity};
use inkwell::module::Module;

use self::atomics::{is_affected, unchangeable};
use self::calls::CallGraph;
pub use self::flag::flag_options;
pub use self::marks::{MARK_FUNCTION, functions_with_pragmas, mark_function, marked_functions};
pub use self::usage::{SiteUsage, Unreached};
use crate::ir::events::{Code, Listener};
use crate::ir::metadata::{self, Tags};
use crate::ir::source::{FrontEnd, MarkedExchange, locate_call};
use crate::ir::written::may_not_be_native;
use crate::llvm::{self, Access};

/// Tags the atomics and accesses of each site, and removes every mark. Also gives the sites'
/// compare-and-exchanges, which no tag can describe.
pub fn run<'ctx>(
    module: &Module<'ctx>,
    front_end: &dyn FrontEnd,
    command_line: Option<AtomicOptions>,
    events: &dyn Listener<'ctx>,
) -> (SiteUsage, Vec<MarkedExchange<'ctx>>) {
    if !front_end.has_options() {
        return Default::default();
    }
    let marked = marks::take(module, front_end).unwrap_or_default();
    let (plans, mut usage) =
        plan::plan(module, &CallGraph::new(module, front_end, &marked), &marked, events);
    let mut covers = Default::default();
    let exchanges =
        edit::apply(module, front_end, &plans, command_line, &mut usage, &mut covers, events);
    lambdas::mark_callers(module, &CallGraph::new(module, front_end, &Default::default()), &covers);
    (SiteUsage { emitted: marked.emitted, ..usage }, exchanges)
}

/// Gives `options` to every atomic that is not annotated yet, and warns once if one cannot take them.
pub fn annotate_rest<'ctx>(
    module: &Module<'ctx>,
    options: AtomicOptions,
    front_end: Option<&dyn FrontEnd>,
    events: &dyn Listener<'ctx>,
) {
    let locate = |call| locate_call(call, front_end.filter(|_| llvm::is_call(call))?);
    let tags = Tags::of(module.get_context());
    let mut unwarned = Vec::from_iter(options.restrictions().without_native().settings());
    for instruction in llvm::module_instructions(module) {
        let options = flag_options(instruction, options, front_end);
        if options.wants_native()
            && may_not_be_native(instruction, module)
            && !tags.is_annotated(instruction)
        {
            metadata::set_native(instruction, true);
            locate(instruction).iter().for_each(|at| metadata::set_location(instruction, at));
        }
        if Access::update(instruction).is_some() && !tags.is_annotated(instruction) {
            metadata::apply(instruction, &options);
        } else if !unwarned.is_empty()
            && let Some(why) = unchangeable(instruction)
            && let Some((name, value)) =
                unwarned.iter().find(|&&setting| is_affected(instruction, setting))
        {
            let (place, cure) = why.explain();
            let message =
                format!("'-fatomic={name}:{value}' does not reach an atomic {place}; {cure}");
            let code = Code::of(instruction);
            let code =
                Code { location: code.location.clone().or_else(|| locate(instruction)), ..code };
            events.notify(code, Event::Diagnostic(Severity::NewWarning, &message));
            unwarned.clear();
        }
    }
}
