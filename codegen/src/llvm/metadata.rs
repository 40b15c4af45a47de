//! Metadata, and the names that a context has registered.
//!
//! Registering a name changes the bitcode that a module is written as, so readers only list them.

use std::ffi::c_void;
use std::marker::PhantomData;
use std::ptr;

use inkwell::context::ContextRef;
use llvm_sys::core::*;
use llvm_sys::prelude::{LLVMContextRef, LLVMValueRef};

use super::ffi::{Visit, collect_strings, text};
use super::value::Value;

unsafe extern "C" {
    fn atomcc_metadata_kinds(context: LLVMContextRef, state: *mut c_void, visit: Visit);
    fn atomcc_sync_scopes(context: LLVMContextRef, state: *mut c_void, visit: Visit);
}

/// A node, a string or a constant. Null stands for a node's missing operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Metadata<'ctx>(pub(super) LLVMValueRef, PhantomData<&'ctx ()>);

impl<'ctx> Metadata<'ctx> {
    pub(super) fn new(raw: LLVMValueRef) -> Self {
        Self(raw, PhantomData)
    }

    pub fn node(context: ContextRef<'ctx>, operands: &[Self]) -> Self {
        // SAFETY: the context and the operands are live; a node may have null operands.
        unsafe {
            let mut operands: Vec<_> = operands
                .iter()
                .map(|op| if op.0.is_null() { ptr::null_mut() } else { LLVMValueAsMetadata(op.0) })
                .collect();
            let node = LLVMMDNodeInContext2(context.raw(), operands.as_mut_ptr(), operands.len());
            Self::new(LLVMMetadataAsValue(context.raw(), node))
        }
    }

    /// A new `!llvm.loop` node with these properties.
    pub fn loop_id(context: ContextRef<'ctx>, properties: &[Self]) -> Self {
        let placeholder = Self::string(context, "the loop itself");
        let node = Self::node(context, &[&[placeholder], properties].concat());
        // SAFETY: it is a live node with a first operand. One that refers to itself is distinct.
        unsafe { LLVMReplaceMDNodeOperandWith(node.0, 0, LLVMValueAsMetadata(node.0)) };
        node
    }

    pub fn string(context: ContextRef<'ctx>, text: &str) -> Self {
        // SAFETY: the context is live, and the string comes with its length.
        unsafe {
            let string = LLVMMDStringInContext2(context.raw(), text.as_ptr().cast(), text.len());
            Self::new(LLVMMetadataAsValue(context.raw(), string))
        }
    }

    pub fn integer(context: ContextRef<'ctx>, value: u32) -> Self {
        Self::sized_integer(context, 32, value.into())
    }

    /// An integer of 1 to 64 bits, truncated from `value`.
    pub fn sized_integer(context: ContextRef<'ctx>, bits: u32, value: u64) -> Self {
        assert!((1..=64).contains(&bits));
        let value = value & (u64::MAX >> (64 - bits));
        // SAFETY: the context is live, and the value fits the type.
        Self::new(unsafe { LLVMConstInt(LLVMIntTypeInContext(context.raw(), bits), value, 0) })
    }

    /// The width, if this is an integer constant.
    pub fn integer_bits(self) -> Option<u32> {
        // SAFETY: the value is live, and its type is read only if it is an integer constant.
        unsafe {
            let is_integer = !self.0.is_null() && !LLVMIsAConstantInt(self.0).is_null();
            is_integer.then(|| LLVMGetIntTypeWidth(Value::new(self.0).ty().0))
        }
    }

    /// The operands, if this is a node.
    pub fn operands(self) -> Option<Vec<Self>> {
        // SAFETY: it is read only if it is a node, into an array of the right length.
        unsafe {
            if self.0.is_null() || LLVMIsAMDNode(self.0).is_null() {
                return None;
            }
            let mut operands = vec![ptr::null_mut(); LLVMGetMDNodeNumOperands(self.0) as usize];
            LLVMGetMDNodeOperands(self.0, operands.as_mut_ptr());
            Some(operands.into_iter().map(Self::new).collect())
        }
    }

    pub fn as_string(self) -> Option<String> {
        if self.0.is_null() {
            return None;
        }
        let mut length = 0;
        // SAFETY: the value is live; LLVM returns null unless it is a string.
        unsafe {
            let start = LLVMGetMDString(self.0, &mut length);
            (!start.is_null()).then(|| text(start, length as usize))
        }
    }

    pub fn as_integer(self) -> Option<u64> {
        if self.0.is_null() { None } else { Value::new(self.0).as_integer() }
    }
}

/// The names of the metadata kinds registered so far, indexed by kind.
pub fn metadata_kinds(context: ContextRef) -> Vec<String> {
    // SAFETY: the context is live, and the visitor comes with its state.
    collect_strings(|state, visit| unsafe { atomcc_metadata_kinds(context.raw(), state, visit) })
}

/// The names of the sync scopes registered so far, indexed by scope.
pub fn sync_scopes(context: ContextRef) -> Vec<String> {
    // SAFETY: the context is live, and the visitor comes with its state.
    collect_strings(|state, visit| unsafe { atomcc_sync_scopes(context.raw(), state, visit) })
}

/// Registers a sync scope.
pub fn sync_scope_id(context: ContextRef, name: &str) -> u32 {
    // SAFETY: the context is live, and the string comes with its length.
    unsafe { LLVMGetSyncScopeID(context.raw(), name.as_ptr().cast(), name.len()) }
}
