//! From an update's address to its private array, and its place there.

use std::iter;

use crate::llvm::{self, Builder, InstructionExt, Metadata, Opcode, Value};

/// How many steps of an address's computation are followed.
const MAX_DEPTH: usize = 6;

/// The address, and then each pointer that the last is an offset from.
fn steps(address: Value<'_>) -> impl Iterator<Item = Value<'_>> {
    let is_offset = |pointer: &Value| {
        pointer.opcode() == Some(Opcode::LLVMGetElementPtr) && pointer.as_instruction().is_some()
    };
    let base = move |pointer: &_| Some(*pointer).filter(is_offset)?.operands().next();
    iter::successors(Some(address), base).take(MAX_DEPTH)
}

/// Whether two values are computed alike. The atomics kept LLVM from merging the loads of a pointer.
/// A wrong answer costs only speed.
pub fn looks_same<'ctx>(one: Value<'ctx>, other: Value<'ctx>) -> bool {
    fn within<'ctx>(depth: usize, one: Value<'ctx>, other: Value<'ctx>) -> bool {
        let are_alike = |(first, second)| {
            llvm::same_operation(first, second)
                && one.operands().zip(other.operands()).all(|(a, b)| within(depth - 1, a, b))
        };
        one == other
            || depth > 0
                && one.opcode() != Some(Opcode::LLVMPHI)
                && one.as_instruction().zip(other.as_instruction()).is_some_and(are_alike)
    }
    within(MAX_DEPTH, one, other)
}

/// Builds `address - base` as `(object - base) + index`, so that the subtraction leaves the loop.
pub fn from_base<'ctx>(
    builder: &Builder<'_, 'ctx>,
    base: Value<'ctx>,
    address: Value<'ctx>,
) -> Value<'ctx> {
    let mut steps: Vec<_> = steps(address).collect();
    let object = builder.cast(Opcode::LLVMPtrToInt, steps.pop().expect("a first"), base.ty());
    let start = builder.binary(Opcode::LLVMSub, object, base);
    let start = builder.cast(Opcode::LLVMIntToPtr, start, address.ty());
    let offset =
        steps.iter().rev().filter_map(|step| step.as_instruction()).fold(start, |from, step| {
            let copy = Value::from(builder.clone_instruction(step));
            copy.set_operand(0, from);
            copy.allow_wrapping()
        });
    builder.cast(Opcode::LLVMPtrToInt, offset, base.ty())
}

/// The operands of a `!tbaa` tag that aliases none of the function's own, if it has any. With it, a
/// store to a private array does not keep the user's loads in the loop.
pub fn private_type<'ctx>(builder: &Builder<'_, 'ctx>) -> Option<[Metadata<'ctx>; 3]> {
    let context = builder.context();
    let kind = context.get_kind_id("tbaa");
    let tag = llvm::instructions(builder.function()).find_map(|it| it.attachment(kind))?;
    // A scalar type is a name, its parent and an offset. The root is a name alone.
    let parent = |ty: &Metadata<'ctx>| match ty.operands()?[..] {
        [name, parent, _] => name.as_string().and(Some(parent)),
        _ => None,
    };
    let root = iter::successors(tag.operands()?.get(1).copied(), parent).take(64).last()?;
    let zero = Metadata::sized_integer(context, 64, 0);
    let own = Metadata::node(context, &[Metadata::string(context, "atomcc array"), root, zero]);
    (root.operands()?.len() == 1).then_some([own, own, zero])
}
