//! The PTX that LLVM 22 has no way to ask for: one typed instruction, and its one printer.

use std::collections::BTreeSet;
use std::iter;

use atomcc_rules::model::{Op, Scope, Space};
use atomcc_rules::rules::{Arch, Carries, Features};

use super::arithmetic::bits_type;
use crate::ir::pointer::declared_space;
use crate::llvm::Ordering::*;
use crate::llvm::{AsmEffect, Builder, MemOperand, Opcode, Shape, Type, Value};

/// Builds PTX as inline assembly.
#[derive(Clone, Copy)]
pub struct Ptx<'a, 'ctx> {
    pub builder: &'a Builder<'a, 'ctx>,
    pub features: &'a Features,
}

/// An `ld`, an `st` or an `atom`.
pub struct PtxAccess<'a, 'ctx> {
    pub opcode: PtxOpcode,
    pub semantics: Semantics,
    /// `None` for an access that is not atomic, or a processor that has no scopes.
    pub scope: Option<Scope>,
    pub space: Space,
    pub qualifiers: &'a Qualifiers<'ctx>,
    /// The type of each lane.
    pub ty: Type<'ctx>,
    pub lanes: u64,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum PtxOpcode {
    Load,
    /// A load of global memory that nothing writes while the kernel runs.
    InvariantLoad,
    Store,
    Atom(Op),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Semantics {
    Weak,
    Volatile,
    Relaxed,
    Acquire,
    Release,
    AcquireRelease,
}

/// What cache hints add to an instruction.
#[derive(Default)]
pub struct Qualifiers<'ctx> {
    pub evictions: BTreeSet<&'static str>,
    pub policy: Option<Value<'ctx>>,
    pub prefetch: &'static str,
}

impl Qualifiers<'_> {
    pub fn is_empty(&self) -> bool {
        self.evictions.is_empty() && self.policy.is_none() && self.prefetch.is_empty()
    }
}

impl<'ctx> Ptx<'_, 'ctx> {
    /// Builds an update that the hardware has an instruction for, and gives the old value.
    pub fn atom(
        self,
        op: Op,
        at: MemOperand<'ctx>,
        scope: Scope,
        operand: Value<'ctx>,
        qualifiers: &Qualifiers<'ctx>,
    ) -> Value<'ctx> {
        let (builder, target, ty) = (self.builder, Arch::Nvptx.target(), operand.ty());
        let semantics = match at.ordering {
            _ if target.carries(self.features) == Carries::Nothing => Semantics::Weak,
            LLVMAtomicOrderingAcquire => Semantics::Acquire,
            LLVMAtomicOrderingRelease => Semantics::Release,
            LLVMAtomicOrderingAcquireRelease => Semantics::AcquireRelease,
            _ => Semantics::Relaxed,
        };
        let (scope, space) = (
            Some(scope).filter(|_| self.features.level("sm_") >= 60),
            declared_space(at.pointer, target),
        );
        // A register holds one number, or a pair of 16-bit ones.
        let bits = ty.bits(builder.module());
        let (register, lanes) = match ty.shape() {
            Shape::Vector(element) => {
                (element.lanes(32 / element.bits(builder.module())), bits / 32)
            }
            _ => (ty, 1),
        };
        let atom = PtxAccess {
            opcode: PtxOpcode::Atom(op),
            semantics,
            scope,
            space,
            qualifiers,
            ty: register,
            lanes,
        };
        // A float goes as its bits: PTX's registers are untyped.
        let word = bits_type(builder, register);
        let words = builder.cast(Opcode::LLVMBitCast, operand, word.lanes(lanes));
        let sources: Vec<_> = (0..lanes).map(|index| builder.lane(words, index, word)).collect();
        let olds = self.access(&atom, &vec![word; sources.len()], at.pointer, &sources);
        builder.cast(Opcode::LLVMBitCast, builder.join_lanes(&olds), ty)
    }

    /// Builds `name results, [address], sources, policy;` with those that there are.
    pub fn access(
        self,
        access: &PtxAccess<'_, 'ctx>,
        results: &[Type<'ctx>],
        address: Value<'ctx>,
        sources: &[Value<'ctx>],
    ) -> Vec<Value<'ctx>> {
        let policy = access.qualifiers.policy;
        let mut numbers = (0..).map(|number: u32| format!("${number}"));
        let mut registers = |count: usize| {
            let list = numbers.by_ref().take(count).collect::<Vec<_>>().join(", ");
            if count > 1 { format!("{{{list}}}") } else { list }
        };
        let mut fields = vec![registers(results.len()), format!("[{}]", registers(1))];
        fields.extend([registers(sources.len()), registers(policy.iter().len())]);
        fields.retain(|field| !field.is_empty());
        let text = format!("{} {};", self.name(access), fields.join(", "));

        let operands: Vec<_> =
            iter::once(address).chain(sources.iter().copied()).chain(policy).collect();
        let outputs = results.iter().map(|&ty| format!("={},", self.register_class(ty)));
        let inputs =
            operands.iter().map(|operand| format!("{},", self.register_class(operand.ty())));
        let constraints = outputs.chain(inputs).collect::<String>() + "~{memory}";
        let effect = match (access.semantics, access.opcode) {
            (Semantics::Weak, PtxOpcode::Load | PtxOpcode::InvariantLoad) => AsmEffect::Reads,
            (Semantics::Weak, PtxOpcode::Store) => AsmEffect::Writes,
            _ => AsmEffect::Anything,
        };
        self.builder.inline_asm(&text, &constraints, results, &operands, effect)
    }

    /// Builds the fence that a sequentially consistent load or store starts with.
    pub fn total_order_fence(self, scope: Option<Scope>) {
        let text = format!("fence.sc{};", self.scope(scope));
        self.builder.inline_asm(&text, "~{memory}", &[], &[], AsmEffect::Anything);
    }

    /// Builds the cache policy for an eviction priority.
    pub fn create_policy(self, priority: &str) -> Value<'ctx> {
        let text = format!("createpolicy.fractional{priority}.b64 $0, 1.0;");
        self.builder.inline_asm(&text, "=l", &[self.builder.integer_type(64)], &[], AsmEffect::None)
            [0]
    }

    /// Such as `ld.global.nc.v2.b32`.
    fn name(self, access: &PtxAccess) -> String {
        let &PtxAccess { opcode, qualifiers, ty, lanes, .. } = access;
        let (mnemonic, (operation, class)) = match opcode {
            PtxOpcode::Load => ("ld", ("", "b")),
            PtxOpcode::InvariantLoad => ("ld", (".nc", "b")),
            PtxOpcode::Store => ("st", ("", "b")),
            PtxOpcode::Atom(op) => ("atom", spell_update(op, ty)),
        };
        let semantics = match access.semantics {
            Semantics::Weak => "",
            Semantics::Volatile => ".volatile",
            Semantics::Relaxed => ".relaxed",
            Semantics::Acquire => ".acquire",
            Semantics::Release => ".release",
            Semantics::AcquireRelease => ".acq_rel",
        };
        let space = match access.space {
            Space::Global => ".global",
            Space::Shared => ".shared",
            Space::ClusterShared => ".shared::cluster",
            _ => "",
        };
        let mut words = vec![mnemonic, semantics, self.scope(access.scope), space, operation];
        words.extend(&qualifiers.evictions);
        words.extend([qualifiers.policy.map_or("", |_| ".L2::cache_hint"), qualifiers.prefetch]);
        let vector = if lanes == 1 { String::new() } else { format!(".v{lanes}") };
        let size = match (opcode, ty.shape()) {
            (PtxOpcode::Atom(_), Shape::Vector(_)) => "16x2".into(),
            _ => ty.bits(self.builder.module()).to_string(),
        };
        format!("{}{vector}.{class}{size}", words.concat())
    }

    fn scope(self, scope: Option<Scope>) -> &'static str {
        match scope {
            None => "",
            Some(Scope::System) => ".sys",
            Some(Scope::Cluster) if self.features.level("sm_") >= 90 => ".cluster",
            Some(Scope::Cluster | Scope::Device) => ".gpu",
            Some(Scope::Workgroup | Scope::Wavefront | Scope::Single) => ".cta",
        }
    }

    fn register_class(self, ty: Type) -> char {
        match ty.bits(self.builder.module()) {
            16 => 'h',
            32 => 'r',
            64 => 'l',
            128 => 'q',
            bits => unreachable!("PTX has no register of {bits} bits"),
        }
    }
}

/// An `atom`'s operation, and the letters of its type.
fn spell_update(op: Op, ty: Type) -> (&'static str, &'static str) {
    match (op, ty.shape()) {
        (Op::Xchg, _) => (".exch", "b"),
        (Op::Add, _) => (".add", "u"),
        (Op::And, _) => (".and", "b"),
        (Op::Or, _) => (".or", "b"),
        (Op::Xor, _) => (".xor", "b"),
        (Op::Max, _) => (".max", "s"),
        (Op::Min, _) => (".min", "s"),
        (Op::UMax, _) => (".max", "u"),
        (Op::UMin, _) => (".min", "u"),
        (Op::UIncWrap, _) => (".inc", "u"),
        (Op::UDecWrap, _) => (".dec", "u"),
        (Op::FAdd, Shape::Vector(element)) => spell_update(op, element),
        (Op::FAdd, Shape::Half) => (".add.noftz", "f"),
        (Op::FAdd, Shape::BFloat) => (".add.noftz", "bf"),
        (Op::FAdd, _) => (".add", "f"),
        _ => unreachable!("no rule makes an atom of {op}"),
    }
}
