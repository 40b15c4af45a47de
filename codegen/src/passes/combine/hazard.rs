//! What each instruction means for an update that is pending when it runs.

use atomcc_rules::model::Barrier;
use inkwell::values::InstructionValue;

use crate::ir::loop_mark;
use crate::llvm::{
    self, Access, AccessKind, Effects, InstructionExt, MemIntrinsic, Opcode, Ordering, Value,
};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Hazard {
    /// It may synchronise, or control may not go on after it.
    Barrier(Barrier),
    /// It is a barrier unless it provably touches other bytes.
    MayAlias(Barrier),
    /// An ordinary access, which by the promise of `combine` touches other bytes.
    Plain { writes: bool },
    /// The way into a source loop.
    Entry,
    /// The start of a `restrict` scope.
    Scope,
    /// Control may come back here with the registers of another time.
    Irregular,
}

/// Intrinsics that claim to write only so that they stay in their place.
const HINTS: &[&str] =
    &["llvm.assume", "llvm.sideeffect", "llvm.pseudoprobe", "llvm.prefetch.", "llvm.fake.use"];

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
            _ if loop_mark::is_mark(instruction) => Self::Entry,
            _ if is_any(HINTS) => return None,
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
    Barrier::Call(llvm::called_function(instruction).map(|f| f.get_name().to_string_lossy().into()))
}
