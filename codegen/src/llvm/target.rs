//! What LLVM knows about targets, their processors and their features.

use std::ffi::{c_char, c_void};
use std::ptr::{self, NonNull};
use std::sync::Once;

use llvm_sys::target::*;
use llvm_sys::target_machine::*;

use super::ffi::{Visit, c_string, collect_strings, take_message};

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

/// An `llvm::TargetMachine`.
pub struct TargetMachine(pub(super) LLVMTargetMachineRef);

impl TargetMachine {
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

    /// The data layout, as a string.
    pub fn data_layout(&self) -> String {
        // SAFETY: the machine is live, and the layout and its text are ours to dispose of.
        unsafe {
            let layout = LLVMCreateTargetDataLayout(self.0);
            let text = take_message(LLVMCopyStringRepOfTargetData(layout));
            LLVMDisposeTargetData(layout);
            text
        }
    }
}

impl Drop for TargetMachine {
    fn drop(&mut self) {
        // SAFETY: this owns the machine.
        unsafe { LLVMDisposeTargetMachine(self.0) }
    }
}
