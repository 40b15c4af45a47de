//! The mark of an exchange in a source loop under `backoff`, from raising until the wait is built.

use inkwell::module::Module;
use inkwell::values::InstructionValue;

use crate::llvm::{self, InstructionExt};

const KIND: &str = "atomcc-raise.backoff";

pub fn set(exchange: InstructionValue) {
    exchange.attach_integer(KIND, 0);
}

/// The mark's kind of metadata, if any instruction can have it.
pub fn kind(module: &Module) -> Option<u32> {
    let kinds = llvm::metadata_kinds(module.get_context());
    kinds.iter().position(|name| name == KIND).map(|kind| kind as u32)
}
