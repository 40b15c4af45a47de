//! What is promised of an update, and where that is written.

use atomcc_pragma::{AtomicOptions, Combine};
use inkwell::module::Module;
use inkwell::values::InstructionValue;

use crate::ir::metadata::{self, Tags};
use crate::ir::source::{FrontEnd, ORIGINS, Promised};
use crate::llvm::{Access, InstructionExt};

pub struct Promises<'a> {
    tags: Tags,
    front_end: Option<&'a dyn FrontEnd>,
}

impl<'a> Promises<'a> {
    pub fn new(module: &Module, front_end: Option<&'a dyn FrontEnd>) -> Self {
        Self { tags: Tags::of(module.get_context()), front_end }
    }

    pub fn options(&self, atomic: InstructionValue) -> AtomicOptions {
        self.tags.options(atomic)
    }

    pub fn combine(&self, instruction: InstructionValue) -> Option<Combine> {
        Access::update(instruction).and_then(|_| self.options(instruction).combine)
    }

    /// Whether the user has set an option. `raise` also gives `ignore_nans` to fast-math code.
    pub fn is_written(&self, atomic: InstructionValue, option: &str) -> bool {
        let is_traced = self.front_end.is_some() && atomic.attached_integer(ORIGINS).is_some();
        !is_traced || self.place(atomic, option).is_some()
    }

    /// The `FILE:LINE` of the pragma that sets an option. If it is in a function that the call only
    /// passes through, that of the call. `None` if the option comes from a flag, or with IR input.
    pub fn pragma(&self, atomic: InstructionValue, option: &str) -> Option<String> {
        match self.place(atomic, option)? {
            Promised::At(file, line) => Some(format!("{file}:{line}")),
            Promised::OnTheWay => {
                metadata::location(atomic).map(|at| format!("{}:{}", at.file, at.line))
            }
            Promised::ByFlag => None,
        }
    }

    fn place(&self, atomic: InstructionValue, option: &str) -> Option<Promised> {
        self.front_end?.promised_at(atomic.attached_integer(ORIGINS)? as u32, option)
    }
}
