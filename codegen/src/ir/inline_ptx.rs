//! The mark of an atomic instruction that stands for inline PTX, while options are attached.

use inkwell::module::Module;
use inkwell::values::InstructionValue;

use crate::llvm::{self, InstructionExt};

/// Its operand numbers the PTX. Copying, inlining and raising all keep it.
const KIND: &str = "atomcc-ptx.number";

pub fn set_number(atomic: InstructionValue, number: usize) {
    atomic.attach_integer(KIND, number as u32);
}

/// Whether any PTX has been converted in this module, if only for a while.
pub fn was_converted(module: &Module) -> bool {
    llvm::metadata_kinds(module.get_context()).iter().any(|name| name == KIND)
}

pub fn number(atomic: InstructionValue) -> Option<usize> {
    atomic.sync_scope().and_then(|_| atomic.attached_integer(KIND))
}

pub fn clear_number(instruction: InstructionValue) {
    instruction.attach(instruction.context().get_kind_id(KIND), None);
}
