//! Functions and their blocks, as values.

use inkwell::basic_block::BasicBlock;
use inkwell::values::{AsValueRef, FunctionValue};
use llvm_sys::core::LLVMBasicBlockAsValue;

use super::Value;

impl<'ctx> From<FunctionValue<'ctx>> for Value<'ctx> {
    fn from(function: FunctionValue<'ctx>) -> Self {
        Self::new(function.as_value_ref())
    }
}

impl<'ctx> From<BasicBlock<'ctx>> for Value<'ctx> {
    fn from(block: BasicBlock<'ctx>) -> Self {
        // SAFETY: the block is live.
        Self::new(unsafe { LLVMBasicBlockAsValue(block.as_mut_ptr()) })
    }
}

/// Erases a function, unless something still uses it.
pub fn erase_unused(function: FunctionValue) {
    if Value::from(function).users().next().is_none() {
        // SAFETY: nothing in the module refers to it.
        unsafe { function.delete() }
    }
}
