//! Values of any kind, and where a pointer comes from.

use std::ffi::CStr;
use std::marker::PhantomData;
use std::ptr;

use inkwell::basic_block::BasicBlock;
use inkwell::values::{AsValueRef, FunctionValue, GlobalValue, InstructionValue};
use llvm_sys::core::*;
use llvm_sys::prelude::LLVMValueRef;
use llvm_sys::{LLVMFastMathAllowReassoc, LLVMTypeKind, LLVMValueKind};

use super::Opcode;
use super::types::Type;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Value<'ctx>(pub(super) LLVMValueRef, PhantomData<&'ctx ()>);

/// Where a pointer comes from, one step back.
pub enum PointerOrigin<'ctx> {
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

    pub fn as_function(self) -> Option<FunctionValue<'ctx>> {
        // SAFETY: the value is live, and wrapped only if it is a function.
        unsafe { FunctionValue::new(LLVMIsAFunction(self.0)) }
    }

    /// What an alias stands for, unless the linker may put something else in its place.
    pub fn aliasee(self) -> Option<Self> {
        use llvm_sys::LLVMLinkage::{LLVMLinkOnceAnyLinkage, LLVMWeakAnyLinkage};
        // SAFETY: the value is live, and read only if it is an alias.
        unsafe {
            let is_fixed = !LLVMIsAGlobalAlias(self.0).is_null()
                && !matches!(LLVMGetLinkage(self.0), LLVMWeakAnyLinkage | LLVMLinkOnceAnyLinkage);
            is_fixed.then(|| Self(LLVMAliasGetAliasee(self.0), PhantomData))
        }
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
        let present = |raw: llvm_sys::prelude::LLVMUseRef| (!raw.is_null()).then_some(raw);
        // SAFETY: the value is live, and so is each use in its list.
        unsafe {
            let first = present(LLVMGetFirstUse(self.0));
            std::iter::successors(first, move |&previous| present(LLVMGetNextUse(previous)))
                .map(|each_use| Self::new(LLVMGetUser(each_use)))
        }
    }

    pub fn set_operand(self, index: usize, with: Self) {
        assert_eq!(self.operands().nth(index).map(Self::ty), Some(with.ty()));
        // SAFETY: both are live, and the operand exists and keeps its type.
        unsafe { LLVMSetOperand(self.0, index as u32, with.0) }
    }

    /// The name of the struct whose field a `getelementptr` selects.
    pub fn indexed_struct(self) -> Option<String> {
        if self.opcode() != Some(Opcode::LLVMGetElementPtr) {
            return None;
        }
        // SAFETY: it is a getelementptr. Only a struct is asked for its name, a C string or null.
        unsafe {
            let ty = LLVMGetGEPSourceElementType(self.0);
            let is_struct = LLVMGetTypeKind(ty) == LLVMTypeKind::LLVMStructTypeKind;
            let name = if is_struct { LLVMGetStructName(ty) } else { ptr::null() };
            (!name.is_null()).then(|| CStr::from_ptr(name).to_string_lossy().into_owned())
        }
    }

    /// Lets the optimiser reorder a floating-point addition.
    pub fn allow_reassociation(self) -> Self {
        // SAFETY: the value is live, and changed only if it is an instruction that has the flags.
        unsafe {
            if self.as_instruction().is_some() && LLVMCanValueUseFastMathFlags(self.0) != 0 {
                LLVMSetFastMathFlags(self.0, LLVMFastMathAllowReassoc);
            }
        }
        self
    }

    /// Whether a floating-point instruction has both `nnan` and `nsz`.
    pub fn ignores_nans_and_signed_zeros(self) -> bool {
        let both = llvm_sys::LLVMFastMathNoNaNs | llvm_sys::LLVMFastMathNoSignedZeros;
        // SAFETY: the value is live, and asked only if it is an instruction that has the flags.
        unsafe {
            self.as_instruction().is_some()
                && LLVMCanValueUseFastMathFlags(self.0) != 0
                && LLVMGetFastMathFlags(self.0) & both == both
        }
    }

    /// Takes `inbounds` and its kin from a `getelementptr`.
    pub fn allow_wrapping(self) -> Self {
        assert!(
            self.as_instruction().is_some() && self.opcode() == Some(Opcode::LLVMGetElementPtr)
        );
        // SAFETY: it is a live getelementptr instruction.
        unsafe { LLVMGEPSetNoWrapFlags(self.0, 0) };
        self
    }

    /// Whether it is an `or` of operands with no bit in common, and so a sum.
    pub fn is_disjoint(self) -> bool {
        // SAFETY: only an instruction has this opcode, and each such has the flag.
        self.opcode() == Some(Opcode::LLVMOr) && unsafe { LLVMGetIsDisjoint(self.0) != 0 }
    }

    pub fn is_unused(self) -> bool {
        self.users().next().is_none()
    }

    /// The symbol of a global variable.
    pub fn global_name(self) -> Option<String> {
        // SAFETY: the value is live, and is wrapped only if it is a global variable.
        let global =
            unsafe { (!LLVMIsAGlobalVariable(self.0).is_null()).then(|| GlobalValue::new(self.0)) };
        global.map(|global| global.get_name().to_string_lossy().into_owned())
    }

    pub fn is_alloca(self) -> bool {
        self.opcode() == Some(Opcode::LLVMAlloca)
    }

    pub fn origin(self) -> PointerOrigin<'ctx> {
        match self.opcode() {
            Some(Opcode::LLVMGetElementPtr | Opcode::LLVMAddrSpaceCast | Opcode::LLVMBitCast) => {
                PointerOrigin::Derived(self.operands().take(1).collect())
            }
            Some(Opcode::LLVMSelect) => PointerOrigin::Derived(self.operands().skip(1).collect()),
            Some(Opcode::LLVMPHI) => PointerOrigin::Derived(self.operands().collect()),
            Some(Opcode::LLVMAlloca) => PointerOrigin::Stack,
            Some(Opcode::LLVMLoad) => {
                self.operands().next().map_or(PointerOrigin::Unknown, PointerOrigin::LoadedFrom)
            }
            Some(_) => PointerOrigin::Unknown,
            // SAFETY: the value is live, and each getter is for the kind just matched.
            None => unsafe {
                match LLVMGetValueKind(self.0) {
                    LLVMValueKind::LLVMGlobalVariableValueKind => {
                        PointerOrigin::Global { constant: LLVMIsGlobalConstant(self.0) != 0 }
                    }
                    LLVMValueKind::LLVMArgumentValueKind => PointerOrigin::Argument {
                        by_value: argument_has(self.0, "byval"),
                        read_only: argument_has(self.0, "readonly"),
                    },
                    _ => PointerOrigin::Unknown,
                }
            },
        }
    }
}

/// # Safety
/// `argument` is a live argument of a function.
unsafe fn argument_has(argument: LLVMValueRef, name: &str) -> bool {
    // SAFETY: the caller's promise; the indices are in range.
    unsafe {
        let function = LLVMGetParamParent(argument);
        let kind = LLVMGetEnumAttributeKindForName(name.as_ptr().cast(), name.len());
        (0..LLVMCountParams(function))
            .find(|&index| LLVMGetParam(function, index) == argument)
            .is_some_and(|index| !LLVMGetEnumAttributeAtIndex(function, index + 1, kind).is_null())
    }
}
