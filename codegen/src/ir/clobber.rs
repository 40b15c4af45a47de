//! What stays of the `"memory"` clobber of inline PTX that has become an atomic instruction.
//!
//! To LLVM it is empty assembly that may touch any memory. Our own passes know that it does nothing.

use inkwell::values::InstructionValue;

use crate::llvm::{AsmEffect, Builder, Call};

const TEXT: &str = "// atomcc: memory clobber";

pub fn build(builder: &Builder) {
    builder.inline_asm(TEXT, "~{memory}", &[], &[], AsmEffect::Anything);
}

pub fn is_clobber(instruction: InstructionValue) -> bool {
    Call::of(instruction).and_then(Call::assembly).is_some_and(|text| text == TEXT)
}
