//! An address as a base and the offsets from it.

use std::ffi::c_void;

use inkwell::module::Module;
use llvm_sys::prelude::{LLVMModuleRef, LLVMValueRef};

use super::ffi::{VisitValue, collect_values};
use super::value::Value;

unsafe extern "C" {
    fn atomcc_decompose_address(
        address: LLVMValueRef,
        module: LLVMModuleRef,
        state: *mut c_void,
        visit: VisitValue,
    );
}

/// `base + offset`, plus some multiple of each stride. All are in bytes.
pub struct Address<'ctx> {
    pub base: Value<'ctx>,
    /// What the base is known to be a multiple of.
    pub alignment: u64,
    /// A negative one has wrapped around.
    pub offset: u64,
    pub strides: Vec<u64>,
}

impl<'ctx> Address<'ctx> {
    pub fn of(pointer: Value<'ctx>, module: &Module) -> Self {
        assert!(pointer.ty().address_space().is_some());
        // SAFETY: both are live, the value is a pointer, and the visitor comes with its state.
        let parts = collect_values(|state, visit| unsafe {
            atomcc_decompose_address(pointer.0, module.as_mut_ptr(), state, visit);
        });
        let numbers: Vec<_> =
            parts[1..].iter().filter_map(|&raw| Value::new(raw).as_integer()).collect();
        let (base, strides) = (Value::new(parts[0]), numbers[2..].to_vec());
        Self { base, alignment: numbers[0], offset: numbers[1], strides }
    }
}
