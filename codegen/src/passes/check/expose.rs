//! Inlines the small functions around atomics, as an optimiser would. That shows whether an update's
//! result is used, which load a CAS loop starts from, and the user's line.

use std::collections::HashSet;
use std::ffi::CStr;

use inkwell::module::Module;
use inkwell::values::FunctionValue;

use super::functions::{Functions, is_checked};
use crate::ir::loop_mark::{self, Mark};
use crate::ir::metadata::{Tag, Tags};
use crate::llvm::{self, Access, InstructionExt};

/// The most instructions of one function to inline, and of all together.
const MAX_CALLEE: usize = 600;
const MAX_GROWTH: usize = 400_000;

/// The most calls between the user's line and an atomic.
const MAX_DEPTH: usize = 8;

/// None of these adds an access, or moves one.
const TIDY: &CStr =
    c"sroa<preserve-cfg>,instsimplify,simplifycfg<no-speculate-blocks>,instsimplify,adce";

pub fn run(module: &Module, functions: &Functions) {
    let (tags, marks) = (Tags::of(module.get_context()), loop_mark::all(module));
    let marked = |is_wanted: fn(Mark) -> bool| -> HashSet<_> {
        marks.iter().filter(|(_, it)| is_wanted(*it)).map(|(call, _)| call.function()).collect()
    };
    let with_bound = marked(|mark| matches!(mark, Mark::Loop(_) | Mark::Callers));
    let with_mark = marked(|_| true);
    let is_wanted = |function: FunctionValue| {
        let is_promised = |at| tags.on(at).any(|(tag, _)| tag == Tag::Combine);
        let serves_callers =
            || functions.is_wrapper(function) || llvm::instructions(function).any(is_promised);
        let gives_value = function.get_type().get_return_type().is_some();
        !with_bound.contains(&function)
            && (gives_value || !with_mark.contains(&function) && serves_callers())
    };

    let mut pending: Vec<_> =
        module.get_functions().filter(|&it| is_checked(it) && has_atomic(it)).collect();
    let (mut budget, mut inlined) = (MAX_GROWTH, vec![]);
    for depth in 0..=MAX_DEPTH {
        pending.iter().for_each(|&function| llvm::run_function_passes(function, TIDY));
        let mut callers = HashSet::new();
        for callee in pending.into_iter().filter(|&it| depth < MAX_DEPTH && is_wanted(it)) {
            let size = llvm::instructions(callee).count();
            for call in llvm::calls_of(callee).collect::<Vec<_>>() {
                let caller = call.function();
                let fits = caller != callee && is_checked(caller) && size <= MAX_CALLEE.min(budget);
                if fits && llvm::inline_call(call).is_some() {
                    budget -= size;
                    callers.insert(caller);
                    inlined.push(callee);
                }
            }
        }
        pending = module.get_functions().filter(|function| callers.contains(function)).collect();
    }
    llvm::erase_uncalled(inlined);
}

fn has_atomic(function: FunctionValue) -> bool {
    llvm::instructions(function).filter_map(Access::of).any(|access| access.scope().is_some())
}
