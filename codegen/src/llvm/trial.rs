//! Copies of a module to try LLVM's optimiser on.

use std::ffi::CStr;
use std::ptr;

use inkwell::context::Context;
use inkwell::module::Module;
use llvm_sys::transforms::pass_builder::*;

use super::module::parse_module;

/// A copy in another context, where nothing that is done to it can show in the original's output.
pub fn copy_module<'copy>(module: &Module, context: &'copy Context) -> Option<Module<'copy>> {
    let bitcode = module.write_bitcode_to_memory();
    // Bitcode is whole words, and inkwell's slice has a terminator after them.
    let bytes = bitcode.as_slice();
    parse_module(context, "", &bytes[..bytes.len() / 4 * 4]).ok()
}

/// Runs a pipeline, written as for `opt -passes=`.
pub fn run_module_passes(module: &Module, pipeline: &CStr) {
    // SAFETY: the module is live, the machine may be null, and the options are ours.
    unsafe {
        let options = LLVMCreatePassBuilderOptions();
        let error = LLVMRunPasses(module.as_mut_ptr(), pipeline.as_ptr(), ptr::null_mut(), options);
        LLVMDisposePassBuilderOptions(options);
        assert!(error.is_null(), "LLVM has the passes {pipeline:?}");
    }
}
