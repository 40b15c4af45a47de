//! The mark of an atomic instruction that stands for inline PTX, while options are attached.

use inkwell::values::InstructionValue;

use crate::llvm::InstructionExt;

/// Its operand numbers the PTX. Copying, inlining and raising all keep it.
const KIND: &str = "atomcc-ptx.number";

pub fn set_number(atomic: InstructionValue, number: usize) {
    atomic.attach_integer(KIND, number as u32);
}

pub fn number(atomic: InstructionValue) -> Option<usize> {
    atomic.sync_scope().and_then(|_| atomic.attached_integer(KIND))
}

pub fn clear_number(instruction: InstructionValue) {
    instruction.attach(instruction.context().get_kind_id(KIND), None);
}
