//! The ways to ask whether a number is a NaN.

use inkwell::FloatPredicate::{OEQ, ORD, UNE, UNO};
use inkwell::values::InstructionValue;

use super::copies::source;
use crate::ir::processor::target_of;
use crate::llvm::{InstructionExt, Shape, Value};

/// In the mask of `llvm.is.fpclass`: signalling and quiet.
const NAN_CLASSES: u64 = 0b11;

pub struct NanTest<'ctx> {
    pub tested: Value<'ctx>,
    /// What it gives for anything but a NaN.
    pub for_numbers: Value<'ctx>,
}

impl<'ctx> NanTest<'ctx> {
    pub fn of(instruction: InstructionValue<'ctx>) -> Option<Self> {
        let ty = Some(Value::from(instruction).ty()).filter(|ty| ty.shape() == Shape::Integer)?;
        let holds = match instruction.get_fcmp_predicate() {
            Some(predicate) => {
                let [left, right] = [0, 1].map(|side| instruction.operand(side));
                let is_with_itself = source(left) == source(right);
                match predicate {
                    UNO | ORD if is_with_itself || right.is_zero() => predicate == ORD,
                    UNE | OEQ if is_with_itself => predicate == OEQ,
                    _ => return None,
                }
            }
            None if is_call_of_isnan(instruction)? => false,
            None => return None,
        };
        Some(Self { tested: instruction.operand(0), for_numbers: ty.constant(holds.into()) })
    }
}

fn is_call_of_isnan(call: InstructionValue) -> Option<bool> {
    let name = call.callee()?;
    Some(match name.starts_with("llvm.is.fpclass.") {
        true => call.operand(1).as_integer() == Some(NAN_CLASSES),
        false => target_of(call)?.is_library_isnan(&name),
    })
}
