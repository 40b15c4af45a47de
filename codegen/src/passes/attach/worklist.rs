//! The functions that are yet to be planned, and the limits on how many copies they may be.

use std::cell::OnceCell;
use std::collections::HashMap;

use atomcc_pragma::AtomicOptions;
use inkwell::module::Module;
use inkwell::values::{FunctionValue, InstructionValue};

use super::context::{Context, Passed};
use crate::llvm;

/// The most contexts that one of the user's calls may give one function.
const MAX_COPIES_PER_CALL: u32 = 16;

/// All copies together may have so many instructions, and so many times the module's.
const FREE_INSTRUCTIONS: usize = 200_000;
const MAX_GROWTH: usize = 32;

/// A function to plan, under one context.
#[derive(Clone)]
pub struct Task<'ctx> {
    pub function: FunctionValue<'ctx>,
    pub context: Context,
    /// The call in a function of the module that first led here. `None` for that function itself.
    pub origin: Option<InstructionValue<'ctx>>,
}

pub struct Worklist<'a, 'ctx> {
    module: &'a Module<'ctx>,
    /// A task's index is that of its plan.
    pub tasks: Vec<Task<'ctx>>,
    indices: HashMap<(FunctionValue<'ctx>, Context), usize>,
    copies: HashMap<(InstructionValue<'ctx>, FunctionValue<'ctx>), u32>,
    copied_instructions: usize,
    module_size: OnceCell<usize>,
    /// The first call of a helper with some options from one block, whose copies later ones share.
    first_calls: HashMap<(FunctionValue<'ctx>, AtomicOptions, Option<u32>), u32>,
}

impl<'a, 'ctx> Worklist<'a, 'ctx> {
    pub fn new(module: &'a Module<'ctx>, roots: impl Iterator<Item = FunctionValue<'ctx>>) -> Self {
        let tasks = roots
            .map(|function| Task { function, context: Context::default(), origin: None })
            .collect();
        let (indices, copies, copied_instructions, module_size, first_calls) = Default::default();
        Self { module, tasks, indices, copies, copied_instructions, module_size, first_calls }
    }

    /// Makes the calls of a function from one block, or with `None` from any, pass the same thing.
    pub fn share(
        &mut self,
        function: FunctionValue<'ctx>,
        passed: Passed,
        block: Option<u32>,
    ) -> Passed {
        let call =
            *self.first_calls.entry((function, passed.options, block)).or_insert(passed.call);
        Passed { call, ..passed }
    }

    /// The task for a copy of `function`, or `None` if that would be one too many.
    pub fn copy(
        &mut self,
        function: FunctionValue<'ctx>,
        context: Context,
        origin: InstructionValue<'ctx>,
    ) -> Option<usize> {
        let key = (function, context);
        if !self.indices.contains_key(&key) {
            let is_full = self.is_full();
            let copies = self.copies.entry((origin, function)).or_default();
            if is_full || *copies == MAX_COPIES_PER_CALL {
                return None;
            }
            *copies += 1;
        }
        Some(self.add(key, origin))
    }

    /// The task for a copy that has only restrictions, which no limit refuses.
    pub fn reduced_copy(
        &mut self,
        function: FunctionValue<'ctx>,
        context: &Context,
        origin: InstructionValue<'ctx>,
    ) -> Option<usize> {
        let mut passed = context.reduced().ambient?;
        if self.is_full() {
            passed = self.share(function, passed, None);
        }
        Some(self.add((function, Context::new(Some(passed), vec![])), origin))
    }

    fn add(
        &mut self,
        key: (FunctionValue<'ctx>, Context),
        origin: InstructionValue<'ctx>,
    ) -> usize {
        *self.indices.entry(key).or_insert_with_key(|(function, context)| {
            self.copied_instructions += llvm::instructions(*function).count();
            self.tasks.push(Task {
                function: *function,
                context: context.clone(),
                origin: Some(origin),
            });
            self.tasks.len() - 1
        })
    }

    fn is_full(&self) -> bool {
        let size = || llvm::module_instructions(self.module).count();
        let excess = self.copied_instructions.checked_sub(FREE_INSTRUCTIONS);
        excess.is_some_and(|excess| excess > MAX_GROWTH * self.module_size.get_or_init(size))
    }
}
