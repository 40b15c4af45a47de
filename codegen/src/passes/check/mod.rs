//! `-fatomic-check`: makes a program test its promises, by calls of `runtime/src/check/`.
//!
//! It runs before the optimiser, which could add a load or take a loop away, so it sees the same
//! program at every level. [`expose`] brings each atomic to where its use shows. [`frames`] tells the
//! runtime of the covered loops, [`atomics`] of the updates, [`calls`] of what a library does to
//! memory, and [`due`] of the places where `combine` would apply what is pending. That option then
//! goes, so every update is made at once. After inlining, [`trim`](mod@trim) makes the checks cheap.

mod atomics;
mod calls;
mod due;
mod expose;
mod frames;
mod functions;
mod interface;
mod locals;
mod numbers;
mod places;
mod promises;
mod runtime;
mod trim;

use std::collections::HashSet;

use inkwell::module::Module;
use inkwell::values::InstructionValue;

use self::due::Due;
use self::frames::{Covers, Frames};
pub use self::functions::Functions;
use self::functions::is_checked;
use self::interface::Touch;
use self::locals::Locals;
use self::places::Places;
use self::promises::Promises;
use self::runtime::Runtime;
pub use self::trim::trim;
use crate::ir::events::Listener;
use crate::ir::loop_mark;
use crate::ir::metadata::Tag;
use crate::ir::source::FrontEnd;
use crate::llvm::{self, Access, AccessKind, Builder, InstructionExt};

/// Returns whether it changed the module, which it does unless an earlier compile has.
pub fn run<'ctx>(
    module: &Module<'ctx>,
    front_end: Option<&dyn FrontEnd>,
    functions: &Functions,
    events: &dyn Listener<'ctx>,
) -> bool {
    if !runtime::start(module) {
        return false;
    }
    // Clang leaves it to this pass to say that `sqrt` and its like do not synchronise.
    llvm::run_module_passes(module, c"inferattrs");
    expose::run(module, functions);

    let builder = Builder::new(module);
    let runtime = &Runtime::new(&builder);
    let places = &Places::new(runtime, functions);
    let promises = Promises::new(module, front_end);
    let loop_hints = module.get_context().get_kind_id("llvm.loop");
    let (covers, due) = (Covers::of(module, &promises), Due::of(runtime, &promises, functions));
    for function in module.get_functions().filter(|&it| is_checked(it)).collect::<Vec<_>>() {
        events.enter(function);
        covers.prepare(function);
        let code: Vec<_> = llvm::instructions(function).collect();
        let (locals, guesses) = (Locals::of(function), atomics::guesses(&code));
        let frames = Frames::of(&covers, function);
        if covers.leads_to_update(function) {
            locals.declare(runtime, &frames);
        }
        frames.instrument(runtime);
        due.instrument_entry(function);
        for instruction in code {
            // A loop with checks may not be vectorised as its pragma asks, and LLVM would warn of that.
            instruction.attach(loop_hints, None);
            builder.move_before(instruction);
            due.instrument(instruction);
            match Access::of(instruction) {
                Some(access) if !locals.may_be_updated(access.pointer()) => {}
                Some(access) if atomics::writes(access) => {
                    atomics::instrument(access, &promises, &frames, places);
                }
                Some(access) => check_access(access, &guesses, places),
                None => calls::instrument(instruction, &locals, places),
            }
        }
    }
    // These come last, since they use the results.
    for update in llvm::module_instructions(module).filter_map(Access::update).collect::<Vec<_>>() {
        if is_checked(update.instruction().function()) {
            numbers::instrument(update, &promises, places);
        }
        Tag::Combine.set(update.instruction(), None);
    }
    places.answer_wrappers();
    loop_mark::remove_all(module);
    true
}

fn check_access<'ctx>(
    access: Access<'ctx>,
    guesses: &HashSet<InstructionValue<'ctx>>,
    places: &Places<'_, 'ctx>,
) {
    let (runtime, instruction) = (places.runtime, access.instruction());
    let touch = match access.kind() {
        AccessKind::Store => Touch::Write,
        _ if guesses.contains(&instruction) => Touch::Retry,
        _ => Touch::Read,
    };
    if let Some(size) = access.ty().stored_bytes(runtime.builder.module()) {
        runtime.access(access.pointer(), runtime.number(size), touch, places.of(instruction));
    }
}
