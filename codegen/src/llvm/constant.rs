//! Making and recognising constants.

use llvm_sys::LLVMTypeKind;
use llvm_sys::core::*;

use super::types::{Shape, Type};
use super::value::Value;

impl<'ctx> Type<'ctx> {
    /// The integer constant of this type, sign-extended or truncated from `value`.
    pub fn constant(self, value: i64) -> Value<'ctx> {
        assert_eq!(self.shape(), Shape::Integer);
        // SAFETY: the type is an integer.
        unsafe {
            let width = LLVMGetIntTypeWidth(self.0);
            let bits = if width < 64 { value as u64 & ((1 << width) - 1) } else { value as u64 };
            Value::new(LLVMConstInt(self.0, bits, (width > 64).into()))
        }
    }

    pub fn poison(self) -> Value<'ctx> {
        // SAFETY: the type is live.
        Value::new(unsafe { LLVMGetPoison(self.0) })
    }

    /// Zero, or the null pointer.
    pub fn null(self) -> Value<'ctx> {
        // SAFETY: the type is live.
        Value::new(unsafe { LLVMConstNull(self.0) })
    }

    pub fn float(self, value: f64) -> Value<'ctx> {
        assert!(self.is_float());
        // SAFETY: the type is a floating-point one.
        Value::new(unsafe { LLVMConstReal(self.0, value) })
    }
}

impl<'ctx> Value<'ctx> {
    /// Whether this is a constant, of any type, whose bits are all zero.
    pub fn is_zero(self) -> bool {
        // SAFETY: the value is live.
        unsafe { LLVMIsNull(self.0) != 0 }
    }

    /// Whether it is `null`, `undef` or `poison`: a pointer to nothing.
    pub fn is_nothing(self) -> bool {
        // SAFETY: the value is live.
        unsafe { LLVMIsNull(self.0) != 0 || LLVMIsUndef(self.0) != 0 }
    }

    /// The bits of a floating-point constant of up to 64 of them, as an integer constant.
    pub fn float_bits(self) -> Option<Self> {
        // SAFETY: the value is live, and cast only if it is a constant of the integer's size.
        unsafe {
            let width = match LLVMGetTypeKind(self.ty().0) {
                _ if LLVMIsAConstantFP(self.0).is_null() => return None,
                LLVMTypeKind::LLVMHalfTypeKind => 16,
                LLVMTypeKind::LLVMFloatTypeKind => 32,
                LLVMTypeKind::LLVMDoubleTypeKind => 64,
                _ => return None,
            };
            let integer = LLVMIntTypeInContext(LLVMGetValueContext(self.0), width);
            Some(Self::new(LLVMConstBitCast(self.0, integer)))
        }
    }

    /// This floating-point constant in another such type, if that holds the same number.
    pub fn exactly_as(self, ty: Type<'ctx>) -> Option<Self> {
        let mut inexact = 0;
        // SAFETY: both are live, and only floating-point constants are read.
        unsafe {
            if LLVMIsAConstantFP(self.0).is_null() {
                return None;
            }
            let number = LLVMConstRealGetDouble(self.0, &mut inexact);
            let exact = inexact == 0;
            let converted = LLVMConstReal(ty.0, number);
            (exact && LLVMConstRealGetDouble(converted, &mut inexact) == number)
                .then(|| Self::new(converted))
        }
    }
}
