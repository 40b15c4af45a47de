//! The calls at which a team of threads meets.

use inkwell::values::{FunctionValue, InstructionValue};

use crate::llvm::{self, Effects};

/// The calls of OpenMP's runtime, less `__kmpc_`, that concern one thread and end no worksharing loop.
const OPENMP_SOLO: &[&str] = &[
    "atomic_",
    "critical",
    "dispatch_fini",
    "dispatch_next",
    "doacross_post",
    "doacross_wait",
    "end_critical",
    "end_masked",
    "end_master",
    "end_ordered",
    "flush",
    "global_thread_num",
    "masked",
    "master",
    "ordered",
    "threadprivate_cached",
];

/// Whether a team of threads may meet here, or leave a region of OpenMP's.
pub fn is_barrier(instruction: InstructionValue) -> bool {
    let name = llvm::called_function(instruction).map(llvm::name_of).unwrap_or_default();
    let has_body = |callee: FunctionValue| callee.get_first_basic_block().is_some();
    match name.strip_prefix("__kmpc_") {
        Some(rest) => !OPENMP_SOLO.iter().any(|solo| rest.starts_with(solo)),
        None if name.starts_with("llvm.") => name.contains(".bar.") || name.contains("barrier"),
        // On a GPU, code that cannot be seen may hold one.
        None => {
            llvm::is_call(instruction)
                && !llvm::called_function(instruction).is_some_and(has_body)
                && Effects::of(instruction).convergent
        }
    }
}
