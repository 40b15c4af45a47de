//! The instructions that get a probe.

use atomcc_rules::model::{Op, WrittenAtomic};
use inkwell::values::{FunctionValue, InstructionValue};

use crate::ir::written::AtomicCall;
use crate::ir::{gathered, routine};
use crate::llvm::{self, Access, AccessKind, Value};

#[derive(Clone, Copy)]
pub struct Target<'ctx> {
    pub instruction: InstructionValue<'ctx>,
    pub form: Form<'ctx>,
    /// `None` where the runtime could make nothing of it.
    pub address: Option<Value<'ctx>>,
}

#[derive(Clone, Copy)]
pub enum Form<'ctx> {
    Update(Access<'ctx>),
    Exchange(Access<'ctx>),
    /// Inline assembly, a builtin or the atomic library.
    Call(WrittenAtomic),
    /// A mark, with the number of updates that `combine` gathered.
    Gathered(Value<'ctx>, Op),
    /// A call that gathers updates, or applies them.
    Routine,
}

impl<'ctx> Target<'ctx> {
    pub fn all(function: FunctionValue<'ctx>) -> impl Iterator<Item = Self> {
        llvm::instructions(function).filter_map(Self::of)
    }

    fn of(instruction: InstructionValue<'ctx>) -> Option<Self> {
        let (form, address) = if let Some(access) = Access::of(instruction) {
            let form = match access.kind() {
                AccessKind::Update => Form::Update(access),
                AccessKind::CompareExchange => Form::Exchange(access),
                _ => return None,
            };
            (form, Some(access.pointer()))
        } else if let Some((count, op)) = gathered::read_mark(instruction) {
            (Form::Gathered(count, op), None)
        } else if instruction.is_terminator() || llvm::is_must_tail(instruction) {
            return None;
        } else if llvm::called_function(instruction).is_some_and(routine::is_routine) {
            (Form::Routine, None)
        } else {
            // A store between the halves of an LL/SC sequence could keep it from ever succeeding.
            let call = AtomicCall::of(instruction).filter(|call| call.doubt.is_none())?;
            let update = call.update()?;
            (Form::Call(update), call.address(&update))
        };
        let address = address.filter(|pointer| pointer.ty().address_space() == Some(0));
        Some(Self { instruction, form, address })
    }
}
