//! Versions a function whose CAS loop has other code for a cell in a GPU thread's own memory.
//!
//! PTX has no atomics there, so libcu++ tests the address at each attempt, and then compares and
//! copies bytes. With the test made once, on entry, one version has a plain CAS loop and the other
//! has no atomic.

use atomcc_rules::model::Space;
use atomcc_rules::rules::assembly;
use inkwell::module::Module;
use inkwell::values::{FunctionValue, InstructionValue};

use super::copies::source;
use crate::ir::space_test;
use crate::llvm::{self, Builder, Call, Clones, Effects, InstructionExt, Value};

/// Whether it is a call that asks if a pointer is into the thread's own memory.
pub fn is_test(instruction: InstructionValue) -> bool {
    space_test::asked(instruction) == Some(Space::Private)
}

/// Returns whether it could: the test must be of a parameter.
pub fn version<'ctx>(module: &Module<'ctx>, test: InstructionValue<'ctx>) -> bool {
    let (function, pointer) = (test.function(), source(test.operand(0)));
    if !llvm::parameters(function).contains(&pointer) || may_meet_other_threads(function) {
        return false;
    }
    let is_alike =
        |&other: &InstructionValue<'ctx>| is_test(other) && source(other.operand(0)) == pointer;
    let tests: Vec<_> = llvm::instructions(function).filter(is_alike).collect();
    let (slots, blocks) = (slots(function), function.get_basic_blocks());
    let local = Clones::of(&blocks, c".local");

    let builder = Builder::new(module);
    builder.move_to_end(builder.new_block_before(local.block(blocks[0]), c"entry"));
    let is_local = Value::from(builder.clone_instruction(test));
    is_local.set_operand(0, pointer);
    let choice = builder.branch(is_local, local.block(blocks[0]), blocks[0]);
    for slot in slots.into_iter().flat_map(|slot| [slot, local.instruction(slot)]) {
        llvm::move_instruction(slot, choice.get_previous_instruction().expect("the test"));
    }
    for test in tests {
        local.instruction(test).replace_with(is_local.ty().constant(1));
        test.replace_with(is_local.ty().null());
    }
    true
}

/// Threads that take different versions would wait at different copies of a barrier or a shuffle.
fn may_meet_other_threads(function: FunctionValue) -> bool {
    let callees = |caller| llvm::instructions(caller).filter_map(llvm::called_function);
    let functions = llvm::reachable_by([function], callees, |_| true);
    functions.into_iter().flat_map(llvm::instructions).any(|call| {
        let has_body = |callee: FunctionValue| callee.get_first_basic_block().is_some();
        // Clang calls all assembly convergent, and every function that it cannot see.
        let may_meet = || match Call::of(call).and_then(Call::assembly) {
            Some(text) => assembly::ptx_may_meet_threads(&text),
            None => !llvm::calls_any(call, &["__assert", "llvm.nvvm.nanosleep"]),
        };
        Effects::of(call).convergent
            && !llvm::called_function(call).is_some_and(has_body)
            && may_meet()
    })
}

/// The function's stack slots of a fixed size, which must stay in its first block.
fn slots(function: FunctionValue<'_>) -> Vec<InstructionValue<'_>> {
    let entry = function.get_first_basic_block().into_iter().flat_map(llvm::block_instructions);
    entry
        .filter(|&slot| Value::from(slot).is_alloca() && slot.operand(0).as_integer().is_some())
        .collect()
}
