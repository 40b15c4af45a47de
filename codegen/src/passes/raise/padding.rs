//! Repairs Clang's loop for an operator on an x87 `_Atomic long double`.
//!
//! The number fills 10 of the cell's 16 bytes. Clang zeroes the other 6 of what it expects at each
//! attempt, so the loop never ends on a cell whose padding is not zero. No `atomicrmw` has that
//! type, so the loop stays, and keeps the padding that the last attempt found.

use inkwell::module::Module;
use inkwell::values::InstructionValue;

use crate::llvm::{self, Access, Builder, InstructionExt, MemOperand, Value};

pub fn compare_as_found<'ctx>(module: &Module<'ctx>, exchange: InstructionValue<'ctx>) {
    let Some(Padded { expected, clearing, entry }) = Padded::of(exchange) else { return };
    llvm::move_instruction(clearing, entry);

    // The library call fills in what it found; after a `cmpxchg` the loop must.
    if let Some(next) = Access::of(exchange).and(exchange.get_next_instruction()) {
        let builder = Builder::new(module);
        builder.move_before(next);
        builder.store(MemOperand::plain(expected, 1), builder.field(exchange.into(), 0));
    }
}

struct Padded<'ctx> {
    /// The temporary that holds what the exchange expects.
    expected: Value<'ctx>,
    /// The `memset` of that temporary.
    clearing: InstructionValue<'ctx>,
    /// The jump into the loop.
    entry: InstructionValue<'ctx>,
}

impl<'ctx> Padded<'ctx> {
    fn of(exchange: InstructionValue<'ctx>) -> Option<Self> {
        let expected = match Access::of(exchange) {
            Some(access) => Access::load(access.value())?.pointer(),
            None => Value::from(exchange).operands().nth(2)?,
        };
        if !expected.is_alloca() {
            return None;
        }
        let users = || expected.users().filter_map(Value::as_instruction);
        let clearing = users().find(|user| {
            user.get_parent() == exchange.get_parent()
                && user.callee().is_some_and(|name| name.starts_with("llvm.memset."))
        })?;
        // Clang stores the loop's phi, whose first input is the first guess.
        let mut stored = users().filter_map(Access::of).map(Access::value).map(llvm::phi_inputs);
        let (_, before) = stored.find_map(|inputs| inputs.first().copied())?;
        Some(Self { expected, clearing, entry: before.get_terminator()? })
    }
}
