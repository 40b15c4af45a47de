//! What inkwell lacks, from llvm-sys and the C++ shim: the middle-end's unsafe code, and all that
//! depends on LLVM's version. Nothing here knows of atomcc's options, rules or passes.
//!
//! Every handle here, like inkwell's, is valid for as long as its context lives and the IR that it
//! names is not erased. "Live" in a SAFETY comment means that.

#![allow(unsafe_code)]

mod access;
mod address;
mod aggregate;
mod analysis;
mod builder;
mod call;
mod cfg;
mod constant;
mod debug_info;
mod diagnostic;
mod ffi;
mod function;
mod inline;
mod instruction;
mod layout;
mod link;
mod loops;
mod masked;
mod metadata;
mod module;
mod pass_builder;
mod stack;
mod target;
mod transform;
mod trial;
mod types;
mod unwind;
mod value;
pub mod version;

pub use llvm_sys::{
    LLVMAtomicOrdering as Ordering, LLVMIntPredicate as IntPredicate, LLVMOpcode as Opcode,
    LLVMRealPredicate as FloatPredicate,
};

pub use self::access::{Access, AccessKind, MemOperand, common_alignment, fence_ordering, join};
pub use self::address::Address;
pub use self::aggregate::is_big_endian;
pub use self::analysis::{
    Analyses, BlockProfile, Effects, Overlap, Runs, Trips, block_profiles, divergent_values,
};
pub use self::builder::call::AsmEffect;
pub use self::builder::control_flow::{Odds, Variable};
pub use self::builder::position::Builder;
pub use self::call::{
    Call, DetachedCall, MemIntrinsic, address_operands, argument_alignment, call_has,
    called_function, calls_any, calls_of, forbid_merging, is_call, is_must_tail, is_pure_assembly,
    make_volatile, with_callers,
};
pub use self::cfg::{
    first_non_phi, is_jump, next_instructions, phi_inputs, phis, predecessors, reachable,
    reachable_by, split_edges, successor_for, successors, tested_value,
};
pub use self::debug_info::{
    Frame, SourceFunction, Subprogram, frames, position, source_function, subprogram,
};
pub use self::diagnostic::{
    diagnose, exit_on_fatal_errors, exit_with_failure, remark, remarks_wanted,
};
pub use self::function::{
    add_attribute, add_constructor, demangle, erase_unused, function_attribute, has_attribute,
    is_discardable, is_kernel, is_sanitized, is_unchanging_parameter, name_of, parameters,
    private_copy, remove_attribute, signature, with_scratch_copy,
};
pub use self::inline::{erase_uncalled, inline_call};
pub use self::instruction::{
    InstructionExt, block_instructions, instructions, module_instructions,
};
pub use self::link::{link_library, parse_library, share_definition};
pub use self::loops::{Loop, LoopInfo};
pub use self::masked::MaskedAccess;
pub use self::metadata::{Metadata, metadata_kinds, sync_scope_id, sync_scopes};
pub use self::module::{
    add_flag, add_to_list, flag_names, parse_module, print_module, replace_flag, take_list, triple,
};
pub use self::pass_builder::{
    ExtensionPoint, Invocation, PassBuilder, PluginInfo, lower_mode_option,
};
pub use self::stack::exit_on_stack_overflow;
pub use self::target::{Subtarget, TargetMachine, initialize_targets};
pub use self::transform::{
    Clones, copy_all_metadata, fold_integers, is_pure, may_speculate, move_instruction,
    run_function_passes, run_passes_for, same_operation, unroll,
};
pub use self::trial::{copy_module, run_module_passes};
pub use self::types::{Shape, Type};
pub use self::unwind::expose_unwinding;
pub use self::value::{PointerOrigin, Value};
