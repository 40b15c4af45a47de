//! Lets inline PTX that is one `atom` or `red` follow the options.
//!
//! Whether an option changes such an atomic is known only once the options are attached and the
//! loops are raised, and those passes read instructions. So [`convert`] first puts an `atomicrmw` or
//! a `cmpxchg` in the place of each, and [`settle`] puts the PTX back wherever nothing came of that.
//! Before either, [`dispatch`] gathers what libcu++ spreads over several functions.

mod change;
mod dispatch;
mod fallback;
mod statement;

use std::collections::HashSet;

use atomcc_rules::rules::Arch;
use inkwell::module::Module;
use inkwell::values::{FunctionValue, InstructionValue};

pub use self::dispatch::flatten;
pub use self::fallback::drop_unreachable;
pub use self::statement::Converted;
use crate::ir::metadata::{Tag, Tags};
use crate::ir::{backoff_mark, inline_ptx, processor};
use crate::llvm::{self, Builder, InstructionExt};

pub fn applies_to(module: &Module) -> bool {
    processor::arch(&llvm::triple(module)) == Some(Arch::Nvptx)
}

/// In the `dispatching` functions, a fence is part of the atom that follows it.
pub fn convert<'ctx>(
    module: &Module<'ctx>,
    dispatching: &HashSet<FunctionValue<'ctx>>,
) -> Vec<Converted<'ctx>> {
    let (builder, tags) = (Builder::new(module), Tags::of(module.get_context()));
    // An earlier compile has settled one that is annotated.
    let is_new = |&call: &_| statement::atom_in(call).is_some() && !tags.is_annotated(call);
    let mut converted = vec![];
    for call in llvm::module_instructions(module).filter(is_new).collect::<Vec<_>>() {
        let may_take_fence = dispatching.contains(&call.function());
        if let Some((atomic, original)) = Converted::of(&builder, call, may_take_fence) {
            inline_ptx::set_number(atomic, converted.len());
            converted.push(original);
        }
    }
    converted
}

/// Tells the exchanges that stand for PTX, and whose loops `raise` has left. Once they are assembly
/// again, nothing can read those loops.
pub fn is_judged(module: &Module) -> impl Fn(InstructionValue) -> bool {
    let tags = Tags::of(module.get_context());
    move |exchange| {
        inline_ptx::number(exchange).is_some()
            && tags.on(exchange).any(|(tag, _)| tag == Tag::SourceLoop)
    }
}

pub fn settle<'ctx>(module: &Module<'ctx>, converted: &[Converted<'ctx>]) {
    let (builder, tags) = (Builder::new(module), Tags::of(module.get_context()));
    let backoff = backoff_mark::kind(module);
    let numbered = |atomic| Some((atomic, &converted[inline_ptx::number(atomic)?]));
    for (atomic, original) in
        llvm::module_instructions(module).filter_map(numbered).collect::<Vec<_>>()
    {
        inline_ptx::clear_number(atomic);
        let waits = backoff.is_some_and(|mark| atomic.attachment(mark).is_some());
        match waits || change::is_changed(atomic, &original.atom, &tags) {
            true => original.keep(&builder, atomic),
            false => original.restore(&builder, atomic),
        }
    }
}
