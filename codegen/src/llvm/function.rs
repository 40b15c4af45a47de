//! Functions: their attributes and parameters, and copies of them.

use std::ffi::{c_char, c_void};
use std::ptr;

use inkwell::attributes::{Attribute, AttributeLoc};
use inkwell::module::Linkage;
use inkwell::values::{AsValueRef, FunctionValue};
use llvm_sys::LLVMCallConv::{LLVMAMDGPUKERNELCallConv, LLVMPTXKernelCallConv};
use llvm_sys::LLVMLinkage;
use llvm_sys::comdat::LLVMSetComdat;
use llvm_sys::core::*;
use llvm_sys::prelude::LLVMValueRef;

use super::ffi::{Visit, collect_strings, text};
use super::types::Type;
use super::value::Value;

unsafe extern "C" {
    fn atomcc_add_constructor(function: LLVMValueRef, priority: u32);
    fn atomcc_clone_function(function: LLVMValueRef) -> LLVMValueRef;
    fn atomcc_demangle(symbol: *const c_char, length: usize, state: *mut c_void, visit: Visit);
}

/// Has the loader call a function before `main`. The lowest priority comes first.
pub fn add_constructor(function: FunctionValue, priority: u32) {
    // SAFETY: the function is live, and in a module.
    unsafe { atomcc_add_constructor(function.as_value_ref(), priority) }
}

/// Erases a function, unless something still uses it.
pub fn erase_unused(function: FunctionValue) {
    if Value::from(function).is_unused() {
        // SAFETY: nothing in the module refers to it.
        unsafe { function.delete() }
    }
}

/// Whether no other object file relies on this one to define the function.
pub fn is_discardable(function: FunctionValue) -> bool {
    matches!(function.get_linkage(), Linkage::Internal | Linkage::Private | Linkage::LinkOnceODR)
}

/// A function's parameters, whatever their types.
pub fn parameters(function: FunctionValue<'_>) -> Vec<Value<'_>> {
    // SAFETY: the function is live, and the index is in range.
    let parameter = |index| Value::new(unsafe { LLVMGetParam(function.as_value_ref(), index) });
    (0..function.count_params()).map(parameter).collect()
}

/// Adds a copy of a function that no other object file can see, and so no linker can replace.
pub fn private_copy<'ctx>(function: FunctionValue<'ctx>, name: &str) -> FunctionValue<'ctx> {
    // SAFETY: the function is live, and its copy is a function.
    unsafe {
        let copy = atomcc_clone_function(function.as_value_ref());
        LLVMSetValueName2(copy, name.as_ptr().cast(), name.len());
        LLVMSetComdat(copy, ptr::null_mut());
        LLVMSetLinkage(copy, LLVMLinkage::LLVMInternalLinkage);
        FunctionValue::new(copy).expect("a copy of a function is a function")
    }
}

/// Lets `trial` do as it likes to a copy of the function, which is then erased.
pub fn with_scratch_copy<'ctx, T>(
    function: FunctionValue<'ctx>,
    trial: impl FnOnce(FunctionValue<'ctx>) -> T,
) -> T {
    // SAFETY: the function is live, and its copy is a function.
    let copy = unsafe { FunctionValue::new(atomcc_clone_function(function.as_value_ref())) };
    let copy = copy.expect("a function");
    let result = trial(copy);
    // SAFETY: nothing outside the copy refers to it.
    unsafe { copy.delete() };
    result
}

/// The value of a function's string attribute.
pub fn function_attribute(function: FunctionValue, key: &str) -> Option<String> {
    let attribute = function.get_string_attribute(AttributeLoc::Function, key)?;
    let mut length = 0;
    // SAFETY: it is a string attribute, and the value comes with its length.
    unsafe {
        let start = LLVMGetStringAttributeValue(attribute.as_mut_ptr(), &mut length);
        Some(text(start, length as usize))
    }
}

pub(super) fn enum_attribute(function: FunctionValue, name: &str) -> Option<Attribute> {
    function.get_enum_attribute(AttributeLoc::Function, Attribute::get_named_enum_kind_id(name))
}

/// Whether a function has one of LLVM's own attributes, such as `noinline`.
pub fn has_attribute(function: FunctionValue, name: &str) -> bool {
    enum_attribute(function, name).is_some()
}

pub fn add_attribute(function: FunctionValue, name: &str) {
    let (context, kind) =
        (function.get_type().get_context(), Attribute::get_named_enum_kind_id(name));
    function.add_attribute(AttributeLoc::Function, context.create_enum_attribute(kind, 0));
}

pub fn remove_attribute(function: FunctionValue, name: &str) {
    function.remove_enum_attribute(AttributeLoc::Function, Attribute::get_named_enum_kind_id(name));
}

/// Whether a function is a GPU's kernel, whose arguments come from the host.
pub fn is_kernel(function: FunctionValue) -> bool {
    [LLVMAMDGPUKERNELCallConv as u32, LLVMPTXKernelCallConv as u32]
        .contains(&function.get_call_conventions())
}

/// Whether the value is a parameter of the function that is both `noalias` and `readonly`.
pub fn is_unchanging_parameter<'ctx>(function: FunctionValue<'ctx>, value: Value<'ctx>) -> bool {
    // SAFETY: the function is live, and the index is in range.
    let is_at = |&index: &u32| unsafe { LLVMGetParam(function.as_value_ref(), index) } == value.0;
    (0..function.count_params()).find(is_at).is_some_and(|index| {
        let kinds = ["noalias", "readonly"].map(Attribute::get_named_enum_kind_id);
        kinds
            .iter()
            .all(|&kind| function.get_enum_attribute(AttributeLoc::Param(index), kind).is_some())
    })
}

/// Whether a sanitizer is to instrument the function's accesses.
pub fn is_sanitized(function: FunctionValue) -> bool {
    let kinds = ["address", "hwaddress", "memory", "thread", "type", "numerical_stability"];
    kinds.iter().any(|kind| has_attribute(function, &format!("sanitize_{kind}")))
}

pub fn signature(function: FunctionValue<'_>) -> Type<'_> {
    // SAFETY: the function is live.
    Type::new(unsafe { LLVMGlobalGetValueType(function.as_value_ref()) })
}

pub fn name_of(function: FunctionValue) -> String {
    function.get_name().to_string_lossy().into_owned()
}

/// A symbol as its source spells it. One that is not mangled stays as it is.
pub fn demangle(symbol: &str) -> String {
    // SAFETY: the string comes with its length, and the visitor with its state.
    collect_strings(|state, visit| unsafe {
        atomcc_demangle(symbol.as_ptr().cast(), symbol.len(), state, visit);
    })
    .concat()
}
