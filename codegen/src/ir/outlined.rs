//! The functions that Clang makes from part of another, such as an OpenMP region.

use std::collections::HashSet;
use std::iter;

use inkwell::values::FunctionValue;

use super::source::FunctionKind;
use crate::llvm::{InstructionExt, Value};

/// The function, then the one that it was outlined from, and so on.
pub fn with_parents<'ctx>(
    function: FunctionValue<'ctx>,
    kind: impl Fn(FunctionValue<'ctx>) -> FunctionKind,
) -> impl Iterator<Item = FunctionValue<'ctx>> {
    let mut met = HashSet::new();
    iter::successors(Some(function), move |&inner| {
        (kind(inner) == FunctionKind::Outlined && met.insert(inner)).then_some(())?;
        let users = Value::from(inner).users().filter_map(Value::as_instruction);
        users.map(InstructionExt::function).find(|user| !met.contains(user))
    })
}
