//! Module passes written as closures, and what LLVM's programs look for in a pass plugin.

use std::ffi::{CStr, c_char, c_void};
use std::mem::ManuallyDrop;
use std::ptr;

use inkwell::module::Module;
use llvm_sys::prelude::LLVMModuleRef;
use llvm_sys::target_machine::*;

use super::ffi::take_message;
use super::version;

/// Where a pass runs.
#[repr(u32)]
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ExtensionPoint {
    /// Before the optimiser, in every default pipeline.
    Start,
    /// After the optimiser, in every default pipeline.
    End,
    /// Where `-passes=` names it.
    Named,
    /// After inlining and simplification, and before the vectorisers.
    Midway,
}

/// One run of a pass.
pub struct Invocation<'a, 'ctx> {
    pub module: &'a Module<'ctx>,
    /// The processor of functions that name none.
    pub cpu: String,
    /// The features of functions that name none.
    pub features: String,
    /// The pipeline is that of `-O0`.
    pub unoptimized: bool,
    /// Link-time optimisation follows.
    pub pre_link: bool,
    /// The pipeline merges functions that look alike.
    pub merges_functions: bool,
}

/// An `llvm::PassBuilder`.
#[repr(transparent)]
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct PassBuilder(*mut c_void);

/// Returns whether it changed the module.
type PassFn = Box<dyn Fn(&Invocation) -> bool>;

#[repr(C)]
pub(super) struct RawInvocation {
    pub module: LLVMModuleRef,
    pub machine: LLVMTargetMachineRef,
    pub unoptimized: bool,
    pub pre_link: bool,
    pub merges_functions: bool,
}

/// `llvm::PassPluginLibraryInfo`.
#[repr(C)]
pub struct PluginInfo {
    api_version: u32,
    name: *const c_char,
    version: *const c_char,
    register: extern "C" fn(PassBuilder),
    before_codegen: *const c_void,
}

const _: () =
    assert!(size_of::<PluginInfo>() == 40 && std::mem::offset_of!(PluginInfo, register) == 24);

unsafe extern "C" {
    fn atomcc_lower_mode_option() -> *const c_char;
    fn atomcc_add_pass(
        builder: PassBuilder,
        point: ExtensionPoint,
        name: *const c_char,
        state: *mut c_void,
        run: unsafe extern "C" fn(*mut c_void, &RawInvocation) -> bool,
        drop: unsafe extern "C" fn(*mut c_void),
    );
}

impl PluginInfo {
    pub fn new(name: &'static CStr, register: extern "C" fn(PassBuilder)) -> Self {
        Self {
            api_version: version::PLUGIN_API,
            name: name.as_ptr(),
            version: concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast(),
            register,
            before_codegen: ptr::null(),
        }
    }
}

/// The value of LLVM's option `-atomcc-lower-mode`; empty if it was not given.
pub fn lower_mode_option() -> String {
    // SAFETY: the shim returns the option's C string.
    unsafe { CStr::from_ptr(atomcc_lower_mode_option()) }.to_string_lossy().into_owned()
}

impl PassBuilder {
    /// Borrows a host's builder.
    ///
    /// # Safety
    /// `raw` points to an `llvm::PassBuilder` that outlives every use of the result.
    pub unsafe fn new(raw: *mut c_void) -> Self {
        Self(raw)
    }

    /// Adds a pass, which must not unwind.
    pub(crate) fn add(
        self,
        point: ExtensionPoint,
        name: &'static CStr,
        pass: impl Fn(&Invocation) -> bool + 'static,
    ) {
        let state = Box::into_raw(Box::<PassFn>::new(Box::new(pass))).cast();
        // SAFETY: the builder is live, and the shim owns the state from here on.
        unsafe { atomcc_add_pass(self, point, name.as_ptr(), state, run_pass, drop_pass) }
    }
}

unsafe extern "C" fn run_pass(state: *mut c_void, raw: &RawInvocation) -> bool {
    // SAFETY: the state is the one from `add`. The module is the host's, so it is never dropped.
    let (pass, module) =
        unsafe { (&*state.cast::<PassFn>(), ManuallyDrop::new(Module::new(raw.module))) };
    let ask = |getter: unsafe extern "C" fn(LLVMTargetMachineRef) -> *mut c_char| {
        if raw.machine.is_null() {
            return String::new();
        }
        // SAFETY: the machine is live, and the getter returns a C string that is ours to free.
        unsafe { take_message(getter(raw.machine)) }
    };
    let invocation = Invocation {
        module: &module,
        cpu: ask(LLVMGetTargetMachineCPU),
        features: ask(LLVMGetTargetMachineFeatureString),
        unoptimized: raw.unoptimized,
        pre_link: raw.pre_link,
        merges_functions: raw.merges_functions,
    };
    pass(&invocation)
}

unsafe extern "C" fn drop_pass(state: *mut c_void) {
    // SAFETY: the state is the one from `add`, and the shim drops it once.
    drop(unsafe { Box::from_raw(state.cast::<PassFn>()) });
}
