//! Types of any kind. inkwell's enums panic on kinds that they do not list, and input IR may hold
//! any.

use std::marker::PhantomData;

use inkwell::module::Module;
use llvm_sys::LLVMTypeKind;
use llvm_sys::core::*;
use llvm_sys::prelude::LLVMTypeRef;
use llvm_sys::target::{LLVMGetModuleDataLayout, LLVMSizeOfTypeInBits};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Type<'ctx>(pub(super) LLVMTypeRef, PhantomData<&'ctx ()>);

/// The kind of a type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape<'ctx> {
    Integer,
    Half,
    BFloat,
    Float,
    /// A floating-point type of more than 32 bits.
    WideFloat,
    Pointer,
    Vector(Type<'ctx>),
    Other,
}

impl<'ctx> Type<'ctx> {
    pub(super) fn new(raw: LLVMTypeRef) -> Self {
        Self(raw, PhantomData)
    }

    pub fn shape(self) -> Shape<'ctx> {
        use LLVMTypeKind::*;
        // SAFETY: the type is live.
        match unsafe { LLVMGetTypeKind(self.0) } {
            LLVMIntegerTypeKind => Shape::Integer,
            LLVMHalfTypeKind => Shape::Half,
            LLVMBFloatTypeKind => Shape::BFloat,
            LLVMFloatTypeKind => Shape::Float,
            LLVMDoubleTypeKind
            | LLVMX86_FP80TypeKind
            | LLVMFP128TypeKind
            | LLVMPPC_FP128TypeKind => Shape::WideFloat,
            LLVMPointerTypeKind => Shape::Pointer,
            // SAFETY: a vector has an element type.
            LLVMVectorTypeKind => Shape::Vector(Self::new(unsafe { LLVMGetElementType(self.0) })),
            _ => Shape::Other,
        }
    }

    /// The size of a scalar or a fixed vector; 0 for anything else.
    pub fn bits(self, module: &Module) -> u64 {
        if self.shape() == Shape::Other {
            return 0;
        }
        // SAFETY: both are live, and the type has a fixed size.
        unsafe { LLVMSizeOfTypeInBits(LLVMGetModuleDataLayout(module.as_mut_ptr()), self.0) }
    }

    /// The address space of a pointer or a vector of pointers.
    pub fn address_space(self) -> Option<u32> {
        match self.shape() {
            // SAFETY: the type is a pointer.
            Shape::Pointer => Some(unsafe { LLVMGetPointerAddressSpace(self.0) }),
            Shape::Vector(element) => element.address_space(),
            _ => None,
        }
    }

    /// A vector of this scalar type; for one lane, the type itself.
    pub fn lanes(self, count: u64) -> Self {
        if count == 1 { self } else { self.vector(count) }
    }

    pub fn vector(self, count: u64) -> Self {
        // SAFETY: the type is live.
        Self::new(unsafe { LLVMVectorType(self.0, count as u32) })
    }

    pub fn is_float(self) -> bool {
        matches!(self.shape(), Shape::Half | Shape::BFloat | Shape::Float | Shape::WideFloat)
    }
}
