//! Module flags that are sets of names. Linking two modules unites their sets.

use inkwell::module::Module;
use inkwell::values::{AsValueRef, FunctionValue};
use llvm_sys::LLVMModuleFlagBehavior::LLVMModuleFlagBehaviorAppendUnique;
use llvm_sys::core::*;

use super::Metadata;

/// The names in a flag of the function's module; none if there is no such flag.
pub fn flag_names(function: FunctionValue, key: &str) -> Vec<String> {
    // SAFETY: the function is live and in a module, and the key comes with its length.
    let node = unsafe {
        let module = LLVMGetGlobalParent(function.as_value_ref());
        let flag = LLVMGetModuleFlag(module, key.as_ptr().cast(), key.len());
        (!flag.is_null()).then(|| LLVMMetadataAsValue(LLVMGetModuleContext(module), flag))
    };
    let names = node.and_then(|it| Metadata::new(it).operands()).unwrap_or_default();
    names.into_iter().filter_map(Metadata::as_string).collect()
}

/// Makes `name` the only one in a flag of the module, if it has that flag.
pub fn replace_flag(module: &Module, key: &str, name: &str) {
    for flag in module.get_global_metadata("llvm.module.flags") {
        let fields = Metadata::new(flag.as_value_ref()).operands().unwrap_or_default();
        if matches!(fields[..], [_, own, _] if own.as_string().as_deref() == Some(key)) {
            // SAFETY: the flag is a live node of three operands, and the name comes with its length.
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
