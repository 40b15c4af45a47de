//! The tag of a minimum or maximum that was a CAS loop with an early exit.
//!
//! Such a loop makes no store when the cell beats its operand, at any ordering. The lowering of a
//! tagged `atomicrmw` makes none either.

use inkwell::values::InstructionValue;

use super::metadata::Tag;
use crate::llvm::Ordering::{self, *};
use crate::llvm::{self, Access, InstructionExt, Metadata, Opcode, Value};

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

/// The value of the cell whose comparison leads straight to an update, if there is one.
pub fn tested_load(update: InstructionValue<'_>) -> Option<Value<'_>> {
    let [earlier] = llvm::predecessors(update.get_parent()?).collect::<Vec<_>>()[..] else {
        return None;
    };
    let is_comparison =
        |test: &Value| matches!(test.opcode(), Some(Opcode::LLVMICmp | Opcode::LLVMFCmp));
    let test = llvm::tested_value(earlier.get_terminator()?).filter(is_comparison)?;
    let update = Access::update(update)?;
    test.operands().find(|&side| {
        let load = Access::load(before_casts(side));
        side.ty() == update.ty()
            && load
                .is_some_and(|load| before_casts(load.pointer()) == before_casts(update.pointer()))
    })
}

fn before_casts(mut value: Value<'_>) -> Value<'_> {
    while matches!(value.opcode(), Some(Opcode::LLVMBitCast | Opcode::LLVMAddrSpaceCast)) {
        value = value.operands().next().expect("a cast has an operand");
    }
    value
}
