//! Non-temporal accesses, and x86's streaming stores.

use atomcc_rules::model::HintSite;
use inkwell::values::InstructionValue;

use crate::emit::arithmetic::reinterpret;
use crate::llvm::{
    Access, AsmEffect, Builder, InstructionExt, IntPredicate, Opcode, Shape, Value, calls_any,
};

/// Makes a store stream, and gives the store that does. A vector needs this alignment.
pub fn store<'ctx>(
    builder: &Builder<'_, 'ctx>,
    store: Access<'ctx>,
    site: &HintSite,
    alignment: u32,
) -> InstructionValue<'ctx> {
    builder.move_before(store.instruction());
    let streaming = match site.bytes < alignment.into() {
        true => from_integer_register(builder, store, site.bytes),
        false if site.alignment < alignment => copy_for_aligned_address(builder, store, alignment),
        false => store.instruction(),
    };
    mark_nontemporal(streaming, None);
    streaming
}

/// `movnti` takes an integer. Empty assembly keeps the backend from folding the cast away.
fn from_integer_register<'ctx>(
    builder: &Builder<'_, 'ctx>,
    store: Access<'ctx>,
    bytes: u64,
) -> InstructionValue<'ctx> {
    if !matches!(store.ty().shape(), Shape::Integer | Shape::Pointer) {
        let bits = reinterpret(builder, store.value(), builder.integer_type(bytes * 8));
        store.set_value(builder.inline_asm("", "=r,0", &[bits.ty()], &[bits], AsmEffect::None)[0]);
    }
    store.instruction()
}

/// Passes a store's zeros through empty assembly, in a register of this class.
pub fn hide_zeros<'ctx>(builder: &Builder<'_, 'ctx>, store: Access<'ctx>, bytes: u64, class: &str) {
    builder.move_before(store.instruction());
    let (ty, constraints) = (builder.integer_type(32).vector(bytes / 4), format!("={class},0"));
    store.set_value(builder.inline_asm("", &constraints, &[ty], &[ty.null()], AsmEffect::None)[0]);
}

/// Passes a store's address through empty assembly, so that no increment can be folded into the store.
pub fn hide_address<'ctx>(builder: &Builder<'_, 'ctx>, store: Access<'ctx>) {
    builder.move_before(store.instruction());
    let pointer = store.pointer();
    store.set_pointer(
        builder.inline_asm("", "=r,0", &[pointer.ty()], &[pointer], AsmEffect::None)[0],
    );
}

/// Tests the address, and keeps the ordinary store for one that is not aligned. The backend would
/// make `movnti`s of it, which are slower than not streaming at all.
fn copy_for_aligned_address<'ctx>(
    builder: &Builder<'_, 'ctx>,
    store: Access<'ctx>,
    alignment: u32,
) -> InstructionValue<'ctx> {
    let is_aligned = is_aligned(builder, store.pointer(), alignment);
    let done = builder.split(c"stream.done");
    let aligned = builder.new_block_before(done, c"stream.aligned");
    let unaligned = builder.new_block_before(done, c"stream.unaligned");
    builder.branch(is_aligned, aligned, unaligned);
    let [streaming, _] = [aligned, unaligned].map(|block| {
        builder.move_to_end(block);
        let copy = builder.clone_instruction(store.instruction());
        builder.jump(done);
        copy
    });
    store.instruction().erase_from_basic_block();
    streaming.set_alignment(alignment).expect("a store has an alignment");
    streaming
}

pub fn is_aligned<'ctx>(
    builder: &Builder<'_, 'ctx>,
    pointer: Value<'ctx>,
    alignment: u32,
) -> Value<'ctx> {
    let word = builder.integer_type(64);
    let address = builder.cast(Opcode::LLVMPtrToInt, pointer, word);
    let excess = builder.binary(Opcode::LLVMAnd, address, word.constant((alignment - 1).into()));
    builder.compare(IntPredicate::LLVMIntEQ, excess, word.constant(0))
}

/// Puts a `freeze` between an access and its shuffles. The backend would make one interleaving access
/// of them, such as `ld2`, which has no non-temporal form.
pub fn hide_shuffles<'ctx>(builder: &Builder<'_, 'ctx>, instruction: InstructionValue<'ctx>) {
    let shuffles = |value: Value| {
        value.opcode() == Some(Opcode::LLVMShuffleVector)
            || value.as_instruction().is_some_and(|call| {
                calls_any(call, &["llvm.vector.interleave", "llvm.vector.deinterleave"])
            })
    };
    let (access, first) = (Value::from(instruction), instruction.operand(0));
    // A store's data is its first operand, in a predicated store too.
    if shuffles(first) {
        builder.move_before(instruction);
        access.set_operand(0, builder.freeze(first));
    } else if access.users().any(shuffles) {
        builder.move_before(instruction.get_next_instruction().expect("a load ends no block"));
        let frozen = builder.freeze(access);
        instruction.replace_uses_with(frozen);
        frozen.set_operand(0, access);
    }
}

pub fn mark_nontemporal(access: InstructionValue, riscv_domain: Option<u32>) {
    access.attach_integer("nontemporal", 1);
    if let Some(domain) = riscv_domain {
        access.attach_integer("riscv-nontemporal-domain", domain);
    }
}
