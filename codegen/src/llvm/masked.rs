//! `llvm.masked.load` and `llvm.masked.store`.

use inkwell::values::InstructionValue;
use llvm_sys::core::LLVMConstAllOnes;

use super::call::calls_any;
use super::instruction::InstructionExt;
use super::types::Type;
use super::value::Value;

#[derive(Clone, Copy)]
pub struct MaskedAccess<'ctx> {
    pub is_load: bool,
    pub pointer: Value<'ctx>,
    pub mask: Value<'ctx>,
    /// What is stored, or what a load gives in the lanes that it skips.
    pub data: Value<'ctx>,
}

impl<'ctx> MaskedAccess<'ctx> {
    pub fn of(call: InstructionValue<'ctx>) -> Option<Self> {
        let is_load = calls_any(call, &["llvm.masked.load."]);
        (is_load || calls_any(call, &["llvm.masked.store."])).then(|| {
            let order = if is_load { [0, 1, 2] } else { [1, 2, 0] };
            let [pointer, mask, data] = order.map(|index| call.operand(index));
            Self { is_load, pointer, mask, data }
        })
    }

    pub fn ty(self) -> Type<'ctx> {
        self.data.ty()
    }
}

impl<'ctx> Type<'ctx> {
    /// The mask of this type that skips no lane.
    pub fn full_mask(self) -> Value<'ctx> {
        // SAFETY: the type is live.
        Value::new(unsafe { LLVMConstAllOnes(self.0) })
    }
}
