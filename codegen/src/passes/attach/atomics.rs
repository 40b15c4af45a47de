//! Tells the kinds of atomic instruction apart, by what options can do to them.

use atomcc_pragma::{Setting, Threads};
use atomcc_rules::model::{NotReached, Op, Spelling};
use inkwell::values::InstructionValue;

use crate::ir::convert::op_of;
use crate::ir::nvvm;
use crate::ir::processor::target_of;
use crate::ir::source::is_exchange;
use crate::ir::thread_scope;
use crate::ir::written::AtomicCall;
use crate::llvm::{Access, calls_any};

/// Whether options can be attached to the instruction, or it is an atomic that they leave alone.
pub fn is_atomic(instruction: InstructionValue) -> bool {
    Access::of(instruction).is_some_and(|access| access.scope().is_some())
        || calls_any(instruction, &[nvvm::PREFIX])
        || is_exchange(instruction)
}

/// Why no option can change an atomic update. `None` for any other instruction.
pub fn unchangeable(instruction: InstructionValue) -> Option<NotReached> {
    let call = AtomicCall::of(instruction).filter(|call| call.update().is_some())?;
    match call.spelling {
        Spelling::Assembly => Some(NotReached::Assembly),
        Spelling::Builtin if !calls_any(instruction, &[nvvm::PREFIX]) => Some(NotReached::Builtin),
        _ => None,
    }
}

/// Whether a restriction could make a difference to the instruction.
pub fn is_affected(instruction: InstructionValue, (option, value): Setting) -> bool {
    let op = Access::update(instruction)
        .map(op_of)
        .or_else(|| Some(nvvm::meaning(instruction, false)?.operation));
    let is_fixed = unchangeable(instruction).is_some();
    match option {
        "lowering" => op.is_some() || is_fixed || is_exchange(instruction),
        "scope" => Threads::named(value)
            .is_some_and(|threads| thread_scope::is_narrower(instruction, None, threads)),
        // A CPU's instructions work on any memory, and keep denormals.
        _ if is_fixed => target_of(instruction).is_some_and(|target| target.is_gpu()),
        "ignore_denormal_mode" => op.is_some_and(Op::is_float),
        _ => op.is_some(),
    }
}
