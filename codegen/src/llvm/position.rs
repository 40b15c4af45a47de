//! Source positions that outlive their instructions, and the named lists that can hold them.

use std::ffi::{CStr, c_char};
use std::ptr;

use inkwell::module::Module;
use inkwell::values::{AsValueRef, FunctionValue, InstructionValue};
use llvm_sys::core::*;
use llvm_sys::debuginfo::*;
use llvm_sys::prelude::{LLVMMetadataRef, LLVMModuleRef, LLVMValueRef};

use super::{InstructionExt, Metadata, c_string, text};

unsafe extern "C" {
    fn atomcc_erase_named_metadata(module: LLVMModuleRef, name: *const c_char);
    fn atomcc_remark_in(
        function: LLVMValueRef,
        at: LLVMMetadataRef,
        pass: *const c_char,
        name: *const c_char,
        text: *const c_char,
    );
}

/// An instruction's `!dbg`.
pub fn position(instruction: InstructionValue<'_>) -> Option<Metadata<'_>> {
    // SAFETY: the instruction is live, and its location is wrapped only if it has one.
    unsafe {
        let at = LLVMInstructionGetDebugLoc(instruction.as_value_ref());
        (!at.is_null()).then(|| Metadata::new(LLVMMetadataAsValue(instruction.context().raw(), at)))
    }
}

impl Metadata<'_> {
    /// File, line and column, if this is a `!DILocation` with a line.
    pub fn as_position(self) -> Option<(String, u32, u32)> {
        let (at, mut length) = (self.location()?, 0);
        // SAFETY: it is a location; its file is read only if it has one, and comes with its length.
        unsafe {
            let file = LLVMDIScopeGetFile(LLVMDILocationGetScope(at));
            let line = LLVMDILocationGetLine(at);
            (line != 0 && !file.is_null()).then(|| {
                let name = LLVMDIFileGetFilename(file, &mut length);
                (text(name, length as usize), line, LLVMDILocationGetColumn(at))
            })
        }
    }

    pub(super) fn location(self) -> Option<LLVMMetadataRef> {
        // SAFETY: the value is live, and unwrapped only if it is not null.
        unsafe {
            let node = (!self.0.is_null()).then(|| LLVMValueAsMetadata(self.0))?;
            let kind = LLVMGetMetadataKind(node) as u32;
            (kind == LLVMMetadataKind::LLVMDILocationMetadataKind as u32).then_some(node)
        }
    }
}

/// Emits an optimisation remark at a position in a function that has a body.
pub fn remark_in(
    function: FunctionValue,
    at: Option<Metadata>,
    pass: &CStr,
    name: &str,
    text: &str,
) {
    let name = c_string(name);
    assert!(function.get_first_basic_block().is_some());
    let (at, text) = (at.and_then(Metadata::location).unwrap_or(ptr::null_mut()), c_string(text));
    // SAFETY: the function is live and has an entry block, and the strings outlive the call.
    unsafe {
        atomcc_remark_in(function.as_value_ref(), at, pass.as_ptr(), name.as_ptr(), text.as_ptr());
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
