//! Reading and changing instructions.

use std::ffi::CStr;
use std::{iter, ptr};

use inkwell::attributes::AttributeLoc;
use inkwell::context::ContextRef;
use inkwell::values::{AsValueRef, FunctionValue, InstructionValue};
use llvm_sys::core::*;
use llvm_sys::prelude::LLVMValueRef;

use super::{Metadata, Opcode, Ordering, RmwOp, Type, Value, text};

/// Every instruction of a function, in order.
pub fn instructions(function: FunctionValue<'_>) -> impl Iterator<Item = InstructionValue<'_>> {
    function.get_basic_block_iter().flat_map(|block| {
        iter::successors(block.get_first_instruction(), |it| it.get_next_instruction())
    })
}

/// The value of a function's string attribute.
pub fn function_attribute(function: FunctionValue, key: &str) -> Option<String> {
    let attribute = function.get_string_attribute(AttributeLoc::Function, key)?;
    let mut length = 0;
    // SAFETY: it is a string attribute, and the value comes with its length.
    unsafe {
        let start = LLVMGetStringAttributeValue(attribute.as_mut_ptr(), &mut length);
        Some(text(start, length as usize))
    }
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
    /// The sync scope of an atomic access or a fence.
    fn sync_scope(self) -> Option<u32>;
    /// File, line and column from `!dbg`.
    fn debug_location(self) -> Option<(String, u32, u32)>;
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

    fn sync_scope(self) -> Option<u32> {
        let raw = self.as_value_ref();
        // SAFETY: the instruction is live, and asked only if it is atomic.
        unsafe { (LLVMIsAtomic(raw) != 0).then(|| LLVMGetAtomicSyncScopeID(raw)) }
    }

    fn debug_location(self) -> Option<(String, u32, u32)> {
        let (raw, mut length) = (self.as_value_ref(), 0);
        // SAFETY: the instruction is live, and the file's name comes with its length.
        unsafe {
            let line = LLVMGetDebugLocLine(raw);
            (line != 0).then(|| {
                let file = LLVMGetDebugLocFilename(raw, &mut length);
                (text(file, length as usize), line, LLVMGetDebugLocColumn(raw))
            })
        }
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

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum AccessKind {
    Load,
    Store,
    Update,
    CompareExchange,
}

/// A `load`, `store`, `atomicrmw` or `cmpxchg`.
#[derive(Clone, Copy, Debug)]
pub struct Access<'ctx> {
    instruction: InstructionValue<'ctx>,
    kind: AccessKind,
}

impl<'ctx> Access<'ctx> {
    pub fn of(instruction: InstructionValue<'ctx>) -> Option<Self> {
        // SAFETY: the instruction is live.
        let kind = match unsafe { LLVMGetInstructionOpcode(instruction.as_value_ref()) } {
            Opcode::LLVMLoad => AccessKind::Load,
            Opcode::LLVMStore => AccessKind::Store,
            Opcode::LLVMAtomicRMW => AccessKind::Update,
            Opcode::LLVMAtomicCmpXchg => AccessKind::CompareExchange,
            _ => return None,
        };
        Some(Self { instruction, kind })
    }

    /// The instruction, if it is an `atomicrmw`.
    pub fn update(instruction: InstructionValue<'ctx>) -> Option<Self> {
        Self::of(instruction).filter(|access| access.kind == AccessKind::Update)
    }

    pub fn instruction(self) -> InstructionValue<'ctx> {
        self.instruction
    }

    pub fn kind(self) -> AccessKind {
        self.kind
    }

    pub fn pointer(self) -> Value<'ctx> {
        self.operand(self.pointer_index())
    }

    pub fn set_pointer(self, pointer: Value<'ctx>) {
        // SAFETY: both are live, and the index is in range.
        unsafe { LLVMSetOperand(self.raw(), self.pointer_index(), pointer.0) }
    }

    /// Changes what a store stores.
    pub fn set_value(self, value: Value<'ctx>) {
        assert_eq!(self.kind, AccessKind::Store);
        // SAFETY: both are live, and a store's first operand may have any type.
        unsafe { LLVMSetOperand(self.raw(), 0, value.0) }
    }

    /// What is loaded, stored, combined with memory, or compared with it.
    pub fn value(self) -> Value<'ctx> {
        match self.kind {
            AccessKind::Load => self.instruction.into(),
            AccessKind::Store => self.operand(0),
            AccessKind::Update | AccessKind::CompareExchange => self.operand(1),
        }
    }

    pub fn ty(self) -> Type<'ctx> {
        self.value().ty()
    }

    /// The operation of an `atomicrmw`.
    pub fn operation(self) -> RmwOp {
        assert_eq!(self.kind, AccessKind::Update);
        // SAFETY: it is an atomicrmw.
        unsafe { LLVMGetAtomicRMWBinOp(self.raw()) }
    }

    /// In bytes.
    pub fn alignment(self) -> u32 {
        // SAFETY: every access has an alignment.
        match unsafe { LLVMGetAlignment(self.raw()) } {
            // The largest alignment, 2^32, wraps around.
            0 => 1 << 31,
            bytes => bytes,
        }
    }

    pub fn is_volatile(self) -> bool {
        // SAFETY: every access has the flag.
        unsafe { LLVMGetVolatile(self.raw()) != 0 }
    }

    pub fn set_volatile(self, volatile: bool) {
        // SAFETY: every access has the flag.
        unsafe { LLVMSetVolatile(self.raw(), volatile.into()) }
    }

    /// The ordering; for a `cmpxchg`, on success.
    pub fn ordering(self) -> Ordering {
        // SAFETY: each getter is for the kinds matched.
        unsafe {
            match self.kind {
                AccessKind::CompareExchange => LLVMGetCmpXchgSuccessOrdering(self.raw()),
                _ => LLVMGetOrdering(self.raw()),
            }
        }
    }

    pub fn set_ordering(self, ordering: Ordering) {
        assert_ne!(self.kind, AccessKind::CompareExchange);
        // SAFETY: the other three kinds have one ordering.
        unsafe { LLVMSetOrdering(self.raw(), ordering) }
    }

    /// The sync scope of an atomic access.
    pub fn scope(self) -> Option<u32> {
        self.instruction.sync_scope()
    }

    pub fn set_scope(self, scope: u32) {
        assert!(self.scope().is_some());
        // SAFETY: the instruction is atomic.
        unsafe { LLVMSetAtomicSyncScopeID(self.raw(), scope) }
    }

    fn pointer_index(self) -> u32 {
        (self.kind == AccessKind::Store).into()
    }

    fn operand(self, index: u32) -> Value<'ctx> {
        // SAFETY: callers pass an index that this kind of access has.
        Value::new(unsafe { LLVMGetOperand(self.raw(), index) })
    }

    fn raw(self) -> LLVMValueRef {
        self.instruction.as_value_ref()
    }
}
