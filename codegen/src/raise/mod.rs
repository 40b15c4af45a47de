//! What becomes of the CAS loops that annotated source spells out.

use atomcc_pragma::Lowering;
use inkwell::module::Module;
use inkwell::values::InstructionValue;

use crate::Diagnostic;
use crate::attach::{Form, MarkedSite};

/// A `cmpxchg` of a marked site.
pub struct Exchange<'ctx> {
    pub instruction: InstructionValue<'ctx>,
    pub site: MarkedSite,
}

/// Runs on IR as Clang wrote it, less the marks, and returns the errors.
pub fn run<'ctx>(_module: &Module<'ctx>, exchanges: Vec<Exchange<'ctx>>) -> Vec<Diagnostic> {
    let refused = |it: &Exchange| {
        it.site.form == Form::Operator
            && it.site.options.is_some_and(|options| options.lowering == Some(Lowering::Native))
    };
    let message = "'lowering(native)' cannot be met: Clang makes this update a CAS loop";
    let error = |it: Exchange| Diagnostic {
        location: it.site.location,
        ..Diagnostic::error(it.instruction, message)
    };
    exchanges.into_iter().filter(refused).map(error).collect()
}
