//! What `-fatomic=` gives an atomic that has no site of its own.

use atomcc_pragma::AtomicOptions;
use inkwell::values::InstructionValue;

use super::calls::source_name;
use crate::ir::inline_ptx;
use crate::ir::source::{FrontEnd, FunctionKind};
use crate::llvm::{Call, InstructionExt};

/// `unsited` may lack the flag's promises, for a device library's sake. Assembly in the source gets all.
pub fn flag_options(
    atomic: InstructionValue,
    unsited: AtomicOptions,
    front_end: Option<&dyn FrontEnd>,
) -> AtomicOptions {
    let is_assembly = || {
        inline_ptx::number(atomic).is_some() || Call::of(atomic).and_then(Call::assembly).is_some()
    };
    let is_in_source = |front_end: &&dyn FrontEnd| {
        front_end.function_kind(&source_name(atomic.function())) != FunctionKind::Library
    };
    front_end.filter(|_| is_assembly()).filter(is_in_source).map_or(unsited, FrontEnd::flag_options)
}
