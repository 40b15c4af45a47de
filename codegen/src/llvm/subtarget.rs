//! What LLVM knows about processors and their features.

use std::ffi::{CStr, c_char, c_void};
use std::ptr::{self, NonNull};
use std::sync::Once;

use llvm_sys::core::LLVMDisposeMessage;
use llvm_sys::target::*;
use llvm_sys::target_machine::*;

use super::{Visit, c_string, collect_strings};

unsafe extern "C" {
    fn atomcc_subtarget(
        triple: *const c_char,
        cpu: *const c_char,
        with: *const c_char,
    ) -> *mut c_void;
    fn atomcc_subtarget_drop(info: *mut c_void);
    fn atomcc_subtarget_knows_cpu(info: *mut c_void, cpu: *const c_char) -> bool;
    fn atomcc_subtarget_cpus(info: *mut c_void, state: *mut c_void, visit: Visit);
    fn atomcc_subtarget_features(
        info: *mut c_void,
        enabled: bool,
        state: *mut c_void,
        visit: Visit,
    );
    fn atomcc_initialize_targets();
}

/// Registers LLVM's targets. Clang and `opt` have done so before a pass runs.
pub fn initialize_targets() {
    static ONCE: Once = Once::new();
    // SAFETY: it runs once, and nobody else registers targets meanwhile.
    ONCE.call_once(|| unsafe { atomcc_initialize_targets() });
}

/// An `llvm::MCSubtargetInfo`.
pub struct Subtarget(NonNull<c_void>);

impl Subtarget {
    /// `None` for a triple that LLVM has no target for. LLVM prints a warning for an unknown
    /// processor or feature.
    pub fn new(triple: &str, cpu: &str, features: &str) -> Option<Self> {
        let (triple, cpu, features) = (c_string(triple), c_string(cpu), c_string(features));
        // SAFETY: the strings outlive the call, and LLVM copies what it keeps.
        NonNull::new(unsafe { atomcc_subtarget(triple.as_ptr(), cpu.as_ptr(), features.as_ptr()) })
            .map(Self)
    }

    /// Every processor of the architecture, less those that are another's alias.
    pub fn known_cpus(&self) -> Vec<String> {
        // SAFETY: this owns the subtarget, and the visitor comes with its state.
        collect_strings(|state, visit| unsafe {
            atomcc_subtarget_cpus(self.0.as_ptr(), state, visit)
        })
    }

    pub fn knows_cpu(&self, cpu: &str) -> bool {
        // SAFETY: this owns the subtarget, and the string outlives the call.
        unsafe { atomcc_subtarget_knows_cpu(self.0.as_ptr(), c_string(cpu).as_ptr()) }
    }

    /// Every feature of the architecture.
    pub fn known_features(&self) -> Vec<String> {
        self.features(false)
    }

    /// The features that are on, implied ones included.
    pub fn enabled_features(&self) -> Vec<String> {
        self.features(true)
    }

    fn features(&self, enabled_only: bool) -> Vec<String> {
        // SAFETY: this owns the subtarget, and the visitor comes with its state.
        collect_strings(|state, visit| unsafe {
            atomcc_subtarget_features(self.0.as_ptr(), enabled_only, state, visit)
        })
    }
}

impl Drop for Subtarget {
    fn drop(&mut self) {
        // SAFETY: this owns the subtarget.
        unsafe { atomcc_subtarget_drop(self.0.as_ptr()) }
    }
}

/// A target's data layout, as a string. `None` for a triple that LLVM has no target for.
pub fn data_layout(triple: &str) -> Option<String> {
    let (triple, mut target) = (c_string(triple), ptr::null_mut());
    // SAFETY: each object is checked before use and disposed of once; the strings outlive the calls.
    unsafe {
        if LLVMGetTargetFromTriple(triple.as_ptr(), &mut target, ptr::null_mut()) != 0 {
            return None;
        }
        let options = LLVMCreateTargetMachineOptions();
        let machine = LLVMCreateTargetMachineWithOptions(target, triple.as_ptr(), options);
        LLVMDisposeTargetMachineOptions(options);
        if machine.is_null() {
            return None;
        }
        let layout = LLVMCreateTargetDataLayout(machine);
        let text = LLVMCopyStringRepOfTargetData(layout);
        let copy = CStr::from_ptr(text).to_string_lossy().into_owned();
        LLVMDisposeMessage(text);
        LLVMDisposeTargetData(layout);
        LLVMDisposeTargetMachine(machine);
        Some(copy)
    }
}
