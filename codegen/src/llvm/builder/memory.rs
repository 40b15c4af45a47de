//! Building accesses and fences.

use inkwell::values::InstructionValue;
use llvm_sys::core::*;
use llvm_sys::prelude::LLVMValueRef;

use super::position::{Builder, UNNAMED};
use crate::llvm::access::MemOperand;
use crate::llvm::types::Type;
use crate::llvm::value::Value;
use crate::llvm::{Ordering, version};

impl<'ctx> Builder<'_, 'ctx> {
    pub fn load(&self, at: MemOperand<'ctx>, ty: Type<'ctx>) -> InstructionValue<'ctx> {
        // SAFETY: all are live, and the result is a load.
        unsafe {
            let load = LLVMBuildLoad2(self.raw, ty.0, at.pointer.0, UNNAMED);
            LLVMSetOrdering(load, at.ordering);
            finish_access(load, at)
        }
    }

    pub fn store(&self, at: MemOperand<'ctx>, value: Value<'ctx>) -> InstructionValue<'ctx> {
        // SAFETY: all are live, and the result is a store.
        unsafe {
            let store = LLVMBuildStore(self.raw, value.0, at.pointer.0);
            LLVMSetOrdering(store, at.ordering);
            finish_access(store, at)
        }
    }

    pub fn update(
        &self,
        at: MemOperand<'ctx>,
        op: &str,
        by: Value<'ctx>,
    ) -> InstructionValue<'ctx> {
        let op = version::UPDATES.iter().find(|known| known.1 == op).expect("a known operation").0;
        // SAFETY: all are live, and the result is an atomicrmw.
        unsafe {
            finish_access(LLVMBuildAtomicRMW(self.raw, op, at.pointer.0, by.0, at.ordering, 0), at)
        }
    }

    /// A strong `cmpxchg` that is relaxed when it fails.
    pub fn compare_exchange(
        &self,
        at: MemOperand<'ctx>,
        expected: Value<'ctx>,
        new: Value<'ctx>,
    ) -> InstructionValue<'ctx> {
        let (pointer, failure) = (at.pointer.0, Ordering::LLVMAtomicOrderingMonotonic);
        // SAFETY: all are live, and the result is a cmpxchg.
        unsafe {
            let exchange = LLVMBuildAtomicCmpXchg(
                self.raw,
                pointer,
                expected.0,
                new.0,
                at.ordering,
                failure,
                0,
            );
            finish_access(exchange, at)
        }
    }

    pub fn fence(&self, ordering: Ordering, scope: u32) {
        // SAFETY: the builder is live.
        unsafe { LLVMBuildFenceSyncScope(self.raw, ordering, scope, UNNAMED) };
    }
}

/// # Safety
/// `access` is a live load, store, `atomicrmw` or `cmpxchg` with the ordering of `at`.
unsafe fn finish_access<'ctx>(
    access: LLVMValueRef,
    at: MemOperand<'ctx>,
) -> InstructionValue<'ctx> {
    // SAFETY: the caller's promise; only an atomic access gets a scope.
    unsafe {
        LLVMSetAlignment(access, at.alignment);
        LLVMSetVolatile(access, at.volatile.into());
        if at.ordering != Ordering::LLVMAtomicOrderingNotAtomic {
            LLVMSetAtomicSyncScopeID(access, at.scope);
        }
        InstructionValue::new(access)
    }
}
