//! Tells a CAS loop from a loop that merely holds a CAS, and an update from a wait.

use std::collections::HashSet;

use inkwell::values::InstructionValue;

use crate::llvm::{self, Access, AccessKind, Loop, Opcode, Value};

/// Whether the outcome of one of the exchanges decides if the loop goes round again.
pub fn is_retried<'ctx>(body: &Loop<'ctx>, exchanges: &[InstructionValue<'ctx>]) -> bool {
    let mut pending: Vec<_> = exchanges.iter().copied().map(Value::from).collect();
    let (mut reached, mut branched) = (HashSet::new(), false);
    while let Some(value) = pending.pop() {
        let Some(instruction) = value.as_instruction() else { continue };
        if !body.defines(value) || !reached.insert(value) {
            continue;
        }
        pending.extend(value.users());
        let successors = llvm::successors(instruction);
        if successors.iter().any(|&block| !body.has_block(block)) {
            return true;
        }
        // `&&`, and a `break` past a variable, pass a branch's outcome on as a phi of constants.
        if !successors.is_empty() && !std::mem::replace(&mut branched, true) {
            let later = body.instructions().filter(|inst| inst.get_parent() != Some(body.header()));
            pending.extend(later.map(Value::from).filter(|&value| is_flag(value)));
        }
    }
    false
}

/// Whether the loop gets what the exchange expects from the cell itself.
pub fn is_update<'ctx>(
    body: &Loop<'ctx>,
    exchange: Access<'ctx>,
    mut same_address: impl FnMut(Value<'ctx>, Value<'ctx>) -> bool,
) -> bool {
    let accesses: Vec<_> = body.instructions().filter_map(Access::of).collect();
    let (mut pending, mut met) = (vec![exchange.value()], HashSet::new());
    while let Some(value) = pending.pop() {
        if !body.defines(value) || !met.insert(value) {
            continue;
        }
        match value.as_instruction().and_then(Access::of) {
            Some(read) if same_address(read.pointer(), exchange.pointer()) => return true,
            Some(read) => {
                let stores = accesses.iter().filter(|access| access.kind() == AccessKind::Store);
                let fills = stores.filter(|store| same_address(store.pointer(), read.pointer()));
                pending.extend(fills.copied().map(Access::value));
            }
            None => pending.extend(value.operands()),
        }
    }
    false
}

fn is_flag(value: Value) -> bool {
    value.opcode() == Some(Opcode::LLVMPHI) && value.operands().any(|v| v.as_integer().is_some())
}
