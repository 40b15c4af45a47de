//! Integer constants of any width, as metadata, and zero.

use inkwell::context::ContextRef;
use llvm_sys::core::*;

use super::{Metadata, Value};

impl<'ctx> Metadata<'ctx> {
    /// An integer of 1 to 64 bits, truncated from `value`.
    pub fn sized_integer(context: ContextRef<'ctx>, bits: u32, value: u64) -> Self {
        assert!((1..=64).contains(&bits));
        let value = value & (u64::MAX >> (64 - bits));
        // SAFETY: the context is live, and the value fits the type.
        Self::new(unsafe { LLVMConstInt(LLVMIntTypeInContext(context.raw(), bits), value, 0) })
    }

    /// The width, if this is an integer constant.
    pub fn integer_bits(self) -> Option<u32> {
        // SAFETY: the value is live, and its type is read only if it is an integer constant.
        unsafe {
            let is_integer = !self.0.is_null() && !LLVMIsAConstantInt(self.0).is_null();
            is_integer.then(|| LLVMGetIntTypeWidth(Value::new(self.0).ty().0))
        }
    }
}

impl Value<'_> {
    /// Whether this is a constant, of any type, whose bits are all zero.
    pub fn is_zero(self) -> bool {
        // SAFETY: the value is live.
        unsafe { LLVMIsNull(self.0) != 0 }
    }
}
