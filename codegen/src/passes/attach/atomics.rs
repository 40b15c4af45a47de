//! Tells the kinds of atomic instruction apart, by what options can do to them.

use atomcc_rules::model::{NotReached, Op};
use atomcc_rules::rules::assembly::{AsmAtomic, atomic_in};
use inkwell::values::InstructionValue;

use crate::ir::convert::op_of;
use crate::ir::nvvm;
use crate::ir::processor::target_of;
use crate::ir::source::is_exchange;
use crate::llvm::{Access, Call, Effects, InstructionExt, calls_any};

/// Whether options can be attached to the instruction, or it is an atomic that they leave alone.
pub fn is_atomic(instruction: InstructionValue) -> bool {
    Access::of(instruction).is_some_and(|access| access.scope().is_some())
        || calls_any(instruction, &[nvvm::PREFIX])
        || is_exchange(instruction)
}

/// Why no option can change an atomic update. `None` for any other instruction.
pub fn unchangeable(instruction: InstructionValue) -> Option<NotReached> {
    if let Some(text) = Call::of(instruction)?.assembly() {
        let is_update = matches!(atomic_in(&text), Some(AsmAtomic::Update(..)));
        return is_update.then_some(NotReached::Assembly);
    }
    let name = calls_any(instruction, &["llvm."]).then(|| instruction.callee())??;
    let is_update = name.contains(".atomic.")
        && !name.starts_with(nvvm::PREFIX)
        && !name.starts_with("llvm.mem");
    (is_update && Effects::of(instruction).writes && !name.contains(".load"))
        .then_some(NotReached::Builtin)
}

/// Whether the restriction on the option of this name could make a difference to the instruction.
pub fn is_affected(instruction: InstructionValue, option: &str) -> bool {
    let op = Access::update(instruction)
        .map(op_of)
        .or_else(|| Some(nvvm::meaning(instruction, false)?.operation));
    let is_fixed = unchangeable(instruction).is_some();
    match option {
        "lowering" => op.is_some() || is_fixed || is_exchange(instruction),
        // A CPU's instructions work on any memory, and keep denormals.
        _ if is_fixed => target_of(instruction).is_some_and(|target| target.is_gpu()),
        "ignore_denormal_mode" => op.is_some_and(Op::is_float),
        _ => op.is_some(),
    }
}
