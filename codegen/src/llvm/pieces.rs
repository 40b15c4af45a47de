//! Building accesses piece by piece: lanes, byte offsets and assembly.

use std::ffi::{CStr, c_char};

use inkwell::attributes::Attribute;
use inkwell::basic_block::BasicBlock;
use inkwell::values::{AsValueRef, InstructionValue};
use llvm_sys::LLVMAttributeFunctionIndex;
use llvm_sys::LLVMInlineAsmDialect::LLVMInlineAsmDialectATT;
use llvm_sys::core::*;
use llvm_sys::prelude::LLVMBasicBlockRef;

use super::builder::UNNAMED;
use super::{Builder, Opcode, Type, Value};

unsafe extern "C" {
    fn atomcc_split_edges(
        to: LLVMBasicBlockRef,
        from: *mut LLVMBasicBlockRef,
        count: usize,
        suffix: *const c_char,
    ) -> LLVMBasicBlockRef;
}

/// What a piece of assembly does besides giving its results.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Effect {
    None,
    /// It reads through its pointer operand, and orders nothing.
    Reads,
    /// It writes through its pointer operand, and orders nothing.
    Writes,
    Anything,
}

impl<'ctx> Type<'ctx> {
    /// A vector of this scalar type; for one lane, the type itself.
    pub fn lanes(self, count: u64) -> Self {
        if count == 1 { self } else { self.vector(count) }
    }

    pub fn vector(self, count: u64) -> Self {
        // SAFETY: the type is live.
        Self::new(unsafe { LLVMVectorType(self.0, count as u32) })
    }
}

impl<'ctx> Builder<'_, 'ctx> {
    /// One of the lanes of a value whose type came from [`Type::lanes`].
    pub fn lane(&self, of: Value<'ctx>, index: u64, lane: Type<'ctx>) -> Value<'ctx> {
        if of.ty() == lane {
            return of;
        }
        let index = self.integer_type(32).constant(index as i64);
        // SAFETY: all are live, and the value is a vector.
        Value::new(unsafe { LLVMBuildExtractElement(self.raw, of.0, index.0, UNNAMED) })
    }

    /// A vector of some scalars of one type; for one, that scalar.
    pub fn join_lanes(&self, lanes: &[Value<'ctx>]) -> Value<'ctx> {
        if let [only] = lanes {
            return *only;
        }
        let empty = lanes[0].ty().lanes(lanes.len() as u64).poison();
        (0..).zip(lanes).fold(empty, |vector, (index, lane)| {
            let index = self.integer_type(32).constant(index);
            // SAFETY: all are live, and the vector has such a lane.
            Value::new(unsafe {
                LLVMBuildInsertElement(self.raw, vector.0, lane.0, index.0, UNNAMED)
            })
        })
    }

    /// The address `bytes` past `pointer`.
    pub fn offset(&self, pointer: Value<'ctx>, mut bytes: Value<'ctx>) -> Value<'ctx> {
        if bytes.as_integer() == Some(0) {
            return pointer;
        }
        let byte = self.integer_type(8).0;
        // SAFETY: all are live, and there is one index.
        Value::new(unsafe { LLVMBuildGEP2(self.raw, byte, pointer.0, &mut bytes.0, 1, UNNAMED) })
    }

    /// A copy of an instruction, with its metadata.
    pub fn duplicate(&self, instruction: InstructionValue<'ctx>) -> InstructionValue<'ctx> {
        // SAFETY: both are live, and the copy is given to the builder's block.
        unsafe {
            let copy = LLVMInstructionClone(instruction.as_value_ref());
            LLVMInsertIntoBuilder(self.raw, copy);
            InstructionValue::new(copy)
        }
    }

    /// Calls an intrinsic that takes and returns nothing.
    pub fn call_bare_intrinsic(&self, name: &str) {
        let (module, none) = (self.module().as_mut_ptr(), std::ptr::null_mut());
        // SAFETY: all are live, the intrinsic exists, and both lists are empty.
        unsafe {
            let id = LLVMLookupIntrinsicID(name.as_ptr().cast(), name.len());
            assert_ne!(id, 0, "no intrinsic {name}");
            let callee = LLVMGetIntrinsicDeclaration(module, id, none, 0);
            let signature = LLVMGlobalGetValueType(callee);
            LLVMBuildCall2(self.raw, signature, callee, none.cast(), 0, UNNAMED);
        }
    }

    /// Runs assembly, and gives one value for each of `results`.
    pub fn run_assembly(
        &self,
        (text, constraints): (&str, &str),
        results: &[Type<'ctx>],
        operands: &[Value<'ctx>],
        effect: Effect,
    ) -> Vec<Value<'ctx>> {
        // The bits of the `memory` attribute for what the arguments point to.
        let attributes: &[_] = match effect {
            Effect::None => &[("nounwind", 0), ("willreturn", 0), ("memory", 0)],
            Effect::Reads => &[("nounwind", 0), ("willreturn", 0), ("memory", 1)],
            Effect::Writes => &[("nounwind", 0), ("willreturn", 0), ("memory", 2)],
            Effect::Anything => &[("nounwind", 0)],
        };
        let context = self.context().raw();
        let mut fields: Vec<_> = results.iter().map(|it| it.0).collect();
        let mut types: Vec<_> = operands.iter().map(|it| it.ty().0).collect();
        let mut values: Vec<_> = operands.iter().map(|it| it.0).collect();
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
                (effect != Effect::None).into(),
                0,
                LLVMInlineAsmDialectATT,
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

/// Sends the edges from some blocks, which end in `br` or `switch`, through one new block.
pub fn split_edges<'ctx>(
    from: &[BasicBlock<'ctx>],
    to: BasicBlock<'ctx>,
    suffix: &CStr,
) -> BasicBlock<'ctx> {
    let mut from: Vec<_> = from.iter().map(BasicBlock::as_mut_ptr).collect();
    // SAFETY: all are live, and the array comes with its length.
    unsafe {
        let (start, count) = (from.as_mut_ptr(), from.len());
        BasicBlock::new(atomcc_split_edges(to.as_mut_ptr(), start, count, suffix.as_ptr()))
    }
    .expect("a branch does not lead to an exception pad")
}

/// The blocks that a terminator may go to.
pub fn successors(terminator: InstructionValue<'_>) -> Vec<BasicBlock<'_>> {
    assert!(terminator.is_terminator());
    let raw = terminator.as_value_ref();
    // SAFETY: it is a terminator, and each index is in range.
    unsafe {
        let count = LLVMGetNumSuccessors(raw);
        (0..count).filter_map(|index| BasicBlock::new(LLVMGetSuccessor(raw, index))).collect()
    }
}

/// A phi's values, each with the block that it comes from, in the order of its operands.
pub fn incoming(phi: InstructionValue<'_>) -> Vec<(Value<'_>, BasicBlock<'_>)> {
    assert_eq!(Value::from(phi).opcode(), Some(Opcode::LLVMPHI));
    let block = |index| {
        // SAFETY: it is a phi, which has a block for each operand.
        unsafe { BasicBlock::new(LLVMGetIncomingBlock(phi.as_value_ref(), index)) }
    };
    Value::from(phi).operands().zip((0..).map_while(block)).collect()
}

/// Replaces an operand by a value of the same type.
pub fn set_operand<'ctx>(of: InstructionValue<'ctx>, index: u32, value: Value<'ctx>) {
    assert_eq!(Value::from(of).operands().nth(index as usize).map(Value::ty), Some(value.ty()));
    // SAFETY: both are live, and the operand exists.
    unsafe { LLVMSetOperand(of.as_value_ref(), index, value.0) }
}
