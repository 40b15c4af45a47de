//! Cloning, simplifying and moving code.

use std::collections::HashMap;
use std::ffi::{CStr, c_char, c_void};
use std::ptr;

use inkwell::attributes::AttributeLoc;
use inkwell::basic_block::BasicBlock;
use inkwell::values::{AsValueRef, FunctionValue, InstructionValue};
use llvm_sys::core::*;
use llvm_sys::prelude::{LLVMBasicBlockRef, LLVMValueRef};
use llvm_sys::transforms::pass_builder::*;

use super::ffi::{VisitValue, collect_values};
use super::function::enum_attribute;
use super::target::TargetMachine;
use super::value::Value;

unsafe extern "C" {
    fn atomcc_clone_blocks(
        blocks: *const LLVMBasicBlockRef,
        count: usize,
        suffix: *const c_char,
        state: *mut c_void,
        visit: VisitValue,
    );
    fn atomcc_unroll(header: LLVMBasicBlockRef, count: u32);
    fn atomcc_is_pure(instruction: LLVMValueRef) -> bool;
    fn atomcc_may_speculate(instruction: LLVMValueRef) -> bool;
    fn atomcc_same_operation(one: LLVMValueRef, other: LLVMValueRef) -> bool;
    fn atomcc_fold(instruction: LLVMValueRef, operands: *mut LLVMValueRef) -> LLVMValueRef;
    fn atomcc_move_before(instruction: LLVMValueRef, next: LLVMValueRef);
    fn atomcc_copy_metadata(from: LLVMValueRef, to: LLVMValueRef);
}

/// The clone of each of some blocks and of their instructions.
pub struct Clones<'ctx>(HashMap<Value<'ctx>, Value<'ctx>>);

impl<'ctx> Clones<'ctx> {
    /// Clones some blocks of one function, and puts the clones before the first of them. Nothing
    /// branches to the clones yet. The caller must add their phis' inputs from outside blocks, and
    /// the inputs that the exits' phis take from the clones.
    pub fn of(blocks: &[BasicBlock<'ctx>], suffix: &CStr) -> Self {
        let raw: Vec<_> = blocks.iter().map(BasicBlock::as_mut_ptr).collect();
        assert!(!raw.is_empty());
        // SAFETY: all are live, the array comes with its length, and the visitor with its state.
        let pairs = collect_values(|state, visit| unsafe {
            atomcc_clone_blocks(raw.as_ptr(), raw.len(), suffix.as_ptr(), state, visit);
        });
        Self(pairs.chunks(2).map(|pair| (Value::new(pair[0]), Value::new(pair[1]))).collect())
    }

    /// The clone of a value. One that is defined outside the blocks maps to itself.
    pub fn value(&self, original: impl Into<Value<'ctx>>) -> Value<'ctx> {
        let original = original.into();
        *self.0.get(&original).unwrap_or(&original)
    }

    pub fn instruction(&self, original: impl Into<Value<'ctx>>) -> InstructionValue<'ctx> {
        self.value(original).as_instruction().expect("the original is an instruction")
    }

    pub fn block(&self, original: BasicBlock<'ctx>) -> BasicBlock<'ctx> {
        // SAFETY: a block and its clone are both blocks.
        unsafe { BasicBlock::new(LLVMValueAsBasicBlock(self.value(original).0)) }.expect("a block")
    }
}

/// Runs a pipeline of LLVM's function passes, even on an `optnone` function.
pub fn run_function_passes(function: FunctionValue, pipeline: &CStr) {
    let optnone = enum_attribute(function, "optnone");
    if let Some(attribute) = optnone {
        function.remove_enum_attribute(AttributeLoc::Function, attribute.get_enum_kind_id());
    }
    run_passes_for(None, function, pipeline);
    if let Some(attribute) = optnone {
        function.add_attribute(AttributeLoc::Function, attribute);
    }
}

/// Runs a pipeline, written as for `opt -passes=`, with the machine's cost model if there is one.
pub fn run_passes_for(machine: Option<&TargetMachine>, function: FunctionValue, pipeline: &CStr) {
    let machine = machine.map_or(ptr::null_mut(), |machine| machine.0);
    // SAFETY: the function is live, the machine is live or null, and the options are ours.
    unsafe {
        let (raw, options) = (function.as_value_ref(), LLVMCreatePassBuilderOptions());
        let error = LLVMRunPassesOnFunction(raw, pipeline.as_ptr(), machine, options);
        LLVMDisposePassBuilderOptions(options);
        assert!(error.is_null(), "LLVM has the passes {pipeline:?}");
    }
}

/// Unrolls the loop with this header, if it can be, whatever its number of exits. If its latch counts
/// its trips, a second loop makes the odd ones and only the last copy tests the count.
pub fn unroll(header: BasicBlock, count: u32) {
    // SAFETY: the block is live.
    unsafe { atomcc_unroll(header.as_mut_ptr(), count) }
}

/// Whether an instruction only computes a value from its operands.
pub fn is_pure(instruction: InstructionValue) -> bool {
    // SAFETY: the instruction is live.
    unsafe { atomcc_is_pure(instruction.as_value_ref()) }
}

/// Whether an instruction could run wherever its operands are at hand, and would do no harm.
pub fn may_speculate(instruction: InstructionValue) -> bool {
    // SAFETY: the instruction is live.
    unsafe { atomcc_may_speculate(instruction.as_value_ref()) }
}

/// Whether two instructions differ in their operands at most.
pub fn same_operation(one: InstructionValue, other: InstructionValue) -> bool {
    // SAFETY: both are live.
    unsafe { atomcc_same_operation(one.as_value_ref(), other.as_value_ref()) }
}

/// The integer that an instruction gives with these integer constants for its operands.
pub fn fold_integers<'ctx>(
    instruction: InstructionValue<'ctx>,
    operands: &[Value<'ctx>],
) -> Option<Value<'ctx>> {
    let types = Value::from(instruction).operands().map(|operand| Some(operand.ty()));
    if !types.eq(operands.iter().map(|value| value.as_integer().map(|_| value.ty()))) {
        return None;
    }
    let mut raw: Vec<_> = operands.iter().map(|operand| operand.0).collect();
    // SAFETY: there is a constant of the right type for each operand.
    let folded = unsafe { atomcc_fold(instruction.as_value_ref(), raw.as_mut_ptr()) };
    (!folded.is_null()).then(|| Value::new(folded)).filter(|value| value.as_integer().is_some())
}

/// Copies every attachment, and the debug location.
pub fn copy_all_metadata(from: InstructionValue, to: InstructionValue) {
    // SAFETY: both are live.
    unsafe { atomcc_copy_metadata(from.as_value_ref(), to.as_value_ref()) }
}

pub fn move_instruction<'ctx>(instruction: InstructionValue<'ctx>, before: InstructionValue<'ctx>) {
    // SAFETY: both are live and in one function.
    unsafe { atomcc_move_before(instruction.as_value_ref(), before.as_value_ref()) }
}
