//! Debug locations, and the source functions and calls that one stands for.

use std::iter;
use std::path::Path;

use inkwell::context::ContextRef;
use inkwell::values::{AsValueRef, FunctionValue, InstructionValue};
use llvm_sys::core::*;
use llvm_sys::debuginfo::*;
use llvm_sys::prelude::LLVMMetadataRef;

use super::ffi::text;
use super::instruction::InstructionExt;
use super::metadata::Metadata;

/// A place in one source function.
#[derive(Clone, Debug)]
pub struct Frame<'ctx> {
    /// The `!DILocation`.
    pub position: Metadata<'ctx>,
    pub file: String,
    /// 0 where the optimiser has merged several lines.
    pub line: u32,
    pub column: u32,
    pub function: SourceFunction,
    pub subprogram: Option<Subprogram>,
}

/// Names one `!DISubprogram`. Unlike a [`SourceFunction`], it tells a template's instances apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Subprogram(usize);

/// A function as it was written. Its copies and its inlined bodies compare equal.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct SourceFunction {
    pub name: String,
    pub file: String,
    pub line: u32,
}

/// The place of a `!DILocation`, and then of each call that it was inlined through.
pub fn frames<'ctx>(context: ContextRef<'ctx>, position: Metadata<'ctx>) -> Vec<Frame<'ctx>> {
    // SAFETY: each node is a live location, whose scope is a local scope.
    unsafe {
        let outer = |&at: &_| Some(LLVMDILocationGetInlinedAt(at)).filter(|call| !call.is_null());
        let frame = |at| {
            let (function, subprogram) = enclosing(context, LLVMDILocationGetScope(at)).unzip();
            Frame {
                position: Metadata::new(LLVMMetadataAsValue(context.raw(), at)),
                file: path(LLVMDILocationGetScope(at)),
                line: LLVMDILocationGetLine(at),
                column: LLVMDILocationGetColumn(at),
                function: function.unwrap_or_default(),
                subprogram,
            }
        };
        iter::successors(position.location(), outer).map(frame).collect()
    }
}

/// `None` for a function with no debug locations.
pub fn source_function(function: FunctionValue) -> Option<SourceFunction> {
    Some(described(function)?.0)
}

/// `None` for a function with no debug locations.
pub fn subprogram(function: FunctionValue) -> Option<Subprogram> {
    Some(described(function)?.1)
}

fn described(function: FunctionValue) -> Option<(SourceFunction, Subprogram)> {
    // SAFETY: the function is live, and its subprogram is a local scope or null.
    unsafe {
        enclosing(function.get_type().get_context(), LLVMGetSubprogram(function.as_value_ref()))
    }
}

/// # Safety
/// `scope` is null or a live local scope.
unsafe fn enclosing(
    context: ContextRef,
    mut scope: LLVMMetadataRef,
) -> Option<(SourceFunction, Subprogram)> {
    // SAFETY: the caller's promise. The C API has no getter for a scope's parent or a subprogram's
    // name, which are operands 1 and 2.
    unsafe {
        while !scope.is_null() {
            let operands = Metadata::new(LLVMMetadataAsValue(context.raw(), scope)).operands()?;
            if LLVMGetMetadataKind(scope) as u32
                == LLVMMetadataKind::LLVMDISubprogramMetadataKind as u32
            {
                let name = operands.get(2)?.as_string().unwrap_or_default();
                let line = LLVMDISubprogramGetLine(scope);
                return Some((
                    SourceFunction { name, file: path(scope), line },
                    Subprogram(scope as usize),
                ));
            }
            scope = LLVMValueAsMetadata(operands.get(1).filter(|parent| !parent.0.is_null())?.0);
        }
        None
    }
}

/// # Safety
/// `scope` is a live scope.
unsafe fn path(scope: LLVMMetadataRef) -> String {
    // SAFETY: the file is read only if there is one, and each string comes with its length.
    unsafe {
        let file = LLVMDIScopeGetFile(scope);
        if file.is_null() {
            return String::new();
        }
        let [folder, name] = [LLVMDIFileGetDirectory, LLVMDIFileGetFilename].map(|getter| {
            let mut length = 0;
            let start = getter(file, &mut length);
            text(start, length as usize)
        });
        Path::new(&folder).join(name).to_string_lossy().into_owned()
    }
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
