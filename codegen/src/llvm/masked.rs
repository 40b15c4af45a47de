//! `llvm.masked.load` and `llvm.masked.store`.

use inkwell::values::InstructionValue;
use llvm_sys::core::{
    LLVMConstAllOnes, LLVMGetAggregateElement, LLVMGetVectorSize, LLVMIsConstant,
};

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

    /// The lanes that are accessed, if the mask is a constant of a fixed size.
    pub fn active_lanes(self) -> Option<Vec<u64>> {
        // SAFETY: the mask is a live vector, and is asked for its elements only if it is a constant.
        let bits: Option<Vec<_>> = unsafe {
            if LLVMIsConstant(self.mask.0) == 0 || self.ty().scalable_lanes().is_some() {
                return None;
            }
            let bit = |lane| {
                let element = LLVMGetAggregateElement(self.mask.0, lane);
                (!element.is_null()).then(|| Value::new(element).as_integer())?
            };
            (0..LLVMGetVectorSize(self.mask.ty().0)).map(bit).collect()
        };
        Some((0..).zip(bits?).filter(|&(_, bit)| bit != 0).map(|(lane, _)| lane).collect())
    }
}

impl<'ctx> Type<'ctx> {
    /// The mask of this type that skips no lane.
    pub fn full_mask(self) -> Value<'ctx> {
        // SAFETY: the type is live.
        Value::new(unsafe { LLVMConstAllOnes(self.0) })
    }
}
