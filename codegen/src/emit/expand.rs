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
use crate::llvm::{self, Access, InstructionExt, MemOperand, Shape, Value};

impl<'ctx> Emitter<'_, 'ctx> {
    pub fn replace(&self, atomic: Access<'ctx>, scope: Scope, decision: &Decision) {
        let original = atomic.instruction();
        let at = atomic.mem_operand();
        let (op, operand) = (op_of(atomic), atomic.value());
        self.builder.move_before(original);
        let is_read = !Value::from(original).is_unused();
        let update = Rmw { op, at, scope, operand, original, is_read, wider: false, waits: false };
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
            (Strategy::BySign, Some(then)) => self.by_sign(update, then),
            (Strategy::Pack, Some(then)) => self.pack(update, then),
            (Strategy::Halve, Some(then)) => self.halve(update, then),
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
        if !update.is_read {
            builder.move_to_start(done);
            return ty.poison();
        }
        results.push((to_bits(builder, old), builder.block()));
        builder.move_to_start(done);
        builder.cast(LLVMBitCast, builder.phi(seen.ty(), &results), ty)
    }

    /// Floats without the sign bit are ordered as signed integers, and those with it in reverse as
    /// unsigned ones. So the operand's sign picks an integer operation that is right for any number
    /// in memory. Gives the old bits.
    fn as_integer_by_sign(&self, update: Rmw<'ctx>, then: &Decision) -> Value<'ctx> {
        let (builder, operand) = (self.builder, to_bits(self.builder, update.operand));
        let (if_negative, otherwise) = match update.op {
            Op::FMax | Op::FMaximum => (Op::UMin, Op::Max),
            _ => (Op::UMax, Op::Min),
        };
        let is_negative = builder.compare(LLVMIntSLT, operand, operand.ty().constant(0));
        if let Some(known) = is_negative.as_integer() {
            let op = if known == 0 { otherwise } else { if_negative };
            return self.emit(Rmw { op, operand, ..update }, then);
        }
        let joined = builder.split(c"atomic.joined");
        let [negative, positive] = [c"atomic.negative", c"atomic.positive"]
            .map(|name| builder.new_block_before(joined, name));
        builder.branch(is_negative, negative, positive);
        let results = [(negative, if_negative), (positive, otherwise)].map(|(block, op)| {
            builder.move_to_end(block);
            builder.move_before(builder.jump(joined));
            (self.emit(Rmw { op, operand, ..update }, then), builder.block())
        });
        builder.move_to_start(joined);
        if update.is_read { builder.phi(operand.ty(), &results) } else { operand.ty().poison() }
    }

    fn by_sign(&self, update: Rmw<'ctx>, then: &Decision) -> Value<'ctx> {
        let is_constant = to_bits(self.builder, update.operand).as_integer().is_some();
        let operand =
            if is_constant { update.operand } else { self.builder.freeze(update.operand) };
        let old = self.as_integer_by_sign(Rmw { operand, ..update }, then);
        self.result(update, || old)
    }

    /// The integer operation also replaces a NaN of one sign, as it must. A NaN of the other sign it
    /// leaves untouched, and then, as for a NaN operand, a CAS loop does the whole update.
    fn integer_min_max(&self, update: Rmw<'ctx>, then: &Decision) -> Value<'ctx> {
        let (builder, ty) = (self.builder, update.operand.ty());
        let update = Rmw { operand: builder.freeze(update.operand), ..update };
        let operand = to_bits(builder, update.operand);
        let constant = |value| operand.ty().constant(value);
        let (infinity, sign) = match ty.bits(builder.module()) {
            32 => (f32::INFINITY.to_bits().into(), i32::MIN.into()),
            _ => (f64::INFINITY.to_bits() as i64, i64::MIN),
        };
        let (beyond, limit) = match update.op {
            Op::FMax => (LLVMIntSGT, infinity),
            _ => (LLVMIntUGT, infinity | sign),
        };

        let magnitude = builder.binary(LLVMAnd, operand, constant(!sign));
        let is_nan = builder.compare(LLVMIntUGT, magnitude, constant(infinity));
        let done = builder.split(c"atomic.done");
        let [number, nan] =
            [c"atomic.number", c"atomic.nan"].map(|name| builder.new_block_before(done, name));
        self.expect(builder.branch(is_nan, nan, number), false);

        builder.move_to_end(number);
        let leave = builder.branch(is_nan, nan, done);
        self.expect(leave, false);
        builder.move_before(leave);
        let old = self.as_integer_by_sign(Rmw { is_read: true, ..update }, then);
        let fast = (builder.cast(LLVMBitCast, old, ty), builder.block());
        Value::from(leave).set_operand(0, builder.compare(beyond, old, constant(limit)));

        builder.move_to_end(nan);
        builder.move_before(builder.jump(done));
        let slow = (self.cas(update), builder.block());
        builder.move_to_start(done);
        builder.phi(ty, &[fast, slow])
    }

    /// Only -0.0 leaves every number as it is: +0.0 would turn a -0.0 into itself.
    fn pack(&self, update: Rmw<'ctx>, then: &Decision) -> Value<'ctx> {
        let (builder, ty) = (self.builder, update.operand.ty());
        let lane = Lane::new(builder, update.at, ty);
        let negative_zeros = lane.others.ty().constant(0x8000_8000_u32 as i32 as i64);
        let neighbour = builder.binary(LLVMAnd, lane.others, negative_zeros);
        let word = builder.binary(
            LLVMOr,
            lane.place(builder, to_bits(builder, update.operand)),
            neighbour,
        );
        let operand = builder.cast(LLVMBitCast, word, ty.vector(2));
        let old = self.emit(Rmw { at: lane.word, operand, wider: true, ..update }, then);
        self.result(update, || lane.extract(builder, to_bits(builder, old)))
    }

    fn halve(&self, update: Rmw<'ctx>, then: &Decision) -> Value<'ctx> {
        let (builder, ty) = (self.builder, update.operand.ty());
        let Shape::Vector(element) = ty.shape() else { unreachable!("only a vector has halves") };
        let bits = ty.bits(builder.module()) / 2;
        let (half_bits, half) =
            (builder.integer_type(bits), element.lanes(bits / element.bits(builder.module())));
        let halves = builder.cast(LLVMBitCast, update.operand, half_bits.vector(2));
        let olds = [0, 1].map(|index| {
            let (operand, bytes) = (builder.lane(halves, index, half_bits), index * bits / 8);
            let at = MemOperand {
                pointer: builder
                    .offset(update.at.pointer, builder.integer_type(32).constant(bytes as i64)),
                alignment: llvm::common_alignment(update.at.alignment, bytes),
                ..update.at
            };
            self.emit(Rmw { at, operand: builder.cast(LLVMBitCast, operand, half), ..update }, then)
        });
        self.result(update, || builder.join_lanes(&olds.map(|old| to_bits(builder, old))))
    }

    /// The old value from its bits, which are built only if something reads it: some instructions
    /// exist only for an unused result.
    fn result(&self, update: Rmw<'ctx>, bits: impl FnOnce() -> Value<'ctx>) -> Value<'ctx> {
        let ty = update.operand.ty();
        if update.is_read { self.builder.cast(LLVMBitCast, bits(), ty) } else { ty.poison() }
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
