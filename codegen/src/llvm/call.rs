//! Calls, whether they can unwind or not.

use inkwell::values::{AsValueRef, FunctionValue, InstructionValue};
use llvm_sys::core::*;

use super::{Value, is_call, text};

#[derive(Clone, Copy, Debug)]
pub struct Call<'ctx>(InstructionValue<'ctx>);

impl<'ctx> Call<'ctx> {
    pub fn of(instruction: InstructionValue<'ctx>) -> Option<Self> {
        is_call(instruction).then_some(Self(instruction))
    }

    pub fn arguments(self) -> Vec<Value<'ctx>> {
        // SAFETY: it is a call.
        let count = unsafe { LLVMGetNumArgOperands(self.0.as_value_ref()) };
        Value::from(self.0).operands().take(count as usize).collect()
    }

    /// The function called, if the call is direct and has that function's type.
    pub fn function(self) -> Option<FunctionValue<'ctx>> {
        let raw = self.0.as_value_ref();
        // SAFETY: it is a call, and the callee's type is asked only if that is a function.
        unsafe {
            let function = LLVMIsAFunction(LLVMGetCalledValue(raw));
            let fits = !function.is_null()
                && LLVMGlobalGetValueType(function) == LLVMGetCalledFunctionType(raw);
            if fits { FunctionValue::new(function) } else { None }
        }
    }

    /// Calls `copy`, a copy of the present callee, instead.
    pub fn redirect(self, copy: FunctionValue<'ctx>) {
        let raw = self.0.as_value_ref();
        // SAFETY: a call's last operand is its callee, and the types are checked.
        unsafe {
            assert_eq!(LLVMGlobalGetValueType(copy.as_value_ref()), LLVMGetCalledFunctionType(raw));
            LLVMSetOperand(raw, LLVMGetNumOperands(raw) as u32 - 1, copy.as_value_ref());
        }
    }

    /// The text of the inline assembly called.
    pub fn assembly(self) -> Option<String> {
        let mut length = 0;
        // SAFETY: it is read only if it is inline assembly, and the text comes with its length.
        unsafe {
            let callee = LLVMIsAInlineAsm(LLVMGetCalledValue(self.0.as_value_ref()));
            (!callee.is_null()).then(|| {
                let start = LLVMGetInlineAsmAsmString(callee, &mut length);
                text(start, length)
            })
        }
    }
}
