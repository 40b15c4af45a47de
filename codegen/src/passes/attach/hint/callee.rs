//! The function that gets a call's arguments, which OpenMP's runtime may only pass on.

use inkwell::values::{FunctionValue, InstructionValue};

use crate::llvm::{Call, InstructionExt, Value, calls_any};

/// These take a region as their third argument, and give it two numbers and then all the rest.
const FORKS: &[&str] = &["__kmpc_fork_call", "__kmpc_fork_teams"];
const REGION: usize = 2;

#[derive(Clone, Copy)]
pub struct Callee<'ctx> {
    pub function: FunctionValue<'ctx>,
    call: InstructionValue<'ctx>,
    is_forked: bool,
}

impl<'ctx> Callee<'ctx> {
    pub fn of(call: InstructionValue<'ctx>) -> Option<Self> {
        let (direct, is_forked) = (Call::of(call)?.function()?, calls_any(call, FORKS));
        let region = || Call::of(call)?.arguments().get(REGION)?.as_function();
        Some(Self { function: if is_forked { region()? } else { direct }, call, is_forked })
    }

    /// The number of the parameter that an argument becomes.
    pub fn parameter(self, argument: usize) -> Option<usize> {
        (!self.is_forked || argument > REGION).then(|| argument - usize::from(self.is_forked))
    }

    pub fn argument(self, parameter: usize) -> Option<Value<'ctx>> {
        let argument = parameter + usize::from(self.is_forked);
        self.parameter(argument).map(|_| self.call.operand(argument as u32))
    }
}
