//! The `FILE:LINE` that a report gives for an instruction.
//!
//! For one in a wrapper, such as `std::accumulate`, that is the user's call. Each caller leaves its
//! own place in a thread-local variable, which the wrapper takes.

use std::cell::RefCell;
use std::collections::HashMap;
use std::path::{self, Path};

use inkwell::values::{FunctionValue, InstructionValue};

use super::functions::Functions;
use super::runtime::{Runtime, is_only_called};
use crate::ir::metadata;
use crate::llvm::{self, Access, Builder, InstructionExt, IntPredicate, Shape, Value, Variable};

pub struct Places<'a, 'ctx> {
    pub runtime: &'a Runtime<'a, 'ctx>,
    functions: &'a Functions,
    /// What each wrapper has taken from its caller.
    callers: RefCell<HashMap<FunctionValue<'ctx>, Value<'ctx>>>,
    /// Those of them whose callers leave nothing yet.
    unanswered: RefCell<Vec<FunctionValue<'ctx>>>,
}

impl<'a, 'ctx> Places<'a, 'ctx> {
    pub fn new(runtime: &'a Runtime<'a, 'ctx>, functions: &'a Functions) -> Self {
        Self { runtime, functions, callers: RefCell::default(), unanswered: RefCell::default() }
    }

    pub fn of(&self, instruction: InstructionValue<'ctx>) -> Value<'ctx> {
        let (builder, function) = (self.runtime.builder, instruction.function());
        let own = self.runtime.text(&self.text(instruction)).into();
        // Containers and iterators are busy with pointers, which are hardly ever updated.
        let is_pointer =
            Access::of(instruction).is_some_and(|it| it.ty().shape() == Shape::Pointer);
        if is_pointer
            || self.users_line(instruction).is_some()
            || !self.functions.is_wrapper(function)
        {
            return own;
        }
        let Some(caller) = self.caller(function) else { return own };
        let is_known = builder.compare(IntPredicate::LLVMIntNE, caller, caller.ty().null());
        builder.select(is_known, caller, own)
    }

    /// Has each call of a wrapper that takes a place leave one.
    pub fn answer_wrappers(&self) {
        let next = || self.unanswered.borrow_mut().pop();
        while let Some(wrapper) = next() {
            for call in llvm::calls_of(wrapper).collect::<Vec<_>>() {
                self.runtime.builder.move_before(call);
                self.runtime.builder.set(slot(self.runtime), self.of(call));
            }
        }
    }

    /// The value is null for a caller that has no checks.
    fn caller(&self, wrapper: FunctionValue<'ctx>) -> Option<Value<'ctx>> {
        let known = self.callers.borrow().get(&wrapper).copied();
        if known.is_some() || !is_only_called(wrapper) {
            return known;
        }
        let builder = Builder::new(self.runtime.builder.module());
        let runtime = Runtime::new(&builder);
        runtime.move_to_entry(wrapper);
        let slot = slot(&runtime);
        let caller = builder.get(slot);
        builder.set(slot, slot.ty.null());
        self.callers.borrow_mut().insert(wrapper, caller);
        self.unanswered.borrow_mut().push(wrapper);
        Some(caller)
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
        let mut users = frames.iter().filter(|frame| !self.functions.was_wrapper(&frame.function));
        let frame = users.find(|frame| frame.line != 0)?;
        // Clang may have made the name relative to a folder above the working one.
        let (name, ..) = frame.position.as_position()?;
        let is_from_here = path::absolute(&name).is_ok_and(|full| full == Path::new(&frame.file));
        Some((if is_from_here { name } else { frame.file.clone() }, frame.line))
    }
}

fn slot<'ctx>(runtime: &Runtime<'_, 'ctx>) -> Variable<'ctx> {
    Variable { ty: runtime.builder.pointer_type(0), ..runtime.thread_local("caller", 0) }
}
