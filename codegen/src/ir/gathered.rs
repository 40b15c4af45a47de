//! Lets `-fatomic-profile` count the updates that `combine` gathers.
//!
//! A probe beside each would keep the loop from being vectorised. So the loop only adds to a local
//! count, and hands that to a mark wherever it applies its updates. The profile's pass makes probes
//! of the marks. A mark is `llvm.annotation(count, null, null, OPERATION)`, at the update's place.

use atomcc_rules::model::Op;
use inkwell::values::InstructionValue;

use super::convert::op_of;
use crate::llvm::{self, Access, Builder, InstructionExt, Opcode, Value};

const KIND: &str = "atomcc-profile.combine";
const DECLARATION: &str = "llvm.annotation.i64.p0";

/// What has happened to an update, in a module that is profiled.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum History {
    /// It was in a loop, so `combine` was asked whether it would gather it.
    Considered,
    /// It is under `combine`.
    Covered,
    /// It applies gathered updates, which are counted already.
    Applies,
}

impl History {
    pub fn of(update: InstructionValue) -> Option<Self> {
        [Self::Considered, Self::Covered, Self::Applies]
            .get(update.attached_integer(KIND)?)
            .copied()
    }

    pub fn set(self, update: InstructionValue) {
        update.attach_integer(KIND, self as u32);
    }
}

/// Counts an update that is about to be gathered, and applied before each of `flushes`.  Does
/// nothing unless the module is profiled.
pub fn count<'ctx>(
    builder: &Builder<'_, 'ctx>,
    update: Access<'ctx>,
    flushes: &[InstructionValue<'ctx>],
) {
    let atomic = update.instruction();
    // To ask for the kind would register it, and change the bitcode of every module.
    let is_profiled = llvm::metadata_kinds(atomic.context()).iter().any(|kind| kind == KIND);
    if !is_profiled || History::of(atomic) != Some(History::Covered) {
        return;
    }
    History::Applies.set(atomic);
    let (word, pointer) = (builder.integer_type(64), builder.pointer_type(0));
    builder.move_before(atomic);
    let pending = builder.variable(word, c"gathered");
    let after_allocation =
        pending.address.as_instruction().and_then(|at| at.get_next_instruction());
    builder.move_before(after_allocation.expect("a block ends in a terminator"));
    builder.set(pending, word.null());

    builder.move_before(atomic);
    builder.set(pending, builder.binary(Opcode::LLVMAdd, builder.get(pending), word.constant(1)));
    let op = builder.integer_type(32).constant(op_of(update) as i64);
    let operands = [word.null(), pointer.null(), pointer.null(), op];
    let model = builder.call_intrinsic("llvm.annotation", &[word, pointer], &operands);
    let model = model.as_instruction().expect("it is a call");
    llvm::forbid_merging(model);
    for &flush in flushes {
        builder.move_before(flush);
        let count = builder.get(pending);
        Value::from(builder.clone_instruction(model)).set_operand(0, count);
        builder.set(pending, word.null());
    }
    model.erase_from_basic_block();
}

/// The count and the operation, if the instruction is a mark.
pub fn read_mark(instruction: InstructionValue<'_>) -> Option<(Value<'_>, Op)> {
    instruction.callee().filter(|name| name == DECLARATION)?;
    let op = Op::ALL.get(instruction.operand(3).as_integer()? as usize)?;
    instruction.operand(1).is_zero().then(|| (instruction.operand(0), *op))
}
