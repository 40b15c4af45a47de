//! `-fatomic-profile`: gives each update and compare-exchange a probe, for `runtime/src/profile/`.
//!
//! It runs after the optimiser, so the program that is measured is the one that would have run.
//! [`expose`] brings each atomic into the function of the user's line. [`describe`] says what it is,
//! and [`covering`] where `combine` would gather it. [`counters`] builds the code, around the
//! atomic as it is. Once that is lowered, [`failures`] counts the attempts that fail.

mod counters;
mod covering;
mod describe;
mod expose;
mod failures;
mod gathering;
mod nests;
mod shadow;
mod signals;
mod target;
mod touches;
mod unit;

use inkwell::module::Module;
use inkwell::values::FunctionValue;

use self::counters::Instrumenter;
pub use self::counters::Region;
use self::describe::Describer;
pub use self::failures::count as count_failures;
use self::target::Target;
use crate::ir::events::Listener;
use crate::ir::gathered::History;
use crate::ir::metadata::{Tag, Tags};
use crate::ir::reader::{Machine, Reader};
use crate::ir::{routine, runtime};
use crate::llvm::{self, Access, Builder, LoopInfo};

/// Just before `combine`: notes what that pass knows of each update.
pub fn prepare(module: &Module) {
    let tags = Tags::of(module.get_context());
    for function in module.get_functions().filter(|&function| is_profiled(function)) {
        let mut loops = None;
        for update in llvm::instructions(function).filter(|&at| Access::update(at).is_some()) {
            if tags.on(update).any(|(tag, _)| tag == Tag::Combine) {
                History::Covered.set(update);
            } else if loops.get_or_insert_with(|| LoopInfo::of(function)).around(update).is_some() {
                History::Considered.set(update);
            }
        }
    }
}

/// Gives the code that each atomic's probe encloses.
pub fn run<'ctx>(
    module: &Module<'ctx>,
    machine: &Machine,
    events: &dyn Listener<'ctx>,
) -> Vec<Region<'ctx>> {
    // A program with no atomics writes a profile too.
    if !runtime::start(module, "__atomcc_profile_start") {
        return vec![];
    }
    signals::follow(module);
    expose::run(module, events);

    let mut describer = Describer::new(Reader::new(module, machine), events);
    let functions = module.get_functions().filter(|&function| is_profiled(function));
    let targets = functions.map(|function| Target::all(function).collect::<Vec<_>>());
    let plans: Vec<_> = targets.flat_map(|targets| describer.plan_all(&targets)).collect();
    if plans.is_empty() {
        return vec![];
    }

    let (builder, table) = (Builder::new(module), describer.table);
    let mut instrumenter = Instrumenter::new(&builder, &table.probes);
    table.entries.iter().for_each(|entry| instrumenter.count_entry(entry));
    // Last first: splitting a block then moves only what lies between two atomics.
    plans.iter().rev().filter_map(|plan| instrumenter.instrument(plan)).collect()
}

/// The routines of `combine` serve many lines.
fn is_profiled(function: FunctionValue) -> bool {
    let refuses = ["naked", "noprofile"].iter().any(|name| llvm::has_attribute(function, name));
    !refuses && !routine::is_routine(function)
}
