//! The one home of unsafe code: what inkwell lacks, from llvm-sys and the C++ shim.
//!
//! Every handle here, like inkwell's, is valid for as long as its context lives and the IR that it
//! names is not erased. "Live" in a SAFETY comment means that.

#![allow(unsafe_code)]

mod analysis;
mod builder;
mod call;
mod constant;
mod effect;
mod flags;
mod frame;
mod function;
mod graph;
mod instruction;
mod loops;
mod memory;
mod metadata;
mod module;
mod optimiser;
mod passes;
mod pieces;
mod position;
mod structured;
mod subtarget;
mod transform;
mod value;

use std::ffi::{CString, c_char, c_void};
use std::slice;

pub use analysis::{BlockProfile, block_profiles};
pub use builder::{Builder, Ordered};
pub use call::Call;
pub use flags::{add_flag, flag_names, replace_flag};
pub use frame::{Frame, SourceFunction, frames, source_function};
pub use function::{erase_unused, parameters, private_copy};
pub use graph::{
    LoopNest, NaturalLoop, block_instructions, destination_for, destinations, phi_inputs,
    tested_value,
};
pub use instruction::{Access, AccessKind, InstructionExt, function_attribute, instructions};
pub use llvm_sys::{
    LLVMAtomicOrdering as Ordering, LLVMAtomicRMWBinOp as RmwOp, LLVMIntPredicate as IntPredicate,
    LLVMOpcode as Opcode, LLVMRealPredicate as FloatPredicate,
};
pub use loops::{Analyses, Effects, Loop, Overlap, Runs};
pub use memory::{
    address_operands, argument_alignment, assembly_of, call_has, call_writes, is_call,
    is_must_tail, is_unchanging_parameter, touches_memory,
};
pub use metadata::{Metadata, metadata_kinds, sync_scope_id, sync_scopes};
pub use module::{
    diagnose, exit_on_fatal_errors, parse_module, print_module, remark, remarks_wanted, triple,
};
pub use optimiser::Optimiser;
pub use passes::{Invocation, PassBuilder, Place, lower_mode_option};
pub use pieces::{Effect, incoming, set_operand, split_edges, successors};
pub use position::{add_to_list, position, remark_in, take_list};
pub use structured::{Odds, Variable};
pub use subtarget::{Subtarget, data_layout, initialize_targets};
pub use transform::{
    called_function, copy_all_metadata, enum_attribute, fold_integers, inline_call, is_pure,
    move_instruction, run_function_passes, same_operation, stack_slot, with_scratch_copy,
};
pub use value::{Origin, Shape, Type, Value};

/// The shim's `VisitFn`.
type Visit = unsafe extern "C" fn(state: *mut c_void, text: *const c_char, length: usize);

/// Gathers the strings that `list` hands to its visitor.
fn collect_strings(list: impl FnOnce(*mut c_void, Visit)) -> Vec<String> {
    unsafe extern "C" fn push(state: *mut c_void, start: *const c_char, length: usize) {
        // SAFETY: the state is the vector below, and the shim passes a string with its length.
        unsafe { (*state.cast::<Vec<String>>()).push(text(start, length)) }
    }
    let mut strings = Vec::new();
    list((&raw mut strings).cast(), push);
    strings
}

/// Copies a string of LLVM's, which need not be UTF-8.
///
/// # Safety
/// `start` is null or points to `length` bytes.
unsafe fn text(start: *const c_char, length: usize) -> String {
    if start.is_null() {
        return String::new();
    }
    // SAFETY: the caller's promise.
    String::from_utf8_lossy(unsafe { slice::from_raw_parts(start.cast(), length) }).into_owned()
}

fn c_string(text: &str) -> CString {
    CString::new(text.replace('\0', "\\00")).unwrap_or_default()
}
