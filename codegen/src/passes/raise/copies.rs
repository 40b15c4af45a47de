//! Values that only pass on another's bits.

use crate::llvm::{InstructionExt, Opcode, Value};

/// The value that first had these bits.
pub fn source(mut value: Value<'_>) -> Value<'_> {
    while let Some(earlier) = copied(value) {
        value = earlier;
    }
    value
}

/// The operand whose bits an instruction passes on.
pub fn copied(value: Value<'_>) -> Option<Value<'_>> {
    let first = value.operands().next()?;
    let is_copy = match value.opcode()? {
        Opcode::LLVMBitCast => true,
        Opcode::LLVMPHI => first != value && value.operands().all(|input| input == first),
        _ => value.as_instruction()?.callee()?.starts_with("llvm.expect."),
    };
    is_copy.then_some(first)
}
