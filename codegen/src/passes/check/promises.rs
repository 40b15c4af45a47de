//! What is promised of an update, and where that is written.

use atomcc_pragma::{AtomicOptions, Combine};
use inkwell::module::Module;
use inkwell::values::InstructionValue;

use crate::ir::metadata::{self, Tags};
use crate::ir::source::{FrontEnd, ORIGINS};
use crate::llvm::{Access, InstructionExt};

pub struct Promises<'a> {
    tags: Tags,
    front_end: Option<&'a dyn FrontEnd>,
    command_line: AtomicOptions,
}

impl<'a> Promises<'a> {
    pub fn new(
        module: &Module,
        front_end: Option<&'a dyn FrontEnd>,
        command_line: Option<AtomicOptions>,
    ) -> Self {
        let (tags, command_line) =
            (Tags::of(module.get_context()), command_line.unwrap_or_default());
        Self { tags, front_end, command_line }
    }

    pub fn options(&self, atomic: InstructionValue) -> AtomicOptions {
        self.tags.options(atomic)
    }

    pub fn combine(&self, instruction: InstructionValue) -> Option<Combine> {
        Access::update(instruction).and_then(|_| self.options(instruction).combine)
    }

    /// The `FILE:LINE` of the pragma that sets an option. If it is in a function that the call only
    /// passes through, that of the call. `None` if the option comes from a flag, or with IR input.
    pub fn pragma(&self, atomic: InstructionValue, option: &str) -> Option<String> {
        let origins = atomic.attached_integer(ORIGINS)?;
        let is_flag = self.command_line.settings().any(|setting| setting == (option, "on"));
        let call = || metadata::location(atomic).filter(|_| !is_flag).map(|at| (at.file, at.line));
        let (file, line) = self.front_end?.promised_at(origins as u32, option).or_else(call)?;
        Some(format!("{file}:{line}"))
    }
}
