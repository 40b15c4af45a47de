//! The `FILE:LINE` that a report gives for an instruction.

use std::collections::HashSet;

use inkwell::module::Module;
use inkwell::values::{FunctionValue, InstructionValue};

use super::runtime::Runtime;
use crate::ir::metadata;
use crate::ir::source::{FrontEnd, FunctionKind};
use crate::llvm::{self, InstructionExt, SourceFunction, Value};

/// The source's wrappers, whose lines mean nothing to the user.
pub struct Wrappers(HashSet<SourceFunction>);

pub struct Places<'a, 'ctx> {
    pub runtime: &'a Runtime<'a, 'ctx>,
    wrappers: Wrappers,
}

impl Wrappers {
    pub fn of(module: &Module, front_end: Option<&dyn FrontEnd>) -> Self {
        // A copy's name is the original's and a suffix.
        let is_wrapper = |&function: &FunctionValue| {
            let name = llvm::name_of(function);
            let original = name.split('.').next().unwrap_or_default();
            front_end.is_some_and(|it| it.function_kind(original) == FunctionKind::Wrapper)
        };
        let defined = module.get_functions().filter(|it| it.count_basic_blocks() > 0);
        Self(defined.filter(is_wrapper).filter_map(llvm::source_function).collect())
    }

    /// Only a wrapper has no debug locations where the rest of the source does.
    pub fn has(&self, function: FunctionValue) -> bool {
        llvm::source_function(function).is_none_or(|source| self.0.contains(&source))
    }
}

impl<'a, 'ctx> Places<'a, 'ctx> {
    pub fn new(runtime: &'a Runtime<'a, 'ctx>, wrappers: Wrappers) -> Self {
        Self { runtime, wrappers }
    }

    pub fn of(&self, instruction: InstructionValue<'ctx>) -> Value<'ctx> {
        self.runtime.text(&self.text(instruction)).into()
    }

    pub fn text(&self, instruction: InstructionValue<'ctx>) -> String {
        let own = || metadata::location(instruction).map(|at| (at.file, at.line));
        let function = instruction.function();
        let start = || llvm::source_function(function).map(|it| (it.file, it.line));
        match self.users_line(instruction).or_else(own).or_else(start) {
            Some((file, line)) => format!("{file}:{line}"),
            None => llvm::demangle(&llvm::name_of(function)),
        }
    }

    fn users_line(&self, instruction: InstructionValue<'ctx>) -> Option<(String, u32)> {
        let frames = llvm::frames(instruction.context(), llvm::position(instruction)?);
        let mut users = frames.iter().filter(|frame| !self.wrappers.0.contains(&frame.function));
        users.find_map(|frame| frame.position.as_position()).map(|(file, line, _)| (file, line))
    }
}
