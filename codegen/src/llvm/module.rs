//! Reading and printing modules, and reporting through their context.

use std::ffi::{CStr, c_char, c_void};
use std::io::{self, Write};
use std::sync::OnceLock;
use std::{process, ptr, slice};

use inkwell::context::{Context, ContextRef};
use inkwell::module::Module;
use inkwell::values::{AsValueRef, InstructionValue};
use llvm_sys::core::*;
use llvm_sys::error_handling::LLVMInstallFatalErrorHandler;
use llvm_sys::ir_reader::LLVMParseIRInContext2;
use llvm_sys::prelude::{LLVMContextRef, LLVMModuleRef, LLVMValueRef};

use super::{Visit, c_string};

unsafe extern "C" {
    fn atomcc_print_module(module: LLVMModuleRef, state: *mut c_void, visit: Visit);
    fn atomcc_remarks_wanted(context: LLVMContextRef, pass: *const c_char) -> bool;
    fn atomcc_remark(at: LLVMValueRef, pass: *const c_char, id: *const c_char, text: *const c_char);
    fn atomcc_diagnose(context: LLVMContextRef, is_error: bool, text: *const c_char);
}

/// Reads IR text or bitcode. The error is LLVM's message.
pub fn parse_module<'ctx>(
    context: &'ctx Context,
    name: &str,
    bytes: &[u8],
) -> Result<Module<'ctx>, String> {
    let (name, mut module, mut message) = (c_string(name), ptr::null_mut(), ptr::null_mut());
    // SAFETY: the buffer is a copy that is ours to dispose of; LLVM sets the module on success and
    // the message on failure, and both are then ours.
    unsafe {
        let buffer = LLVMCreateMemoryBufferWithMemoryRangeCopy(
            bytes.as_ptr().cast(),
            bytes.len(),
            name.as_ptr(),
        );
        let failed = LLVMParseIRInContext2(context.raw(), buffer, &mut module, &mut message) != 0;
        LLVMDisposeMemoryBuffer(buffer);
        if !failed {
            return Ok(Module::new(module));
        }
        let error = CStr::from_ptr(message).to_string_lossy().into_owned();
        LLVMDisposeMessage(message);
        Err(error)
    }
}

/// Writes a module's text piece by piece, which is much faster than making one string of it.
pub fn print_module(module: &Module, to: &mut dyn Write) -> io::Result<()> {
    type State<'a> = (&'a mut dyn Write, io::Result<()>);
    unsafe extern "C" fn write(state: *mut c_void, start: *const c_char, length: usize) {
        // SAFETY: the state is the pair below, and the shim passes bytes with their length.
        let ((to, result), bytes) =
            unsafe { (&mut *state.cast::<State>(), slice::from_raw_parts(start.cast(), length)) };
        if result.is_ok() {
            *result = to.write_all(bytes);
        }
    }
    let mut state: State = (to, Ok(()));
    // SAFETY: the module is live, and the visitor comes with its state.
    unsafe { atomcc_print_module(module.as_mut_ptr(), (&raw mut state).cast(), write) };
    state.1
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

/// The module's triple; empty if it has none.
pub fn triple(module: &Module) -> String {
    // SAFETY: the module is live, and its triple is a C string.
    unsafe { CStr::from_ptr(LLVMGetTarget(module.as_mut_ptr())) }.to_string_lossy().into_owned()
}

/// Whether anything listens to the remarks of `pass`.
pub fn remarks_wanted(context: ContextRef, pass: &CStr) -> bool {
    // SAFETY: the context is live.
    unsafe { atomcc_remarks_wanted(context.raw(), pass.as_ptr()) }
}

/// Emits an optimisation remark.
pub fn remark(at: InstructionValue, pass: &CStr, name: &str, text: &str) {
    let (name, text) = (c_string(name), c_string(text));
    // SAFETY: the instruction is live, and the strings outlive the call.
    unsafe { atomcc_remark(at.as_value_ref(), pass.as_ptr(), name.as_ptr(), text.as_ptr()) }
}

/// Reports an error or a warning. A host with no handler of its own exits at the first error.
pub fn diagnose(context: ContextRef, is_error: bool, text: &str) {
    // SAFETY: the context is live, and the string outlives the call.
    unsafe { atomcc_diagnose(context.raw(), is_error, c_string(text).as_ptr()) }
}
