//! Cache hints: `!mem.cache_hint`, from the front end to the instruction.
//!
//! A host calls [`verify`] and [`carry`], then optimises and lowers atomics, then calls [`finish`].
//! Each returns at once for a module whose context has never met a hint.

mod attach;
mod cargo;
mod carrier;
mod decision;
mod lower;
mod node;
pub mod rules;
pub mod site;
mod verify;

use std::collections::HashSet;

use atomcc_pragma::hint::HintFormat;
use inkwell::module::Module;

pub use self::attach::attach;
pub(crate) use self::carrier::pass_to_assembly;
pub use self::decision::Decision;
pub(crate) use self::node::redeclare_format;
use crate::Diagnostic;
use crate::llvm::{self, InstructionExt};
use crate::read::Machine;

/// What [`finish`] does with the hints.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Goal {
    /// Leaves them as metadata.
    Show,
    /// Leaves them as metadata for a link, which may meet modules of the other format.
    Link,
    Lower,
}

/// The formats that a module says its hints have, or else `default`.
fn formats(module: &Module, default: HintFormat) -> Vec<HintFormat> {
    let declared = module.get_first_function().map(node::declared_formats);
    declared.filter(|it| !it.is_empty()).unwrap_or_else(|| vec![default])
}

/// Every finding about a module's hints. Here and below, `default` is the format of a module that
/// declares none; `forced` is that of any.
pub fn verify(module: &Module, forced: Option<HintFormat>, default: HintFormat) -> Vec<Diagnostic> {
    let Some(kind) = node::registered_kind(module) else { return Vec::new() };
    verify::run(module, kind, &forced.map_or_else(|| formats(module, default), |it| vec![it]))
}

/// Readies the hints for the optimiser. Returns whether it may have changed the module.
pub fn carry(module: &Module, default: HintFormat) -> bool {
    node::registered_kind(module)
        .map(|kind| carrier::load(module, kind, &formats(module, default)))
        .is_some()
}

/// Renews the carriers and, given the machine that the hints will be lowered for, aligns its
/// streaming loops. Returns whether it may have changed the module.
pub fn before_vectorisers(module: &Module, default: HintFormat, machine: Option<Machine>) -> bool {
    let has_hints = carry(module, default);
    if let Some(machine) = machine.filter(|it| has_hints && !it.unoptimized) {
        lower::align_loops(module, &machine);
    }
    has_hints
}

/// Removes the carriers, and says what became of each hint that was lowered, dropped or lost.
/// `None` if the module is as it was.
pub fn finish<'ctx>(
    module: &Module<'ctx>,
    default: HintFormat,
    machine: &Machine,
    goal: Goal,
) -> Option<Vec<Decision<'ctx>>> {
    let kind = node::registered_kind(module)?;
    let formats = &formats(module, default);
    if goal == Goal::Lower {
        lower::vectorise(module, machine);
    }
    let manifest = carrier::unload(module, formats[0]);
    let mut decisions = lower::run(module, kind, formats, machine, goal);
    decision::locate(&mut decisions, &manifest.arrived);
    decisions.extend(manifest.lost);
    if goal == Goal::Link {
        let mut instructions = module.get_functions().flat_map(llvm::instructions);
        if let Some(hinted) = instructions.find(|it| it.attachment(kind).is_some()) {
            node::declare_format(hinted.function(), formats[0]);
        }
    }
    // Unrolling and inlining make many accesses of one in the source.
    let mut seen = HashSet::new();
    decisions.retain(|it| {
        let frames = it.position.into_iter().flat_map(|at| llvm::frames(module.get_context(), at));
        let calls: Vec<_> = frames.map(|frame| (frame.line, frame.column)).collect();
        it.location.is_none() || seen.insert((Decision { position: None, ..it.clone() }, calls))
    });
    Some(decisions)
}
