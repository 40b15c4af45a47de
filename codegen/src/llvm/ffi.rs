//! Strings and lists, on their way to and from the shim.

use std::ffi::{CStr, CString, c_char, c_void};
use std::slice;

use llvm_sys::prelude::LLVMValueRef;

/// The shim's `VisitFn`.
pub(super) type Visit =
    unsafe extern "C" fn(state: *mut c_void, text: *const c_char, length: usize);

/// The shim's `VisitValueFn`.
pub(super) type VisitValue = unsafe extern "C" fn(state: *mut c_void, value: LLVMValueRef);

/// Gathers the strings that `list` hands to its visitor.
pub(super) fn collect_strings(list: impl FnOnce(*mut c_void, Visit)) -> Vec<String> {
    unsafe extern "C" fn push(state: *mut c_void, start: *const c_char, length: usize) {
        // SAFETY: the state is the vector below, and the shim passes a string with its length.
        unsafe { (*state.cast::<Vec<String>>()).push(text(start, length)) }
    }
    let mut strings = Vec::new();
    list((&raw mut strings).cast(), push);
    strings
}

/// Gathers the values that `list` hands to its visitor.
pub(super) fn collect_values(list: impl FnOnce(*mut c_void, VisitValue)) -> Vec<LLVMValueRef> {
    unsafe extern "C" fn push(state: *mut c_void, value: LLVMValueRef) {
        // SAFETY: the state is the vector below.
        unsafe { (*state.cast::<Vec<LLVMValueRef>>()).push(value) }
    }
    let mut values = Vec::new();
    list((&raw mut values).cast(), push);
    values
}

/// Copies a string of LLVM's, which need not be UTF-8.
///
/// # Safety
/// `start` is null or points to `length` bytes.
pub(super) unsafe fn text(start: *const c_char, length: usize) -> String {
    if start.is_null() {
        return String::new();
    }
    // SAFETY: the caller's promise.
    String::from_utf8_lossy(unsafe { slice::from_raw_parts(start.cast(), length) }).into_owned()
}

pub(super) fn c_string(text: &str) -> CString {
    CString::new(text.replace('\0', "\\00")).unwrap_or_default()
}

/// Copies a message of LLVM's, and frees it.
///
/// # Safety
/// `message` is a C string that is the caller's to dispose of.
pub(super) unsafe fn take_message(message: *mut c_char) -> String {
    // SAFETY: the caller's promise.
    unsafe {
        let copy = CStr::from_ptr(message).to_string_lossy().into_owned();
        llvm_sys::core::LLVMDisposeMessage(message);
        copy
    }
}
