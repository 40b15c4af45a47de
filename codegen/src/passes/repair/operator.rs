//! Operators such as `+=` on an `_Atomic` object, whose conversions Clang gets wrong.
//!
//! Clang gets them right on a plain object. So the front end has it write that code, between an
//! atomic load and an atomic store, and this makes a CAS loop of the two.

use std::iter;

use atomcc_rules::model::{Event, Miscompile, Miscompiled, Op, Ty};
use inkwell::module::Module;
use inkwell::values::{FunctionValue, InstructionValue};

use crate::emit::arithmetic::to_bits;
use crate::ir::convert::{op_of, ty_of};
use crate::ir::events::Listener;
use crate::ir::operator_mark::OperatorMark;
use crate::llvm::{self, Access, Builder, InstructionExt, MemOperand, Ordering, Value};

/// Takes out the operators' calls of `marks`, the mark function.
pub fn run<'ctx>(module: &Module<'ctx>, marks: FunctionValue<'ctx>, events: &dyn Listener<'ctx>) {
    let calls = Value::from(marks).users().filter_map(Value::as_instruction);
    let found: Vec<_> = calls.filter_map(|call| Some((call, OperatorMark::read(call)?))).collect();
    let builder = Builder::new(module);
    for (call, OperatorMark { how, is_split }) in found {
        events.enter(call.function());
        let mut accesses = following(call).filter(|&instruction| is_atomic(instruction));
        let first = accesses.next().expect("an operator accesses its object");
        if is_split {
            retry(&builder, first, accesses.next().expect("it stores what it has computed"));
        } else if how != Miscompile::StaleResult || is_result(first) {
            let op = Access::update(first).map(op_of).map_or("cmpxchg", Op::name);
            let ty = Access::of(first).map_or(Ty::Huge, |access| ty_of(access.ty(), module));
            events.decided(first, Event::Miscompiled(Miscompiled { how, op, ty }));
        }
        call.erase_from_basic_block();
    }
}

/// Clang lays an expression's blocks out in the order that it writes them.
fn following(start: InstructionValue<'_>) -> impl Iterator<Item = InstructionValue<'_>> {
    iter::successors(Some(start), |at| {
        let next_block = || at.get_parent()?.get_next_basic_block()?.get_first_instruction();
        at.get_next_instruction().or_else(next_block)
    })
}

fn is_atomic(instruction: InstructionValue) -> bool {
    instruction.sync_scope().is_some()
        || llvm::calls_any(instruction, &["__atomic_load", "__atomic_store"])
}

/// Whether more than Clang's loop reads the first guess.
fn is_result(load: InstructionValue) -> bool {
    Value::from(load).users().count() > 1
}

/// Makes the store a compare-and-exchange, which goes back to the load when it fails.
fn retry<'ctx>(
    builder: &Builder<'_, 'ctx>,
    load: InstructionValue<'ctx>,
    store: InstructionValue<'ctx>,
) {
    builder.move_before(load);
    let again = builder.split(c"atomic.retry");
    builder.jump(again);

    builder.move_before(store);
    let (at, old, new) = match Access::store(store) {
        Some(store) => (store.mem_operand(), load.into(), store.value()),
        // The library's functions take a size, the object, and a buffer for the value.
        None => {
            let bytes = store.operand(0).as_integer().expect("the size is a constant");
            let [old, new] = [load, store].map(|call| {
                builder.load(MemOperand::plain(call.operand(2), 1), builder.integer_type(bytes * 8))
            });
            // With no alignment, LLVM calls the same library.
            let ordering = Ordering::LLVMAtomicOrderingSequentiallyConsistent;
            let scope = llvm::sync_scope_id(builder.context(), "");
            let at = MemOperand { ordering, scope, ..MemOperand::plain(store.operand(1), 1) };
            (at, old.into(), new.into())
        }
    };
    let [old, new] = [old, new].map(|value: Value<'ctx>| match value.ty().is_float() {
        true => to_bits(builder, value),
        false => value,
    });
    let succeeded = builder.field(builder.compare_exchange(at, old, new).into(), 1);
    let done = builder.split(c"atomic.done");
    builder.branch(succeeded, done, again);
    store.erase_from_basic_block();
}
