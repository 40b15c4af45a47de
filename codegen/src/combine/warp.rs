//! Joins the updates that lanes of an NVPTX warp make to one address.
//!
//! Whichever lanes happen to arrive together take part. Those with one address form a list in lane
//! order, and pointer jumping brings the list's total to its head in at most five steps.

use inkwell::attributes::{Attribute, AttributeLoc};

use super::rewrite::Store;
use super::update::Update;
use crate::llvm::IntPredicate::{LLVMIntEQ, LLVMIntULT};
use crate::llvm::Opcode::*;
use crate::llvm::{Builder, InstructionExt, Odds, Origin, Value};
use crate::read::Environment;
use crate::site::{Scope, Space, Ty};
use crate::target::Arch;

const LANES: i64 = 32;
const UNIFORM_DEPTH: u32 = 6;

/// Whether to join the totals that lanes have gathered in registers.
pub fn pays_after_loop(update: &Update, environment: &Environment) -> bool {
    is_possible(update, environment) && !ptxas_joins(update, environment)
}

/// Whether to join updates to computed addresses. Shared memory settles conflicts quickly itself,
/// where it has the operation: on 32-bit integers.
pub fn pays_in_loop(update: &Update, environment: &Environment) -> bool {
    is_possible(update, environment)
        && (update.site.space, update.site.ty) != (Space::Shared, Ty::I32)
}

fn is_possible(update: &Update, environment: &Environment) -> bool {
    let features = &environment.processor.features;
    environment.processor.arch == Arch::Nvptx
        && features.level("sm_") >= 70
        && features.level("ptx") >= 62
        && environment.heat().is_none()
        && update.site.scope != Scope::Single
        && matches!(update.site.space, Space::Generic | Space::Global | Space::Shared)
}

/// ptxas does it for 32-bit integers, where it can tell that all lanes have one address.
fn ptxas_joins(update: &Update, environment: &Environment) -> bool {
    let (target, function) = (environment.processor.arch.target(), environment.function);
    let in_kernel = target.is_kernel(function.get_call_conventions());
    update.site.ty == Ty::I32 && is_uniform(update.access.pointer(), in_kernel, UNIFORM_DEPTH)
}

/// Whether a value comes from nothing but constants, kernel arguments and the block's place.
fn is_uniform(value: Value, in_kernel: bool, depth: u32) -> bool {
    let Some(instruction) = value.as_instruction() else {
        return in_kernel || !matches!(value.origin(), Origin::Argument { .. });
    };
    match value.opcode() {
        Some(LLVMCall) => instruction.callee().is_some_and(|name| {
            let register = name.strip_prefix("llvm.nvvm.read.ptx.sreg.").unwrap_or_default();
            ["ctaid.", "nctaid.", "ntid."].iter().any(|it| register.starts_with(it))
        }),
        Some(LLVMPHI | LLVMAlloca | LLVMAtomicRMW | LLVMAtomicCmpXchg) => false,
        _ => depth > 0 && value.operands().all(|it| is_uniform(it, in_kernel, depth - 1)),
    }
}

pub struct Warp<'a, 'ctx>(pub &'a Builder<'a, 'ctx>);

impl<'ctx> Warp<'_, 'ctx> {
    /// Applies each lane's total to its address, with one atomic for each address.
    pub fn apply(&self, update: &Update<'ctx>, address: Value<'ctx>, own: Value<'ctx>) {
        let builder = self.0;
        let convergent = Attribute::get_named_enum_kind_id("convergent");
        let convergent = builder.context().create_enum_attribute(convergent, 0);
        update.instruction().function().add_attribute(AttributeLoc::Function, convergent);

        let active = self.nvvm("activemask", &[]);
        // This and the last order the head's atomic among each lane's own accesses.
        self.nvvm("bar.warp.sync", &[active]);
        let bits = builder.cast(LLVMPtrToInt, address, builder.integer_type(64));
        let peers = self.nvvm("match.any.sync.i64", &[active, bits]);
        let peers_in = |mask| builder.binary(LLVMAnd, peers, self.nvvm(mask, &[]));

        let lane = active.ty();
        let (total, next) = (builder.variable(own.ty(), c"total"), builder.variable(lane, c"next"));
        let later = [peers_in("read.ptx.sreg.lanemask.gt"), builder.integer_type(1).null()];
        builder.set(next, builder.call("llvm.cttz", &[lane], &later));
        builder.set(total, own);
        let has_next = || builder.compare(LLVMIntULT, builder.get(next), lane.constant(LANES));
        let jump = || {
            let has_next = has_next();
            let from =
                builder.select(has_next, builder.get(next), self.nvvm("read.ptx.sreg.laneid", &[]));
            let mine = builder.get(total);
            let joined = update.join(builder, mine, self.shuffle(active, mine, from));
            builder.set(total, builder.select(has_next, joined, mine));
            builder.set(next, self.shuffle(active, builder.get(next), from));
        };
        builder.repeat_while(|| self.nvvm("vote.any.sync", &[active, has_next()]), jump);

        let is_head =
            builder.compare(LLVMIntEQ, peers_in("read.ptx.sreg.lanemask.lt"), lane.null());
        builder.when(is_head, Odds::Even, || update.apply(builder, address, builder.get(total)));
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
        self.0.call(&format!("llvm.nvvm.{name}"), &[], operands)
    }
}

impl<'ctx> Store<'ctx> for Warp<'_, 'ctx> {
    fn gather(&self, update: &Update<'ctx>) {
        self.apply(update, update.access.pointer(), update.term(self.0));
    }

    fn flush(&self) {}
}
