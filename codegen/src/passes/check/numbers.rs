//! Tests `ignore_nans` and `ignore_denormal_mode`, on what an update finds, brings and leaves.

use super::interface::Promise;
use super::places::Places;
use super::promises::Promises;
use crate::emit::arithmetic;
use crate::ir::convert::op_of;
use crate::llvm::{self, Access, InstructionExt, Odds, Opcode, Shape, Value};

/// The classes of `llvm.is.fpclass`.
const NAN: i64 = 0x3;
const DENORMAL: i64 = 0x90;

pub fn instrument<'ctx>(update: Access<'ctx>, promises: &Promises, places: &Places<'_, 'ctx>) {
    let (runtime, builder) = (places.runtime, places.runtime.builder);
    let (atomic, op) = (update.instruction(), op_of(update));
    let options = promises.options(atomic);
    let tests = [
        (options.ignore_nans, "ignore_nans", Promise::IgnoreNans, NAN),
        (
            options.ignore_denormal_mode,
            "ignore_denormal_mode",
            Promise::IgnoreDenormalMode,
            DENORMAL,
        ),
    ];
    for (setting, option, promise, class) in tests {
        if !op.is_float() || setting != Some(true) || !promises.is_written(atomic, option) {
            continue;
        }
        builder.move_before(atomic.get_next_instruction().expect("it is no terminator"));
        builder.set_strict_fp(llvm::has_attribute(atomic.function(), "strictfp"));
        let (old, operand) = (Value::from(atomic), update.value());
        let is_in_class = |number: Value<'ctx>| {
            let operands = [number, builder.integer_type(32).constant(class)];
            let found = builder.call_intrinsic("llvm.is.fpclass", &[number.ty()], &operands);
            match found.ty().shape() {
                Shape::Vector(_) => {
                    builder.call_intrinsic("llvm.vector.reduce.or", &[found.ty()], &[found])
                }
                _ => found,
            }
        };
        let numbers = [old, operand, arithmetic::apply(builder, op, old, operand)].map(is_in_class);
        let is_broken = numbers.into_iter().reduce(|a, b| builder.binary(Opcode::LLVMOr, a, b));
        builder.when(is_broken.expect("there are three"), Odds::HardlyEver, || {
            let pragma = promises.pragma(atomic, option).map(|pragma| runtime.text(&pragma).into());
            let pragma = pragma.unwrap_or(builder.pointer_type(0).null());
            runtime.call("number", &[runtime.number(promise as u64), pragma, places.of(atomic)]);
        });
        builder.set_strict_fp(false);
    }
}
