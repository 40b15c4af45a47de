//! Lowers cache hints: `!mem.cache_hint`, from its carriers to the instruction.
//!
//! Each entry returns at once for a module whose context has never met a hint.

mod copy;
mod decision;
mod dependency;
mod fence;
mod lower;
mod peel;
mod ptx;
mod split;
mod stream;
mod sve;
mod vectorise;

use atomcc_pragma::hint::HintFormat;
use inkwell::module::Module;

pub use self::lower::Goal;
pub use self::peel::align_loops;
pub use self::split::split_copies;
use crate::ir::events::Listener;
use crate::ir::reader::{Machine, Reader};
use crate::ir::{hint_manifest, hint_node};
use crate::llvm::{self, InstructionExt};

/// Removes the carriers, and tells what became of each hint that was lowered, dropped or lost.
/// `default` is the format of a module that declares none. Returns whether the module may have hints.
pub fn run<'ctx>(
    module: &Module<'ctx>,
    machine: &Machine,
    default: HintFormat,
    goal: Goal,
    events: &dyn Listener<'ctx>,
) -> bool {
    let Some(kind) = hint_node::registered_kind(module) else { return false };
    let formats = &hint_node::formats(module, default);
    if goal == Goal::Lower {
        vectorise::run(module, machine);
    }
    let manifest = hint_manifest::restore(module, formats[0]);
    let decisions = lower::lower(Reader::new(module, machine), kind, formats, goal, events);
    if goal == Goal::Link
        && let Some(hinted) =
            llvm::module_instructions(module).find(|inst| inst.attachment(kind).is_some())
    {
        hint_node::declare_format(hinted.function(), formats[0]);
    }
    if events.wants_decisions() {
        decision::tell(module, decisions, &manifest, events);
    }
    true
}
