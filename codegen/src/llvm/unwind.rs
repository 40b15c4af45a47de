//! Makes the ways that an exception takes out of some code show in the control-flow graph.

use inkwell::values::{AsValueRef, InstructionValue};
use llvm_sys::prelude::LLVMValueRef;

use super::call::is_call;

unsafe extern "C" {
    fn atomcc_expose_unwinding(calls: *mut LLVMValueRef, count: usize) -> bool;
}

/// Sends whatever these calls of one function throw through a landing pad. Those that had none are
/// replaced by invokes that share one, which only resumes. Returns whether anything changed.
pub fn expose_unwinding(calls: &[InstructionValue]) -> bool {
    assert!(calls.iter().copied().all(is_call));
    let mut raw: Vec<_> = calls.iter().map(AsValueRef::as_value_ref).collect();
    // SAFETY: all are live calls, and the array comes with its length.
    unsafe { atomcc_expose_unwinding(raw.as_mut_ptr(), raw.len()) }
}
