//! What an instruction does with memory, calls included.

use inkwell::values::{AsValueRef, InstructionValue};
use llvm_sys::core::*;

use super::{Access, AccessKind, Opcode, Value};

/// The indices of the operands, or of a call's arguments, that are addresses.
pub fn address_operands(instruction: InstructionValue) -> Vec<u32> {
    if let Some(access) = Access::of(instruction) {
        return vec![(access.kind() == AccessKind::Store).into()];
    }
    let value = Value::from(instruction);
    let count = match value.opcode() {
        // SAFETY: it is a call.
        _ if is_call(instruction) => unsafe { LLVMGetNumArgOperands(instruction.as_value_ref()) },
        Some(Opcode::LLVMVAArg) => 1,
        _ => 0,
    };
    let operands = (0..count).zip(value.operands());
    operands.filter(|(_, it)| it.ty().address_space().is_some()).map(|(index, _)| index).collect()
}

/// Whether it is a `call`, an `invoke` or a `callbr`.
pub fn is_call(instruction: InstructionValue) -> bool {
    matches!(
        Value::from(instruction).opcode(),
        Some(Opcode::LLVMCall | Opcode::LLVMInvoke | Opcode::LLVMCallBr)
    )
}
