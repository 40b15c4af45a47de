//! What each instruction means for an update that is pending when it runs.

use std::collections::{HashMap, HashSet};

use atomcc_rules::model::Barrier;
use inkwell::module::Module;
use inkwell::values::{FunctionValue, InstructionValue};

use crate::ir::{clobber, loop_mark, team};
use crate::llvm::{
    self, Access, AccessKind, Effects, InstructionExt, MemIntrinsic, Opcode, Ordering, Type, Value,
};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Hazard {
    /// It may synchronise, or control may not go on after it.
    Barrier(Barrier),
    /// It is a barrier unless it provably touches other bytes.
    MayAlias(Barrier),
    /// An ordinary access, which by the promise of `combine` touches other bytes.
    Plain { writes: bool },
    /// It asks OpenMP's runtime for more iterations, which waits for nobody and flushes nothing.
    NextChunk,
    /// One of [`loop_mark`]'s.
    Mark,
    /// The start of a `restrict` scope.
    Scope,
    /// Control may come back here with the registers of another time.
    Irregular,
}

/// Intrinsics that become no code, and claim effects only so that they stay in their place.
const HINTS: &[&str] = &[
    "llvm.allow.",
    "llvm.annotation.",
    "llvm.assume",
    "llvm.codeview.annotation",
    "llvm.donothing",
    "llvm.fake.use",
    "llvm.invariant.",
    "llvm.is.constant.",
    "llvm.launder.invariant.group",
    "llvm.objectsize.",
    "llvm.prefetch.",
    "llvm.pseudoprobe",
    "llvm.ptr.annotation",
    "llvm.sideeffect",
    "llvm.var.annotation",
];

impl Hazard {
    /// `None` for an instruction that makes no difference.
    pub fn of(instruction: InstructionValue) -> Option<Self> {
        let effects = Effects::of(instruction);
        if effects.volatile {
            return Some(Self::Barrier(Barrier::Volatile));
        }
        if let Some(access) = Access::of(instruction) {
            return Some(Self::of_access(access));
        }
        match Value::from(instruction).opcode()? {
            _ if team::is_barrier(instruction) => Some(Self::Barrier(Barrier::Team)),
            Opcode::LLVMFence => Some(Self::Barrier(Barrier::Fence)),
            Opcode::LLVMCall => Self::of_call(instruction, effects),
            Opcode::LLVMVAArg => Some(Self::Plain { writes: true }),
            Opcode::LLVMCatchSwitch | Opcode::LLVMCatchPad | Opcode::LLVMCleanupPad => {
                Some(Self::Irregular)
            }
            _ if effects.returns_twice => Some(Self::Irregular),
            _ if llvm::is_call(instruction) => Some(Self::Barrier(call(instruction))),
            _ => None,
        }
    }

    fn of_access(access: Access) -> Self {
        let is_read = access.kind() == AccessKind::CompareExchange
            || !Value::from(access.instruction()).is_unused();
        match access.ordering() {
            Ordering::LLVMAtomicOrderingNotAtomic => {
                Self::Plain { writes: access.kind() == AccessKind::Store }
            }
            _ if is_read => Self::Barrier(Barrier::AtomicRead),
            Ordering::LLVMAtomicOrderingMonotonic | Ordering::LLVMAtomicOrderingUnordered => {
                Self::MayAlias(Barrier::OtherAtomic)
            }
            _ => Self::Barrier(Barrier::OrderedAtomic),
        }
    }

    fn of_call(instruction: InstructionValue, effects: Effects) -> Option<Self> {
        let name = instruction.callee().unwrap_or_default();
        let is_any = |prefixes: &[&str]| prefixes.iter().any(|prefix| name.starts_with(prefix));
        Some(match effects {
            _ if loop_mark::is_mark(instruction) => Self::Mark,
            _ if is_any(HINTS) || clobber::is_clobber(instruction) => return None,
            _ if is_any(&["__kmpc_dispatch_next_"]) => Self::NextChunk,
            _ if MemIntrinsic::of(instruction).is_some() => Self::Plain { writes: true },
            _ if is_any(&["llvm.experimental.noalias.scope.decl"]) => Self::Scope,
            _ if is_any(&["llvm.lifetime."]) => Self::MayAlias(Barrier::Lifetime),
            Effects { returns_twice: true, .. } => Self::Irregular,
            Effects { returns: false, .. } | Effects { convergent: true, .. } => {
                Self::Barrier(call(instruction))
            }
            Effects { reads: false, writes: false, .. } => return None,
            // No atomic is made on `errno`, but an address may be computed from it.
            Effects { only_errno: true, writes, .. } => Self::Plain { writes },
            // LLVM counts every atomic read as a write.
            Effects { writes: false, .. } => Self::Plain { writes: false },
            Effects { no_sync: true, no_free: true, .. } => Self::MayAlias(call(instruction)),
            _ => Self::Barrier(call(instruction)),
        })
    }
}

fn call(instruction: InstructionValue) -> Barrier {
    Barrier::Call(llvm::called_function(instruction).map(llvm::name_of))
}

/// The functions that lead to something which even `reduction` applies its updates before.
pub struct Callees<'ctx> {
    pub with_team_barrier: HashSet<FunctionValue<'ctx>>,
    /// By the type of an update whose result is used.
    pub with_used_update: HashMap<Type<'ctx>, HashSet<FunctionValue<'ctx>>>,
}

impl<'ctx> Callees<'ctx> {
    pub fn of(module: &Module<'ctx>) -> Self {
        let (mut barriers, mut updates) = (vec![], HashMap::<_, Vec<_>>::new());
        for inst in llvm::module_instructions(module) {
            if let Some(update) = used_update(inst) {
                updates.entry(update.ty()).or_default().push(inst.function());
            } else if team::is_barrier(inst) {
                barriers.push(inst.function());
            }
        }
        let spread = |functions| llvm::with_callers(functions, |_| true);
        Self {
            with_team_barrier: spread(barriers),
            with_used_update: updates.into_iter().map(|(ty, all)| (ty, spread(all))).collect(),
        }
    }
}

/// The instruction, if it is an update whose result is used or a compare-and-exchange.
pub fn used_update(instruction: InstructionValue<'_>) -> Option<Access<'_>> {
    Access::of(instruction).filter(|access| match access.kind() {
        AccessKind::Update => !Value::from(instruction).is_unused(),
        kind => kind == AccessKind::CompareExchange,
    })
}
