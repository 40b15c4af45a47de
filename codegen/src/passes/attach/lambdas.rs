//! Marks the loops that call a lambda or functor under `combine(reduction)`.
//!
//! No chain of calls need lead from the block to such a loop: a thread pool gets there through a
//! virtual call. So this goes the other way, from the lambda up through its callers for as long as
//! they are a library's. They are instances for that one lambda, so none needs a copy.

use std::collections::{HashMap, HashSet};
use std::iter;

use atomcc_pragma::Cover;
use inkwell::module::Module;
use inkwell::values::InstructionValue;

use super::calls::CallGraph;
use crate::ir::loop_mark::{self, Mark};
use crate::llvm::{self, InstructionExt, LoopInfo, Opcode, Value};

/// What `reduction` covers at each of the user's atomics, and calls that lead to one.
pub type Covers<'ctx> = HashMap<InstructionValue<'ctx>, Cover>;

pub fn mark_callers<'ctx>(
    module: &Module<'ctx>,
    calls: &CallGraph<'_, 'ctx>,
    covers: &Covers<'ctx>,
) {
    let in_lambdas = covers.iter().filter(|(_, cover)| cover.callers);
    let users: HashSet<_> = covers.keys().map(|inst| inst.function()).collect();
    let is_library = |function| {
        !users.contains(&function)
            && calls.is_library(function)
            && !llvm::has_attribute(function, "presplitcoroutine")
    };
    let is_followed = |call: InstructionValue<'ctx>| {
        covers.get(&call).is_some_and(|cover| cover.callers) || is_library(call.function())
    };
    let chain = llvm::with_callers(in_lambdas.map(|(inst, _)| inst.function()), is_followed);
    let enters_chain = |inst| llvm::called_function(inst).is_some_and(|f| chain.contains(&f));

    let mut marks = vec![];
    for function in module.get_functions().filter(|function| chain.contains(function)) {
        let owner = if is_library(function) { Mark::LibrarysCode } else { Mark::UsersCode };
        let entry = llvm::instructions(function).find(|&inst| !Value::from(inst).is_alloca());
        let entry = entry.expect("the function has a body");
        // The optimiser may yet find out who calls it through a pointer.
        if llvm::calls_of(function).count() != Value::from(function).users().count() {
            marks.push((entry, Mark::Callers));
        }
        let returns = returns(llvm::instructions(function), enters_chain);
        marks.extend(iter::once(entry).chain(returns).map(|before| (before, owner)));

        for call in llvm::calls_of(function).filter(|&call| !is_followed(call)) {
            let source_loop = covers.get(&call).and_then(|cover| cover.source_loop);
            marks.extend(bound(call, source_loop, enters_chain));
        }
    }
    let mut made = HashSet::new();
    for (before, mark) in marks.into_iter().filter(|&place| made.insert(place)) {
        loop_mark::insert(module, before, mark);
    }
}

/// The marks for a call at which the chain ends. If a covered loop of the user's is around it, the
/// chain takes that in too.
fn bound<'ctx>(
    call: InstructionValue<'ctx>,
    source_loop: Option<u32>,
    enters_chain: impl Fn(InstructionValue<'ctx>) -> bool,
) -> Vec<(InstructionValue<'ctx>, Mark)> {
    let alone = vec![(call, Mark::Callers)];
    let Some(own) = source_loop.map(Mark::Loop) else { return alone };
    let nest = LoopInfo::of(call.function());
    let enters = |inst| loop_mark::may_be(inst, own);
    let around = iter::successors(nest.around(call), |body| Some(&nest.loops()[body.parent?]));
    let Some(body) = around.take_while(|body| !body.instructions().any(enters)).last() else {
        return alone;
    };
    let outside = llvm::predecessors(body.header()).filter(|&block| !body.has_block(block));
    let entries = outside.filter_map(|block| block.get_terminator());
    let entries = entries.flat_map(|branch| [(branch, Mark::Callers), (branch, Mark::UsersCode)]);
    let returns = returns(body.instructions(), enters_chain).map(|at| (at, Mark::UsersCode));
    entries.chain(returns).collect()
}

/// The places where control comes back to some code from the chain, by a return or an exception.
fn returns<'ctx>(
    code: impl Iterator<Item = InstructionValue<'ctx>>,
    enters_chain: impl Fn(InstructionValue<'ctx>) -> bool,
) -> impl Iterator<Item = InstructionValue<'ctx>> {
    code.filter_map(move |inst| match Value::from(inst).opcode()? {
        Opcode::LLVMLandingPad => inst.get_next_instruction(),
        _ if !enters_chain(inst) || llvm::is_must_tail(inst) => None,
        Opcode::LLVMInvoke => Some(llvm::first_non_phi(llvm::successors(inst)[0])),
        _ => inst.get_next_instruction(),
    })
}
