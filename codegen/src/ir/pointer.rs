//! The memory that a pointer really points to.

use std::iter;

use atomcc_rules::model::Space;
use atomcc_rules::rules::Target;
use inkwell::values::FunctionValue;

use crate::llvm::{self, Access, Opcode, PointerOrigin, Value};

/// How many values one search looks at, which keeps a pass over a function linear.
const BUDGET: usize = 64;

/// The most loads and offsets to compare two addresses through.
const MAX_DEPTH: usize = 6;

/// The space that the pointer's type names.
pub fn declared_space(pointer: Value, target: &dyn Target) -> Space {
    target.space(pointer.ty().address_space().unwrap_or_default())
}

/// The declared space or, for a generic pointer, the one that all its origins are in.
pub fn real_space(pointer: Value, function: FunctionValue, target: &dyn Target) -> Space {
    let declared = declared_space(pointer, target);
    if declared != Space::Generic || target.stack() == Space::Generic {
        return declared;
    }
    let in_kernel = llvm::is_kernel(function);
    let space_of = |root: Value| match (declared_space(root, target), root.origin()) {
        (Space::Generic, PointerOrigin::Stack) => target.stack(),
        (Space::Generic, PointerOrigin::Argument { by_value: false, .. }) if in_kernel => {
            Space::Global
        }
        (Space::Generic, PointerOrigin::LoadedFrom(address))
            if in_kernel && is_parameter(address) =>
        {
            Space::Global
        }
        (Space::Generic, _) if in_kernel && is_address_in_parameter(root) => Space::Global,
        (space, _) => space,
    };
    let roots = roots(pointer, |value| declared_space(value, target) != Space::Generic);
    let mut spaces = roots.into_iter().map(space_of);
    let first = spaces.next().unwrap_or(Space::Generic);
    if spaces.all(|space| space == first) { first } else { Space::Generic }
}

/// Whether the pointer is certain to point into a `constant` global.
pub fn is_constant_global(pointer: Value) -> bool {
    all_roots(pointer, |origin| matches!(origin, PointerOrigin::Global { constant: true }))
}

/// Whether the address is in a by-value argument that still holds what the host put there.
fn is_parameter(address: Value) -> bool {
    all_roots(address, |origin| {
        matches!(origin, PointerOrigin::Argument { by_value: true, read_only: true })
    })
}

/// The same for a pointer that the optimiser copies out of such an argument as an integer.
fn is_address_in_parameter(pointer: Value) -> bool {
    let is_cast = |value: Value| value.opcode() == Some(Opcode::LLVMIntToPtr);
    is_cast(pointer)
        && pointer
            .operands()
            .filter_map(Access::load)
            .any(|load| load.value().users().all(is_cast) && is_parameter(load.pointer()))
}

fn all_roots(pointer: Value, test: impl Fn(PointerOrigin) -> bool) -> bool {
    let roots = roots(pointer, |_| false);
    !roots.is_empty() && roots.into_iter().all(|root| test(root.origin()))
}

/// The values that a pointer is derived from, going no further back than those that `stop` picks.
/// Empty if there are too many to look at.
pub fn roots<'ctx>(pointer: Value<'ctx>, stop: impl Fn(Value) -> bool) -> Vec<Value<'ctx>> {
    let (mut seen, mut next, mut roots) = (vec![pointer], 0, Vec::new());
    while let Some(&value) = seen.get(next) {
        next += 1;
        match value.origin() {
            PointerOrigin::Derived(sources) if !stop(value) => {
                for source in sources {
                    if seen.len() == BUDGET {
                        return Vec::new();
                    }
                    if !seen.contains(&source) {
                        seen.push(source);
                    }
                }
            }
            _ => roots.push(value),
        }
    }
    roots
}

/// Whether the same loads and offsets lead to both. LLVM repeats them after each atomic.
pub fn are_found_alike<'ctx>(one: Value<'ctx>, other: Value<'ctx>) -> bool {
    is_found_alike(one, other, MAX_DEPTH)
}

fn is_found_alike<'ctx>(one: Value<'ctx>, other: Value<'ctx>, depth: usize) -> bool {
    let is_step = matches!(one.opcode(), Some(Opcode::LLVMLoad | Opcode::LLVMGetElementPtr));
    let both = one.as_instruction().zip(other.as_instruction()).filter(|_| is_step && depth > 0);
    one == other
        || both.is_some_and(|(first, second)| llvm::same_operation(first, second))
            && iter::zip(one.operands(), other.operands())
                .all(|(one, other)| is_found_alike(one, other, depth - 1))
}
