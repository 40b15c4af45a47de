//! The layout of structs, arrays and scalable vectors.

use std::slice;

use inkwell::module::Module;
use llvm_sys::LLVMTypeKind::{LLVMArrayTypeKind, LLVMScalableVectorTypeKind, LLVMStructTypeKind};
use llvm_sys::core::*;
use llvm_sys::target::{
    LLVMABISizeOfType, LLVMByteOrder, LLVMByteOrdering, LLVMGetModuleDataLayout,
    LLVMOffsetOfElement, LLVMPointerSize, LLVMStoreSizeOfType,
};

use super::Opcode;
use super::types::{Shape, Type};
use super::value::Value;

pub fn is_big_endian(module: &Module) -> bool {
    // SAFETY: the module is live.
    unsafe {
        LLVMByteOrder(LLVMGetModuleDataLayout(module.as_mut_ptr()))
            == LLVMByteOrdering::LLVMBigEndian
    }
}

impl<'ctx> Type<'ctx> {
    /// How many bytes a store writes. `None` if that is not a constant.
    pub fn stored_bytes(self, module: &Module) -> Option<u64> {
        // SAFETY: both are live, and the type has a fixed size.
        self.has_fixed_size().then(|| unsafe {
            LLVMStoreSizeOfType(LLVMGetModuleDataLayout(module.as_mut_ptr()), self.0)
        })
    }

    /// The first `most` scalars and vectors that a value is made of, with their offsets.
    pub fn leaves(self, module: &Module, most: usize) -> Vec<(u64, Self)> {
        let (mut leaves, mut pending) = (vec![], vec![(0, self)]);
        pending.retain(|_| self.has_fixed_size());
        while let Some((start, ty)) = pending.pop().filter(|_| leaves.len() < most) {
            if ty.shape() != Shape::Other {
                leaves.push((start, ty));
            }
            let parts = (0..most as u32).map_while(|index| ty.part(index, module));
            let parts: Vec<_> = parts.map(|(offset, part)| (start + offset, part)).collect();
            pending.extend(parts.into_iter().rev());
        }
        leaves
    }

    /// Whether it is a pointer, or an integer of a pointer's size.
    pub fn can_hold_address(self, module: &Module) -> bool {
        // SAFETY: the module is live.
        let bytes = unsafe { LLVMPointerSize(LLVMGetModuleDataLayout(module.as_mut_ptr())) };
        self.shape() == Shape::Pointer
            || self.shape() == Shape::Integer && self.bits(module) == 8 * u64::from(bytes)
    }

    /// The size of a scalable vector when `vscale` is 1, as its lanes' type and number.
    pub fn scalable_lanes(self) -> Option<(Self, u32)> {
        // SAFETY: the type is live, and asked only if it is a vector.
        unsafe {
            (LLVMGetTypeKind(self.0) == LLVMScalableVectorTypeKind)
                .then(|| (Self::new(LLVMGetElementType(self.0)), LLVMGetVectorSize(self.0)))
        }
    }

    /// A scalable vector of this scalar type.
    pub fn scalable(self, lanes: u32) -> Self {
        // SAFETY: the type is live.
        Self::new(unsafe { LLVMScalableVectorType(self.0, lanes) })
    }

    /// The offset and the type of a field or an element. The type must have a fixed size.
    fn part(self, index: u32, module: &Module) -> Option<(u64, Self)> {
        // SAFETY: all are live, each getter is for the kind just matched, and the index is in range.
        unsafe {
            let layout = LLVMGetModuleDataLayout(module.as_mut_ptr());
            match LLVMGetTypeKind(self.0) {
                LLVMStructTypeKind if index < LLVMCountStructElementTypes(self.0) => {
                    let field = Self::new(LLVMStructGetTypeAtIndex(self.0, index));
                    Some((LLVMOffsetOfElement(layout, self.0, index), field))
                }
                LLVMArrayTypeKind if u64::from(index) < LLVMGetArrayLength2(self.0) => {
                    let element = LLVMGetElementType(self.0);
                    Some((
                        u64::from(index) * LLVMABISizeOfType(layout, element),
                        Self::new(element),
                    ))
                }
                _ => None,
            }
        }
    }

    fn has_fixed_size(self) -> bool {
        // SAFETY: the type is live, each getter is for the kind just matched, and each index is in range.
        unsafe {
            match LLVMGetTypeKind(self.0) {
                LLVMStructTypeKind => {
                    let field = |index| Self::new(LLVMStructGetTypeAtIndex(self.0, index));
                    LLVMTypeIsSized(self.0) != 0
                        && (0..LLVMCountStructElementTypes(self.0))
                            .map(field)
                            .all(Self::has_fixed_size)
                }
                LLVMArrayTypeKind => Self::new(LLVMGetElementType(self.0)).has_fixed_size(),
                _ => self.shape() != Shape::Other,
            }
        }
    }
}

impl<'ctx> Value<'ctx> {
    /// The type of the variable that an `alloca` makes.
    pub fn allocated_type(self) -> Option<Type<'ctx>> {
        // SAFETY: it is a live alloca.
        self.is_alloca().then(|| Type::new(unsafe { LLVMGetAllocatedType(self.0) }))
    }

    /// Where in its aggregate an `extractvalue` reads, or an `insertvalue` writes.
    pub fn aggregate_offset(self, module: &Module) -> Option<u64> {
        self.opcode()
            .filter(|op| matches!(op, Opcode::LLVMExtractValue | Opcode::LLVMInsertValue))?;
        let whole = Some(self.operands().next()?.ty()).filter(|ty| ty.has_fixed_size())?;
        // SAFETY: both instructions have indices, which come with their number.
        let indices = unsafe {
            slice::from_raw_parts(LLVMGetIndices(self.0), LLVMGetNumIndices(self.0) as usize)
        };
        let step = |(start, ty): (u64, Type<'ctx>), &index| {
            ty.part(index, module).map(|(offset, part)| (start + offset, part))
        };
        Some(indices.iter().try_fold((0, whole), step)?.0)
    }
}
