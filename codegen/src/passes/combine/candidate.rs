//! The updates that can be gathered, and their arithmetic.

use atomcc_pragma::{Combine, Cover};
use atomcc_rules::model::{AtomicSite, Obstacle, Op, Order, Ty};
use atomcc_rules::rules::decide;
use inkwell::values::InstructionValue;

use crate::emit::warp::Warp;
use crate::ir::hint_carriers::HintCarriers;
use crate::ir::metadata::{Tag, Tags, parse_combine};
use crate::ir::reader::{Environment, Reader};
use crate::llvm::{Access, Builder, InstructionExt, Metadata, Opcode, Value, function_attribute};

/// An update under `combine`, with an unused result and an operation that can be reordered.
#[derive(Clone, Debug)]
pub struct Candidate<'ctx> {
    pub access: Access<'ctx>,
    pub site: AtomicSite,
    /// What is promised of it, and for which loops.
    pub combine: Combine,
    /// The cycles that it takes as an atomic.
    pub cost: u16,
    /// What an atomic that stands for it must have too.
    tags: Vec<(Tag, Metadata<'ctx>)>,
}

impl<'ctx> Candidate<'ctx> {
    pub fn read(
        access: Access<'ctx>,
        reader: &Reader<'_, 'ctx>,
        environment: &Environment<'ctx>,
    ) -> Result<Self, Obstacle> {
        let update = Self::read_in_no_loop(access, reader, environment)?;
        (update.combine.cover() != Cover::default()).then_some(update).ok_or(Obstacle::Uncovered)
    }

    /// The same, whether or not the option covers a loop around it.
    pub fn read_in_no_loop(
        access: Access<'ctx>,
        reader: &Reader<'_, 'ctx>,
        environment: &Environment<'ctx>,
    ) -> Result<Self, Obstacle> {
        let site = reader.site(access, environment, |_| true).map_err(|_| Obstacle::NoRule)?;
        let mut tags: Vec<_> = reader.tags.on(access.instruction()).collect();
        let combine = combine_of(access.instruction(), &reader.tags).ok_or(Obstacle::Uncovered)?;
        tags.retain(|(tag, _)| {
            !matches!(tag, Tag::Combine | Tag::Location | Tag::Relaxed | Tag::Narrowed)
        });

        let is_scalar = site.ty <= Ty::F128 && site.ty.bits() <= 64;
        let obstacles = [
            (site.order != Order::Relaxed && !combine.is_reduction(), Obstacle::NotRelaxed),
            (site.volatile, Obstacle::Volatile),
            (site.result_used, Obstacle::ResultUsed),
            (family(site.op).is_none(), Obstacle::Operation),
            (site.misaligned || !is_scalar, Obstacle::Type),
            (site.op.is_float() && environment.has("strictfp"), Obstacle::StrictFloat),
        ];
        if let Some((_, obstacle)) = obstacles.into_iter().find(|(holds, _)| *holds) {
            return Err(obstacle);
        }
        let direct = decide(&site, &environment.processor).map_err(|_| Obstacle::NoRule)?;
        Ok(Self { access, site, combine, cost: direct.cost.time(false), tags })
    }

    pub fn instruction(&self) -> InstructionValue<'ctx> {
        self.access.instruction()
    }

    /// Whether the two may change places even if they overlap. Being aligned and of one size, they
    /// then overlap exactly.
    pub fn commutes_with(&self, other: &Self) -> bool {
        family(self.site.op) == family(other.site.op) && self.access.ty() == other.access.ty()
    }

    /// Whether one atomic can stand for both.
    pub fn is_like(&self, other: &Self) -> bool {
        let traits = |&Self { access, .. }: &Self| {
            let (atomic, context) = (access.instruction(), access.instruction().context());
            let mmra = atomic.attachment(context.get_kind_id("mmra"));
            let hints = HintCarriers::new(context).read(atomic).hints;
            (access.pointer().ty(), access.scope(), access.alignment(), mmra, hints)
        };
        self.commutes_with(other) && self.tags == other.tags && traits(self) == traits(other)
    }

    /// The total of no updates.
    pub fn identity(&self, builder: &Builder<'_, 'ctx>) -> Value<'ctx> {
        let ty = self.access.ty();
        let least = i64::MIN >> (64 - ty.bits(builder.module()));
        let no_nans = function_attribute(self.instruction().function(), "no-nans-fp-math");
        let has_nans = no_nans.is_none_or(|value| value != "true");
        match self.site.op {
            Op::And | Op::UMin => ty.constant(-1),
            Op::Max => ty.constant(least),
            Op::Min => ty.constant(!least),
            Op::FAdd | Op::FSub => ty.float(-0.0),
            Op::FMax | Op::FMin if has_nans => ty.float(f64::NAN),
            Op::FMax | Op::FMaximum => ty.float(f64::NEG_INFINITY),
            Op::FMin | Op::FMinimum => ty.float(f64::INFINITY),
            _ => ty.null(),
        }
    }

    /// What this update brings to a total.
    pub fn term(&self, builder: &Builder<'_, 'ctx>) -> Value<'ctx> {
        self.signed(builder, self.access.value())
    }

    /// Joins two totals.
    pub fn join(
        &self,
        builder: &Builder<'_, 'ctx>,
        one: Value<'ctx>,
        other: Value<'ctx>,
    ) -> Value<'ctx> {
        match family(self.site.op).expect("`read` refuses the rest") {
            Family::Instruction(opcode) => builder.binary(opcode, one, other).allow_reassociation(),
            Family::Intrinsic(name) => builder.call_intrinsic(name, &[one.ty()], &[one, other]),
        }
    }

    /// Applies a total to memory, with a copy of this atomic.
    pub fn apply(&self, builder: &Builder<'_, 'ctx>, address: Value<'ctx>, total: Value<'ctx>) {
        copy_elsewhere(builder, self.instruction(), &[address, self.signed(builder, total)]);
    }

    /// Applies each lane's total to its address, with one atomic for each address.
    pub fn apply_once_per_warp(
        &self,
        builder: &Builder<'_, 'ctx>,
        address: Value<'ctx>,
        total: Value<'ctx>,
    ) {
        let join = |one, other| self.join(builder, one, other);
        Warp(builder).reduce(address, total, join, |total| self.apply(builder, address, total));
    }

    /// A subtraction is gathered as the addition of its negative.
    fn signed(&self, builder: &Builder<'_, 'ctx>, value: Value<'ctx>) -> Value<'ctx> {
        match self.site.op {
            Op::Sub => builder.binary(Opcode::LLVMSub, value.ty().null(), value),
            Op::FSub => builder.float_negate(value),
            _ => value,
        }
    }
}

pub fn combine_of(update: InstructionValue, tags: &Tags) -> Option<Combine> {
    parse_combine(tags.on(update).find(|(tag, _)| *tag == Tag::Combine)?.1)
}

/// Copies an instruction, less the metadata that holds only where and when the original runs.
pub fn copy_elsewhere<'ctx>(
    builder: &Builder<'_, 'ctx>,
    original: InstructionValue<'ctx>,
    operands: &[Value<'ctx>],
) -> Value<'ctx> {
    let copy = builder.clone_instruction(original);
    operands
        .iter()
        .enumerate()
        .for_each(|(index, &operand)| Value::from(copy).set_operand(index, operand));
    for kind in ["alias.scope", "noalias", "noalias.addrspace", "tbaa", "llvm.access.group"] {
        copy.attach(builder.context().get_kind_id(kind), None);
    }
    // That also dropped the cache hints, which travel in `!noalias` and hold anywhere.
    HintCarriers::new(builder.context()).copy(original, copy);
    copy.into()
}

/// The commutative and associative operation that gathers a kind of update.
#[derive(Clone, Copy, PartialEq)]
enum Family {
    Instruction(Opcode),
    Intrinsic(&'static str),
}

fn family(op: Op) -> Option<Family> {
    Some(match op {
        Op::Add | Op::Sub => Family::Instruction(Opcode::LLVMAdd),
        Op::And => Family::Instruction(Opcode::LLVMAnd),
        Op::Or => Family::Instruction(Opcode::LLVMOr),
        Op::Xor => Family::Instruction(Opcode::LLVMXor),
        Op::FAdd | Op::FSub => Family::Instruction(Opcode::LLVMFAdd),
        Op::Max => Family::Intrinsic("llvm.smax"),
        Op::Min => Family::Intrinsic("llvm.smin"),
        Op::UMax => Family::Intrinsic("llvm.umax"),
        Op::UMin => Family::Intrinsic("llvm.umin"),
        Op::FMax => Family::Intrinsic("llvm.maxnum"),
        Op::FMin => Family::Intrinsic("llvm.minnum"),
        Op::FMaximum => Family::Intrinsic("llvm.maximum"),
        Op::FMinimum => Family::Intrinsic("llvm.minimum"),
        Op::Xchg | Op::Nand | Op::UIncWrap | Op::UDecWrap | Op::USubCond | Op::USubSat => {
            return None;
        }
    })
}
