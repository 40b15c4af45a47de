//! A guess at how many trips a loop will make. It picks among versions and forms that are all
//! correct, so it need prove nothing.

use inkwell::basic_block::BasicBlock;
use inkwell::values::InstructionValue;

use super::candidate::copy_elsewhere;
use super::nest::is_landing_pad;
use crate::llvm::Opcode::*;
use crate::llvm::{self, Access, Builder, IntPredicate, Loop, Shape, Type, Value};

/// The most instructions in a row that a bound may take to compute again.
const MAX_DEPTH: usize = 4;

/// A variable that each trip moves by a constant, until it meets a bound.
pub struct Induction<'ctx> {
    first: Value<'ctx>,
    current: Value<'ctx>,
    step: i64,
    bound: Bound<'ctx>,
}

/// How to compute a bound anywhere in its loop, or just before it. LLVM leaves `*n` and `v.size()` in
/// the loop, since for all it knows the atomics change them.
enum Bound<'ctx> {
    Invariant(Value<'ctx>),
    Load(Access<'ctx>),
    Arithmetic(InstructionValue<'ctx>, Vec<Self>),
}

impl<'ctx> Bound<'ctx> {
    fn of(value: Value<'ctx>, body: &Loop<'ctx>, depth: usize) -> Option<Self> {
        let Some(step) = value.as_instruction().filter(|_| body.defines(value)) else {
            return Some(Self::Invariant(value));
        };
        if depth == MAX_DEPTH || !llvm::may_speculate(step) {
            return None;
        }
        match value.opcode()? {
            LLVMLoad => Access::load(value)
                .filter(|load| load.is_simple() && !body.defines(load.pointer()))
                .map(Self::Load),
            LLVMAdd | LLVMSub | LLVMLShr | LLVMAShr | LLVMSDiv | LLVMUDiv | LLVMTrunc
            | LLVMZExt | LLVMSExt | LLVMPtrToInt => {
                let operands = value.operands().map(|operand| Self::of(operand, body, depth + 1));
                Some(Self::Arithmetic(step, operands.collect::<Option<_>>()?))
            }
            _ => None,
        }
    }

    fn build(&self, builder: &Builder<'_, 'ctx>) -> Value<'ctx> {
        match self {
            Self::Invariant(value) => *value,
            Self::Load(load) => builder.load(load.mem_operand(), load.ty()).into(),
            Self::Arithmetic(step, operands) => {
                let operands: Vec<_> = operands.iter().map(|it| it.build(builder)).collect();
                copy_elsewhere(builder, *step, &operands)
            }
        }
    }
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
        let [left, right] = test.operands().collect::<Vec<_>>()[..] else { return None };
        let is_counter = |tested: Value<'ctx>| {
            let narrowed = tested.operands().next().filter(|_| tested.opcode() == Some(LLVMTrunc));
            [phi, next].contains(&narrowed.unwrap_or(tested))
        };
        let bound = Bound::of(if is_counter(left) { right } else { left }, body, 0)?;
        let is_tested = test.opcode() == Some(LLVMICmp) && (is_counter(left) || is_counter(right));
        (is_step && is_tested).then_some(Self { first, current: phi, step, bound })
    }

    /// Otherwise the loop may be moving its bound, as a search does with the end of its queue.
    pub fn has_fixed_bound(&self) -> bool {
        matches!(self.bound, Bound::Invariant(_))
    }

    /// Builds, before the loop, the test that it makes fewer trips than `limit`.
    pub fn has_fewer_trips(&self, builder: &Builder<'_, 'ctx>, limit: usize) -> Value<'ctx> {
        let trips = self.trips_from(builder, self.first);
        builder.compare(IntPredicate::LLVMIntULT, trips, trips.ty().constant(limit as i64))
    }

    /// Builds, in the loop, the number of trips that remain.
    pub fn trips_left(&self, builder: &Builder<'_, 'ctx>, ty: Type<'ctx>) -> Value<'ctx> {
        builder.cast(LLVMTrunc, self.trips_from(builder, self.current), ty)
    }

    fn trips_from(&self, builder: &Builder<'_, 'ctx>, start: Value<'ctx>) -> Value<'ctx> {
        let wide = builder.integer_type(64);
        let bound = self.bound.build(builder);
        let start = builder.cast(LLVMTrunc, start, bound.ty());
        let ends = if self.step > 0 { [start, bound] } else { [bound, start] };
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
