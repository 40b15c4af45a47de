//! The tag of a minimum or maximum that was a CAS loop with an early exit.
//!
//! Such a loop makes no store when the cell beats its operand, at any ordering. The lowering of a
//! tagged `atomicrmw` makes none either.

use inkwell::values::InstructionValue;

use super::metadata::Tag;
use crate::llvm::Ordering::{self, *};
use crate::llvm::{InstructionExt, Metadata};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum EarlyExit {
    /// The lowering makes the first test, on a load with this ordering.
    Load(Ordering),
    /// The source's own first test still stands before the update.
    Tested { writes_on_tie: bool },
}

const SPELLINGS: [(EarlyExit, &str); 5] = [
    (EarlyExit::Load(LLVMAtomicOrderingMonotonic), "monotonic"),
    (EarlyExit::Load(LLVMAtomicOrderingAcquire), "acquire"),
    (EarlyExit::Load(LLVMAtomicOrderingSequentiallyConsistent), "seq_cst"),
    (EarlyExit::Tested { writes_on_tie: false }, "tested"),
    (EarlyExit::Tested { writes_on_tie: true }, "tested-ties-write"),
];

impl EarlyExit {
    pub fn of(update: InstructionValue) -> Option<Self> {
        Self::parse(update.attachment(update.context().get_kind_id(Tag::EarlyExit.name()))?)
    }

    pub fn parse(node: Metadata) -> Option<Self> {
        let [text] = node.operands()?[..] else { return None };
        let text = text.as_string()?;
        SPELLINGS.into_iter().find(|known| known.1 == text).map(|known| known.0)
    }

    pub fn set(self, update: InstructionValue) {
        let (_, text) = SPELLINGS.into_iter().find(|it| it.0 == self).expect("a load's ordering");
        Tag::EarlyExit.set(update, Some(&[Metadata::string(update.context(), text)]));
    }
}
