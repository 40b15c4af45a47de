//! Guesses whether two pointers are into one object, where alias analysis only says "maybe".

use std::iter;

use crate::llvm::{self, Opcode, PointerOrigin, Value};

/// The most offsets to look through.
const MAX_STEPS: usize = 16;

/// The pointer that this one is an offset from.
pub fn base(pointer: Value<'_>) -> Value<'_> {
    steps(pointer).last().unwrap_or(pointer)
}

/// Whether two pointers are offsets from one, or from pointers that are loaded from one place.
pub fn is_same_object<'ctx>(one: Value<'ctx>, other: Value<'ctx>) -> bool {
    match (base(one), base(other)) {
        (one, other) if one == other => true,
        (one, other) => matches!(
            (one.origin(), other.origin()),
            (PointerOrigin::LoadedFrom(one), PointerOrigin::LoadedFrom(other)) if one == other
        ),
    }
}

/// Whether they also go to one member of it, at any indices.
pub fn is_same_array<'ctx>(one: Value<'ctx>, other: Value<'ctx>) -> bool {
    let offsets = |pointer| {
        let is_offset = |step: &Value| step.opcode() == Some(Opcode::LLVMGetElementPtr);
        steps(pointer).filter(is_offset).collect::<Vec<_>>()
    };
    let is_alike = |(one, other): (&Value<'ctx>, &Value<'ctx>)| {
        let constants = |step: Value<'ctx>| step.operands().map(Value::as_integer);
        let both = one.as_instruction().zip(other.as_instruction());
        one == other
            || both.is_some_and(|(a, b)| llvm::same_operation(a, b))
                && constants(*one).eq(constants(*other))
    };
    let (ones, others) = (offsets(one), offsets(other));
    is_same_object(one, other)
        && ones.len() == others.len()
        && iter::zip(&ones, &others).all(is_alike)
}

fn steps(pointer: Value<'_>) -> impl Iterator<Item = Value<'_>> {
    let steps = iter::successors(Some(pointer), |step| match step.origin() {
        PointerOrigin::Derived(sources) if sources.len() == 1 => sources.first().copied(),
        _ => None,
    });
    steps.take(MAX_STEPS)
}
