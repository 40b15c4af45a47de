//! Turns the front end's marks into metadata, before any pass has seen the IR.
//!
//! [`marks`] finds each site's instructions, [`plan`] follows options and hints from there into
//! wrappers, and [`edit`] changes the IR.

mod edit;
mod hint;
mod marks;
mod plan;
mod provenance;

use atomcc_pragma::AtomicOptions;
use inkwell::module::Module;

pub use self::edit::SiteUsage;
pub use self::marks::MARK_FUNCTION;
use crate::ir::events::Listener;
use crate::ir::metadata::{self, Tags};
use crate::ir::source::{FrontEnd, MarkedExchange};
use crate::llvm::{self, Access};

/// Tags the atomics and accesses of each site, and removes every mark. Also gives the sites'
/// compare-and-exchanges, which no tag can describe.
pub fn run<'ctx>(
    module: &Module<'ctx>,
    front_end: &dyn FrontEnd,
    events: &dyn Listener<'ctx>,
) -> (SiteUsage, Vec<MarkedExchange<'ctx>>) {
    let Some(marked) = marks::take(module, front_end) else { return Default::default() };
    let plans = plan::plan(module, front_end, &marked, events);
    let (usage, exchanges) = edit::apply(module, front_end, &plans, events);
    (SiteUsage { emitted: marked.emitted, ..usage }, exchanges)
}

/// Gives `options` to every atomic that is not annotated yet.
pub fn annotate_rest(module: &Module, options: AtomicOptions) {
    let tags = Tags::of(module.get_context());
    for instruction in llvm::module_instructions(module) {
        if Access::update(instruction).is_some() && !tags.is_annotated(instruction) {
            metadata::apply(instruction, &options);
        }
    }
}
