//! What single values mean to a CAS loop.

use atomcc_rules::model::{Op, Operation, Order, Spelling};
use atomcc_rules::rules::assembly;
use inkwell::values::InstructionValue;

use super::nan_test::NanTest;
use crate::ir::clobber;
use crate::ir::processor::target_of;
use crate::ir::written::AtomicCall;
use crate::llvm::{self, Access, InstructionExt, Loop, Opcode, Value};

/// Calls that mean nothing to the program.
const MARKERS: [&str; 4] =
    ["llvm.lifetime.", "llvm.instrprof.", "llvm.assume", "llvm.experimental.noalias."];

/// Whether the value is a phi of the loop's header.
pub fn is_carried<'ctx>(body: &Loop<'ctx>, value: Value<'ctx>) -> bool {
    let block = value.as_instruction().and_then(InstructionValue::get_parent);
    block == Some(body.header()) && value.opcode() == Some(Opcode::LLVMPHI)
}

/// What a phi of the loop's header holds in the first attempt.
pub fn initial<'ctx>(body: &Loop<'ctx>, phi: Value<'ctx>) -> Option<Value<'ctx>> {
    let mut inputs = llvm::phi_inputs(phi);
    inputs.retain(|&(_, from)| !body.has_block(from));
    if let ([(value, _)], true) = (&inputs[..], is_carried(body, phi)) {
        Some(*value)
    } else {
        None
    }
}

pub fn is_ordered(load: Access) -> bool {
    use llvm::Ordering::*;
    matches!(load.ordering(), LLVMAtomicOrderingAcquire | LLVMAtomicOrderingSequentiallyConsistent)
}

/// The address of a relaxed read that is no `load`: an `or` or an `add` of 0, or PTX's `ld`.
pub fn read_in_disguise(instruction: InstructionValue<'_>) -> Option<Value<'_>> {
    if let Some(update) = Access::update(instruction) {
        let is_read = matches!(update.operation(), "or" | "add")
            && update.value().is_zero()
            && update.ordering() == llvm::Ordering::LLVMAtomicOrderingMonotonic
            && !update.is_volatile();
        return is_read.then(|| update.pointer());
    }
    let call = AtomicCall::of(instruction).filter(|call| call.spelling == Spelling::Assembly)?;
    let [read] = call.atomics[..] else { return None };
    let is_read = (read.operation, read.ordering) == (Operation::Load, Some(Order::Relaxed))
        && assembly::is_plain_ptx_load(&call.call.assembly()?);
    call.address(&read).filter(|_| is_read)
}

/// Whether an instruction only computes a value from its operands.
pub fn is_computation(instruction: InstructionValue) -> bool {
    llvm::is_pure(instruction)
        || called_operation(instruction).is_some()
        || NanTest::of(instruction).is_some()
}

/// Assembly that says it only computes, as CUDA's `__hadd` does.
pub fn is_arithmetic_assembly(instruction: InstructionValue) -> bool {
    llvm::is_pure_assembly(instruction) && AtomicCall::of(instruction).is_none()
}

pub fn is_marker(instruction: InstructionValue) -> bool {
    llvm::calls_any(instruction, &MARKERS) || clobber::is_clobber(instruction)
}

pub fn operand_of(cast: Opcode, value: Value<'_>) -> Option<Value<'_>> {
    value.operands().next().filter(|_| value.opcode() == Some(cast))
}

/// The minimum or maximum that a call computes.
pub fn called_operation(call: InstructionValue) -> Option<Op> {
    let callee = call.callee()?;
    match callee.rsplit_once('.').map_or(&*callee, |(name, _type)| name) {
        "llvm.smin" => Some(Op::Min),
        "llvm.smax" => Some(Op::Max),
        "llvm.umin" => Some(Op::UMin),
        "llvm.umax" => Some(Op::UMax),
        "llvm.minnum" => Some(Op::FMin),
        "llvm.maxnum" => Some(Op::FMax),
        "llvm.minimum" => Some(Op::FMinimum),
        "llvm.maximum" => Some(Op::FMaximum),
        name => target_of(call)?.library_operation(name),
    }
}
