//! Splits a hinted copy to or from a local struct into its fields, before the optimiser.
//!
//! SROA would split it too, but it leaves the fields that only pass through as a shorter copy. MemCpyOpt
//! then joins that copy with the next, and keeps no metadata.

use atomcc_pragma::hint::HintFormat;
use inkwell::module::Module;
use inkwell::values::InstructionValue;

use super::copy::Transfer;
use crate::ir::hint_node::{self, HintedOperand};
use crate::ir::{metadata, processor};
use crate::llvm::{
    self, Address, Builder, InstructionExt, MemIntrinsic, MemOperand, Opcode, Type, Value,
    common_alignment,
};

/// `default` is the format of a module that declares none. Returns whether any copy was split.
pub fn split_copies<'ctx>(module: &Module<'ctx>, default: HintFormat) -> bool {
    let Some(kind) = hint_node::registered_kind(module) else { return false };
    let Some(arch) = processor::arch(&llvm::triple(module)) else { return false };
    let (formats, builder) = (hint_node::formats(module, default), Builder::new(module));
    let is_lowered = |operand: &HintedOperand| {
        operand.pairs.iter().any(|pair| arch.rules().hints.iter().any(|rule| rule.key == pair.key))
    };
    let plan = |copy| {
        let operands = hint_node::read_valid(copy, kind, &formats)?;
        operands.iter().any(is_lowered).then_some(())?;
        Some((copy, fields(&builder, copy)?, operands))
    };
    let copies: Vec<_> = llvm::module_instructions(module).filter_map(plan).collect();
    for (copy, fields, operands) in &copies {
        builder.move_before(*copy);
        let place = |side: u32, offset: u64| {
            let pointer = builder
                .offset(copy.operand(side), builder.integer_type(64).constant(offset as i64));
            MemOperand::plain(
                pointer,
                common_alignment(llvm::argument_alignment(*copy, side), offset),
            )
        };
        let hint = |access: InstructionValue<'ctx>, side: u32| {
            for HintedOperand { pairs, .. } in
                operands.iter().filter(|operand| operand.index == side)
            {
                let hinted = HintedOperand {
                    index: llvm::address_operands(access)[0],
                    pairs: pairs.clone(),
                };
                hint_node::write(access, &[hinted], formats[0]);
                metadata::location(*copy)
                    .inspect(|location| metadata::set_location(access, location));
            }
        };
        let loads: Vec<_> =
            fields.iter().map(|&(offset, ty)| builder.load(place(1, offset), ty)).collect();
        for (&(offset, _), load) in fields.iter().zip(loads) {
            hint(load, 1);
            hint(builder.store(place(0, offset), load.into()), 0);
        }
        copy.erase_from_basic_block();
    }
    !copies.is_empty()
}

/// The offset and the type of each part of a short copy, as the local variable at one end has them.
/// Every byte is copied: a union's other members may lie in the padding of the one that the IR shows.
fn fields<'ctx>(
    builder: &Builder<'_, 'ctx>,
    copy: InstructionValue<'ctx>,
) -> Option<Vec<(u64, Type<'ctx>)>> {
    let is_short = MemIntrinsic::of(copy) == Some(MemIntrinsic::Copy)
        && Transfer::is_plain(copy)
        && !Transfer::is_long(copy);
    let (module, length) = (builder.module(), is_short.then(|| copy.operand(2).as_integer())??);
    let (variable, start) =
        [0, 1].into_iter().find_map(|side| local_variable(copy.operand(side), module))?;
    let leaves = variable.leaves(module, MAX_LEAVES);
    let (mut fields, mut done) = (vec![], 0);
    while done < length {
        let mut ahead = leaves.iter().filter(|&&(offset, _)| offset >= start + done);
        // Bytes go with the padding, in wider pieces. A value with spare bits would not keep them.
        let is_whole = |ty: Type| ty.bits(module) > 8 && ty.bits(module).is_power_of_two();
        let next = ahead
            .find(|&&(offset, ty)| is_whole(ty) && offset - start + ty.bits(module) / 8 <= length);
        let ty = match next.map(|&(offset, ty)| (offset - start, ty)) {
            Some((offset, ty)) if offset == done => ty,
            next => {
                let room = next.map_or(length, |(offset, _)| offset) - done;
                builder
                    .integer_type(8 * u64::from(common_alignment(8, done)).min(1 << room.ilog2()))
            }
        };
        fields.push((done, ty));
        done += ty.bits(module) / 8;
    }
    Some(fields)
}

const MAX_LEAVES: usize = 256;

/// The type of the local variable that a pointer points into, and where it does if that is constant.
fn local_variable<'ctx>(pointer: Value<'ctx>, module: &Module) -> Option<(Type<'ctx>, u64)> {
    let Address { mut base, offset, strides, .. } = Address::of(pointer, module);
    // AMDGPU reaches a local variable through a cast.
    if base.opcode() == Some(Opcode::LLVMAddrSpaceCast) {
        base = base.operands().next()?;
    }
    let ty = base.allocated_type()?;
    (strides.is_empty() && offset < ty.stored_bytes(module)?).then_some((ty, offset))
}
