//! SVE's `ldnt1` and `stnt1`, by their intrinsics. With `!nontemporal`, LLVM 22 would fail to select
//! a masked store of floats.

use inkwell::values::InstructionValue;

use crate::ir::hint_site::GRANULE;
use crate::llvm::Opcode::*;
use crate::llvm::{Access, AccessKind, Builder, InstructionExt, MaskedAccess, Shape, Type, Value};

/// Replaces a load or a store, masked or not, by one instruction for each register that it fills.
pub fn rewrite<'ctx>(builder: &Builder<'_, 'ctx>, instruction: InstructionValue<'ctx>) {
    builder.move_before(instruction);
    let access = MaskedAccess::of(instruction).unwrap_or_else(|| unmasked(builder, instruction));
    let (lane, lanes) = access.ty().scalable_lanes().expect("the rule needs a scalable vector");
    let (to_bits, from_bits) = match lane.shape() {
        Shape::Pointer => (LLVMPtrToInt, LLVMIntToPtr),
        _ => (LLVMBitCast, LLVMBitCast),
    };
    let bits = lane.bits(builder.module());
    let (integer, per_register) = (builder.integer_type(bits), (8 * GRANULE / bits) as u32);
    let (whole, register) = (integer.scalable(lanes), integer.scalable(per_register));
    let mut data =
        if access.is_load { whole.poison() } else { builder.cast(to_bits, access.data, whole) };

    for index in 0..lanes / per_register {
        let number = |value: u64| builder.integer_type(64).constant(value as i64);
        let first_lane = number((index * per_register).into());
        let part = |of: Value<'ctx>, ty: Type<'ctx>| match of.ty() == ty {
            true => of,
            false => {
                builder.call_intrinsic("llvm.vector.extract", &[ty, of.ty()], &[of, first_lane])
            }
        };
        let predicate = builder.integer_type(1).scalable(per_register);
        let is_full = access.mask == access.mask.ty().full_mask();
        let mask =
            if is_full { all_lanes(builder, predicate) } else { part(access.mask, predicate) };
        let mut pointer = access.pointer;
        if index > 0 {
            let vscale = builder.call_intrinsic("llvm.vscale", &[first_lane.ty()], &[]);
            pointer = builder.offset(
                pointer,
                builder.binary(LLVMMul, vscale, number(u64::from(index) * GRANULE)),
            );
        }
        if !access.is_load {
            builder.call_intrinsic(
                "llvm.aarch64.sve.stnt1",
                &[register],
                &[part(data, register), mask, pointer],
            );
            continue;
        }
        let loaded =
            builder.call_intrinsic("llvm.aarch64.sve.ldnt1", &[register], &[mask, pointer]);
        data = match whole == register {
            true => loaded,
            false => builder.call_intrinsic(
                "llvm.vector.insert",
                &[whole, register],
                &[data, loaded, first_lane],
            ),
        };
    }

    if !access.is_load {
        return instruction.erase_from_basic_block();
    }
    let loaded = builder.cast(from_bits, data, access.ty());
    // The instruction gives zeros in the lanes that it skips.
    let needs_others = !access.data.is_nothing();
    instruction.replace_with(if needs_others {
        builder.select(access.mask, loaded, access.data)
    } else {
        loaded
    });
}

/// The backend would make an ordinary access of one whose mask it knows to be full. It does not see
/// that a register's bytes are always a multiple of four.
fn all_lanes<'ctx>(builder: &Builder<'_, 'ctx>, predicate: Type<'ctx>) -> Value<'ctx> {
    const MULTIPLE_OF_FOUR: i64 = 29;
    let (of_bytes, pattern) = (
        builder.integer_type(1).scalable(GRANULE as u32),
        builder.integer_type(32).constant(MULTIPLE_OF_FOUR),
    );
    let bytes = builder.call_intrinsic("llvm.aarch64.sve.ptrue", &[of_bytes], &[pattern]);
    match predicate == of_bytes {
        true => bytes,
        false => {
            builder.call_intrinsic("llvm.aarch64.sve.convert.from.svbool", &[predicate], &[bytes])
        }
    }
}

fn unmasked<'ctx>(
    builder: &Builder<'_, 'ctx>,
    instruction: InstructionValue<'ctx>,
) -> MaskedAccess<'ctx> {
    let access = Access::of(instruction).expect("the rule needs a load or a store");
    let (_, lanes) = access.ty().scalable_lanes().expect("the rule needs a scalable vector");
    let is_load = access.kind() == AccessKind::Load;
    MaskedAccess {
        is_load,
        pointer: access.pointer(),
        mask: builder.integer_type(1).scalable(lanes).full_mask(),
        data: if is_load { access.ty().poison() } else { access.value() },
    }
}
