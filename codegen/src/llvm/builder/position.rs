//! The builder's place, and blocks, branches and phis.

use std::ffi::{CStr, c_char};

use inkwell::basic_block::BasicBlock;
use inkwell::context::ContextRef;
use inkwell::module::Module;
use inkwell::values::{AsValueRef, FunctionValue, InstructionValue};
use llvm_sys::core::*;
use llvm_sys::debuginfo::{LLVMInstructionGetDebugLoc, LLVMInstructionSetDebugLoc};
use llvm_sys::prelude::{LLVMBasicBlockRef, LLVMBuilderRef};

use crate::llvm::Opcode;
use crate::llvm::types::{Shape, Type};
use crate::llvm::value::Value;

unsafe extern "C" {
    fn atomcc_split_block(builder: LLVMBuilderRef, name: *const c_char) -> LLVMBasicBlockRef;
    fn atomcc_set_strict_fp(builder: LLVMBuilderRef, strict: bool);
}

pub(super) const UNNAMED: *const c_char = c"".as_ptr();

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

    pub fn function(&self) -> FunctionValue<'ctx> {
        self.block().get_parent().expect("the block is in a function")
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

    pub fn return_value(&self, value: Option<Value<'ctx>>) {
        // SAFETY: both are live.
        unsafe {
            match value {
                Some(value) => LLVMBuildRet(self.raw, value.0),
                None => LLVMBuildRetVoid(self.raw),
            };
        }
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

    /// Copies an instruction, with its metadata and its debug location.
    pub fn clone_instruction(&self, original: InstructionValue<'ctx>) -> InstructionValue<'ctx> {
        // SAFETY: both are live, and the copy is given to the builder's block.
        unsafe {
            let copy = LLVMInstructionClone(original.as_value_ref());
            LLVMInsertIntoBuilder(self.raw, copy);
            LLVMInstructionSetDebugLoc(copy, LLVMInstructionGetDebugLoc(original.as_value_ref()));
            InstructionValue::new(copy)
        }
    }

    pub fn integer_type(&self, bits: u64) -> Type<'ctx> {
        // SAFETY: the context is live.
        Type::new(unsafe { LLVMIntTypeInContext(self.context().raw(), bits as u32) })
    }

    /// `half`, `bfloat`, `float` or `double`: the one of this shape.
    pub fn float_type(&self, shape: Shape) -> Type<'ctx> {
        let context = self.context().raw();
        // SAFETY: the context is live.
        Type::new(unsafe {
            match shape {
                Shape::Half => LLVMHalfTypeInContext(context),
                Shape::BFloat => LLVMBFloatTypeInContext(context),
                Shape::Float => LLVMFloatTypeInContext(context),
                _ => LLVMDoubleTypeInContext(context),
            }
        })
    }

    pub fn pointer_type(&self, address_space: u32) -> Type<'ctx> {
        // SAFETY: the context is live.
        Type::new(unsafe { LLVMPointerTypeInContext(self.context().raw(), address_space) })
    }
}

impl Drop for Builder<'_, '_> {
    fn drop(&mut self) {
        // SAFETY: this owns the builder.
        unsafe { LLVMDisposeBuilder(self.raw) }
    }
}
