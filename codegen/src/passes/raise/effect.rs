//! What a failed attempt may do besides its exchange.

use atomcc_rules::model::NotRaised;
use inkwell::values::InstructionValue;

use super::term::{Bindings, Terms};
use super::values::is_marker;
use crate::llvm::{Access, AccessKind, InstructionExt, Value};

/// Refuses an instruction unless running it once is as good as running it in every attempt.
pub fn check_effect<'ctx>(
    terms: &mut Terms<'_, 'ctx>,
    bindings: &mut Bindings<'ctx>,
    instruction: InstructionValue<'ctx>,
) -> Result<(), NotRaised> {
    let mut operands = Value::from(instruction).operands();
    let mut varies = |value| {
        let term = terms.of(value, bindings);
        terms.varies(term)
    };
    if is_marker(instruction) && !operands.any(&mut varies) {
        return Ok(());
    }
    let is_constrained = |name: String| name.starts_with("llvm.experimental.constrained.");
    match Access::of(instruction) {
        Some(access) if access.is_volatile() => Err(NotRaised::Volatile),
        Some(load) if load.kind() == AccessKind::Load && load.scope().is_none() => Ok(()),
        Some(load) if load.kind() == AccessKind::Load && terms.is_cell(load.pointer()) => Ok(()),
        _ if instruction.sync_scope().is_some() => Err(NotRaised::OtherAtomic),
        Some(_) => Err(NotRaised::Writes),
        None if instruction.callee().is_some_and(is_constrained) => Err(NotRaised::StrictFloat),
        None => Err(NotRaised::Calls),
    }
}
