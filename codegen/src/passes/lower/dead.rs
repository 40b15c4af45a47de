//! Results that only look used. At `-O0` Clang stores each builtin's result in a temporary, and
//! some instructions exist only for an unused result.

use inkwell::values::InstructionValue;

use crate::llvm::{Access, AccessKind, InstructionExt, Opcode, Value};

/// How many uses one search looks at.
const BUDGET: u32 = 64;

/// Takes away the atomic's uses if nothing can tell, and returns whether it did.
pub fn drop_dead_uses(atomic: InstructionValue) -> bool {
    let (result, mut budget) = (Value::from(atomic), BUDGET);
    let is_dead = is_dead(result, &mut budget);
    if is_dead {
        atomic.replace_uses_with(result.ty().poison());
    }
    is_dead
}

fn is_dead(value: Value, budget: &mut u32) -> bool {
    use Opcode::*;
    value.users().all(|user| {
        spend(budget)
            && match (user.opcode(), access(user)) {
                (Some(LLVMStore), Some(store)) => {
                    !store.is_volatile() && is_unread(store.pointer(), budget)
                }
                (Some(opcode), _) => {
                    let is_arithmetic = matches!(opcode, LLVMAnd | LLVMOr | LLVMXor | LLVMFAdd);
                    let is_cast = matches!(opcode, LLVMBitCast | LLVMTrunc | LLVMZExt | LLVMSExt);
                    (is_arithmetic || is_cast) && is_dead(user, budget)
                }
                _ => false,
            }
    })
}

/// Whether `slot` is a local variable that is only stored to, or loaded for nothing.
fn is_unread(slot: Value, budget: &mut u32) -> bool {
    let is_cast = |value: Value| value.opcode() == Some(Opcode::LLVMAddrSpaceCast);
    if is_cast(slot) {
        return slot.operands().all(|source| is_unread(source, budget));
    }
    // AMDGPU reaches a local variable through a cast.
    let mut users = slot.users().flat_map(|user| -> Vec<_> {
        if is_cast(user) { user.users().map(|u| (user, u)).collect() } else { vec![(slot, user)] }
    });
    slot.opcode() == Some(Opcode::LLVMAlloca)
        && users.all(|(address, user)| {
            spend(budget)
                && access(user).is_some_and(|access| match access.kind() {
                    _ if access.is_volatile() => false,
                    AccessKind::Store => access.value() != address,
                    AccessKind::Load => is_dead(user, budget),
                    _ => false,
                })
        })
}

fn access(value: Value<'_>) -> Option<Access<'_>> {
    Access::of(value.as_instruction()?)
}

fn spend(budget: &mut u32) -> bool {
    *budget = budget.saturating_sub(1);
    *budget > 0
}
