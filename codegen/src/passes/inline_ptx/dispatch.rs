//! Gathers a library's choice of an `atom` by its ordering into the function that has the address.
//!
//! libcu++ puts the address in a functor, and hands that to a *dispatcher*: a `switch` on the ordering
//! that calls the functor, which calls the assembly. Options cannot follow an address through a
//! functor. The case for sequential consistency is a fence that falls through to the case for acquire.

use std::collections::HashSet;

use atomcc_rules::rules::assembly;
use inkwell::module::Module;
use inkwell::values::{FunctionValue, InstructionValue};

use super::statement::atom_in;
use crate::llvm::{self, Call, Clones, InstructionExt, LoopInfo, Opcode, Value};

/// In instructions.
const MAX_SIZE: usize = 200;
/// How many calls may lie between a dispatcher and its assembly, and how many blocks after its fence.
const MAX_STEPS: usize = 3;

/// Flattens the dispatchers that lie on the way from `roots` to PTX, or with `None` all of them. Gives
/// the functions that now hold their code.
pub fn flatten<'ctx>(
    module: &Module<'ctx>,
    roots: Option<HashSet<FunctionValue<'ctx>>>,
    is_wrapper: impl Fn(FunctionValue<'ctx>) -> bool,
) -> HashSet<FunctionValue<'ctx>> {
    let is_small = |&function: &FunctionValue<'ctx>| {
        llvm::instructions(function).nth(MAX_SIZE).is_none()
            && is_wrapper(function)
            && LoopInfo::of(function).loops().is_empty()
    };
    let is_wanted = |&inst: &_| atom_in(inst).is_some() || is_fence(inst);
    let mut found: HashSet<_> =
        llvm::module_instructions(module).filter(is_wanted).map(InstructionExt::function).collect();
    let (mut inner, mut dispatchers) = (HashSet::new(), HashSet::new());
    for _ in 0..MAX_STEPS {
        let (switching, plain): (Vec<_>, Vec<_>) =
            found.into_iter().filter(is_small).partition(|&function| has_switch(function));
        dispatchers.extend(switching);
        found = plain
            .iter()
            .flat_map(|&one| llvm::calls_of(one))
            .map(InstructionExt::function)
            .collect();
        inner.extend(plain);
    }
    if dispatchers.is_empty() {
        return dispatchers;
    }

    let reached = roots.map(reachable_functions);
    let is_reached =
        |function: &FunctionValue<'ctx>| reached.as_ref().is_none_or(|all| all.contains(function));
    let (mut holders, mut inlined) = (HashSet::new(), vec![]);
    let in_order: Vec<_> = module.get_functions().filter(|one| dispatchers.contains(one)).collect();
    for dispatcher in in_order.into_iter().filter(is_reached) {
        if !leads_to_atom(dispatcher, &inner, MAX_STEPS) {
            continue;
        }
        inlined.extend(inline_all(dispatcher, &inner));
        let fences: Vec<_> =
            llvm::instructions(dispatcher).filter(|&inst| is_fence(inst)).collect();
        fences.into_iter().for_each(|fence| _ = copy_following_atom(fence));
        let callers: Vec<_> = llvm::calls_of(dispatcher).map(InstructionExt::function).collect();
        for caller in callers.into_iter().filter(is_reached).filter(is_small) {
            inlined.extend(inline_all(caller, &HashSet::from([dispatcher])));
            holders.insert(caller);
        }
        holders.insert(dispatcher);
    }
    holders.iter().for_each(|&holder| llvm::run_function_passes(holder, c"sroa,simplifycfg,sroa"));
    llvm::erase_uncalled(inlined);
    holders
}

fn is_fence(instruction: InstructionValue) -> bool {
    let text = Call::of(instruction).and_then(Call::assembly);
    text.is_some_and(|text| assembly::ptx_total_order_fence(&text).is_some())
}

fn has_switch(function: FunctionValue) -> bool {
    llvm::instructions(function).any(|inst| Value::from(inst).opcode() == Some(Opcode::LLVMSwitch))
}

fn leads_to_atom<'ctx>(
    function: FunctionValue<'ctx>,
    through: &HashSet<FunctionValue<'ctx>>,
    steps: usize,
) -> bool {
    llvm::instructions(function).any(|inst| match llvm::called_function(inst) {
        Some(callee) => {
            steps > 0 && through.contains(&callee) && leads_to_atom(callee, through, steps - 1)
        }
        None => atom_in(inst).is_some(),
    })
}

/// The functions, and all that their code names, directly or not.
fn reachable_functions(roots: HashSet<FunctionValue<'_>>) -> HashSet<FunctionValue<'_>> {
    let named = |function| {
        let operands = llvm::instructions(function).map(Value::from).flat_map(Value::operands);
        operands.filter_map(|name| name.aliasee().unwrap_or(name).as_function())
    };
    llvm::reachable_by(roots, named, |_| true)
}

/// Inlines the calls to some functions, and those that come with them. Gives the functions inlined.
fn inline_all<'ctx>(
    function: FunctionValue<'ctx>,
    callees: &HashSet<FunctionValue<'ctx>>,
) -> Vec<FunctionValue<'ctx>> {
    let (mut calls, mut inlined) = (Vec::from_iter(llvm::instructions(function)), vec![]);
    for _ in 0..MAX_STEPS {
        let wanted =
            |call| Some((call, llvm::called_function(call).filter(|one| callees.contains(one))?));
        let (wanted, named): (Vec<_>, Vec<_>) = calls.into_iter().filter_map(wanted).unzip();
        calls = wanted.into_iter().filter_map(llvm::inline_call).flatten().collect();
        inlined.extend(named);
    }
    inlined
}

/// Gives a fence its own copy of the blocks that it falls through to, as far as an atom.
fn copy_following_atom(fence: InstructionValue) -> Option<()> {
    let mut block = fence.get_parent()?;
    for _ in 0..MAX_STEPS {
        let jump = block
            .get_terminator()
            .filter(|&end| llvm::is_jump(end) && llvm::tested_value(end).is_none())?;
        let next = llvm::successors(jump)[0];
        let is_inside = |user: Value| {
            user.as_instruction().and_then(InstructionValue::get_parent) == Some(next)
        };
        let mut involved = llvm::successors(next.get_terminator()?).into_iter().chain([next]);
        let can_copy = llvm::block_instructions(next)
            .all(|inst| Value::from(inst).users().all(is_inside))
            && involved.all(|one| llvm::phis(one).next().is_none());
        if !can_copy || llvm::block_instructions(block).any(|inst| atom_in(inst).is_some()) {
            return None;
        }
        block = Clones::of(&[next], c".fenced").block(next);
        Value::from(jump).set_operand(0, block.into());
    }
    Some(())
}
