//! A guess at how many trips a loop will make. It picks among versions and forms that are all
//! correct, so it need prove nothing.

use inkwell::basic_block::BasicBlock;

use super::nest::is_landing_pad;
use crate::llvm::Opcode::*;
use crate::llvm::{self, Builder, IntPredicate, Loop, Shape, Type, Value};

/// A variable that each trip moves by a constant, until it meets a bound.
#[derive(Clone, Copy)]
pub struct Induction<'ctx> {
    first: Value<'ctx>,
    current: Value<'ctx>,
    step: i64,
    bound: Value<'ctx>,
}

impl<'ctx> Induction<'ctx> {
    /// The one that the loop's latch tests, if it counts its trips plainly.
    pub fn of(builder: &Builder<'_, 'ctx>, body: &Loop<'ctx>) -> Option<Self> {
        llvm::phis(body.header()).find_map(|phi| Self::of_phi(builder, body, phi))
    }

    fn of_phi(builder: &Builder<'_, 'ctx>, body: &Loop<'ctx>, phi: Value<'ctx>) -> Option<Self> {
        let mut inputs = llvm::phi_inputs(phi);
        inputs.sort_by_key(|&(_, from)| body.has_block(from));
        let [(first, _), (next, latch)] = inputs[..] else { return None };
        let [from, amount] = next.operands().collect::<Vec<_>>()[..] else { return None };
        // An offset counts as bytes, which is how LLVM writes a constant one.
        let is_step = matches!(next.opcode(), Some(LLVMAdd | LLVMGetElementPtr)) && from == phi;
        let bits = amount.as_integer().filter(|&bits| bits != 0)?;
        let unused = 64u64.checked_sub(amount.ty().bits(builder.module()))?;
        let step = (bits as i64) << unused >> unused;
        let test = llvm::tested_value(latch.get_terminator()?)?;
        let bound = test.operands().find(|&operand| !body.defines(operand))?;
        let is_tested = test.opcode() == Some(LLVMICmp)
            && test.operands().any(|operand| operand == phi || operand == next);
        (is_step && is_tested).then_some(Self { first, current: phi, step, bound })
    }

    /// Builds, before the loop, the test that it makes fewer trips than `limit`.
    pub fn has_fewer_trips(self, builder: &Builder<'_, 'ctx>, limit: usize) -> Value<'ctx> {
        let trips = self.trips_from(builder, self.first);
        builder.compare(IntPredicate::LLVMIntULT, trips, trips.ty().constant(limit as i64))
    }

    /// Builds, in the loop, the number of trips that remain.
    pub fn trips_left(self, builder: &Builder<'_, 'ctx>, ty: Type<'ctx>) -> Value<'ctx> {
        builder.cast(LLVMTrunc, self.trips_from(builder, self.current), ty)
    }

    fn trips_from(self, builder: &Builder<'_, 'ctx>, start: Value<'ctx>) -> Value<'ctx> {
        let wide = builder.integer_type(64);
        let ends = if self.step > 0 { [start, self.bound] } else { [self.bound, start] };
        let [low, high] = ends.map(|end| match end.ty().shape() {
            Shape::Pointer => builder.cast(LLVMPtrToInt, end, wide),
            _ => end,
        });
        let distance = builder.cast(LLVMZExt, builder.binary(LLVMSub, high, low), wide);
        // A division could need a library. This counts up to twice too many.
        let shift = wide.constant(self.step.unsigned_abs().ilog2().into());
        // The loop may leave before it looks at a bound that is poison.
        builder.freeze(builder.binary(LLVMLShr, distance, shift))
    }
}

/// Whether the loop has one way out, apart from those that errors take.
pub fn has_one_exit(body: &Loop) -> bool {
    let is_normal = |&to: &BasicBlock| {
        let end = to.get_terminator().and_then(|end| Value::from(end).opcode());
        !body.has_block(to) && !is_landing_pad(to) && end != Some(LLVMUnreachable)
    };
    let branches = body.blocks().iter().filter_map(|block| block.get_terminator());
    branches.flat_map(llvm::successors).filter(is_normal).count() == 1
}
