//! Gathers the updates of one address in a register.

use atomcc_rules::model::AccumulatorKind;

use super::accumulator::{Accumulator, Group};
use super::candidate::{Candidate, copy_elsewhere};
use crate::llvm::{Builder, IntPredicate, Odds, Opcode, Value, Variable};

pub struct Register<'a, 'ctx> {
    builder: &'a Builder<'a, 'ctx>,
    group: &'a Group<'a, 'ctx>,
    total: Variable<'ctx>,
    /// The part of the total that this trip has made. It joins the rest at the latch, whether or not
    /// there is any: the vectoriser knows few conditional reductions.
    recent: Variable<'ctx>,
    /// Without this, a loop that updates nothing would touch an address that need not be valid.
    /// It is as wide as the total and is set with `or`, which the vectoriser knows as a reduction.
    is_pending: Variable<'ctx>,
}

impl<'a, 'ctx> Register<'a, 'ctx> {
    /// Builds an empty one.
    pub fn new(builder: &'a Builder<'a, 'ctx>, group: &'a Group<'a, 'ctx>) -> Self {
        let ty = group.updates[0].access.ty();
        let [total, recent] = [c"total", c"recent"].map(|name| builder.variable(ty, name));
        let is_pending =
            builder.variable(builder.integer_type(group.updates[0].site.ty.bits()), c"is.pending");
        let register = Self { builder, group, total, recent, is_pending };
        register.empty();
        for &latch in &group.latches {
            builder.move_before(latch);
            builder.set(total, register.whole_total());
            builder.set(recent, group.updates[0].identity(builder));
        }
        register
    }

    fn empty(&self) {
        let identity = self.group.updates[0].identity(self.builder);
        self.builder.set(self.total, identity);
        self.builder.set(self.recent, identity);
        self.builder.set(self.is_pending, self.is_pending.ty.null());
    }

    fn whole_total(&self) -> Value<'ctx> {
        let builder = self.builder;
        self.group.updates[0].join(builder, builder.get(self.total), builder.get(self.recent))
    }

    /// Computes the address again, which is safe once an update has computed it.
    fn address(&self) -> Value<'ctx> {
        let steps = &self.group.address;
        let latest = |copies: &[Value<'ctx>], value| {
            steps.iter().position(|&step| Value::from(step) == value).map_or(value, |at| copies[at])
        };
        let mut copies = Vec::new();
        for &step in steps {
            let operands: Vec<_> =
                Value::from(step).operands().map(|operand| latest(&copies, operand)).collect();
            copies.push(copy_elsewhere(self.builder, step, &operands));
        }
        latest(&copies, self.group.updates[0].access.pointer())
    }
}

impl<'ctx> Accumulator<'ctx> for Register<'_, 'ctx> {
    fn gather(&self, update: &Candidate<'ctx>) {
        let builder = self.builder;
        builder
            .set(self.recent, update.join(builder, builder.get(self.recent), update.term(builder)));
        let (old, one) = (builder.get(self.is_pending), self.is_pending.ty.constant(1));
        builder.set(self.is_pending, builder.binary(Opcode::LLVMOr, old, one));
    }

    fn flush(&self) {
        let (builder, update) = (self.builder, self.group.updates[0]);
        let (flag, unset) = (builder.get(self.is_pending), self.is_pending.ty.null());
        builder.when(builder.compare(IntPredicate::LLVMIntNE, flag, unset), Odds::Even, || {
            let (address, total) = (self.address(), self.whole_total());
            match self.group.kind {
                AccumulatorKind::RegisterAndWarp => {
                    update.apply_once_per_warp(builder, address, total)
                }
                _ => update.apply(builder, address, total),
            }
        });
        self.empty();
    }
}
