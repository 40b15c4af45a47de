//! Builds the IR of a decision, strategy by strategy.

use atomcc_rules::model::{Kind, Op, Scope};
use atomcc_rules::rules::{Decision, Strategy};

use super::arithmetic::{apply, bits_type, to_bits};
use super::cas::Lane;
use super::emitter::{Emitter, Rmw};
use super::ptx::{Ptx, Qualifiers};
use crate::ir::convert::op_of;
use crate::ir::early_exit::EarlyExit;
use crate::ir::hint_carriers::HintCarriers;
use crate::ir::hint_site;
use crate::llvm::IntPredicate::*;
use crate::llvm::Opcode::*;
use crate::llvm::Ordering::*;
use crate::llvm::{Access, InstructionExt, MemOperand, Shape, Value};

impl<'ctx> Emitter<'_, 'ctx> {
    pub fn replace(&self, atomic: Access<'ctx>, scope: Scope, decision: &Decision) {
        let original = atomic.instruction();
        let at = atomic.mem_operand();
        let (op, operand) = (op_of(atomic), atomic.value());
        self.builder.move_before(original);
        let update = Rmw { op, at, scope, operand, original, wider: false, waits: false };
        let result = match EarlyExit::of(original) {
            Some(early_exit) => {
                self.exit_early(update, early_exit, decision, |it| self.emit(it, decision))
            }
            None => self.emit(update, decision),
        };
        original.replace_with(result);
        // A dead phi would count as a use of the atomics before it, and may cost them a CAS loop.
        if result.opcode() == Some(LLVMPHI)
            && result.is_unused()
            && let Some(phi) = result.as_instruction()
        {
            phi.erase_from_basic_block();
        }
    }

    fn emit(&self, update: Rmw<'ctx>, decision: &Decision) -> Value<'ctx> {
        let (builder, ty) = (self.builder, update.operand.ty());
        if !update.waits && !decision.needs_building(self.in_place) {
            return self
                .inherit(update, builder.update(update.at, update.op.name(), update.operand));
        }
        match (decision.rule.strategy, decision.then.as_deref()) {
            (Strategy::Plain, _) => self.plain(update),
            // A backend may widen a float that lives across blocks, which changes a NaN's bits.
            (Strategy::Cas | Strategy::MaskedCas, _)
                if update.op == Op::Xchg && bits_type(builder, ty) != ty =>
            {
                self.exchange_bits(update, decision)
            }
            (Strategy::Cas, _) => self.cas(update),
            (Strategy::MaskedCas, _) => self.masked_cas(update),
            (Strategy::SkippingCas, _) => self.skipping_cas(update),
            (Strategy::Widen, _) if decision.kind() == Kind::Cas => self.masked_cas(update),
            (Strategy::Widen, Some(then)) => self.widen(update, then),
            (Strategy::AsInteger, Some(then)) => self.exchange_bits(update, then),
            (Strategy::Negate, Some(then)) => self.negate(update, then),
            (Strategy::IntegerMinMax, Some(then)) => self.integer_min_max(update, then),
            (Strategy::Skip, Some(then)) => self.skip(update, then),
            (Strategy::Backoff, Some(then)) => self.emit(Rmw { waits: true, ..update }, then),
            (Strategy::Assembly, _) => self.assembly(update),
            (strategy, _) => unreachable!("{strategy} is the backend's to build"),
        }
    }

    fn plain(&self, update: Rmw<'ctx>) -> Value<'ctx> {
        let builder = self.builder;
        let at = MemOperand { ordering: LLVMAtomicOrderingNotAtomic, ..update.at };
        let old = self.inherit(update, builder.load(at, update.operand.ty()));
        self.inherit(update, builder.store(at, apply(builder, update.op, old, update.operand)));
        old
    }

    fn widen(&self, update: Rmw<'ctx>, then: &Decision) -> Value<'ctx> {
        let builder = self.builder;
        let lane = Lane::new(builder, update.at, update.operand.ty());
        let mut operand = lane.place(builder, update.operand);
        if update.op == Op::And {
            operand = builder.binary(LLVMOr, operand, lane.others);
        }
        lane.extract(
            builder,
            self.emit(Rmw { at: lane.word, operand, wider: true, ..update }, then),
        )
    }

    fn exchange_bits(&self, update: Rmw<'ctx>, then: &Decision) -> Value<'ctx> {
        let (builder, ty) = (self.builder, update.operand.ty());
        let (there, back) = match ty.shape() {
            Shape::Pointer => (LLVMPtrToInt, LLVMIntToPtr),
            _ => (LLVMBitCast, LLVMBitCast),
        };
        let operand =
            builder.cast(there, update.operand, builder.integer_type(ty.bits(builder.module())));
        builder.cast(back, self.emit(Rmw { operand, ..update }, then), ty)
    }

    fn negate(&self, update: Rmw<'ctx>, then: &Decision) -> Value<'ctx> {
        let (builder, by) = (self.builder, update.operand);
        let (op, operand) = match update.op {
            Op::Sub => (Op::Add, builder.binary(LLVMSub, by.ty().constant(0), by)),
            _ => (Op::FAdd, builder.float_negate(by)),
        };
        self.emit(Rmw { op, operand, ..update }, then)
    }

    fn skip(&self, update: Rmw<'ctx>, then: &Decision) -> Value<'ctx> {
        let (builder, ty) = (self.builder, update.operand.ty());
        let update = Rmw { operand: builder.freeze(update.operand), ..update };
        let load = builder.load(self.with_known_scope(update).at, bits_type(builder, ty));
        let seen = self.inherit(update, load);
        let done = builder.split(c"atomic.done");
        let exits = self.leave_if_unchanged(update, seen, done);
        let mut results: Vec<_> = exits.into_iter().map(|from| (seen, from)).collect();

        builder.move_before(builder.jump(done));
        let old = self.emit(update, then);
        if Value::from(update.original).is_unused() {
            builder.move_to_start(done);
            return ty.poison();
        }
        results.push((to_bits(builder, old), builder.block()));
        builder.move_to_start(done);
        builder.cast(LLVMBitCast, builder.phi(seen.ty(), &results), ty)
    }

    /// Floats without the sign bit are ordered as signed integers, and those with it in reverse as
    /// unsigned ones. So the operand's sign picks an integer operation that is right for any number
    /// in memory. It also replaces a NaN of one sign, as it must. A NaN of the other sign it leaves
    /// untouched, and then, as for a NaN operand, a CAS loop does the whole update.
    fn integer_min_max(&self, update: Rmw<'ctx>, then: &Decision) -> Value<'ctx> {
        let (builder, ty) = (self.builder, update.operand.ty());
        let update = Rmw { operand: builder.freeze(update.operand), ..update };
        let operand = to_bits(builder, update.operand);
        let constant = |value| operand.ty().constant(value);
        let (infinity, sign) = match ty.bits(builder.module()) {
            32 => (f32::INFINITY.to_bits().into(), i32::MIN.into()),
            _ => (f64::INFINITY.to_bits() as i64, i64::MIN),
        };
        let (if_negative, otherwise, (beyond, limit)) = match update.op {
            Op::FMax => (Op::UMin, Op::Max, (LLVMIntSGT, infinity)),
            _ => (Op::UMax, Op::Min, (LLVMIntUGT, infinity | sign)),
        };

        let magnitude = builder.binary(LLVMAnd, operand, constant(!sign));
        let is_nan = builder.compare(LLVMIntUGT, magnitude, constant(infinity));
        let done = builder.split(c"atomic.done");
        let [number, negative, positive, check, nan] = [
            c"atomic.number",
            c"atomic.negative",
            c"atomic.positive",
            c"atomic.check",
            c"atomic.nan",
        ]
        .map(|name| builder.new_block_before(done, name));
        self.expect(builder.branch(is_nan, nan, number), false);

        builder.move_to_end(number);
        builder.branch(builder.compare(LLVMIntSLT, operand, constant(0)), negative, positive);
        let results = [(negative, if_negative), (positive, otherwise)].map(|(block, op)| {
            builder.move_to_end(block);
            builder.move_before(builder.jump(check));
            (self.emit(Rmw { op, operand, ..update }, then), builder.block())
        });

        builder.move_to_end(check);
        let old = builder.phi(operand.ty(), &results);
        let fast = builder.cast(LLVMBitCast, old, ty);
        self.expect(
            builder.branch(builder.compare(beyond, old, constant(limit)), nan, done),
            false,
        );

        builder.move_to_end(nan);
        builder.move_before(builder.jump(done));
        let slow = (self.cas(update), builder.block());
        builder.move_to_start(done);
        builder.phi(ty, &[(fast, check), slow])
    }

    fn assembly(&self, update: Rmw<'ctx>) -> Value<'ctx> {
        let (builder, carriers) = (self.builder, HintCarriers::new(self.builder.context()));
        self.fenced(update, |Rmw { op, at, scope, operand, original, .. }| {
            if carriers.read(original).hints.is_empty() {
                return Ptx { builder, features: self.features }.atom(
                    op,
                    at,
                    scope,
                    operand,
                    &Qualifiers::default(),
                );
            }
            // Hints are part of the instruction, so the hint pass prints it once they are decided.
            let deferred = builder.update(at, op.name(), operand);
            carriers.copy(original, deferred);
            hint_site::defer_assembly(deferred);
            deferred.into()
        })
    }
}
