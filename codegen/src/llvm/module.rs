//! Reading and printing modules, and their flags and named lists.

use std::ffi::{CStr, c_char, c_void};
use std::io::{self, Write};
use std::{ptr, slice};

use inkwell::context::AsContextRef;
use inkwell::module::Module;
use inkwell::values::{AsValueRef, FunctionValue};
use llvm_sys::LLVMModuleFlagBehavior::LLVMModuleFlagBehaviorAppendUnique;
use llvm_sys::core::*;
use llvm_sys::ir_reader::LLVMParseIRInContext2;
use llvm_sys::prelude::LLVMModuleRef;

use super::ffi::{Visit, c_string, take_message};
use super::metadata::Metadata;

unsafe extern "C" {
    fn atomcc_print_module(module: LLVMModuleRef, state: *mut c_void, visit: Visit);
    fn atomcc_erase_named_metadata(module: LLVMModuleRef, name: *const c_char);
}

/// Reads IR text or bitcode. The error is LLVM's message.
pub fn parse_module<'ctx>(
    context: impl AsContextRef<'ctx>,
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
        let failed =
            LLVMParseIRInContext2(context.as_ctx_ref(), buffer, &mut module, &mut message) != 0;
        LLVMDisposeMemoryBuffer(buffer);
        if !failed {
            return Ok(Module::new(module));
        }
        Err(take_message(message))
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

/// The module's triple; empty if it has none.
pub fn triple(module: &Module) -> String {
    // SAFETY: the module is live, and its triple is a C string.
    unsafe { CStr::from_ptr(LLVMGetTarget(module.as_mut_ptr())) }.to_string_lossy().into_owned()
}

/// The names in a flag of the function's module. Linking two modules unites their sets of names.
pub fn flag_names(function: FunctionValue, key: &str) -> Vec<String> {
    // SAFETY: the function is live and in a module, and the key comes with its length.
    let node = unsafe {
        let module = LLVMGetGlobalParent(function.as_value_ref());
        let flag = LLVMGetModuleFlag(module, key.as_ptr().cast(), key.len());
        (!flag.is_null()).then(|| LLVMMetadataAsValue(LLVMGetModuleContext(module), flag))
    };
    let names = node.and_then(|raw| Metadata::new(raw).operands()).unwrap_or_default();
    names.into_iter().filter_map(Metadata::as_string).collect()
}

/// Makes `name` the only one in a flag of the module, if it has that flag.
pub fn replace_flag(module: &Module, key: &str, name: &str) {
    for flag in module.get_global_metadata("llvm.module.flags") {
        let fields = Metadata::new(flag.as_value_ref()).operands().unwrap_or_default();
        if matches!(fields[..], [_, own, _] if own.as_string().as_deref() == Some(key)) {
            // SAFETY: the flag is a live node of three operands; the name comes with its length.
            unsafe {
                let context = LLVMGetModuleContext(module.as_mut_ptr());
                let mut name = LLVMMDStringInContext2(context, name.as_ptr().cast(), name.len());
                let names = LLVMMDNodeInContext2(context, &mut name, 1);
                LLVMReplaceMDNodeOperandWith(flag.as_value_ref(), 2, names);
            }
        }
    }
}

/// Gives the function's module a flag with one name, unless it has that flag.
pub fn add_flag(function: FunctionValue, key: &str, name: &str) {
    let (start, length) = (key.as_ptr().cast(), key.len());
    // SAFETY: the function is live and in a module, and each string comes with its length.
    unsafe {
        let module = LLVMGetGlobalParent(function.as_value_ref());
        if LLVMGetModuleFlag(module, start, length).is_null() {
            let context = LLVMGetModuleContext(module);
            let mut name = LLVMMDStringInContext2(context, name.as_ptr().cast(), name.len());
            let names = LLVMMDNodeInContext2(context, &mut name, 1);
            LLVMAddModuleFlag(module, LLVMModuleFlagBehaviorAppendUnique, start, length, names);
        }
    }
}

/// Adds a node to one of the module's named lists.
pub fn add_to_list<'ctx>(module: &Module<'ctx>, name: &CStr, entry: &[Metadata<'ctx>]) {
    let node = Metadata::node(module.get_context(), entry);
    // SAFETY: both are live, and what is added is a node.
    unsafe { LLVMAddNamedMetadataOperand(module.as_mut_ptr(), name.as_ptr(), node.0) }
}

/// Removes one of the module's named lists, and gives its nodes.
pub fn take_list<'ctx>(module: &Module<'ctx>, name: &CStr) -> Vec<Metadata<'ctx>> {
    let (module, name) = (module.as_mut_ptr(), name.as_ptr());
    // SAFETY: the module is live, the array has the list's length, and the context owns the nodes.
    unsafe {
        let mut nodes =
            vec![ptr::null_mut(); LLVMGetNamedMetadataNumOperands(module, name) as usize];
        LLVMGetNamedMetadataOperands(module, name, nodes.as_mut_ptr());
        atomcc_erase_named_metadata(module, name);
        nodes.into_iter().map(Metadata::new).collect()
    }
}
