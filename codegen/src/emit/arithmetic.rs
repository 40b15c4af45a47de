//! The arithmetic of an update, as ordinary instructions.

use atomcc_rules::model::{Op, Ty};

use crate::ir::convert::ty_of;
use crate::llvm::IntPredicate::*;
use crate::llvm::Opcode::{self, *};
use crate::llvm::{Builder, FloatPredicate, Shape, Type, Value};

/// The value that an update leaves in memory.
pub fn apply<'ctx>(
    builder: &Builder<'_, 'ctx>,
    op: Op,
    old: Value<'ctx>,
    operand: Value<'ctx>,
) -> Value<'ctx> {
    let constant = |value| old.ty().constant(value);
    let binary = |opcode| builder.binary(opcode, old, operand);
    let test = |predicate| builder.compare(predicate, old, operand);
    let intrinsic = |name| builder.binary_intrinsic(name, old, operand);
    let (element, is_vector) = match old.ty().shape() {
        Shape::Vector(element) => (element, true),
        _ => (old.ty(), false),
    };
    match op {
        Op::Xchg => operand,
        Op::Add => binary(LLVMAdd),
        Op::Sub => binary(LLVMSub),
        Op::And => binary(LLVMAnd),
        Op::Nand => builder.binary(LLVMXor, binary(LLVMAnd), constant(-1)),
        Op::Or => binary(LLVMOr),
        Op::Xor => binary(LLVMXor),
        Op::Max => builder.select(test(LLVMIntSGT), old, operand),
        Op::Min => builder.select(test(LLVMIntSLT), old, operand),
        Op::UMax => builder.select(test(LLVMIntUGT), old, operand),
        Op::UMin => builder.select(test(LLVMIntULT), old, operand),
        Op::UIncWrap => {
            let next = builder.binary(LLVMAdd, old, constant(1));
            builder.select(test(LLVMIntUGE), constant(0), next)
        }
        Op::UDecWrap => {
            let previous = builder.binary(LLVMSub, old, constant(1));
            // 0 wraps to the largest value, so one comparison covers both ends.
            builder.select(builder.compare(LLVMIntUGE, previous, operand), operand, previous)
        }
        Op::USubCond => builder.select(test(LLVMIntUGE), binary(LLVMSub), old),
        Op::USubSat => intrinsic("llvm.usub.sat"),
        Op::FAdd => binary(LLVMFAdd),
        Op::FSub => binary(LLVMFSub),
        // x86 with AVX10.2 cannot compile the intrinsics for these.
        Op::FMax | Op::FMin if is_vector && element.shape() == Shape::BFloat => {
            let is_nan = builder.compare_floats(FloatPredicate::LLVMRealUNO, operand, operand);
            let stays =
                builder.binary(LLVMOr, is_nan, clearly_unchanged(builder, op, old, operand));
            builder.select(stays, old, operand)
        }
        Op::FMax => intrinsic("llvm.maxnum"),
        Op::FMin => intrinsic("llvm.minnum"),
        Op::FMaximum | Op::FMinimum
            if ty_of(element, builder.module()) == Ty::F128
                || old.ty().shape() == Shape::BFloat =>
        {
            extremum_by_comparisons(builder, op, old, operand)
        }
        Op::FMaximum => intrinsic("llvm.maximum"),
        Op::FMinimum => intrinsic("llvm.minimum"),
    }
}

/// `llvm.maximum` or `llvm.minimum` for a type that the backends cannot compile them for.
fn extremum_by_comparisons<'ctx>(
    builder: &Builder<'_, 'ctx>,
    op: Op,
    old: Value<'ctx>,
    operand: Value<'ctx>,
) -> Value<'ctx> {
    let test = |predicate| builder.compare_floats(predicate, old, operand);
    // Equal values differ at most in the sign of zero.
    let signs = if op == Op::FMaximum { LLVMAnd } else { LLVMOr };
    let tie = builder.binary(signs, to_bits(builder, old), to_bits(builder, operand));
    let tie = builder.cast(LLVMBitCast, tie, old.ty());
    let winner = builder.select(clearly_unchanged(builder, op, old, operand), old, operand);
    let number = builder.select(test(FloatPredicate::LLVMRealOEQ), tie, winner);
    builder.select(
        test(FloatPredicate::LLVMRealUNO),
        builder.binary(LLVMFAdd, old, operand),
        number,
    )
}

/// A quick test that holds only if the update leaves `old` as it is. For integers it is exact; for
/// floats it leaves out equal values and NaNs.
pub fn clearly_unchanged<'ctx>(
    builder: &Builder<'_, 'ctx>,
    op: Op,
    old: Value<'ctx>,
    operand: Value<'ctx>,
) -> Value<'ctx> {
    let test = |predicate| builder.compare(predicate, old, operand);
    let test_floats = |predicate| builder.compare_floats(predicate, old, operand);
    match op {
        Op::Max => test(LLVMIntSGE),
        Op::Min => test(LLVMIntSLE),
        Op::UMax => test(LLVMIntUGE),
        Op::UMin => test(LLVMIntULE),
        Op::FMax | Op::FMaximum => test_floats(FloatPredicate::LLVMRealOGT),
        Op::FMin | Op::FMinimum => test_floats(FloatPredicate::LLVMRealOLT),
        _ => builder.compare(LLVMIntEQ, apply(builder, op, old, operand), old),
    }
}

/// The type that `cmpxchg` compares a value as: its bits, so that a NaN equals itself.
pub fn bits_type<'ctx>(builder: &Builder<'_, 'ctx>, ty: Type<'ctx>) -> Type<'ctx> {
    match ty.shape() {
        Shape::Integer | Shape::Pointer => ty,
        _ => builder.integer_type(ty.bits(builder.module())),
    }
}

pub fn to_bits<'ctx>(builder: &Builder<'_, 'ctx>, value: Value<'ctx>) -> Value<'ctx> {
    builder.cast(LLVMBitCast, value, bits_type(builder, value.ty()))
}

/// The same bits as another type of the same size. Either may hold pointers.
pub fn reinterpret<'ctx>(
    builder: &Builder<'_, 'ctx>,
    value: Value<'ctx>,
    to: Type<'ctx>,
) -> Value<'ctx> {
    let without_pointers = |ty: Type<'ctx>| match (ty.address_space(), ty.shape()) {
        (Some(_), Shape::Vector(lane)) => {
            let bits = lane.bits(builder.module());
            builder.integer_type(bits).vector(ty.bits(builder.module()) / bits)
        }
        (Some(_), _) => builder.integer_type(ty.bits(builder.module())),
        (None, _) => ty,
    };
    let bits = builder.cast(Opcode::LLVMPtrToInt, value, without_pointers(value.ty()));
    let bits = builder.cast(Opcode::LLVMBitCast, bits, without_pointers(to));
    builder.cast(Opcode::LLVMIntToPtr, bits, to)
}
