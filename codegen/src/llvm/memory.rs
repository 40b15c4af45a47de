//! What an instruction does with memory, calls included.

use inkwell::attributes::{Attribute, AttributeLoc};
use inkwell::values::{AsValueRef, FunctionValue, InstructionValue};
use llvm_sys::LLVMAttributeFunctionIndex;
use llvm_sys::LLVMTailCallKind::LLVMTailCallKindMustTail;
use llvm_sys::core::*;

use super::{Access, AccessKind, Opcode, Value, text};

/// The indices of the operands, or of a call's arguments, that are addresses.
pub fn address_operands(instruction: InstructionValue) -> Vec<u32> {
    if let Some(access) = Access::of(instruction) {
        return vec![(access.kind() == AccessKind::Store).into()];
    }
    let value = Value::from(instruction);
    let count = match value.opcode() {
        // SAFETY: it is a call.
        _ if is_call(instruction) => unsafe { LLVMGetNumArgOperands(instruction.as_value_ref()) },
        Some(Opcode::LLVMVAArg) => 1,
        _ => 0,
    };
    let operands = (0..count).zip(value.operands());
    operands.filter(|(_, it)| it.ty().address_space().is_some()).map(|(index, _)| index).collect()
}

/// Whether it is a `call`, an `invoke` or a `callbr`.
pub fn is_call(instruction: InstructionValue) -> bool {
    matches!(
        Value::from(instruction).opcode(),
        Some(Opcode::LLVMCall | Opcode::LLVMInvoke | Opcode::LLVMCallBr)
    )
}

/// Whether the instruction may read or write memory, as LLVM's optimiser sees it.
pub fn touches_memory(instruction: InstructionValue) -> bool {
    use Opcode::*;
    match Value::from(instruction).opcode() {
        Some(LLVMFence | LLVMVAArg | LLVMCatchPad | LLVMCatchRet) => true,
        _ => Access::of(instruction).is_some() || is_call(instruction) && effects(instruction) != 0,
    }
}

/// Whether a call may write any memory but `errno`.
pub fn call_writes(call: InstructionValue) -> bool {
    const WRITES: u64 = 0xAAAA_AAAA;
    const ERRNO: u64 = 0b11 << 4;
    effects(call) & WRITES & !ERRNO != 0
}

/// A call's `memory` attribute: for each kind of location, a bit for reads and one for writes.
fn effects(call: InstructionValue) -> u64 {
    attributes(call, LLVMAttributeFunctionIndex, "memory").fold(u64::MAX, |all, it| all & it)
}

/// Whether a call or its callee has a function attribute.
pub fn call_has(call: InstructionValue, attribute: &str) -> bool {
    attributes(call, LLVMAttributeFunctionIndex, attribute).next().is_some()
}

/// The alignment that a call promises for a pointer argument, in bytes.
pub fn argument_alignment(call: InstructionValue, argument: u32) -> u32 {
    attributes(call, argument + 1, "align").max().map_or(1, |it| it.min(1 << 31) as u32)
}

/// An attribute's value at the call, and on its callee.
fn attributes(call: InstructionValue, index: u32, name: &str) -> impl Iterator<Item = u64> + use<> {
    assert!(is_call(call));
    let (raw, kind) = (call.as_value_ref(), Attribute::get_named_enum_kind_id(name));
    // SAFETY: it is a call; its callee is asked only if it is a function, and only an attribute
    // that exists is read.
    unsafe {
        let callee = LLVMIsAFunction(LLVMGetCalledValue(raw));
        let declared =
            (!callee.is_null()).then(|| LLVMGetEnumAttributeAtIndex(callee, index, kind));
        let found = [LLVMGetCallSiteEnumAttribute(raw, index, kind)].into_iter().chain(declared);
        found.filter(|it| !it.is_null()).map(|it| LLVMGetEnumAttributeValue(it))
    }
}

/// Whether nothing may stand between this call and the return that follows it.
pub fn is_must_tail(instruction: InstructionValue) -> bool {
    Value::from(instruction).opcode() == Some(Opcode::LLVMCall)
        // SAFETY: it is a `call`.
        && unsafe { LLVMGetTailCallKind(instruction.as_value_ref()) } == LLVMTailCallKindMustTail
}

/// The text and the constraints, if this is a `call` of inline assembly.
pub fn assembly_of(instruction: InstructionValue) -> Option<(String, String)> {
    if Value::from(instruction).opcode() != Some(Opcode::LLVMCall) {
        return None;
    }
    // SAFETY: it is a call, read only if it is of assembly; each string comes with its length.
    unsafe {
        let code = LLVMIsAInlineAsm(LLVMGetCalledValue(instruction.as_value_ref()));
        let read = |getter: unsafe extern "C" fn(_, _) -> _| {
            let mut length = 0;
            let start = getter(code, &raw mut length);
            text(start, length)
        };
        (!code.is_null())
            .then(|| (read(LLVMGetInlineAsmAsmString), read(LLVMGetInlineAsmConstraintString)))
    }
}

/// Whether the value is a parameter of the function that is both `noalias` and `readonly`.
pub fn is_unchanging_parameter<'ctx>(function: FunctionValue<'ctx>, value: Value<'ctx>) -> bool {
    // SAFETY: the function is live, and the index is in range.
    let is_it = |&index: &u32| unsafe { LLVMGetParam(function.as_value_ref(), index) } == value.0;
    (0..function.count_params()).find(is_it).is_some_and(|index| {
        let kinds = ["noalias", "readonly"].map(Attribute::get_named_enum_kind_id);
        kinds
            .iter()
            .all(|&it| function.get_enum_attribute(AttributeLoc::Param(index), it).is_some())
    })
}
