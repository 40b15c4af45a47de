//! Functions and their blocks, as values.

use std::ffi::CStr;
use std::ptr;

use inkwell::basic_block::BasicBlock;
use inkwell::values::{AsValueRef, FunctionValue};
use llvm_sys::comdat::LLVMSetComdat;
use llvm_sys::core::*;
use llvm_sys::prelude::LLVMValueRef;
use llvm_sys::{LLVMLinkage, LLVMTypeKind};

use super::{Opcode, Value};

unsafe extern "C" {
    fn atomcc_clone_function(function: LLVMValueRef) -> LLVMValueRef;
}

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

/// A function's parameters, whatever their types.
pub fn parameters(function: FunctionValue<'_>) -> Vec<Value<'_>> {
    // SAFETY: the function is live, and the index is in range.
    let parameter = |index| Value::new(unsafe { LLVMGetParam(function.as_value_ref(), index) });
    (0..function.count_params()).map(parameter).collect()
}

/// Adds a copy of a function that no other object file can see, and so no linker can replace.
pub fn private_copy<'ctx>(function: FunctionValue<'ctx>, name: &str) -> FunctionValue<'ctx> {
    // SAFETY: the function is live, and its copy is a function.
    unsafe {
        let copy = atomcc_clone_function(function.as_value_ref());
        LLVMSetValueName2(copy, name.as_ptr().cast(), name.len());
        LLVMSetComdat(copy, ptr::null_mut());
        LLVMSetLinkage(copy, LLVMLinkage::LLVMInternalLinkage);
        FunctionValue::new(copy).expect("a copy of a function is a function")
    }
}

impl Value<'_> {
    /// The name of the struct whose field a `getelementptr` selects.
    pub fn indexed_struct(self) -> Option<String> {
        if self.opcode() != Some(Opcode::LLVMGetElementPtr) {
            return None;
        }
        // SAFETY: it is a getelementptr, and only a struct is asked for its name, a C string or null.
        unsafe {
            let ty = LLVMGetGEPSourceElementType(self.0);
            let is_struct = LLVMGetTypeKind(ty) == LLVMTypeKind::LLVMStructTypeKind;
            let name = if is_struct { LLVMGetStructName(ty) } else { ptr::null() };
            (!name.is_null()).then(|| CStr::from_ptr(name).to_string_lossy().into_owned())
        }
    }

    /// Whether it is `null`, `undef` or `poison`: a pointer to nothing.
    pub fn is_nothing(self) -> bool {
        // SAFETY: the value is live.
        unsafe { LLVMIsNull(self.0) != 0 || LLVMIsUndef(self.0) != 0 }
    }
}
