//! Marks the way into each source loop that `combine` covers.
//!
//! An update names the outermost covered loop around it, and a mark with that number stands just
//! before the loop. Any cycle through the update that leaves the source loop must pass the mark to
//! come back. So whatever the optimiser has inlined, unrolled or merged, a loop that holds the
//! update and not the mark lies within one run of the source loop.
//!
//! A lambda under `reduction` is bounded in the same way, by a mark wherever the chain of its covered
//! callers ends. Along that chain, two more marks say whose code follows.
//!
//! A mark is `llvm.annotation(number, null, null, 0)`, which no pass moves and no backend emits.

use atomcc_pragma::Cover;
use inkwell::module::Module;
use inkwell::values::InstructionValue;

use super::metadata::Tag;
use crate::llvm::{self, Builder, InstructionExt, Value};

const INTRINSIC: &str = "llvm.annotation";
const DECLARATION: &str = "llvm.annotation.i32.p0";

/// What a mark says.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Mark {
    /// The source loop with this number starts here.
    Loop(u32),
    /// No loop around this is covered as the caller of a lambda.
    Callers,
    /// What follows runs in a lambda, or in a loop, that `reduction` covers.
    UsersCode,
    /// What follows is the library that calls such a lambda.
    LibrarysCode,
}

impl Mark {
    /// The marks that bound the loops of a cover. A loop that lacks any one of them is covered.
    pub fn bounding(cover: Cover) -> impl Iterator<Item = Self> {
        cover.source_loop.map(Self::Loop).into_iter().chain(cover.callers.then_some(Self::Callers))
    }

    fn number(self) -> u32 {
        const LAST: u32 = i32::MAX as u32;
        match self {
            Self::Loop(number) => number,
            Self::Callers => LAST,
            Self::UsersCode => LAST - 1,
            Self::LibrarysCode => LAST - 2,
        }
    }
}

pub fn insert<'ctx>(module: &Module<'ctx>, before: InstructionValue<'ctx>, mark: Mark) {
    // The pass that removes marks runs where this kind is known, even if no update has it.
    module.get_context().get_kind_id(Tag::Combine.name());
    let builder = Builder::new(module);
    builder.move_before(before);
    let (integer, pointer) = (builder.integer_type(32), builder.pointer_type(0));
    let number = integer.constant(mark.number().into());
    let operands = [number, pointer.null(), pointer.null(), integer.null()];
    let call = builder.call_intrinsic(INTRINSIC, &[integer, pointer], &operands);
    // These stand inside loops, where a merged mark would count as the way into each.
    if matches!(mark, Mark::UsersCode | Mark::LibrarysCode) {
        call.as_instruction().into_iter().for_each(llvm::forbid_merging);
    }
}

pub fn is_mark(instruction: InstructionValue) -> bool {
    instruction.callee().is_some_and(|name| name == DECLARATION)
}

/// Whether an instruction may be this mark. Merged marks have no constant number.
pub fn may_be(instruction: InstructionValue, mark: Mark) -> bool {
    let number = || Value::from(instruction).operands().next().and_then(Value::as_integer);
    is_mark(instruction) && number().is_none_or(|number| number == u64::from(mark.number()))
}

/// Each mark in a module that has not been optimised, with what it says.
pub fn all<'ctx>(module: &Module<'ctx>) -> Vec<(InstructionValue<'ctx>, Mark)> {
    let read = |call: InstructionValue<'ctx>| {
        let (number, text) = (u32::try_from(call.operand(0).as_integer()?).ok()?, call.operand(1));
        let named = [Mark::Callers, Mark::UsersCode, Mark::LibrarysCode];
        let mark = named.into_iter().find(|mark| mark.number() == number);
        text.is_zero().then_some((call, mark.unwrap_or(Mark::Loop(number))))
    };
    module.get_function(DECLARATION).into_iter().flat_map(llvm::calls_of).filter_map(read).collect()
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
