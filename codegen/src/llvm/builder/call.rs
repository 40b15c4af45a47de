//! Building calls of intrinsics and of inline assembly.

use inkwell::attributes::Attribute;
use inkwell::values::FunctionValue;
use llvm_sys::LLVMAttributeFunctionIndex;
use llvm_sys::core::*;
use llvm_sys::prelude::{LLVMModuleRef, LLVMTypeRef};

use super::position::{Builder, UNNAMED};
use crate::llvm::types::Type;
use crate::llvm::value::Value;
use crate::llvm::version;

unsafe extern "C" {
    fn atomcc_index_type(module: LLVMModuleRef, pointer: LLVMTypeRef) -> LLVMTypeRef;
}

/// What a piece of assembly does besides giving its results.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum AsmEffect {
    None,
    /// It reads through its pointer operand, and orders nothing.
    Reads,
    /// It writes through its pointer operand, and orders nothing.
    Writes,
    Anything,
}

impl<'ctx> Builder<'_, 'ctx> {
    /// Calls a function that has C's calling convention.
    pub fn call(&self, callee: FunctionValue<'ctx>, operands: &[Value<'ctx>]) -> Value<'ctx> {
        let (callee, count) = (Value::from(callee).0, operands.len() as u32);
        let mut operands: Vec<_> = operands.iter().map(|operand| operand.0).collect();
        // SAFETY: all are live, and the array comes with its length.
        unsafe {
            let (signature, operands) = (LLVMGlobalGetValueType(callee), operands.as_mut_ptr());
            Value::new(LLVMBuildCall2(self.raw, signature, callee, operands, count, UNNAMED))
        }
    }

    /// Calls an intrinsic, which is overloaded on `types`.
    pub fn call_intrinsic(
        &self,
        name: &str,
        types: &[Type<'ctx>],
        operands: &[Value<'ctx>],
    ) -> Value<'ctx> {
        let module = self.module().as_mut_ptr();
        let mut types: Vec<_> = types.iter().map(|ty| ty.0).collect();
        // SAFETY: all are live, the intrinsic exists, and each array comes with its length.
        let callee = Value::new(unsafe {
            let id = LLVMLookupIntrinsicID(name.as_ptr().cast(), name.len());
            assert_ne!(id, 0, "no intrinsic {name}");
            LLVMGetIntrinsicDeclaration(module, id, types.as_mut_ptr(), types.len())
        });
        self.call(callee.as_function().expect("an intrinsic is a function"), operands)
    }

    /// Tells the optimiser that a pointer is a multiple of `bytes`.
    pub fn assume_aligned(&self, pointer: Value<'ctx>, bytes: u64) {
        let (name, tag) = ("llvm.assume", "align");
        let mut facts = [pointer.0, self.integer_type(64).constant(bytes as i64).0];
        let mut truth = self.integer_type(1).constant(1).0;
        // SAFETY: all are live, each array comes with its length, and the call copies the bundle.
        unsafe {
            let id = LLVMLookupIntrinsicID(name.as_ptr().cast(), name.len());
            let callee = LLVMGetIntrinsicDeclaration(
                self.module().as_mut_ptr(),
                id,
                std::ptr::null_mut(),
                0,
            );
            let mut bundle =
                LLVMCreateOperandBundle(tag.as_ptr().cast(), tag.len(), facts.as_mut_ptr(), 2);
            let signature = LLVMGlobalGetValueType(callee);
            LLVMBuildCallWithOperandBundles(
                self.raw,
                signature,
                callee,
                &raw mut truth,
                1,
                &raw mut bundle,
                1,
                UNNAMED,
            );
            LLVMDisposeOperandBundle(bundle);
        }
    }

    /// Calls an intrinsic that is overloaded on the one type of its two operands.
    pub fn binary_intrinsic(
        &self,
        name: &str,
        left: Value<'ctx>,
        right: Value<'ctx>,
    ) -> Value<'ctx> {
        self.call_intrinsic(name, &[left.ty()], &[left, right])
    }

    /// Rounds a pointer down to a multiple of `bytes`, a power of two.
    pub fn align_down(&self, pointer: Value<'ctx>, bytes: i64) -> Value<'ctx> {
        // SAFETY: both are live, and callers pass a pointer.
        let index =
            Type::new(unsafe { atomcc_index_type(self.module().as_mut_ptr(), pointer.ty().0) });
        let operands = [pointer, index.constant(-bytes)];
        self.call_intrinsic("llvm.ptrmask", &[pointer.ty(), index], &operands)
    }

    /// Runs assembly, and gives one value for each of `results`.
    pub fn inline_asm(
        &self,
        text: &str,
        constraints: &str,
        results: &[Type<'ctx>],
        operands: &[Value<'ctx>],
        effect: AsmEffect,
    ) -> Vec<Value<'ctx>> {
        let attributes: &[_] = match effect {
            AsmEffect::None => &[("nounwind", 0), ("willreturn", 0), ("memory", 0)],
            AsmEffect::Reads => {
                &[("nounwind", 0), ("willreturn", 0), ("memory", version::READS_ARGUMENTS)]
            }
            AsmEffect::Writes => {
                &[("nounwind", 0), ("willreturn", 0), ("memory", version::WRITES_ARGUMENTS)]
            }
            AsmEffect::Anything => &[("nounwind", 0)],
        };
        let context = self.context().raw();
        let mut fields: Vec<_> = results.iter().map(|ty| ty.0).collect();
        let mut types: Vec<_> = operands.iter().map(|operand| operand.ty().0).collect();
        let mut values: Vec<_> = operands.iter().map(|operand| operand.0).collect();
        let count = values.len() as u32;
        // SAFETY: all are live, and each string and array comes with its length.
        let call = Value::new(unsafe {
            let result = match fields[..] {
                [] => LLVMVoidTypeInContext(context),
                [only] => only,
                _ => LLVMStructTypeInContext(context, fields.as_mut_ptr(), fields.len() as u32, 0),
            };
            let signature = LLVMFunctionType(result, types.as_mut_ptr(), count, 0);
            let code = LLVMGetInlineAsm(
                signature,
                text.as_ptr().cast(),
                text.len(),
                constraints.as_ptr().cast(),
                constraints.len(),
                (effect != AsmEffect::None).into(),
                0,
                llvm_sys::LLVMInlineAsmDialect::LLVMInlineAsmDialectATT,
                0,
            );
            let call =
                LLVMBuildCall2(self.raw, signature, code, values.as_mut_ptr(), count, UNNAMED);
            for &(name, value) in attributes {
                let kind = Attribute::get_named_enum_kind_id(name);
                let attribute = LLVMCreateEnumAttribute(context, kind, value);
                LLVMAddCallSiteAttribute(call, LLVMAttributeFunctionIndex, attribute);
            }
            call
        });
        match results.len() as u32 {
            1 => vec![call],
            count => (0..count).map(|index| self.field(call, index)).collect(),
        }
    }
}
