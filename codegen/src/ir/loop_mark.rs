//! Marks the way into each source loop that `combine` covers.
//!
//! An update names the outermost covered loop around it, and a mark with that number stands just
//! before the loop. Any cycle through the update that leaves the source loop must pass the mark to
//! come back. So whatever the optimiser has inlined, unrolled or merged, a loop that holds the
//! update and not the mark lies within one run of the source loop.
//!
//! A mark is `llvm.annotation(number, null, null, 0)`, which no pass moves and no backend emits.

use inkwell::module::Module;
use inkwell::values::InstructionValue;

use super::metadata::Tag;
use crate::llvm::{self, Builder, InstructionExt, Value};

const INTRINSIC: &str = "llvm.annotation";
const DECLARATION: &str = "llvm.annotation.i32.p0";

/// Builds the mark of a source loop.
pub fn insert<'ctx>(module: &Module<'ctx>, before: InstructionValue<'ctx>, source_loop: u32) {
    // The pass that removes marks runs where this kind is known, even if no update has it.
    module.get_context().get_kind_id(Tag::Combine.name());
    let builder = Builder::new(module);
    builder.move_before(before);
    let (integer, pointer) = (builder.integer_type(32), builder.pointer_type(0));
    let number = integer.constant(source_loop.into());
    let operands = [number, pointer.null(), pointer.null(), integer.null()];
    builder.call_intrinsic(INTRINSIC, &[integer, pointer], &operands);
}

pub fn is_mark(instruction: InstructionValue) -> bool {
    instruction.callee().is_some_and(|name| name == DECLARATION)
}

/// Whether a mark may be that of this source loop. Merged marks have no constant number.
pub fn may_enter(mark: InstructionValue, source_loop: u32) -> bool {
    let number = Value::from(mark).operands().next().and_then(Value::as_integer);
    number.is_none_or(|number| number == source_loop.into())
}

/// Removes the marks, and leaves the user's own annotations, which have a text.
pub fn remove_all(module: &Module) {
    let Some(declaration) = module.get_function(DECLARATION) else { return };
    let calls: Vec<_> = Value::from(declaration).users().collect();
    for call in calls {
        if let [number, text, ..] = call.operands().collect::<Vec<_>>()[..]
            && text == text.ty().null()
            && let Some(mark) = call.as_instruction()
        {
            mark.replace_with(number);
        }
    }
    llvm::erase_unused(declaration);
}
