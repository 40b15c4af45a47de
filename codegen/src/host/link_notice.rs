//! Warns in a compile whose own command will link the result without the plugin. The driver looks
//! through the objects that exist already, but never sees these.

use std::env;

use atomcc_pragma::LINK_NOTICE;
use inkwell::module::Module;
use inkwell::values::InstructionValue;

use crate::ir::hint_node;
use crate::ir::metadata::{Tag, Tags};
use crate::llvm::{self, InstructionExt};

/// Gives the driver's notice, if there is one, for a module that is ready for the link.
pub fn give(module: &Module) {
    let Ok(notice) = env::var(LINK_NOTICE) else { return };
    if waits_for_link(module) {
        let show = || eprintln!("{}: {notice}", module.get_source_file_name().to_string_lossy());
        if notice.starts_with("error") { llvm::exit_with_failure(show) } else { show() }
    }
}

fn waits_for_link(module: &Module) -> bool {
    let (tags, hint) = (Tags::of(module.get_context()), hint_node::registered_kind(module));
    let waits = |instruction: InstructionValue| {
        hint.is_some_and(|kind| instruction.attachment(kind).is_some())
            || tags.on(instruction).any(|(tag, _)| matches!(tag, Tag::SkipUnchanged | Tag::Backoff))
    };
    // Device code has a link of its own.
    !llvm::triple(module).starts_with("amdgcn")
        && (tags.any_ours() || hint.is_some())
        && llvm::module_instructions(module).any(waits)
}
