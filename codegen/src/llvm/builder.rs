//! An IR builder for any type, with sync scopes and block splitting.
//!
//! Its callers answer for the types of operands; LLVM's verifier checks them in the tests.

use std::ffi::{CStr, c_char};

use inkwell::basic_block::BasicBlock;
use inkwell::context::ContextRef;
use inkwell::module::Module;
use inkwell::values::{AsValueRef, InstructionValue};
use llvm_sys::core::*;
use llvm_sys::prelude::{
    LLVMBasicBlockRef, LLVMBuilderRef, LLVMModuleRef, LLVMTypeRef, LLVMValueRef,
};
use llvm_sys::{LLVMAttributeFunctionIndex, LLVMInlineAsmDialect};

use super::{FloatPredicate, IntPredicate, Opcode, Ordering, RmwOp, Type, Value};

unsafe extern "C" {
    fn atomcc_split_block(builder: LLVMBuilderRef, name: *const c_char) -> LLVMBasicBlockRef;
    fn atomcc_index_type(module: LLVMModuleRef, pointer: LLVMTypeRef) -> LLVMTypeRef;
    fn atomcc_set_strict_fp(builder: LLVMBuilderRef, strict: bool);
}

pub(super) const UNNAMED: *const c_char = c"".as_ptr();

/// Where and how an access touches memory.
#[derive(Clone, Copy, Debug)]
pub struct Ordered<'ctx> {
    pub pointer: Value<'ctx>,
    pub alignment: u32,
    pub ordering: Ordering,
    pub scope: u32,
    pub volatile: bool,
}

/// Builds before an instruction, with that instruction's debug location.
pub struct Builder<'a, 'ctx> {
    pub(super) raw: LLVMBuilderRef,
    module: &'a Module<'ctx>,
}

impl<'a, 'ctx> Builder<'a, 'ctx> {
    pub fn new(module: &'a Module<'ctx>) -> Self {
        // SAFETY: the context is live.
        Self { raw: unsafe { LLVMCreateBuilderInContext(module.get_context().raw()) }, module }
    }

    pub fn module(&self) -> &'a Module<'ctx> {
        self.module
    }

    pub fn context(&self) -> ContextRef<'ctx> {
        self.module.get_context()
    }

    /// Builds floating-point operations as a `strictfp` function needs them.
    pub fn set_strict_fp(&self, strict: bool) {
        // SAFETY: the builder is live.
        unsafe { atomcc_set_strict_fp(self.raw, strict) }
    }

    pub fn move_before(&self, instruction: InstructionValue<'ctx>) {
        // SAFETY: both are live.
        unsafe { LLVMPositionBuilderBefore(self.raw, instruction.as_value_ref()) }
    }

    pub fn move_to_start(&self, block: BasicBlock<'ctx>) {
        self.move_before(block.get_first_instruction().expect("the block has a terminator"));
    }

    pub fn move_to_end(&self, block: BasicBlock<'ctx>) {
        // SAFETY: both are live.
        unsafe { LLVMPositionBuilderAtEnd(self.raw, block.as_mut_ptr()) }
    }

    pub fn block(&self) -> BasicBlock<'ctx> {
        // SAFETY: LLVM returns a live block or null.
        unsafe { BasicBlock::new(LLVMGetInsertBlock(self.raw)) }.expect("the builder has a place")
    }

    /// Moves the rest of the block to a new one, and stays at the end of the old, which is left
    /// with no terminator. Takes time in proportion to what moves.
    pub fn split(&self, name: &CStr) -> BasicBlock<'ctx> {
        assert!(self.block().get_terminator().is_some());
        // SAFETY: the builder stands in a complete block.
        unsafe { BasicBlock::new(atomcc_split_block(self.raw, name.as_ptr())) }.expect("a block")
    }

    pub fn new_block_before(&self, next: BasicBlock<'ctx>, name: &CStr) -> BasicBlock<'ctx> {
        let context = self.context().raw();
        // SAFETY: the context and the block are live.
        unsafe {
            BasicBlock::new(LLVMInsertBasicBlockInContext(
                context,
                next.as_mut_ptr(),
                name.as_ptr(),
            ))
        }
        .expect("a block")
    }

    pub fn jump(&self, to: BasicBlock<'ctx>) -> InstructionValue<'ctx> {
        // SAFETY: both are live, and a branch is an instruction.
        unsafe { InstructionValue::new(LLVMBuildBr(self.raw, to.as_mut_ptr())) }
    }

    pub fn branch(
        &self,
        condition: Value<'ctx>,
        then: BasicBlock<'ctx>,
        otherwise: BasicBlock<'ctx>,
    ) -> InstructionValue<'ctx> {
        let (then, otherwise) = (then.as_mut_ptr(), otherwise.as_mut_ptr());
        // SAFETY: all are live, and a branch is an instruction.
        unsafe { InstructionValue::new(LLVMBuildCondBr(self.raw, condition.0, then, otherwise)) }
    }

    pub fn phi(&self, ty: Type<'ctx>, incoming: &[(Value<'ctx>, BasicBlock<'ctx>)]) -> Value<'ctx> {
        // SAFETY: both are live.
        let phi = Value::new(unsafe { LLVMBuildPhi(self.raw, ty.0, UNNAMED) });
        for &(value, block) in incoming {
            self.add_incoming(phi, value, block);
        }
        phi
    }

    pub fn add_incoming(&self, phi: Value<'ctx>, mut value: Value<'ctx>, from: BasicBlock<'ctx>) {
        assert_eq!(phi.opcode(), Some(Opcode::LLVMPHI));
        // SAFETY: it is a phi, and both arrays have one element.
        unsafe { LLVMAddIncoming(phi.0, &mut value.0, &mut from.as_mut_ptr(), 1) }
    }

    pub fn integer_type(&self, bits: u64) -> Type<'ctx> {
        // SAFETY: the context is live.
        Type::new(unsafe { LLVMIntTypeInContext(self.context().raw(), bits as u32) })
    }

    pub fn pointer_type(&self, address_space: u32) -> Type<'ctx> {
        // SAFETY: the context is live.
        Type::new(unsafe { LLVMPointerTypeInContext(self.context().raw(), address_space) })
    }

    pub fn binary(&self, opcode: Opcode, left: Value<'ctx>, right: Value<'ctx>) -> Value<'ctx> {
        assert_eq!(left.ty(), right.ty());
        // SAFETY: all are live, and the operands have one type.
        Value::new(unsafe {
            match opcode {
                // Only these honour `set_strict_fp`.
                Opcode::LLVMFAdd => LLVMBuildFAdd(self.raw, left.0, right.0, UNNAMED),
                Opcode::LLVMFSub => LLVMBuildFSub(self.raw, left.0, right.0, UNNAMED),
                _ => LLVMBuildBinOp(self.raw, opcode, left.0, right.0, UNNAMED),
            }
        })
    }

    pub fn float_negate(&self, value: Value<'ctx>) -> Value<'ctx> {
        // SAFETY: both are live.
        Value::new(unsafe { LLVMBuildFNeg(self.raw, value.0, UNNAMED) })
    }

    pub fn freeze(&self, value: Value<'ctx>) -> Value<'ctx> {
        // SAFETY: both are live.
        Value::new(unsafe { LLVMBuildFreeze(self.raw, value.0, UNNAMED) })
    }

    /// Builds nothing if the value has the type already.
    pub fn cast(&self, opcode: Opcode, value: Value<'ctx>, to: Type<'ctx>) -> Value<'ctx> {
        // SAFETY: all are live.
        Value::new(unsafe { LLVMBuildCast(self.raw, opcode, value.0, to.0, UNNAMED) })
    }

    pub fn compare(&self, how: IntPredicate, left: Value<'ctx>, right: Value<'ctx>) -> Value<'ctx> {
        // SAFETY: all are live.
        Value::new(unsafe { LLVMBuildICmp(self.raw, how, left.0, right.0, UNNAMED) })
    }

    pub fn compare_floats(
        &self,
        how: FloatPredicate,
        left: Value<'ctx>,
        right: Value<'ctx>,
    ) -> Value<'ctx> {
        // SAFETY: all are live.
        Value::new(unsafe { LLVMBuildFCmp(self.raw, how, left.0, right.0, UNNAMED) })
    }

    pub fn select(&self, test: Value<'ctx>, yes: Value<'ctx>, no: Value<'ctx>) -> Value<'ctx> {
        // SAFETY: all are live.
        Value::new(unsafe { LLVMBuildSelect(self.raw, test.0, yes.0, no.0, UNNAMED) })
    }

    pub fn field(&self, aggregate: Value<'ctx>, index: u32) -> Value<'ctx> {
        // SAFETY: both are live.
        Value::new(unsafe { LLVMBuildExtractValue(self.raw, aggregate.0, index, UNNAMED) })
    }

    /// Rounds a pointer down to a multiple of `bytes`, a power of two.
    pub fn align_down(&self, pointer: Value<'ctx>, bytes: i64) -> Value<'ctx> {
        // SAFETY: both are live, and callers pass a pointer.
        let index =
            Type::new(unsafe { atomcc_index_type(self.module.as_mut_ptr(), pointer.ty().0) });
        let operands = [pointer, index.constant(-bytes)];
        self.call_intrinsic("llvm.ptrmask", &mut [pointer.ty().0, index.0], &operands)
    }

    /// Calls an intrinsic that is overloaded on the one type of its two operands.
    pub fn intrinsic(&self, name: &str, left: Value<'ctx>, right: Value<'ctx>) -> Value<'ctx> {
        self.call_intrinsic(name, &mut [left.ty().0], &[left, right])
    }

    pub(super) fn call_intrinsic(
        &self,
        name: &str,
        types: &mut [LLVMTypeRef],
        operands: &[Value<'ctx>],
    ) -> Value<'ctx> {
        let (module, count) = (self.module.as_mut_ptr(), operands.len() as u32);
        let mut operands: Vec<_> = operands.iter().map(|it| it.0).collect();
        // SAFETY: all are live, the intrinsic exists, and each array comes with its length.
        unsafe {
            let id = LLVMLookupIntrinsicID(name.as_ptr().cast(), name.len());
            assert_ne!(id, 0, "no intrinsic {name}");
            let callee = LLVMGetIntrinsicDeclaration(module, id, types.as_mut_ptr(), types.len());
            let (signature, operands) = (LLVMGlobalGetValueType(callee), operands.as_mut_ptr());
            Value::new(LLVMBuildCall2(self.raw, signature, callee, operands, count, UNNAMED))
        }
    }

    /// Runs assembly that has side effects, and whose result has the type of `value`.
    pub fn assembly(
        &self,
        text: &str,
        constraints: &str,
        pointer: Value<'ctx>,
        value: Value<'ctx>,
    ) -> Value<'ctx> {
        let (mut types, mut operands) = ([pointer.ty().0, value.ty().0], [pointer.0, value.0]);
        // SAFETY: all are live, and each string and array comes with its length.
        unsafe {
            let signature = LLVMFunctionType(value.ty().0, types.as_mut_ptr(), 2, 0);
            let code = LLVMGetInlineAsm(
                signature,
                text.as_ptr().cast(),
                text.len(),
                constraints.as_ptr().cast(),
                constraints.len(),
                1,
                0,
                LLVMInlineAsmDialect::LLVMInlineAsmDialectATT,
                0,
            );
            let call = LLVMBuildCall2(self.raw, signature, code, operands.as_mut_ptr(), 2, UNNAMED);
            let kind = LLVMGetEnumAttributeKindForName(c"nounwind".as_ptr(), 8);
            let nounwind = LLVMCreateEnumAttribute(self.context().raw(), kind, 0);
            LLVMAddCallSiteAttribute(call, LLVMAttributeFunctionIndex, nounwind);
            Value::new(call)
        }
    }

    pub fn load(&self, at: Ordered<'ctx>, ty: Type<'ctx>) -> InstructionValue<'ctx> {
        // SAFETY: all are live, and the result is a load.
        unsafe {
            let load = LLVMBuildLoad2(self.raw, ty.0, at.pointer.0, UNNAMED);
            LLVMSetOrdering(load, at.ordering);
            finish_access(load, at)
        }
    }

    pub fn store(&self, at: Ordered<'ctx>, value: Value<'ctx>) -> InstructionValue<'ctx> {
        // SAFETY: all are live, and the result is a store.
        unsafe {
            let store = LLVMBuildStore(self.raw, value.0, at.pointer.0);
            LLVMSetOrdering(store, at.ordering);
            finish_access(store, at)
        }
    }

    pub fn update(&self, at: Ordered<'ctx>, op: RmwOp, by: Value<'ctx>) -> InstructionValue<'ctx> {
        // SAFETY: all are live, and the result is an atomicrmw.
        unsafe {
            finish_access(LLVMBuildAtomicRMW(self.raw, op, at.pointer.0, by.0, at.ordering, 0), at)
        }
    }

    /// A strong `cmpxchg` that is relaxed when it fails.
    pub fn compare_exchange(
        &self,
        at: Ordered<'ctx>,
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
unsafe fn finish_access<'ctx>(access: LLVMValueRef, at: Ordered<'ctx>) -> InstructionValue<'ctx> {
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

impl Drop for Builder<'_, '_> {
    fn drop(&mut self) {
        // SAFETY: this owns the builder.
        unsafe { LLVMDisposeBuilder(self.raw) }
    }
}
