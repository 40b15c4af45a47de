//! Tells the code of a lambda from that of the library which calls it, after both were inlined.

use std::collections::HashSet;

use inkwell::values::{FunctionValue, InstructionValue};

use crate::ir::loop_mark::{Mark, may_be};
use crate::llvm;

/// The instructions that run as the user's code, whichever way control comes to them.
pub fn users_code(function: FunctionValue<'_>) -> HashSet<InstructionValue<'_>> {
    let starts = llvm::instructions(function).filter(|&inst| may_be(inst, Mark::LibrarysCode));
    let stops = |inst| may_be(inst, Mark::UsersCode) && !may_be(inst, Mark::LibrarysCode);
    let librarys = llvm::reachable(starts.chain(llvm::instructions(function).next()), stops);
    llvm::instructions(function).filter(|inst| !librarys.contains(inst)).collect()
}
