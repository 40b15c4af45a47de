//! Loads, stores, `atomicrmw` and `cmpxchg`.

use inkwell::values::{AsValueRef, InstructionValue};
use llvm_sys::core::*;
use llvm_sys::prelude::LLVMValueRef;

use super::instruction::InstructionExt;
use super::types::Type;
use super::value::Value;
use super::{Opcode, Ordering, version};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum AccessKind {
    Load,
    Store,
    Update,
    CompareExchange,
}

/// A `load`, `store`, `atomicrmw` or `cmpxchg`.
#[derive(Clone, Copy, Debug)]
pub struct Access<'ctx> {
    instruction: InstructionValue<'ctx>,
    kind: AccessKind,
}

/// Where and how an access touches memory.
#[derive(Clone, Copy, Debug)]
pub struct MemOperand<'ctx> {
    pub pointer: Value<'ctx>,
    pub alignment: u32,
    pub ordering: Ordering,
    pub scope: u32,
    pub volatile: bool,
}

impl<'ctx> MemOperand<'ctx> {
    /// That of an access that is neither atomic nor volatile.
    pub fn plain(pointer: Value<'ctx>, alignment: u32) -> Self {
        let ordering = Ordering::LLVMAtomicOrderingNotAtomic;
        Self { pointer, alignment, ordering, scope: 0, volatile: false }
    }
}

impl<'ctx> Access<'ctx> {
    pub fn of(instruction: InstructionValue<'ctx>) -> Option<Self> {
        // SAFETY: the instruction is live.
        let kind = match unsafe { LLVMGetInstructionOpcode(instruction.as_value_ref()) } {
            Opcode::LLVMLoad => AccessKind::Load,
            Opcode::LLVMStore => AccessKind::Store,
            Opcode::LLVMAtomicRMW => AccessKind::Update,
            Opcode::LLVMAtomicCmpXchg => AccessKind::CompareExchange,
            _ => return None,
        };
        Some(Self { instruction, kind })
    }

    /// The value, if it is a `load`.
    pub fn load(value: Value<'ctx>) -> Option<Self> {
        Self::of(value.as_instruction()?).filter(|access| access.kind == AccessKind::Load)
    }

    /// The instruction, if it is a `store`.
    pub fn store(instruction: InstructionValue<'ctx>) -> Option<Self> {
        Self::of(instruction).filter(|access| access.kind == AccessKind::Store)
    }

    /// The instruction, if it is an `atomicrmw`.
    pub fn update(instruction: InstructionValue<'ctx>) -> Option<Self> {
        Self::of(instruction).filter(|access| access.kind == AccessKind::Update)
    }

    pub fn instruction(self) -> InstructionValue<'ctx> {
        self.instruction
    }

    pub fn kind(self) -> AccessKind {
        self.kind
    }

    pub fn pointer(self) -> Value<'ctx> {
        self.instruction.operand(self.pointer_index())
    }

    pub fn set_pointer(self, pointer: Value<'ctx>) {
        // SAFETY: both are live, and the index is in range.
        unsafe { LLVMSetOperand(self.raw(), self.pointer_index(), pointer.0) }
    }

    /// Changes what a store stores.
    pub fn set_value(self, value: Value<'ctx>) {
        assert_eq!(self.kind, AccessKind::Store);
        // SAFETY: both are live, and a store's first operand may have any type.
        unsafe { LLVMSetOperand(self.raw(), 0, value.0) }
    }

    /// What is loaded, stored, combined with memory, or compared with it.
    pub fn value(self) -> Value<'ctx> {
        match self.kind {
            AccessKind::Load => self.instruction.into(),
            AccessKind::Store => self.instruction.operand(0),
            AccessKind::Update | AccessKind::CompareExchange => self.instruction.operand(1),
        }
    }

    pub fn ty(self) -> Type<'ctx> {
        self.value().ty()
    }

    /// The operation of an `atomicrmw`, as the IR spells it.
    pub fn operation(self) -> &'static str {
        assert_eq!(self.kind, AccessKind::Update);
        // SAFETY: it is an atomicrmw.
        let operation = unsafe { LLVMGetAtomicRMWBinOp(self.raw()) };
        version::UPDATES.iter().find(|known| known.0 == operation).expect("a known operation").1
    }

    /// In bytes.
    pub fn alignment(self) -> u32 {
        // SAFETY: every access has an alignment.
        match unsafe { LLVMGetAlignment(self.raw()) } {
            // The largest alignment, 2^32, wraps around.
            0 => 1 << 31,
            bytes => bytes,
        }
    }

    pub fn is_volatile(self) -> bool {
        // SAFETY: every access has the flag.
        unsafe { LLVMGetVolatile(self.raw()) != 0 }
    }

    /// Neither atomic nor volatile.
    pub fn is_simple(self) -> bool {
        self.scope().is_none() && !self.is_volatile()
    }

    pub fn set_volatile(self, volatile: bool) {
        // SAFETY: every access has the flag.
        unsafe { LLVMSetVolatile(self.raw(), volatile.into()) }
    }

    /// The ordering; for a `cmpxchg`, on success.
    pub fn ordering(self) -> Ordering {
        // SAFETY: each getter is for the kinds matched.
        unsafe {
            match self.kind {
                AccessKind::CompareExchange => LLVMGetCmpXchgSuccessOrdering(self.raw()),
                _ => LLVMGetOrdering(self.raw()),
            }
        }
    }

    pub fn set_ordering(self, ordering: Ordering) {
        assert_ne!(self.kind, AccessKind::CompareExchange);
        // SAFETY: the other three kinds have one ordering.
        unsafe { LLVMSetOrdering(self.raw(), ordering) }
    }

    /// Makes an `atomicrmw` or a `cmpxchg` relaxed. Returns whether it was anything stronger.
    pub fn relax(self) -> bool {
        let relaxed = Ordering::LLVMAtomicOrderingMonotonic;
        let mut was_ordered = self.ordering() != relaxed;
        match self.kind {
            AccessKind::Load | AccessKind::Store => return false,
            AccessKind::Update => self.set_ordering(relaxed),
            AccessKind::CompareExchange => {
                was_ordered |= self.ordering_on_failure() != relaxed;
                // SAFETY: it is a cmpxchg.
                unsafe {
                    LLVMSetCmpXchgSuccessOrdering(self.raw(), relaxed);
                    LLVMSetCmpXchgFailureOrdering(self.raw(), relaxed);
                }
            }
        }
        was_ordered
    }

    /// The sync scope of an atomic access.
    pub fn scope(self) -> Option<u32> {
        self.instruction.sync_scope()
    }

    /// What a `cmpxchg` writes.
    pub fn desired(self) -> Value<'ctx> {
        assert_eq!(self.kind(), AccessKind::CompareExchange);
        Value::from(self.instruction()).operands().last().expect("three operands")
    }

    /// Whether a `cmpxchg` may fail although memory holds what it expects.
    pub fn is_weak(self) -> bool {
        assert_eq!(self.kind(), AccessKind::CompareExchange);
        // SAFETY: it is a cmpxchg.
        unsafe { LLVMGetWeak(self.instruction().as_value_ref()) != 0 }
    }

    pub fn ordering_on_failure(self) -> Ordering {
        assert_eq!(self.kind(), AccessKind::CompareExchange);
        // SAFETY: it is a cmpxchg.
        unsafe { LLVMGetCmpXchgFailureOrdering(self.instruction().as_value_ref()) }
    }

    /// Lets a `cmpxchg` fail for no reason, and gives its failures an ordering.
    pub fn make_weak(self, on_failure: Ordering) {
        assert_eq!(self.kind(), AccessKind::CompareExchange);
        // SAFETY: it is a cmpxchg.
        unsafe { LLVMSetWeak(self.raw(), true.into()) };
        self.set_ordering_on_failure(on_failure);
    }

    pub fn set_ordering_on_failure(self, ordering: Ordering) {
        assert_eq!(self.kind(), AccessKind::CompareExchange);
        // SAFETY: it is a cmpxchg.
        unsafe { LLVMSetCmpXchgFailureOrdering(self.raw(), ordering) }
    }

    pub fn mem_operand(self) -> MemOperand<'ctx> {
        MemOperand {
            pointer: self.pointer(),
            alignment: self.alignment(),
            ordering: self.ordering(),
            scope: self.scope().unwrap_or_default(),
            volatile: self.is_volatile(),
        }
    }

    pub(super) fn pointer_index(self) -> u32 {
        (self.kind == AccessKind::Store).into()
    }

    fn raw(self) -> LLVMValueRef {
        self.instruction.as_value_ref()
    }
}

/// `None` for an instruction that is no `fence`.
pub fn fence_ordering(instruction: InstructionValue) -> Option<Ordering> {
    let raw = instruction.as_value_ref();
    // SAFETY: the instruction is live, and a fence has an ordering.
    unsafe { (LLVMGetInstructionOpcode(raw) == Opcode::LLVMFence).then(|| LLVMGetOrdering(raw)) }
}

/// The alignment of the address `offset` bytes past one of this alignment.
pub fn common_alignment(alignment: u32, offset: u64) -> u32 {
    1 << (u64::from(alignment) | offset).trailing_zeros()
}

/// The weakest atomic ordering that is as strong as both.
pub fn join(one: Ordering, other: Ordering) -> Ordering {
    use Ordering::*;
    let either = |wanted| one == wanted || other == wanted;
    let both = either(LLVMAtomicOrderingAcquireRelease);
    match (both || either(LLVMAtomicOrderingAcquire), both || either(LLVMAtomicOrderingRelease)) {
        _ if either(LLVMAtomicOrderingSequentiallyConsistent) => {
            LLVMAtomicOrderingSequentiallyConsistent
        }
        (true, true) => LLVMAtomicOrderingAcquireRelease,
        (true, false) => LLVMAtomicOrderingAcquire,
        (false, true) => LLVMAtomicOrderingRelease,
        (false, false) => LLVMAtomicOrderingMonotonic,
    }
}
