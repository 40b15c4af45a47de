//! Guesses whether two pointers are into one object, where alias analysis only says "maybe".

use std::iter;

use crate::ir::pointer::roots;
use crate::llvm::{self, Opcode, PointerOrigin, Value};

/// The most offsets to look through.
const MAX_STEPS: usize = 16;

/// The most loads and offsets to compare two addresses through.
const MAX_DEPTH: usize = 6;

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
        !object.is_nothing() && others.iter().any(|&other| is_found_alike(object, other, MAX_DEPTH))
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

/// Whether the same loads and offsets lead to both. LLVM repeats them after each atomic.
fn is_found_alike<'ctx>(one: Value<'ctx>, other: Value<'ctx>, depth: usize) -> bool {
    let is_step = matches!(one.opcode(), Some(Opcode::LLVMLoad | Opcode::LLVMGetElementPtr));
    let both = one.as_instruction().zip(other.as_instruction()).filter(|_| is_step && depth > 0);
    one == other
        || both.is_some_and(|(first, second)| llvm::same_operation(first, second))
            && iter::zip(one.operands(), other.operands())
                .all(|(one, other)| is_found_alike(one, other, depth - 1))
}
