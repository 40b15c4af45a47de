//! Builds the IR of a decision.

use inkwell::values::InstructionValue;

use super::cas::Lane;
use super::inherit::Heritage;
use super::operation::{apply, bits_type, to_bits};
use super::{Options, needs_building};
use crate::decide::{Decision, Kind};
use crate::llvm::IntPredicate::*;
use crate::llvm::Opcode::*;
use crate::llvm::Ordering::*;
use crate::llvm::{self, Access, Builder, InstructionExt, Metadata, Ordered, Shape, Value};
use crate::processor::Features;
use crate::read::Environment;
use crate::rules::Strategy;
use crate::site::{Op, Scope};
use crate::target::{Carries, NativeUpdate, Pause, Target};

/// Rewrites the atomics of one function. Each method builds before the builder's place, returns
/// the old value, and leaves the builder before the same instruction.
pub struct Emitter<'a, 'ctx> {
    pub builder: &'a Builder<'a, 'ctx>,
    pub target: &'static dyn Target,
    /// No sanitizer or optimiser follows that would object to an access past an object's end.
    pub may_widen: bool,
    pub pause: Pause,
    features: &'a Features,
    heritage: &'a Heritage,
    in_place: bool,
}

/// An update that is yet to be built.
#[derive(Clone, Copy)]
pub struct Update<'ctx> {
    pub op: Op,
    pub at: Ordered<'ctx>,
    pub scope: Scope,
    pub operand: Value<'ctx>,
    /// The `atomicrmw` that it stands for.
    pub original: InstructionValue<'ctx>,
    /// It touches more bytes than the original.
    pub wider: bool,
    /// Its CAS loop waits after a failed attempt.
    pub waits: bool,
}

const SANITIZERS: [&str; 4] =
    ["sanitize_address", "sanitize_hwaddress", "sanitize_memory", "sanitize_thread"];

impl<'a, 'ctx> Emitter<'a, 'ctx> {
    pub fn new(
        builder: &'a Builder<'a, 'ctx>,
        heritage: &'a Heritage,
        environment: &'a Environment<'ctx>,
        options: &Options,
    ) -> Self {
        builder.set_strict_fp(environment.has("strictfp"));
        Self {
            builder,
            target: environment.processor.arch.target(),
            may_widen: !options.pre_link && !SANITIZERS.iter().any(|it| environment.has(it)),
            pause: environment.processor.arch.pause(),
            features: &environment.processor.features,
            heritage,
            in_place: options.in_place,
        }
    }

    pub fn replace(&self, atomic: Access<'ctx>, scope: Scope, decision: &Decision) {
        let original = atomic.instruction();
        let at = Ordered {
            pointer: atomic.pointer(),
            alignment: atomic.alignment(),
            ordering: atomic.ordering(),
            scope: atomic.scope().unwrap_or_default(),
            volatile: atomic.is_volatile(),
        };
        let (op, operand) = (atomic.operation().into(), atomic.value());
        self.builder.move_before(original);
        let update = Update { op, at, scope, operand, original, wider: false, waits: false };
        let result = self.emit(update, decision);
        original.replace_with(result);
        // A dead phi would count as a use of the atomics before it, and may cost them a CAS loop.
        if result.opcode() == Some(LLVMPHI)
            && result.users().next().is_none()
            && let Some(phi) = result.as_instruction()
        {
            phi.erase_from_basic_block();
        }
    }

    fn emit(&self, update: Update<'ctx>, decision: &Decision) -> Value<'ctx> {
        let (builder, ty) = (self.builder, update.operand.ty());
        if !update.waits && !needs_building(decision, self.in_place) {
            return self
                .inherit(update, builder.update(update.at, update.op.into(), update.operand));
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
            (Strategy::Backoff, Some(then)) => self.emit(Update { waits: true, ..update }, then),
            (Strategy::Assembly, _) => self.assembly(update),
            (strategy, _) => unreachable!("{strategy} is the backend's to build"),
        }
    }

    fn plain(&self, update: Update<'ctx>) -> Value<'ctx> {
        let builder = self.builder;
        let at = Ordered { ordering: LLVMAtomicOrderingNotAtomic, ..update.at };
        let old = self.inherit(update, builder.load(at, update.operand.ty()));
        self.inherit(update, builder.store(at, apply(builder, update.op, old, update.operand)));
        old
    }

    fn widen(&self, update: Update<'ctx>, then: &Decision) -> Value<'ctx> {
        let builder = self.builder;
        let lane = Lane::new(builder, update.at, update.operand.ty());
        let mut operand = lane.place(builder, update.operand);
        if update.op == Op::And {
            operand = builder.binary(LLVMOr, operand, lane.others);
        }
        lane.extract(
            builder,
            self.emit(Update { at: lane.word, operand, wider: true, ..update }, then),
        )
    }

    fn exchange_bits(&self, update: Update<'ctx>, then: &Decision) -> Value<'ctx> {
        let (builder, ty) = (self.builder, update.operand.ty());
        let (there, back) = match ty.shape() {
            Shape::Pointer => (LLVMPtrToInt, LLVMIntToPtr),
            _ => (LLVMBitCast, LLVMBitCast),
        };
        let operand =
            builder.cast(there, update.operand, builder.integer_type(ty.bits(builder.module())));
        builder.cast(back, self.emit(Update { operand, ..update }, then), ty)
    }

    fn negate(&self, update: Update<'ctx>, then: &Decision) -> Value<'ctx> {
        let (builder, by) = (self.builder, update.operand);
        let (op, operand) = match update.op {
            Op::Sub => (Op::Add, builder.binary(LLVMSub, by.ty().constant(0), by)),
            _ => (Op::FAdd, builder.float_negate(by)),
        };
        self.emit(Update { op, operand, ..update }, then)
    }

    fn skip(&self, update: Update<'ctx>, then: &Decision) -> Value<'ctx> {
        let (builder, ty) = (self.builder, update.operand.ty());
        let update = Update { operand: builder.freeze(update.operand), ..update };
        let load = builder.load(self.with_known_scope(update).at, bits_type(builder, ty));
        let seen = self.inherit(update, load);
        let done = builder.split(c"atomic.done");
        let exits = self.leave_if_unchanged(update, seen, done);
        let mut results: Vec<_> = exits.into_iter().map(|from| (seen, from)).collect();

        builder.move_before(builder.jump(done));
        let old = self.emit(update, then);
        if Value::from(update.original).users().next().is_none() {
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
    fn integer_min_max(&self, update: Update<'ctx>, then: &Decision) -> Value<'ctx> {
        let (builder, ty) = (self.builder, update.operand.ty());
        let update = Update { operand: builder.freeze(update.operand), ..update };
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
            (self.emit(Update { op, operand, ..update }, then), builder.block())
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

    fn assembly(&self, update: Update<'ctx>) -> Value<'ctx> {
        self.fenced(update, |Update { op, at, scope, operand, original, .. }| {
            let update = NativeUpdate { op, at, scope, operand };
            let old = self.target.assemble(self.builder, &update, self.features);
            let old = old.expect("the target can spell what its Assembly rules match");
            crate::hint::pass_to_assembly(original, old);
            old
        })
    }

    /// Runs `build` with as much of the ordering as an instruction can carry, between the fences
    /// that make up the rest.
    pub fn fenced<T>(&self, update: Update<'ctx>, build: impl FnOnce(Update<'ctx>) -> T) -> T {
        let update = self.with_known_scope(update);
        let (acquire, release) = (LLVMAtomicOrderingAcquire, LLVMAtomicOrderingRelease);
        let (relaxed, total) =
            (LLVMAtomicOrderingMonotonic, LLVMAtomicOrderingSequentiallyConsistent);
        let (before, ordering, after) =
            match (self.target.carries(self.features), update.at.ordering) {
                (Carries::AcquireAndRelease, it) if it == total => (Some(total), acquire, None),
                (Carries::Nothing, it) if it == total => (Some(total), relaxed, Some(acquire)),
                (Carries::Nothing, it) if it != relaxed => (
                    (it != acquire).then_some(release),
                    relaxed,
                    (it != release).then_some(acquire),
                ),
                (_, it) => (None, it, None),
            };
        let fence = |it: Option<_>| it.map(|it| self.builder.fence(it, update.at.scope));
        fence(before);
        let result = build(Update { at: Ordered { ordering, ..update.at }, ..update });
        fence(after);
        result
    }

    fn with_known_scope(&self, mut update: Update<'ctx>) -> Update<'ctx> {
        if let Some(name) = self.target.substitute_scope(update.scope, self.features) {
            update.at.scope = llvm::sync_scope_id(self.builder.context(), name);
            update.scope = self.target.scope(name).unwrap_or(Scope::System);
        }
        update
    }

    /// Gives a new access the original's metadata, and returns its result.
    pub fn inherit(&self, update: Update<'ctx>, access: InstructionValue<'ctx>) -> Value<'ctx> {
        self.heritage.pass_on(update.original, access, update.wider);
        access.into()
    }

    /// Says which way a branch usually goes.
    pub fn expect(&self, branch: InstructionValue<'ctx>, taken: bool) {
        let context = self.builder.context();
        let weight = |likely| Metadata::integer(context, if likely { 2000 } else { 1 });
        let name = Metadata::string(context, "branch_weights");
        self.mark(branch, "prof", &[name, weight(taken), weight(!taken)]);
    }

    pub fn mark(&self, on: InstructionValue<'ctx>, kind: &str, operands: &[Metadata<'ctx>]) {
        let context = self.builder.context();
        on.attach(context.get_kind_id(kind), Some(Metadata::node(context, operands)));
    }
}
