//! Remarks, errors and warnings through LLVM's context, and ending the process after one.

use std::ffi::{CStr, c_char};
use std::sync::OnceLock;
use std::{process, ptr};

use inkwell::context::ContextRef;
use inkwell::values::{AsValueRef, FunctionValue};
use llvm_sys::error_handling::LLVMInstallFatalErrorHandler;
use llvm_sys::prelude::{LLVMContextRef, LLVMMetadataRef, LLVMValueRef};

use super::ffi::c_string;
use super::metadata::Metadata;

unsafe extern "C" {
    fn atomcc_remarks_wanted(context: LLVMContextRef, pass: *const c_char) -> bool;
    fn atomcc_remark(
        function: LLVMValueRef,
        at: LLVMMetadataRef,
        pass: *const c_char,
        name: *const c_char,
        text: *const c_char,
    );
    fn atomcc_diagnose(context: LLVMContextRef, is_error: bool, text: *const c_char);
    safe fn atomcc_remove_outputs();
    safe fn atomcc_exit() -> !;
}

/// Whether anything listens to the remarks of `pass`.
pub fn remarks_wanted(context: ContextRef, pass: &CStr) -> bool {
    // SAFETY: the context is live.
    unsafe { atomcc_remarks_wanted(context.raw(), pass.as_ptr()) }
}

/// Emits an optimisation remark at a position in a function that has a body.
pub fn remark(function: FunctionValue, at: Option<Metadata>, pass: &CStr, name: &str, text: &str) {
    let name = c_string(name);
    assert!(function.get_first_basic_block().is_some());
    let (at, text) = (at.and_then(Metadata::location).unwrap_or(ptr::null_mut()), c_string(text));
    // SAFETY: the function is live and has an entry block, and the strings outlive the call.
    unsafe {
        atomcc_remark(function.as_value_ref(), at, pass.as_ptr(), name.as_ptr(), text.as_ptr());
    }
}

/// Reports an error or a warning. A host with no handler of its own exits at the first error.
pub fn diagnose(context: ContextRef, is_error: bool, text: &str) {
    // SAFETY: the context is live, and the string outlives the call.
    unsafe { atomcc_diagnose(context.raw(), is_error, c_string(text).as_ptr()) }
}

/// Removes the files that the compile or link was writing, and ends it with status 1. `explain` comes
/// between the two, because `opt` and lld exit as soon as they are given an error.
pub fn exit_with_failure(explain: impl FnOnce()) -> ! {
    atomcc_remove_outputs();
    explain();
    atomcc_exit()
}

/// Makes LLVM's fatal errors, which some bad input causes, a message about `input` and exit code 1.
pub fn exit_on_fatal_errors(input: &str) {
    static INPUT: OnceLock<String> = OnceLock::new();
    extern "C" fn exit(reason: *const c_char) {
        // SAFETY: LLVM passes a C string.
        let reason = unsafe { CStr::from_ptr(reason) }.to_string_lossy();
        eprintln!("{}: error: {}", INPUT.get().map_or("", String::as_str), reason.trim_end());
        process::exit(1);
    }
    if INPUT.set(input.into()).is_ok() {
        // SAFETY: this installs the handler once, and it does not return.
        unsafe { LLVMInstallFatalErrorHandler(Some(exit)) }
    }
}
