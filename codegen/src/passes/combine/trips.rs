//! A guess, as a loop starts, at how many trips it will make. It picks among versions of the loop
//! that are all correct, so it need prove nothing.

use crate::llvm::Opcode::{LLVMAdd, LLVMGetElementPtr, LLVMICmp, LLVMPtrToInt, LLVMSub, LLVMZExt};
use crate::llvm::{self, Builder, IntPredicate, Loop, Shape, Value};

/// A variable that each trip moves by a constant, until it meets a bound.
struct Induction<'ctx> {
    first: Value<'ctx>,
    step: i64,
    bound: Value<'ctx>,
}

/// Builds the test that the loop makes fewer trips than `limit`, if it counts them plainly.
pub fn are_fewer<'ctx>(
    builder: &Builder<'_, 'ctx>,
    body: &Loop<'ctx>,
    limit: usize,
) -> Option<Value<'ctx>> {
    let Induction { first, step, bound } =
        llvm::phis(body.header()).find_map(|phi| induction(builder, body, phi))?;
    let wide = builder.integer_type(64);
    let [low, high] = if step > 0 { [first, bound] } else { [bound, first] }.map(|end| {
        if end.ty().shape() == Shape::Pointer { builder.cast(LLVMPtrToInt, end, wide) } else { end }
    });
    let distance = builder.cast(LLVMZExt, builder.binary(LLVMSub, high, low), wide);
    let most = wide.constant(step.saturating_abs().saturating_mul(limit as i64));
    // The loop may leave before it looks at a bound that is poison.
    Some(builder.freeze(builder.compare(IntPredicate::LLVMIntULT, distance, most)))
}

fn induction<'ctx>(
    builder: &Builder<'_, 'ctx>,
    body: &Loop<'ctx>,
    phi: Value<'ctx>,
) -> Option<Induction<'ctx>> {
    let mut inputs = llvm::phi_inputs(phi);
    inputs.sort_by_key(|&(_, from)| body.has_block(from));
    let [(first, _), (next, latch)] = inputs[..] else { return None };
    let [from, amount] = next.operands().collect::<Vec<_>>()[..] else { return None };
    // An offset counts as bytes, which is how LLVM writes a constant one.
    let is_step = matches!(next.opcode(), Some(LLVMAdd | LLVMGetElementPtr)) && from == phi;
    let (bits, unused) = (amount.as_integer()?, 64 - amount.ty().bits(builder.module()));
    let step = (bits as i64) << unused >> unused;
    let test = llvm::tested_value(latch.get_terminator()?)?;
    let bound = test.operands().find(|&operand| !body.defines(operand))?;
    let is_tested = test.opcode() == Some(LLVMICmp)
        && test.operands().any(|operand| operand == phi || operand == next);
    (is_step && is_tested).then_some(Induction { first, step, bound })
}
