//! Values and types of any kind. inkwell's enums panic on kinds that they do not list, and input
//! IR may hold any.

use std::marker::PhantomData;

use inkwell::module::Module;
use inkwell::values::{AsValueRef, InstructionValue};
use llvm_sys::core::*;
use llvm_sys::prelude::{LLVMTypeRef, LLVMValueRef};
use llvm_sys::target::{LLVMGetModuleDataLayout, LLVMSizeOfTypeInBits};
use llvm_sys::{LLVMTypeKind, LLVMValueKind};

use super::Opcode;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Value<'ctx>(pub(super) LLVMValueRef, PhantomData<&'ctx ()>);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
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

/// Where a pointer comes from, one step back.
pub enum Origin<'ctx> {
    /// It points into the same object as one of these.
    Derived(Vec<Value<'ctx>>),
    Stack,
    Global {
        constant: bool,
    },
    Argument {
        by_value: bool,
        read_only: bool,
    },
    LoadedFrom(Value<'ctx>),
    Unknown,
}

impl<'ctx> From<InstructionValue<'ctx>> for Value<'ctx> {
    fn from(instruction: InstructionValue<'ctx>) -> Self {
        Self::new(instruction.as_value_ref())
    }
}

impl<'ctx> Value<'ctx> {
    pub(super) fn new(raw: LLVMValueRef) -> Self {
        Self(raw, PhantomData)
    }

    pub fn ty(self) -> Type<'ctx> {
        // SAFETY: the value is live.
        Type::new(unsafe { LLVMTypeOf(self.0) })
    }

    pub fn as_instruction(self) -> Option<InstructionValue<'ctx>> {
        // SAFETY: the value is live, and wrapped only if it is an instruction.
        unsafe { (!LLVMIsAInstruction(self.0).is_null()).then(|| InstructionValue::new(self.0)) }
    }

    /// The value of an integer constant of at most 64 bits.
    pub fn as_integer(self) -> Option<u64> {
        // SAFETY: the value is live, and read only if it is an integer constant that fits.
        unsafe {
            let fits =
                !LLVMIsAConstantInt(self.0).is_null() && LLVMGetIntTypeWidth(self.ty().0) <= 64;
            fits.then(|| LLVMConstIntGetZExtValue(self.0))
        }
    }

    /// The opcode of an instruction or a constant expression.
    pub fn opcode(self) -> Option<Opcode> {
        // SAFETY: the value is live, and each getter is for the kind just matched.
        unsafe {
            match LLVMGetValueKind(self.0) {
                LLVMValueKind::LLVMInstructionValueKind => Some(LLVMGetInstructionOpcode(self.0)),
                LLVMValueKind::LLVMConstantExprValueKind => Some(LLVMGetConstOpcode(self.0)),
                _ => None,
            }
        }
    }

    /// The operands of an instruction or a constant expression.
    pub fn operands(self) -> impl Iterator<Item = Value<'ctx>> {
        // SAFETY: what has an opcode has operands.
        let count = self.opcode().map_or(0, |_| unsafe { LLVMGetNumOperands(self.0) });
        // SAFETY: the index is in range.
        (0..count as u32).map(move |index| Self::new(unsafe { LLVMGetOperand(self.0, index) }))
    }

    pub fn users(self) -> impl Iterator<Item = Value<'ctx>> {
        let present = |it: llvm_sys::prelude::LLVMUseRef| (!it.is_null()).then_some(it);
        // SAFETY: the value is live, and so is each use in its list.
        unsafe {
            let first = present(LLVMGetFirstUse(self.0));
            std::iter::successors(first, move |&it| present(LLVMGetNextUse(it)))
                .map(|it| Self::new(LLVMGetUser(it)))
        }
    }

    pub fn origin(self) -> Origin<'ctx> {
        match self.opcode() {
            Some(Opcode::LLVMGetElementPtr | Opcode::LLVMAddrSpaceCast | Opcode::LLVMBitCast) => {
                Origin::Derived(self.operands().take(1).collect())
            }
            Some(Opcode::LLVMSelect) => Origin::Derived(self.operands().skip(1).collect()),
            Some(Opcode::LLVMPHI) => Origin::Derived(self.operands().collect()),
            Some(Opcode::LLVMAlloca) => Origin::Stack,
            Some(Opcode::LLVMLoad) => {
                self.operands().next().map_or(Origin::Unknown, Origin::LoadedFrom)
            }
            Some(_) => Origin::Unknown,
            // SAFETY: the value is live, and each getter is for the kind just matched.
            None => unsafe {
                match LLVMGetValueKind(self.0) {
                    LLVMValueKind::LLVMGlobalVariableValueKind => {
                        Origin::Global { constant: LLVMIsGlobalConstant(self.0) != 0 }
                    }
                    LLVMValueKind::LLVMArgumentValueKind => Origin::Argument {
                        by_value: has_attribute(self.0, "byval"),
                        read_only: has_attribute(self.0, "readonly"),
                    },
                    _ => Origin::Unknown,
                }
            },
        }
    }
}

/// # Safety
/// `argument` is a live argument of a function.
unsafe fn has_attribute(argument: LLVMValueRef, name: &str) -> bool {
    // SAFETY: the caller's promise; the indices are in range.
    unsafe {
        let function = LLVMGetParamParent(argument);
        let kind = LLVMGetEnumAttributeKindForName(name.as_ptr().cast(), name.len());
        (0..LLVMCountParams(function))
            .find(|&index| LLVMGetParam(function, index) == argument)
            .is_some_and(|index| !LLVMGetEnumAttributeAtIndex(function, index + 1, kind).is_null())
    }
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
}
