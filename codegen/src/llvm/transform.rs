//! Copying, inlining and simplifying single functions, and what a rewrite needs to know of values.

use std::ffi::{CStr, c_void};
use std::ptr;

use inkwell::attributes::{Attribute, AttributeLoc};
use inkwell::values::{AsValueRef, FunctionValue, InstructionValue};
use llvm_sys::core::*;
use llvm_sys::prelude::LLVMValueRef;
use llvm_sys::transforms::pass_builder::*;

use super::graph::{VisitValue, collect_values};
use super::{Access, AccessKind, Opcode, Ordering, Type, Value};

unsafe extern "C" {
    fn atomcc_scratch_copy(function: LLVMValueRef) -> LLVMValueRef;
    fn atomcc_inline_call(call: LLVMValueRef, state: *mut c_void, visit: VisitValue) -> bool;
    fn atomcc_is_pure(instruction: LLVMValueRef) -> bool;
    fn atomcc_same_operation(one: LLVMValueRef, other: LLVMValueRef) -> bool;
    fn atomcc_fold(instruction: LLVMValueRef, operands: *mut LLVMValueRef) -> LLVMValueRef;
    fn atomcc_move_before(instruction: LLVMValueRef, next: LLVMValueRef);
    fn atomcc_copy_metadata(from: LLVMValueRef, to: LLVMValueRef);
}

/// Lets `trial` do as it likes to a copy of the function, which is then erased.
pub fn with_scratch_copy<'ctx, T>(
    function: FunctionValue<'ctx>,
    trial: impl FnOnce(FunctionValue<'ctx>) -> T,
) -> T {
    // SAFETY: the function is live, and its copy is a function.
    let copy = unsafe { FunctionValue::new(atomcc_scratch_copy(function.as_value_ref())) };
    let copy = copy.expect("a function");
    let result = trial(copy);
    // SAFETY: nothing outside the copy refers to it.
    unsafe { copy.delete() };
    result
}

/// The function that a `call` or an `invoke` calls directly.
pub fn called_function(call: InstructionValue<'_>) -> Option<FunctionValue<'_>> {
    let value = Value::from(call);
    if !matches!(value.opcode()?, Opcode::LLVMCall | Opcode::LLVMInvoke) {
        return None;
    }
    // SAFETY: it is a call, and its callee is wrapped only if that is a function.
    unsafe { FunctionValue::new(LLVMIsAFunction(LLVMGetCalledValue(value.0))) }
}

/// Inlines a call if that is legal, and gives the calls that came with the callee's body.
pub fn inline_call(call: InstructionValue<'_>) -> Option<Vec<InstructionValue<'_>>> {
    called_function(call)?;
    let mut done = false;
    // SAFETY: it is a call, and the visitor comes with its state.
    let inner = collect_values(|state, visit| unsafe {
        done = atomcc_inline_call(call.as_value_ref(), state, visit);
    });
    done.then(|| inner.into_iter().filter_map(|it| Value::new(it).as_instruction()).collect())
}

/// Runs a pipeline of LLVM's function passes, even on an `optnone` function.
pub fn run_function_passes(function: FunctionValue, pipeline: &CStr) {
    let optnone = enum_attribute(function, "optnone");
    if let Some(attribute) = optnone {
        function.remove_enum_attribute(AttributeLoc::Function, attribute.get_enum_kind_id());
    }
    // SAFETY: the function is live, the passes need no target machine, and the options are ours.
    unsafe {
        let (raw, options) = (function.as_value_ref(), LLVMCreatePassBuilderOptions());
        let error = LLVMRunPassesOnFunction(raw, pipeline.as_ptr(), ptr::null_mut(), options);
        LLVMDisposePassBuilderOptions(options);
        assert!(error.is_null(), "LLVM has the passes {pipeline:?}");
    }
    if let Some(attribute) = optnone {
        function.add_attribute(AttributeLoc::Function, attribute);
    }
}

/// One of LLVM's own function attributes, such as `noinline`.
pub fn enum_attribute(function: FunctionValue, name: &str) -> Option<Attribute> {
    function.get_enum_attribute(AttributeLoc::Function, Attribute::get_named_enum_kind_id(name))
}

/// Whether an instruction only computes a value from its operands.
pub fn is_pure(instruction: InstructionValue) -> bool {
    // SAFETY: the instruction is live.
    unsafe { atomcc_is_pure(instruction.as_value_ref()) }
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
    let types = Value::from(instruction).operands().map(|it| Some(it.ty()));
    if !types.eq(operands.iter().map(|it| it.as_integer().map(|_| it.ty()))) {
        return None;
    }
    let mut raw: Vec<_> = operands.iter().map(|it| it.0).collect();
    // SAFETY: there is a constant of the right type for each operand.
    let folded = unsafe { atomcc_fold(instruction.as_value_ref(), raw.as_mut_ptr()) };
    (!folded.is_null()).then(|| Value::new(folded)).filter(|it| it.as_integer().is_some())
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

/// Makes a stack slot before `at`.
pub fn stack_slot<'ctx>(at: InstructionValue<'ctx>, ty: Type<'ctx>) -> Value<'ctx> {
    // SAFETY: both are live, and the builder is ours to dispose of.
    unsafe {
        let builder = LLVMCreateBuilderInContext(LLVMGetTypeContext(ty.0));
        LLVMPositionBuilderBefore(builder, at.as_value_ref());
        let slot = LLVMBuildAlloca(builder, ty.0, c"".as_ptr());
        LLVMDisposeBuilder(builder);
        Value::new(slot)
    }
}

impl<'ctx> Value<'ctx> {
    pub fn replace_operand(self, index: usize, with: Self) {
        assert_eq!(self.operands().nth(index).map(Self::ty), Some(with.ty()));
        // SAFETY: both are live, and the operand exists and keeps its type.
        unsafe { LLVMSetOperand(self.0, index as u32, with.0) }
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

impl<'ctx> Access<'ctx> {
    /// What a `cmpxchg` writes.
    pub fn desired(self) -> Value<'ctx> {
        assert_eq!(self.kind(), AccessKind::CompareExchange);
        Value::from(self.instruction()).operands().last().expect("three operands")
    }

    /// Whether a `cmpxchg` may fail although memory holds what it expects.
    pub fn is_weak(self) -> bool {
        assert_eq!(self.kind(), AccessKind::CompareExchange);
        // SAFETY: it is a cmpxchg.
        unsafe { LLVMGetWeak(self.instruction().as_value_ref()) != 0 }
    }

    pub fn ordering_on_failure(self) -> Ordering {
        assert_eq!(self.kind(), AccessKind::CompareExchange);
        // SAFETY: it is a cmpxchg.
        unsafe { LLVMGetCmpXchgFailureOrdering(self.instruction().as_value_ref()) }
    }
}
