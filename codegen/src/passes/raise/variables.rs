//! The stack slots and the earlier calls that a loop cannot be understood without.

use std::collections::HashSet;

use inkwell::values::InstructionValue;

use super::slots::slot_of;
use super::term::MAX_LEAD_IN;
use crate::llvm::{self, Access, Call, InstructionExt, Loop, Opcode, Value};

/// The calls that compute or test what the loop's variables start with. Adds to those variables the
/// temporaries that an atomic load's value passes through on the way.
pub fn lead_in_calls<'ctx>(
    body: &Loop<'ctx>,
    variables: &mut HashSet<Value<'ctx>>,
) -> Vec<InstructionValue<'ctx>> {
    let (mut wanted, mut read, mut calls) = (HashSet::new(), HashSet::new(), vec![]);
    for instruction in body.lead_in().take(MAX_LEAD_IN) {
        let value = Value::from(instruction);
        if let Some(store) = Access::store(instruction) {
            let Some(slot) = slot_of(store.pointer()) else { continue };
            let stored = store.value().as_instruction();
            if read.contains(&slot) && stored.is_some_and(|load| load.sync_scope().is_some()) {
                variables.insert(slot);
            }
            if variables.contains(&slot) {
                wanted.insert(store.value());
            }
        } else if let Some(test) = llvm::tested_value(instruction) {
            let is_variable =
                |argument| read_by(argument).is_some_and(|slot| variables.contains(&slot));
            let call = test.as_instruction().and_then(Call::of);
            wanted.extend(
                call.filter(|call| call.arguments().into_iter().any(is_variable)).map(|_| test),
            );
        } else if wanted.contains(&value) {
            wanted.extend(value.operands());
            read.extend(value.operands().filter_map(slot_of));
            calls.extend(llvm::called_function(instruction).map(|_| instruction));
        }
    }
    calls
}

/// The slots that the loop only reads, but of which one starts as a copy of another, as when it
/// compares the cell with `v` and writes `desired`.
pub fn copied_operands<'ctx>(body: &Loop<'ctx>) -> Vec<Value<'ctx>> {
    let read: HashSet<_> = body.instructions().map(Value::from).filter_map(read_by).collect();
    let stores = body.lead_in().take(MAX_LEAD_IN).filter_map(Access::store);
    let copies =
        stores.filter_map(|store| Some([slot_of(store.pointer())?, read_by(store.value())?]));
    copies.filter(|slots| slots.iter().all(|slot| read.contains(slot))).flatten().collect()
}

/// The slots that the loop compares. A rotated loop has compared them before it starts, too.
pub fn compared_operands<'ctx>(body: &Loop<'ctx>) -> Vec<Value<'ctx>> {
    let is_comparison =
        |value: &Value| matches!(value.opcode(), Some(Opcode::LLVMICmp | Opcode::LLVMFCmp));
    let comparisons = body.instructions().map(Value::from).filter(is_comparison);
    comparisons.flat_map(Value::operands).filter_map(read_by).collect()
}

fn read_by(value: Value<'_>) -> Option<Value<'_>> {
    slot_of(Access::load(value)?.pointer())
}
