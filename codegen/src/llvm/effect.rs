//! Calls that are made for their side effects alone.

use std::ptr;

use llvm_sys::core::*;
use llvm_sys::{LLVMAttributeFunctionIndex, LLVMInlineAsmDialect};

use super::builder::UNNAMED;
use super::{Builder, Value};

impl<'ctx> Builder<'_, 'ctx> {
    /// Calls an intrinsic that has one signature and no result.
    pub fn effect(&self, name: &str, arguments: &[Value<'ctx>]) {
        let mut arguments: Vec<_> = arguments.iter().map(|it| it.0).collect();
        let (module, count) = (self.module().as_mut_ptr(), arguments.len() as u32);
        // SAFETY: all are live, the intrinsic exists, and the array comes with its length.
        unsafe {
            let id = LLVMLookupIntrinsicID(name.as_ptr().cast(), name.len());
            assert_ne!(id, 0, "no intrinsic {name}");
            let callee = LLVMGetIntrinsicDeclaration(module, id, ptr::null_mut(), 0);
            let signature = LLVMGlobalGetValueType(callee);
            LLVMBuildCall2(self.raw, signature, callee, arguments.as_mut_ptr(), count, UNNAMED);
        }
    }

    /// Runs assembly that has no operands.
    pub fn statement(&self, text: &str) {
        let (context, dialect) =
            (self.context().raw(), LLVMInlineAsmDialect::LLVMInlineAsmDialectATT);
        // SAFETY: all are live, and each string comes with its length.
        unsafe {
            let signature = LLVMFunctionType(LLVMVoidTypeInContext(context), ptr::null_mut(), 0, 0);
            let (start, length) = (text.as_ptr().cast(), text.len());
            let code = LLVMGetInlineAsm(signature, start, length, UNNAMED, 0, 1, 0, dialect, 0);
            let call = LLVMBuildCall2(self.raw, signature, code, ptr::null_mut(), 0, UNNAMED);
            let kind = LLVMGetEnumAttributeKindForName(c"nounwind".as_ptr(), 8);
            let nounwind = LLVMCreateEnumAttribute(context, kind, 0);
            LLVMAddCallSiteAttribute(call, LLVMAttributeFunctionIndex, nounwind);
        }
    }
}
