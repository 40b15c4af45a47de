//! What single values mean to a CAS loop.

use atomcc_rules::model::Op;
use inkwell::values::InstructionValue;

use crate::ir::processor::target_of;
use crate::llvm::{self, Access, InstructionExt, Opcode, Value};

/// Calls that mean nothing to the program.
const MARKERS: [&str; 4] =
    ["llvm.lifetime.", "llvm.instrprof.", "llvm.assume", "llvm.experimental.noalias."];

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

pub fn is_ordered(load: Access) -> bool {
    use llvm::Ordering::*;
    matches!(load.ordering(), LLVMAtomicOrderingAcquire | LLVMAtomicOrderingSequentiallyConsistent)
}

/// Whether an instruction only computes a value from its operands.
pub fn is_computation(instruction: InstructionValue) -> bool {
    llvm::is_pure(instruction) || called_operation(instruction).is_some()
}

pub fn is_marker(instruction: InstructionValue) -> bool {
    llvm::calls_any(instruction, &MARKERS)
}

pub fn operand_of(cast: Opcode, value: Value<'_>) -> Option<Value<'_>> {
    value.operands().next().filter(|_| value.opcode() == Some(cast))
}

/// The minimum or maximum that a call computes.
pub fn called_operation(call: InstructionValue) -> Option<Op> {
    let callee = call.callee()?;
    match callee.rsplit_once('.').map_or(&*callee, |(name, _type)| name) {
        "llvm.minnum" => Some(Op::FMin),
        "llvm.maxnum" => Some(Op::FMax),
        "llvm.minimum" => Some(Op::FMinimum),
        "llvm.maximum" => Some(Op::FMaximum),
        name => target_of(call)?.library_operation(name),
    }
}
