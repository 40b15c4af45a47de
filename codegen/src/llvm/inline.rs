//! Inlining a call that LLVM's own inliner has not.

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};
use std::ffi::c_void;
use std::mem::ManuallyDrop;

use inkwell::attributes::{Attribute, AttributeLoc};
use inkwell::values::{AsValueRef, FunctionValue, InstructionValue};
use llvm_sys::prelude::LLVMValueRef;
use llvm_sys::target_machine::LLVMTargetMachineRef;

use super::call::{called_function, calls_any, calls_of, with_callers};
use super::ffi::{VisitValue, collect_values};
use super::function::{erase_unused, has_attribute, is_discardable};
use super::instruction::{InstructionExt, instructions};
use super::target::TargetMachine;
use super::value::Value;

unsafe extern "C" {
    fn atomcc_inline_call(call: LLVMValueRef, state: *mut c_void, visit: VisitValue) -> bool;
    fn atomcc_target_may_inline(machine: LLVMTargetMachineRef, call: LLVMValueRef) -> bool;
    fn atomcc_alloca_bytes(alloca: LLVMValueRef) -> u64;
}

/// The most bytes of buffers that LLVM's inliner moves into a recursive caller.
const MAX_BUFFERS: u64 = 1024;
/// A smaller variable is no buffer. At `-O0` every scalar is in the frame.
const MIN_BUFFER: u64 = 128;

const READS_OWN_FRAME: [&str; 4] =
    ["llvm.returnaddress", "llvm.addressofreturnaddress", "llvm.frameaddress", "llvm.sponentry"];

/// Inlines a call if that is safe, and gives the calls that came with the callee's body.
pub fn inline_call(call: InstructionValue<'_>) -> Option<Vec<InstructionValue<'_>>> {
    let callee = called_function(call)?;
    if !has_attribute(callee, "alwaysinline")
        && (!target_allows(call, callee) || needs_own_frame(call.function(), callee))
    {
        return None;
    }
    let mut done = false;
    // SAFETY: it is a call, and the visitor comes with its state.
    let inner = collect_values(|state, visit| unsafe {
        done = atomcc_inline_call(call.as_value_ref(), state, visit);
    });
    done.then(|| inner.into_iter().filter_map(|raw| Value::new(raw).as_instruction()).collect())
}

/// Erases those of some inlined functions that are left with no caller, which `-O0` would emit.
pub fn erase_uncalled(mut functions: Vec<FunctionValue>) {
    // A function's profile counters are set up from its own body.
    let has_counters =
        |function| instructions(function).any(|call| calls_any(call, &["llvm.instrprof."]));
    let mut met = HashSet::new();
    functions.retain(|&one| met.insert(one) && is_discardable(one) && !has_counters(one));
    while let Some(at) = functions.iter().position(|&one| Value::from(one).is_unused()) {
        erase_unused(functions.swap_remove(at));
    }
}

/// Whether the caller has the callee's instructions, and passes its vectors in the same way.
fn target_allows(call: InstructionValue, callee: FunctionValue) -> bool {
    thread_local! {
        // A machine keeps its subtargets, which are slow to make. A thread may outlive LLVM.
        static MACHINES: RefCell<HashMap<String, ManuallyDrop<Option<TargetMachine>>>> =
            RefCell::default();
    }
    target_attributes(call.function()) == target_attributes(callee)
        || MACHINES.with_borrow_mut(|machines| {
            let make = |triple: &String| ManuallyDrop::new(TargetMachine::new(triple, "", ""));
            machines.entry(call.triple()).or_insert_with_key(make).as_ref().is_some_and(|machine| {
                // SAFETY: both are live, and it is a direct call.
                unsafe { atomcc_target_may_inline(machine.0, call.as_value_ref()) }
            })
        })
}

/// The processor, its features, and AArch64's streaming mode.
fn target_attributes(function: FunctionValue) -> Vec<Attribute> {
    let mut attributes = function.attributes(AttributeLoc::Function);
    attributes.retain(|attribute| {
        let has_prefix = |prefix| attribute.get_string_kind_id().to_bytes().starts_with(prefix);
        attribute.is_string() && (has_prefix(b"target-") || has_prefix(b"aarch64_"))
    });
    attributes
}

/// Whether inlining could overflow the stack, or change what the callee finds there. LLVM may itself
/// inline a function that is not `noinline`, so no program can count on that one's frame.
fn needs_own_frame<'ctx>(caller: FunctionValue<'ctx>, callee: FunctionValue<'ctx>) -> bool {
    let variables = instructions(callee).filter(|&inst| Value::from(inst).is_alloca());
    // SAFETY: it is a live alloca.
    let sizes = variables.map(|alloca| unsafe { atomcc_alloca_bytes(alloca.as_value_ref()) });
    let buffers = sizes.filter(|&bytes| bytes >= MIN_BUFFER).fold(0, u64::saturating_add);
    if has_attribute(callee, "noinline") {
        buffers > MAX_BUFFERS || instructions(callee).any(|call| calls_any(call, &READS_OWN_FRAME))
    } else {
        let callers = calls_of(caller).map(InstructionExt::function);
        buffers > MAX_BUFFERS && with_callers(callers, |_| true).contains(&caller)
    }
}
