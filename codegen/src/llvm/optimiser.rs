//! Running LLVM's own passes on a function.

use std::ffi::CStr;
use std::ptr;

use inkwell::values::{AsValueRef, FunctionValue};
use llvm_sys::error::LLVMConsumeError;
use llvm_sys::target_machine::*;
use llvm_sys::transforms::pass_builder::*;

use super::c_string;

/// Runs passes with a target's cost model.
pub struct Optimiser(LLVMTargetMachineRef);

impl Optimiser {
    /// `None` for a triple that LLVM has no target for.
    pub fn new(triple: &str, cpu: &str, features: &str) -> Option<Self> {
        let (triple, cpu, features) = (c_string(triple), c_string(cpu), c_string(features));
        let mut target = ptr::null_mut();
        // SAFETY: each object is checked before use, and the strings outlive the calls.
        unsafe {
            if LLVMGetTargetFromTriple(triple.as_ptr(), &mut target, ptr::null_mut()) != 0 {
                return None;
            }
            let options = LLVMCreateTargetMachineOptions();
            LLVMTargetMachineOptionsSetCPU(options, cpu.as_ptr());
            LLVMTargetMachineOptionsSetFeatures(options, features.as_ptr());
            let machine = LLVMCreateTargetMachineWithOptions(target, triple.as_ptr(), options);
            LLVMDisposeTargetMachineOptions(options);
            (!machine.is_null()).then(|| Self(machine))
        }
    }

    /// `passes` is written as for `opt -passes=`.
    pub fn run(&self, function: FunctionValue, passes: &CStr) {
        // SAFETY: the function and the machine are live; the options and the error are ours.
        unsafe {
            let options = LLVMCreatePassBuilderOptions();
            let error =
                LLVMRunPassesOnFunction(function.as_value_ref(), passes.as_ptr(), self.0, options);
            LLVMDisposePassBuilderOptions(options);
            if !error.is_null() {
                LLVMConsumeError(error);
                panic!("LLVM does not know the passes {passes:?}");
            }
        }
    }
}

impl Drop for Optimiser {
    fn drop(&mut self) {
        // SAFETY: this owns the machine.
        unsafe { LLVMDisposeTargetMachine(self.0) }
    }
}
