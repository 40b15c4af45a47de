//! Joins the updates that lanes of an NVPTX warp make to one address.
//!
//! Whichever lanes happen to arrive together take part. Those with one address form a list in lane
//! order, and pointer jumping brings the list's total to its head in at most five steps.

use inkwell::attributes::{Attribute, AttributeLoc};

use crate::llvm::IntPredicate::{LLVMIntEQ, LLVMIntULT};
use crate::llvm::Opcode::*;
use crate::llvm::{Builder, Odds, Value};

const LANES: i64 = 32;

pub struct Warp<'a, 'ctx>(pub &'a Builder<'a, 'ctx>);

impl<'ctx> Warp<'_, 'ctx> {
    /// Joins the values of the lanes that have one address, and has one of them `apply` the total.
    pub fn reduce(
        &self,
        address: Value<'ctx>,
        own: Value<'ctx>,
        join: impl Fn(Value<'ctx>, Value<'ctx>) -> Value<'ctx>,
        apply: impl FnOnce(Value<'ctx>),
    ) {
        let builder = self.0;
        let convergent = Attribute::get_named_enum_kind_id("convergent");
        let convergent = builder.context().create_enum_attribute(convergent, 0);
        builder.function().add_attribute(AttributeLoc::Function, convergent);

        let active = self.nvvm("activemask", &[]);
        // This barrier and the closing one order the head's atomic among each lane's own accesses.
        self.nvvm("bar.warp.sync", &[active]);
        let bits = builder.cast(LLVMPtrToInt, address, builder.integer_type(64));
        let peers = self.nvvm("match.any.sync.i64", &[active, bits]);
        let peers_in = |mask| builder.binary(LLVMAnd, peers, self.nvvm(mask, &[]));

        let lane = active.ty();
        let (total, next) = (builder.variable(own.ty(), c"total"), builder.variable(lane, c"next"));
        let later = [peers_in("read.ptx.sreg.lanemask.gt"), builder.integer_type(1).null()];
        builder.set(next, builder.call_intrinsic("llvm.cttz", &[lane], &later));
        builder.set(total, own);
        let has_next = || builder.compare(LLVMIntULT, builder.get(next), lane.constant(LANES));
        let jump = || {
            let has_next = has_next();
            let from =
                builder.select(has_next, builder.get(next), self.nvvm("read.ptx.sreg.laneid", &[]));
            let mine = builder.get(total);
            let joined = join(mine, self.shuffle(active, mine, from));
            builder.set(total, builder.select(has_next, joined, mine));
            builder.set(next, self.shuffle(active, builder.get(next), from));
        };
        builder.repeat_while(|| self.nvvm("vote.any.sync", &[active, has_next()]), jump);

        let is_head =
            builder.compare(LLVMIntEQ, peers_in("read.ptx.sreg.lanemask.lt"), lane.null());
        builder.when(is_head, Odds::Even, || apply(builder.get(total)));
        self.nvvm("bar.warp.sync", &[active]);
    }

    /// Reads another lane's value, 32 bits at a time.
    fn shuffle(&self, active: Value<'ctx>, value: Value<'ctx>, from: Value<'ctx>) -> Value<'ctx> {
        let builder = self.0;
        let width = value.ty().bits(builder.module());
        let (own_size, wide) = (builder.integer_type(width), builder.integer_type(64));
        let bits = builder.cast(LLVMZExt, builder.cast(LLVMBitCast, value, own_size), wide);
        let theirs = (0..width as i64).step_by(32).fold(wide.null(), |theirs, shift| {
            let part = builder.binary(LLVMLShr, bits, wide.constant(shift));
            let part = builder.cast(LLVMTrunc, part, active.ty());
            let operands = [active, part, from, active.ty().constant(LANES - 1)];
            let part = builder.cast(LLVMZExt, self.nvvm("shfl.sync.idx.i32", &operands), wide);
            builder.binary(LLVMOr, theirs, builder.binary(LLVMShl, part, wide.constant(shift)))
        });
        builder.cast(LLVMBitCast, builder.cast(LLVMTrunc, theirs, own_size), value.ty())
    }

    fn nvvm(&self, name: &str, operands: &[Value<'ctx>]) -> Value<'ctx> {
        self.0.call_intrinsic(&format!("llvm.nvvm.{name}"), &[], operands)
    }
}
