//! Drops a library's code for a cell in a thread's own memory, where the cell is known to be elsewhere.
//!
//! libcu++ has such code, with volatile accesses, beside each `atom`. The backend would drop it too,
//! but only after it had kept `combine` from gathering the update.

use inkwell::module::Module;

use crate::ir::metadata::{Tag, Tags};
use crate::ir::{inline_ptx, space_test};
use crate::llvm::{self, InstructionExt, Value};

/// Returns whether there was any, in a function with an update under `combine`.
pub fn drop_unreachable(module: &Module) -> bool {
    let tags = Tags::of(module.get_context());
    let may_have_any = tags.knows(Tag::Combine) && inline_ptx::was_converted(module);
    let mut changed = false;
    for function in module.get_functions().filter(|_| may_have_any) {
        if !llvm::instructions(function).any(|at| tags.options(at).combine.is_some()) {
            continue;
        }
        let answered = |test| Some((test, space_test::answer(test)?));
        let tests: Vec<_> = llvm::instructions(function).filter_map(answered).collect();
        for &(test, holds) in &tests {
            test.replace_with(Value::from(test).ty().constant(holds.into()));
        }
        if !tests.is_empty() {
            llvm::run_function_passes(function, c"sccp,simplifycfg,sroa,loop-mssa(licm)");
            changed = true;
        }
    }
    changed
}
