//! Bringing a library of definitions into a module.

use inkwell::GlobalVisibility;
use inkwell::module::{Linkage, Module};
use inkwell::values::{AsValueRef, GlobalValue};
use llvm_sys::core::*;
use llvm_sys::linker::LLVMLinkModules2;

use super::module::{parse_module, take_list, triple};
use super::value::Value;

/// Reads bitcode as if it had been compiled for `host`'s target, whose types must have the same
/// layout.
pub fn parse_library<'ctx>(host: &Module<'ctx>, bitcode: &[u8]) -> Module<'ctx> {
    let library = parse_module(host.get_context(), "", bitcode).expect("the build made it");
    take_list(&library, c"llvm.module.flags");
    // SAFETY: both are live, and each string is copied.
    unsafe {
        LLVMSetTarget(library.as_mut_ptr(), LLVMGetTarget(host.as_mut_ptr()));
        LLVMSetDataLayout(library.as_mut_ptr(), LLVMGetDataLayoutStr(host.as_mut_ptr()));
    }
    library
}

/// Renames a definition, and has the linker keep one copy of it in each program or shared library.
pub fn share_definition<'ctx>(module: &Module<'ctx>, definition: GlobalValue<'ctx>, name: &str) {
    definition.set_name(name);
    // Unlike `linkonce_odr`, this is linked in before anything uses it.
    definition.set_linkage(Linkage::WeakODR);
    definition.set_visibility(GlobalVisibility::Hidden);
    // Mach-O has no comdats, and merges weak definitions without them.
    if !triple(module).contains("-apple-") && !triple(module).ends_with("macho") {
        definition.set_comdat(module.get_or_insert_comdat(name));
    }
}

/// Moves a library of shared definitions into `host`, which then drops any that it does not use.
pub fn link_library<'ctx>(host: &Module<'ctx>, library: Module<'ctx>) {
    let functions = library.get_functions().map(|function| function.as_global_value());
    let names: Vec<_> = (functions.chain(library.get_globals()))
        .filter(|global| global.get_linkage() == Linkage::WeakODR)
        .map(|global| global.get_name().to_string_lossy().into_owned())
        .collect();
    // inkwell's method would replace the host's diagnostic handler.
    // SAFETY: both are live and in one context. LLVM destroys the library, so it is not dropped.
    let failed = unsafe { LLVMLinkModules2(host.as_mut_ptr(), library.as_mut_ptr()) != 0 };
    std::mem::forget(library);
    assert!(!failed, "the library's names are its own");
    for name in names {
        let function = host.get_function(&name).map(|function| function.as_global_value());
        let linked = function.or_else(|| host.get_global(&name)).expect("it was linked in");
        linked.set_linkage(Linkage::LinkOnceODR);
    }
}

impl<'ctx> From<GlobalValue<'ctx>> for Value<'ctx> {
    fn from(global: GlobalValue<'ctx>) -> Self {
        Self::new(global.as_value_ref())
    }
}
