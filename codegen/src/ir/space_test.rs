//! A library's question which memory an address is in. The backend answers it where it can tell.

use atomcc_rules::model::Space;
use inkwell::values::InstructionValue;

use super::pointer::real_space;
use super::processor::target_of;
use crate::llvm::{self, InstructionExt};

/// The memory that an instruction asks about, if it is such a test.
pub fn asked(test: InstructionValue) -> Option<Space> {
    llvm::calls_any(test, &["llvm."]).then(|| target_of(test)?.space_tested_by(&test.callee()?))?
}

/// What the backend is certain to answer.
pub fn answer(test: InstructionValue) -> Option<bool> {
    let asked = asked(test).filter(|_| !llvm::has_attribute(test.function(), "optnone"))?;
    let real = real_space(test.operand(0), test.function(), target_of(test)?);
    (real != Space::Generic).then_some(real == asked)
}
