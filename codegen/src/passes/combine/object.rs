//! Guesses whether two pointers are into one object, where alias analysis only says "maybe".

use std::iter;

use crate::ir::pointer::{are_found_alike, roots};
use crate::llvm::{Opcode, PointerOrigin, Value};

/// The most offsets to look through.
const MAX_STEPS: usize = 16;

/// The pointer that this one is an offset from.
pub fn base(pointer: Value<'_>) -> Value<'_> {
    let steps = iter::successors(Some(pointer), |step| match step.origin() {
        PointerOrigin::Derived(sources) if sources.len() == 1 => sources.first().copied(),
        _ => None,
    });
    steps.take(MAX_STEPS).last().unwrap_or(pointer)
}

/// The pointers that a value may be an offset from, as an iterator is from its start. Empty if it is
/// no pointer, or there are too many.
pub fn objects(value: Value<'_>) -> Vec<Value<'_>> {
    value.ty().address_space().map(|_| roots(value, |_| false)).unwrap_or_default()
}

/// Whether two pointers may be offsets from one, or from pointers that are loaded from one place.
pub fn is_same_object<'ctx>(one: Value<'ctx>, other: Value<'ctx>) -> bool {
    let others = objects(other);
    let is_shared = |object: Value<'ctx>| {
        !object.is_nothing() && others.iter().any(|&other| are_found_alike(object, other))
    };
    base(one) == base(other) || objects(one).into_iter().any(is_shared)
}

/// Whether an iterator is compared with a pointer into the other's object. One that runs backwards
/// starts from a vector's end, which is loaded from another place than its start.
pub fn runs_to<'ctx>(iterator: Value<'ctx>, other: Value<'ctx>) -> bool {
    let tests = [iterator, base(iterator)].into_iter().filter(|it| it.as_instruction().is_some());
    let tests = tests.flat_map(Value::users).filter(|user| user.opcode() == Some(Opcode::LLVMICmp));
    tests.flat_map(Value::operands).any(|end| is_same_object(end, other))
}
