//! Makes the checks of plain accesses cheap, once LLVM has inlined and simplified the code.
//!
//! Those of variables that have turned out to be private go, and so do repeated ones. The rest call
//! the runtime only if its filter has a mark for the address.

use std::collections::HashSet;

use inkwell::GlobalVisibility;
use inkwell::module::{Linkage, Module};
use inkwell::values::{FunctionValue, InstructionValue};

use super::interface::WORD_SHIFT;
use super::locals::{CHECKS, Locals, is_private};
use super::runtime;
use crate::llvm::{self, Builder, InstructionExt, IntPredicate, MemOperand, Odds, Opcode, Value};

/// The runtime's `Window`.
const FILTER: &str = "__atomcc_check_filter";

/// Returns whether it may have changed the module.
pub fn trim(module: &Module) -> bool {
    let is_static = |linkage| matches!(linkage, Linkage::Internal | Linkage::Private);
    let statics = module.get_globals().filter(|global| is_static(global.get_linkage()));
    let private: HashSet<_> = statics.map(Value::from).filter(|&it| is_private(it)).collect();
    // Those of an earlier compile are behind the filter already.
    let is_first = module.get_global(FILTER).is_none();
    for function in module.get_functions().filter(|_| is_first) {
        let locals = Locals::of(function);
        let is_idle = |&call: &InstructionValue| {
            runtime::calls(call, &CHECKS)
                && !locals.may_be_updated_besides(call.operand(0), &private)
        };
        let idle: Vec<_> = llvm::instructions(function).filter(is_idle).collect();
        if !idle.is_empty() {
            idle.into_iter().for_each(InstructionValue::erase_from_basic_block);
            llvm::run_function_passes(function, c"sroa,early-cse");
        }
        // Last first: splitting a block then moves only what lies between two checks.
        distinct_checks(function).into_iter().rev().for_each(|check| guard(module, check));
    }
    is_first
}

/// Erases each check that repeats one of its block with nothing between that could make an update
/// pending, or order another thread's. Gives the others.
fn distinct_checks(function: FunctionValue<'_>) -> Vec<InstructionValue<'_>> {
    let (mut checks, mut repeats, mut made) = (vec![], vec![], HashSet::new());
    for at in llvm::instructions(function) {
        if runtime::calls(at, &["access"]) {
            let is_new = made.insert([0, 1, 2].map(|index| at.operand(index)));
            if is_new { &mut checks } else { &mut repeats }.push(at);
        } else if at.is_terminator() || at.sync_scope().is_some() || is_real_call(at) {
            made.clear();
        }
    }
    repeats.into_iter().for_each(InstructionValue::erase_from_basic_block);
    checks
}

fn is_real_call(instruction: InstructionValue) -> bool {
    llvm::is_call(instruction) && !llvm::calls_any(instruction, &["llvm."])
}

fn guard<'ctx>(module: &Module<'ctx>, check: InstructionValue<'ctx>) {
    // However it is aligned, the access lies within this many words.
    let words = check.operand(1).as_integer().map(|size| (size.saturating_add(14)) >> WORD_SHIFT);
    let Some(words) = words.filter(|&words| words <= 8) else { return };
    let builder = Builder::new(module);
    builder.move_before(check);
    let (word, pointer) = (builder.integer_type(64), builder.pointer_type(0));
    let window = window(module);
    let field = |offset, ty| {
        let field = builder.offset(window, word.constant(offset));
        Value::from(builder.load(MemOperand::plain(field, 8), ty))
    };
    let address = builder.cast(Opcode::LLVMPtrToInt, check.operand(0), word);
    let index = builder.binary(Opcode::LLVMLShr, address, word.constant(WORD_SHIFT.into()));
    let index = builder.binary(Opcode::LLVMAnd, index, field(8, word));
    let at = MemOperand::plain(builder.offset(field(0, pointer), index), 1);
    // The runtime changes the filter behind LLVM's back.
    let ty = builder.integer_type(words.next_power_of_two() * 8);
    let marks = builder.load(MemOperand { volatile: true, ..at }, ty);
    marks.attach_node("nosanitize", &[]);
    let is_marked = builder.compare(IntPredicate::LLVMIntNE, marks.into(), ty.null());
    builder.when(is_marked, Odds::HardlyEver, || _ = builder.clone_instruction(check));
    check.erase_from_basic_block();
}

/// It is set before the program's own code runs, and is constant from then on.
fn window<'ctx>(module: &Module<'ctx>) -> Value<'ctx> {
    let declare = || {
        let global = module.add_global(module.get_context().i64_type().array_type(2), None, FILTER);
        global.set_visibility(GlobalVisibility::Hidden);
        global.set_constant(true);
        global
    };
    module.get_global(FILTER).unwrap_or_else(declare).into()
}
