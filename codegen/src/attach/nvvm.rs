//! CUDA's `_block` and `_system` atomics, which Clang writes as calls that no option could affect.

use inkwell::module::Module;
use inkwell::values::InstructionValue;

use crate::llvm::{Builder, Call, InstructionExt, Ordered, Ordering, RmwOp, Shape, Value};
use crate::metadata::Tag;
use crate::{Scope, metadata};

/// What the names of those calls start with. The rest is `OPERATION.gen.TYPE.SCOPE`.
pub const PREFIX: &str = "llvm.nvvm.atomic.";

/// The update that such a call means.
pub struct Meaning<'ctx> {
    pub operation: RmwOp,
    pub pointer: Value<'ctx>,
    pub operand: Value<'ctx>,
    pub scope: Scope,
}

/// `None` for a compare-and-swap, and for any other instruction.
pub fn meaning(call: InstructionValue<'_>, is_unsigned: bool) -> Option<Meaning<'_>> {
    use RmwOp::*;
    let name = call.callee()?;
    let words: Vec<_> = name.strip_prefix(PREFIX)?.split('.').collect();
    let [pointer, operand] = Call::of(call)?.arguments()[..] else { return None };
    let operation = match (words[0], is_unsigned) {
        ("add", _) if operand.ty().shape() != Shape::Integer => LLVMAtomicRMWBinOpFAdd,
        ("add", _) => LLVMAtomicRMWBinOpAdd,
        ("exch", _) => LLVMAtomicRMWBinOpXchg,
        ("and", _) => LLVMAtomicRMWBinOpAnd,
        ("or", _) => LLVMAtomicRMWBinOpOr,
        ("xor", _) => LLVMAtomicRMWBinOpXor,
        ("inc", _) => LLVMAtomicRMWBinOpUIncWrap,
        ("dec", _) => LLVMAtomicRMWBinOpUDecWrap,
        ("max", false) => LLVMAtomicRMWBinOpMax,
        ("min", false) => LLVMAtomicRMWBinOpMin,
        ("max", true) => LLVMAtomicRMWBinOpUMax,
        ("min", true) => LLVMAtomicRMWBinOpUMin,
        _ => return None,
    };
    let scope = if words.contains(&"cta") { Scope::Workgroup } else { Scope::System };
    Some(Meaning { operation, pointer, operand, scope })
}

/// Puts the `atomicrmw` that such a call means in its place. A compare-and-swap stays a call.
pub fn to_update<'ctx>(
    module: &Module<'ctx>,
    call: InstructionValue<'ctx>,
    is_unsigned: bool,
) -> Option<InstructionValue<'ctx>> {
    let Meaning { operation, pointer, operand, scope } = meaning(call, is_unsigned)?;
    let builder = Builder::new(module);
    builder.move_before(call);
    let at = Ordered {
        pointer,
        alignment: (operand.ty().bits(module) / 8) as u32,
        ordering: Ordering::LLVMAtomicOrderingMonotonic,
        scope: crate::llvm::sync_scope_id(module.get_context(), ""),
        volatile: false,
    };
    let update = builder.update(at, operation, operand);
    metadata::restore_scope(update, scope);
    // The backend would drop that scope, so the update is ours to lower, whatever its options.
    Tag::Annotated.set(update, Some(&[]));
    call.replace_with(update.into());
    Some(update)
}
