//! Calls, whether they can unwind or not.

use std::collections::HashSet;

use inkwell::attributes::Attribute;
use inkwell::values::{AsValueRef, FunctionValue, InstructionValue};
use llvm_sys::LLVMAttributeFunctionIndex;
use llvm_sys::LLVMTailCallKind::LLVMTailCallKindMustTail;
use llvm_sys::core::*;

use super::Opcode;
use super::access::Access;
use super::ffi::text;
use super::instruction::InstructionExt;
use super::types::Type;
use super::value::Value;

#[derive(Clone, Copy, Debug)]
pub struct Call<'ctx>(InstructionValue<'ctx>);

impl<'ctx> Call<'ctx> {
    pub fn of(instruction: InstructionValue<'ctx>) -> Option<Self> {
        is_call(instruction).then_some(Self(instruction))
    }

    pub fn arguments(self) -> Vec<Value<'ctx>> {
        // SAFETY: it is a call.
        let count = unsafe { LLVMGetNumArgOperands(self.0.as_value_ref()) };
        Value::from(self.0).operands().take(count as usize).collect()
    }

    /// The function called, if the call is direct and has that function's type.
    pub fn function(self) -> Option<FunctionValue<'ctx>> {
        // SAFETY: one is a function, and the other a call.
        let fits = |callee: &FunctionValue| unsafe {
            LLVMGlobalGetValueType(callee.as_value_ref())
                == LLVMGetCalledFunctionType(self.0.as_value_ref())
        };
        called_function(self.0).filter(fits)
    }

    /// The type of the function, if the call is through a pointer.
    pub fn indirect_signature(self) -> Option<Type<'ctx>> {
        let is_direct = called_function(self.0).is_some() || self.assembly().is_some();
        // SAFETY: it is a call.
        (!is_direct).then(|| Type::new(unsafe { LLVMGetCalledFunctionType(self.0.as_value_ref()) }))
    }

    /// The constraints of the inline assembly called, clobbers included.
    pub fn constraints(self) -> Option<String> {
        let mut length = 0;
        // SAFETY: it is read only if it is inline assembly, and the text comes with its length.
        unsafe {
            let callee = LLVMIsAInlineAsm(LLVMGetCalledValue(self.0.as_value_ref()));
            (!callee.is_null()).then(|| {
                let start = LLVMGetInlineAsmConstraintString(callee, &mut length);
                text(start, length)
            })
        }
    }

    /// The argument that the inline assembly called knows as `$number`.
    pub fn assembly_operand(self, number: usize) -> Option<Value<'ctx>> {
        self.arguments().get(self.assembly_argument(number)?).copied()
    }

    /// The index of that argument.
    pub fn assembly_argument(self, number: usize) -> Option<usize> {
        let constraints = self.constraints()?;
        // An output is part of the call's result, unless it is in memory.
        let is_argument =
            |constraint: &str| !constraint.starts_with('=') || constraint.contains('*');
        constraints.split(',').nth(number).filter(|own| is_argument(own))?;
        Some(constraints.split(',').take(number).filter(|one| is_argument(one)).count())
    }

    /// The text of the inline assembly called.
    pub fn assembly(self) -> Option<String> {
        let mut length = 0;
        // SAFETY: it is read only if it is inline assembly, and the text comes with its length.
        unsafe {
            let callee = LLVMIsAInlineAsm(LLVMGetCalledValue(self.0.as_value_ref()));
            (!callee.is_null()).then(|| {
                let start = LLVMGetInlineAsmAsmString(callee, &mut length);
                text(start, length)
            })
        }
    }
}

/// A copy of a call that is in no function, and has poison for each argument.
pub struct DetachedCall<'ctx>(InstructionValue<'ctx>);

impl<'ctx> DetachedCall<'ctx> {
    pub fn copy_of(call: Call<'ctx>) -> Self {
        // SAFETY: the call is live, and its copy is an instruction.
        let copy = unsafe { InstructionValue::new(LLVMInstructionClone(call.0.as_value_ref())) };
        for (index, argument) in call.arguments().into_iter().enumerate() {
            Value::from(copy).set_operand(index, argument.ty().poison());
        }
        Self(copy)
    }

    /// The instruction, to be copied and not inserted.
    pub fn pattern(&self) -> InstructionValue<'ctx> {
        self.0
    }
}

impl Drop for DetachedCall<'_> {
    fn drop(&mut self) {
        // SAFETY: it is in no block, and has no users.
        unsafe { LLVMDeleteInstruction(self.0.as_value_ref()) }
    }
}

/// Whether it is inline assembly that LLVM takes for a function with no side effects.
pub fn is_pure_assembly(instruction: InstructionValue) -> bool {
    // SAFETY: it is a call, and its callee is asked only if it is inline assembly.
    Value::from(instruction).opcode() == Some(Opcode::LLVMCall)
        && unsafe {
            let callee = LLVMIsAInlineAsm(LLVMGetCalledValue(instruction.as_value_ref()));
            !callee.is_null() && LLVMGetInlineAsmHasSideEffects(callee) == 0
        }
        && call_has(instruction, "memory")
}

/// Makes such assembly what `asm volatile` would have been.
pub fn make_volatile(assembly: InstructionValue) {
    assert!(is_pure_assembly(assembly));
    let (raw, mut lengths) = (assembly.as_value_ref(), [0; 2]);
    // SAFETY: it calls inline assembly, which is its last operand; each string has its length.
    unsafe {
        let old = LLVMGetCalledValue(raw);
        let text = LLVMGetInlineAsmAsmString(old, &mut lengths[0]);
        let constraints = LLVMGetInlineAsmConstraintString(old, &mut lengths[1]);
        let new = LLVMGetInlineAsm(
            LLVMGetInlineAsmFunctionType(old),
            text,
            lengths[0],
            constraints,
            lengths[1],
            1,
            LLVMGetInlineAsmNeedsAlignedStack(old),
            LLVMGetInlineAsmDialect(old),
            LLVMGetInlineAsmCanUnwind(old),
        );
        LLVMSetOperand(raw, LLVMGetNumOperands(raw) as u32 - 1, new);
        for kind in ["memory", "willreturn"].map(Attribute::get_named_enum_kind_id) {
            LLVMRemoveCallSiteEnumAttribute(raw, LLVMAttributeFunctionIndex, kind);
        }
    }
}

/// Whether it is a `call`, an `invoke` or a `callbr`.
pub fn is_call(instruction: InstructionValue) -> bool {
    matches!(
        Value::from(instruction).opcode(),
        Some(Opcode::LLVMCall | Opcode::LLVMInvoke | Opcode::LLVMCallBr)
    )
}

/// The function that an instruction calls directly, or by an alias, as C++ calls a constructor.
pub fn called_function(instruction: InstructionValue<'_>) -> Option<FunctionValue<'_>> {
    let call = Call::of(instruction)?.0.as_value_ref();
    // SAFETY: it is a call.
    let callee = unsafe { Value::new(LLVMGetCalledValue(call)) };
    callee.aliasee().unwrap_or(callee).as_function()
}

/// The instructions that call a function directly.
pub fn calls_of(function: FunctionValue<'_>) -> impl Iterator<Item = InstructionValue<'_>> {
    let users = Value::from(function).users().filter_map(Value::as_instruction);
    users.filter(move |&call| called_function(call) == Some(function))
}

/// The functions, and those that lead to one by the direct calls that `follows` picks.
pub fn with_callers<'ctx>(
    functions: impl IntoIterator<Item = FunctionValue<'ctx>>,
    follows: impl Fn(InstructionValue<'ctx>) -> bool,
) -> HashSet<FunctionValue<'ctx>> {
    let (mut found, mut pending) = (HashSet::new(), Vec::from_iter(functions));
    while let Some(function) = pending.pop() {
        if found.insert(function) {
            let calls = calls_of(function).filter(|&call| follows(call));
            pending.extend(calls.map(InstructionExt::function));
        }
    }
    found
}

/// Whether an instruction calls a function whose name starts with one of `prefixes`.
pub fn calls_any(instruction: InstructionValue, prefixes: &[&str]) -> bool {
    called_function(instruction).is_some_and(|callee| {
        prefixes.iter().any(|prefix| callee.get_name().to_bytes().starts_with(prefix.as_bytes()))
    })
}

/// The indices of the operands, or of a call's arguments, that are addresses.
pub fn address_operands(instruction: InstructionValue) -> Vec<u32> {
    if let Some(access) = Access::of(instruction) {
        return vec![access.pointer_index()];
    }
    let value = Value::from(instruction);
    let count = match value.opcode() {
        // SAFETY: it is a call.
        _ if is_call(instruction) => unsafe { LLVMGetNumArgOperands(instruction.as_value_ref()) },
        Some(Opcode::LLVMVAArg) => 1,
        _ => 0,
    };
    let operands = (0..count).zip(value.operands());
    operands.filter_map(|(index, operand)| operand.ty().address_space().and(Some(index))).collect()
}

/// Whether a call or its callee has a function attribute.
pub fn call_has(call: InstructionValue, attribute: &str) -> bool {
    attributes(call, LLVMAttributeFunctionIndex, attribute).next().is_some()
}

/// The alignment that a call promises for a pointer argument, in bytes.
pub fn argument_alignment(call: InstructionValue, argument: u32) -> u32 {
    attributes(call, argument + 1, "align").max().map_or(1, |align| align.min(1 << 31) as u32)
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
        found.filter(|raw| !raw.is_null()).map(|raw| LLVMGetEnumAttributeValue(raw))
    }
}

/// Keeps the optimiser from merging a call with one on another path.
pub fn forbid_merging(call: InstructionValue) {
    assert!(is_call(call));
    let attribute =
        call.context().create_enum_attribute(Attribute::get_named_enum_kind_id("nomerge"), 0);
    // SAFETY: it is a call, and the attribute is of its context.
    unsafe {
        LLVMAddCallSiteAttribute(
            call.as_value_ref(),
            LLVMAttributeFunctionIndex,
            attribute.as_mut_ptr(),
        )
    }
}

/// Whether nothing may stand between this call and the return that follows it.
pub fn is_must_tail(instruction: InstructionValue) -> bool {
    Value::from(instruction).opcode() == Some(Opcode::LLVMCall)
        // SAFETY: it is a `call`.
        && unsafe { LLVMGetTailCallKind(instruction.as_value_ref()) } == LLVMTailCallKindMustTail
}

/// `llvm.memcpy`, `llvm.memmove` or `llvm.memset`, whose first argument is the destination.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum MemIntrinsic {
    Copy,
    Move,
    Set,
}

impl MemIntrinsic {
    /// `None` for any other instruction, and for the forms that are atomic element by element.
    pub fn of(instruction: InstructionValue) -> Option<Self> {
        let name = instruction.callee()?;
        match name.strip_prefix("llvm.")?.split_once('.')? {
            (_, rest) if rest.starts_with("element.") => None,
            ("memcpy", _) => Some(Self::Copy),
            ("memmove", _) => Some(Self::Move),
            ("memset", _) => Some(Self::Set),
            _ => None,
        }
    }
}
