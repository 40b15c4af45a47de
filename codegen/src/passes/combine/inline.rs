//! Inlines a helper or a lambda under `reduction` into the covered loop that calls it, where LLVM
//! chose not to. An accumulator lives in one function.

use std::collections::{HashMap, HashSet};
use std::ffi::CStr;

use inkwell::module::{Linkage, Module};
use inkwell::values::{FunctionValue, InstructionValue};

use super::candidate;
use crate::ir::loop_mark::{self, Mark};
use crate::ir::metadata::Tags;
use crate::ir::option_carriers;
use crate::llvm::{self, Access, InstructionExt, LoopInfo, Opcode, Value};

/// The most instructions of one function to inline, and of all together.
const MAX_CALLEE: usize = 5_000;
const MAX_GROWTH: usize = 100_000;

/// The most calls between a loop and an update.
const MAX_DEPTH: usize = 32;

/// What LLVM's inliner would have done next, as far as it bears on addresses.
const SIMPLIFY: &CStr =
    c"sroa,early-cse<memssa>,instcombine<no-verify-fixpoint>,simplifycfg,loop-mssa(licm)";

/// Gives the functions whose updates are still a call away from a loop that covers them.
pub fn run<'ctx>(module: &Module<'ctx>) -> HashSet<FunctionValue<'ctx>> {
    let tags = &Tags::of(module.get_context());
    let (mut budget, mut changed) = (MAX_GROWTH, HashSet::new());
    let mut left = HashSet::new();
    for depth in (0..=MAX_DEPTH).rev() {
        let wanted = Search::default().wanted(module, tags);
        left = wanted.iter().map(|found| found.callee).collect();
        let mut inlined = vec![];
        for Wanted { callee, calls, is_reduction } in wanted {
            let size = llvm::instructions(callee).count();
            if depth == 0 || !is_reduction || size > MAX_CALLEE || !can_inline(callee) {
                continue;
            }
            for call in calls {
                let caller = call.function();
                if size <= budget
                    && !llvm::has_attribute(caller, "optnone")
                    && llvm::inline_call(call).is_some()
                {
                    budget -= size;
                    changed.insert(caller);
                    inlined.push(callee);
                }
            }
        }
        if inlined.is_empty() {
            break;
        }
        inlined.dedup();
        // Its updates would be reported as not combined.
        for callee in inlined.into_iter().filter(|&callee| is_disposable(callee)) {
            changed.remove(&callee);
            llvm::erase_unused(callee);
        }
    }
    if !changed.is_empty() {
        // `SIMPLIFY` may merge atomics, so their options need carriers while it runs.
        option_carriers::preserve(module);
        let changed = module.get_functions().filter(|function| changed.contains(function));
        changed.for_each(|function| llvm::run_function_passes(function, SIMPLIFY));
        option_carriers::restore(module);
    }
    left
}

/// A function with updates, and its calls that lie in a loop which covers them, or lead from one.
struct Wanted<'ctx> {
    callee: FunctionValue<'ctx>,
    calls: Vec<InstructionValue<'ctx>>,
    is_reduction: bool,
}

/// What one function shows of the loops that one mark bounds.
struct Bounds<'ctx> {
    /// The instructions that control can reach from the entry without passing the mark.
    open: HashSet<InstructionValue<'ctx>>,
    /// The calls in a loop that lacks the mark.
    looped: HashSet<InstructionValue<'ctx>>,
}

#[derive(Default)]
struct Search<'ctx> {
    bounds: HashMap<(FunctionValue<'ctx>, Mark), Bounds<'ctx>>,
    is_called_in_loop: HashMap<(FunctionValue<'ctx>, Mark), bool>,
}

impl<'ctx> Search<'ctx> {
    fn wanted(mut self, module: &Module<'ctx>, tags: &Tags) -> Vec<Wanted<'ctx>> {
        let mut wanted = vec![];
        for callee in module.get_functions() {
            let (mut marks, mut is_reduction) = (HashSet::new(), false);
            for update in llvm::instructions(callee).filter(|&inst| may_be_unused_update(inst)) {
                let Some(combine) = candidate::combine_of(update, tags) else { continue };
                for mark in Mark::bounding(combine.cover()) {
                    if self.bounds(callee, mark).open.contains(&update) {
                        marks.insert(mark);
                        is_reduction |= combine.is_reduction();
                    }
                }
            }
            let calls = llvm::calls_of(callee).take_while(|_| !marks.is_empty());
            let calls: Vec<_> = calls
                .filter(|&call| marks.iter().any(|&mark| self.is_in_loop(call, mark, 0)))
                .collect();
            // OpenMP's runtime is handed a region, and no loop outside that covers it.
            if !calls.is_empty() && is_only_called(callee) {
                wanted.push(Wanted { callee, calls, is_reduction });
            }
        }
        wanted
    }

    fn is_in_loop(&mut self, call: InstructionValue<'ctx>, mark: Mark, depth: usize) -> bool {
        let key = (call.function(), mark);
        let bounds = self.bounds(key.0, mark);
        if bounds.looped.contains(&call) {
            return true;
        }
        if !bounds.open.contains(&call) || depth == MAX_DEPTH {
            return false;
        }
        if let Some(&known) = self.is_called_in_loop.get(&key) {
            return known;
        }
        // A recursive call finds this.
        self.is_called_in_loop.insert(key, false);
        let found = llvm::calls_of(key.0).any(|outer| self.is_in_loop(outer, mark, depth + 1));
        self.is_called_in_loop.insert(key, found);
        found
    }

    fn bounds(&mut self, function: FunctionValue<'ctx>, mark: Mark) -> &Bounds<'ctx> {
        self.bounds.entry((function, mark)).or_insert_with(|| {
            let is_bound = |inst| loop_mark::may_be(inst, mark);
            let open = llvm::reachable(llvm::instructions(function).next(), is_bound);
            let nest = LoopInfo::of(function);
            let loops = nest.loops().iter().filter(|body| !body.instructions().any(is_bound));
            let looped =
                loops.flat_map(|body| body.instructions()).filter(|&inst| llvm::is_call(inst));
            Bounds { open, looped: looped.collect() }
        })
    }
}

/// Whether it is an update whose result, if anything, is returned.
fn may_be_unused_update(instruction: InstructionValue) -> bool {
    Access::update(instruction).is_some()
        && Value::from(instruction).users().all(|user| user.opcode() == Some(Opcode::LLVMRet))
}

fn is_only_called(function: FunctionValue) -> bool {
    llvm::calls_of(function).count() == Value::from(function).users().count()
}

fn can_inline(function: FunctionValue) -> bool {
    let callers = llvm::calls_of(function).map(InstructionExt::function);
    !llvm::has_attribute(function, "optnone")
        && !llvm::with_callers(callers, |_| true).contains(&function)
}

fn is_disposable(function: FunctionValue) -> bool {
    matches!(function.get_linkage(), Linkage::Internal | Linkage::LinkOnceODR)
        && Value::from(function).is_unused()
}
