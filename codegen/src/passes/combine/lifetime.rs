//! Objects that a loop itself makes or frees, which cannot outlive it as `reduction` promises. Under
//! `reach(calls)` a helper's own counters are such, and the user may never have seen them.

use std::collections::HashSet;

use inkwell::values::InstructionValue;

use super::nest::{LoopId, Nest};
use super::object::base;
use crate::ir::pointer::roots;
use crate::llvm::{self, PointerOrigin, Value};

/// What ends the life of the object that it is given.
const ENDS: &[&str] = &["llvm.lifetime.", "free", "realloc", "munmap", "_Zdl", "_Zda"];

/// Whether the pointer may be into such an object, or be kept in one, as a local vector's is.
pub fn is_short_lived<'ctx>(nest: &Nest<'_, 'ctx>, id: LoopId, pointer: Value<'ctx>) -> bool {
    let calls = nest.hazards(id).iter().map(|&(instruction, _)| instruction);
    let ends = calls.filter(|&call| llvm::calls_any(call, ENDS));
    let ended: HashSet<_> =
        ends.flat_map(|call| Value::from(call).operands()).flat_map(objects).collect();
    let is_made_here = |at: InstructionValue<'ctx>| match Value::from(at).is_alloca() {
        // Clang does not say how long a variable lives if a `goto` can pass it.
        true => nest.holds(id, at) || !Value::from(at).users().any(is_lifetime_marker),
        // Any function that returns a pointer may be an allocator.
        false => nest.holds(id, at) && llvm::is_call(at) && !llvm::calls_any(at, &["llvm."]),
    };
    let (mut pending, mut met) = (objects(pointer), HashSet::new());
    while let Some(object) = pending.pop() {
        if ended.contains(&object) || object.as_instruction().is_some_and(is_made_here) {
            return true;
        }
        if let PointerOrigin::LoadedFrom(holder) = object.origin()
            && met.insert(object)
        {
            pending.extend(objects(holder));
        }
    }
    false
}

fn is_lifetime_marker(user: Value) -> bool {
    user.as_instruction().is_some_and(|call| llvm::calls_any(call, &["llvm.lifetime."]))
}

/// The objects that a value may point into. A null pointer is into none.
fn objects(value: Value<'_>) -> Vec<Value<'_>> {
    if value.ty().address_space().is_none() {
        return vec![];
    }
    let mut found = roots(value, |_| false);
    found.push(base(value));
    found.retain(|&object| object != value.ty().null());
    found
}
