//! CUDA's `_block` and `_system` atomics, which Clang writes as calls that no option could affect.

use atomcc_rules::model::{Op, Scope};
use inkwell::module::Module;
use inkwell::values::InstructionValue;

use super::metadata::Tag;
use super::thread_scope;
use crate::llvm::{self, Builder, Call, InstructionExt, MemOperand, Ordering, Shape, Value};

/// What the names of those calls start with. The rest is `OPERATION.gen.TYPE.SCOPE`.
pub const PREFIX: &str = "llvm.nvvm.atomic.";

/// The update that such a call means.
pub struct NvvmUpdate<'ctx> {
    pub operation: Op,
    pub pointer: Value<'ctx>,
    pub operand: Value<'ctx>,
    pub scope: Scope,
}

/// `None` for a compare-and-swap, and for any other instruction.
pub fn meaning(call: InstructionValue<'_>, is_unsigned: bool) -> Option<NvvmUpdate<'_>> {
    let name = call.callee()?;
    let words: Vec<_> = name.strip_prefix(PREFIX)?.split('.').collect();
    let [pointer, operand] = Call::of(call)?.arguments()[..] else { return None };
    let operation = match (words[0], is_unsigned) {
        ("add", _) if operand.ty().shape() != Shape::Integer => Op::FAdd,
        ("add", _) => Op::Add,
        ("exch", _) => Op::Xchg,
        ("and", _) => Op::And,
        ("or", _) => Op::Or,
        ("xor", _) => Op::Xor,
        ("inc", _) => Op::UIncWrap,
        ("dec", _) => Op::UDecWrap,
        ("max", false) => Op::Max,
        ("min", false) => Op::Min,
        ("max", true) => Op::UMax,
        ("min", true) => Op::UMin,
        _ => return None,
    };
    let scope = if words.contains(&"cta") { Scope::Workgroup } else { Scope::System };
    Some(NvvmUpdate { operation, pointer, operand, scope })
}

/// Whether it is such a call for a compare-and-swap of a word. LLVM would make a loop of a shorter one.
pub fn is_exchange(call: InstructionValue) -> bool {
    let is_word = |name: &str| name.contains(".i32.") || name.contains(".i64.");
    call.callee().is_some_and(|name| name.starts_with("llvm.nvvm.atomic.cas.") && is_word(&name))
}

/// Puts the `cmpxchg` that such a call means in its place.
pub fn to_exchange<'ctx>(
    module: &Module<'ctx>,
    call: InstructionValue<'ctx>,
) -> Option<InstructionValue<'ctx>> {
    let [pointer, expected, desired] =
        Call::of(call).filter(|_| is_exchange(call))?.arguments()[..]
    else {
        return None;
    };
    let scope = if call.callee()?.contains(".cta.") { "block" } else { "" };
    let builder = Builder::new(module);
    builder.move_before(call);
    let at = MemOperand {
        ordering: Ordering::LLVMAtomicOrderingMonotonic,
        scope: llvm::sync_scope_id(module.get_context(), scope),
        ..MemOperand::plain(pointer, (expected.ty().bits(module) / 8) as u32)
    };
    let exchange = builder.compare_exchange(at, expected, desired);
    llvm::copy_all_metadata(call, exchange);
    call.replace_with(builder.field(exchange.into(), 0));
    Some(exchange)
}

/// Puts the `atomicrmw` that such a call means in its place.
pub fn to_update<'ctx>(
    module: &Module<'ctx>,
    call: InstructionValue<'ctx>,
    is_unsigned: bool,
) -> Option<InstructionValue<'ctx>> {
    let NvvmUpdate { operation, pointer, operand, scope } = meaning(call, is_unsigned)?;
    let builder = Builder::new(module);
    builder.move_before(call);
    let at = MemOperand {
        pointer,
        alignment: (operand.ty().bits(module) / 8) as u32,
        ordering: Ordering::LLVMAtomicOrderingMonotonic,
        scope: thread_scope::if_lost(call, scope)?,
        volatile: false,
    };
    let update = builder.update(at, operation.name(), operand);
    // The backend would drop that scope, so the update is ours to lower, whatever its options.
    Tag::Annotated.set(update, Some(&[]));
    call.replace_with(update.into());
    Some(update)
}
