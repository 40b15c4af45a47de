//! The mark of an operator on an `_Atomic` object that Clang would miscompile.
//!
//! The front end calls `mark(code, 3)` between the operands and the first access of the object.

use atomcc_rules::model::Miscompile;
use inkwell::values::InstructionValue;

use crate::llvm::Call;

const PHASE: u64 = 3;

/// What such a mark says.
#[derive(Clone, Copy, Debug)]
pub struct OperatorMark {
    /// What Clang would get wrong.
    pub how: Miscompile,
    /// The operator computes as on a plain object, between an atomic load and an atomic store.
    /// If not, it is as Clang has it.
    pub is_split: bool,
}

impl OperatorMark {
    /// The mark's first argument, which is never 0.
    pub fn code(self) -> u32 {
        (self.how as u32 + 1) * 2 + u32::from(self.is_split)
    }

    pub(crate) fn read(mark: InstructionValue) -> Option<Self> {
        let [code, phase] = Call::of(mark)?.arguments()[..] else { return None };
        let code = code.as_integer().filter(|_| phase.as_integer() == Some(PHASE))?;
        Some(Self { how: Miscompile::ALL[code as usize / 2 - 1], is_split: code % 2 == 1 })
    }
}
