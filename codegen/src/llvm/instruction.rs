//! Reading and changing instructions.

use std::ffi::CStr;
use std::{iter, ptr};

use inkwell::basic_block::BasicBlock;
use inkwell::context::ContextRef;
use inkwell::module::Module;
use inkwell::values::{AsValueRef, FunctionValue, InstructionValue};
use llvm_sys::core::*;

use super::ffi::text;
use super::metadata::Metadata;
use super::value::Value;

/// Every instruction of a function, in order.
pub fn instructions(function: FunctionValue<'_>) -> impl Iterator<Item = InstructionValue<'_>> {
    function.get_basic_block_iter().flat_map(block_instructions)
}

pub fn block_instructions(block: BasicBlock<'_>) -> impl Iterator<Item = InstructionValue<'_>> {
    iter::successors(block.get_first_instruction(), |last| last.get_next_instruction())
}

/// Every instruction of a module, in order.
pub fn module_instructions<'ctx>(
    module: &Module<'ctx>,
) -> impl Iterator<Item = InstructionValue<'ctx>> + use<'ctx> {
    module.get_functions().flat_map(instructions)
}

/// What inkwell's instructions lack. The instruction must be in a function.
pub trait InstructionExt<'ctx>: Copy {
    fn context(self) -> ContextRef<'ctx>;
    fn function(self) -> FunctionValue<'ctx>;
    /// The triple of the instruction's module.
    fn triple(self) -> String;
    fn attachment(self, kind: u32) -> Option<Metadata<'ctx>>;
    /// Attaches a node, or with `None` removes one.
    fn attach(self, kind: u32, node: Option<Metadata<'ctx>>);
    fn operand(self, index: u32) -> Value<'ctx>;

    /// Attaches a node of one `i32`.
    fn attach_integer(self, kind: &str, number: u32) {
        self.attach_node(kind, &[Metadata::integer(self.context(), number)]);
    }

    /// The number that an attached node starts with.
    fn attached_integer(self, kind: &str) -> Option<usize> {
        let node = self.attachment(self.context().get_kind_id(kind))?;
        Some(node.operands()?.first()?.as_integer()? as usize)
    }

    /// The sync scope of an atomic access or a fence.
    fn sync_scope(self) -> Option<u32>;
    fn set_sync_scope(self, scope: u32);
    /// Attaches a node of these operands, by the name of its kind.
    fn attach_node(self, kind: &str, operands: &[Metadata<'ctx>]);
    /// The name of the function that a direct call calls.
    fn callee(self) -> Option<String>;
    fn replace_uses_with(self, value: Value<'ctx>);
    /// Hands the instruction's uses and name to `value`, and erases it.
    fn replace_with(self, value: Value<'ctx>);
}

impl<'ctx> InstructionExt<'ctx> for InstructionValue<'ctx> {
    fn context(self) -> ContextRef<'ctx> {
        // SAFETY: the instruction is live, and its context outlives it.
        unsafe { ContextRef::new(LLVMGetValueContext(self.as_value_ref())) }
    }

    fn function(self) -> FunctionValue<'ctx> {
        let function = self.get_parent().and_then(|block| block.get_parent());
        function.expect("the instruction is in a function")
    }

    fn triple(self) -> String {
        // SAFETY: the function is live and in a module, whose triple is a C string.
        let triple = unsafe {
            CStr::from_ptr(LLVMGetTarget(LLVMGetGlobalParent(self.function().as_value_ref())))
        };
        triple.to_string_lossy().into_owned()
    }

    fn attachment(self, kind: u32) -> Option<Metadata<'ctx>> {
        // SAFETY: the instruction is live.
        let node = unsafe { LLVMGetMetadata(self.as_value_ref(), kind) };
        (!node.is_null()).then(|| Metadata::new(node))
    }

    fn attach(self, kind: u32, node: Option<Metadata<'ctx>>) {
        let node = node.map_or(ptr::null_mut(), |it| it.0);
        // SAFETY: both are live, and only a node, or null, is attached.
        unsafe {
            assert!(node.is_null() || !LLVMIsAMDNode(node).is_null());
            LLVMSetMetadata(self.as_value_ref(), kind, node);
        }
    }

    fn operand(self, index: u32) -> Value<'ctx> {
        Value::from(self).operands().nth(index as usize).expect("the operand exists")
    }

    fn sync_scope(self) -> Option<u32> {
        let raw = self.as_value_ref();
        // SAFETY: the instruction is live, and asked only if it is atomic.
        unsafe { (LLVMIsAtomic(raw) != 0).then(|| LLVMGetAtomicSyncScopeID(raw)) }
    }

    fn set_sync_scope(self, scope: u32) {
        assert!(self.sync_scope().is_some());
        // SAFETY: the instruction is atomic.
        unsafe { LLVMSetAtomicSyncScopeID(self.as_value_ref(), scope) }
    }

    fn attach_node(self, kind: &str, operands: &[Metadata<'ctx>]) {
        let context = self.context();
        self.attach(context.get_kind_id(kind), Some(Metadata::node(context, operands)));
    }

    fn callee(self) -> Option<String> {
        let (raw, mut length) = (self.as_value_ref(), 0);
        // SAFETY: each getter is for the kind just checked, and the name comes with its length.
        unsafe {
            if LLVMIsACallInst(raw).is_null() {
                return None;
            }
            let function = LLVMIsAFunction(LLVMGetCalledValue(raw));
            (!function.is_null()).then(|| {
                let name = LLVMGetValueName2(function, &mut length);
                text(name, length)
            })
        }
    }

    fn replace_uses_with(self, value: Value<'ctx>) {
        assert_eq!(Value::from(self).ty(), value.ty());
        // SAFETY: both are live, and of one type.
        unsafe { LLVMReplaceAllUsesWith(self.as_value_ref(), value.0) }
    }

    fn replace_with(self, value: Value<'ctx>) {
        self.replace_uses_with(value);
        let (raw, mut length) = (self.as_value_ref(), 0);
        // SAFETY: both are live; the name is copied before its owner goes.
        unsafe {
            let name = LLVMGetValueName2(raw, &mut length);
            let name = text(name, length);
            LLVMInstructionEraseFromParent(raw);
            if !name.is_empty() && value.as_instruction().is_some() {
                LLVMSetValueName2(value.0, name.as_ptr().cast(), name.len());
            }
        }
    }
}
