//! Finds the loops that retry a compare-exchange, in its own function or in a caller.
//!
//! Where LLVM has not inlined the function with the exchange, as at `-O0`, a scratch copy of each
//! caller has it inlined.

use std::collections::{HashMap, HashSet};
use std::ffi::CStr;

use inkwell::module::Module;
use inkwell::values::{FunctionValue, InstructionValue};

use crate::ir::cycle::Cycle;
use crate::ir::events::{Code, Listener};
use crate::ir::retry::{self, Retry};
use crate::ir::written::Exchange;
use crate::llvm::{self, Analyses, InstructionExt, LoopInfo};

/// While the search lasts, each exchange has its number in this, which copying and inlining keep.
const NUMBER: &str = "atomcc-report.exchange";

/// Puts variables in registers, and a loop's test after its exchange.
const SIMPLIFY: &CStr = c"sroa,early-cse,simplifycfg,instsimplify,loop(loop-rotate)";

/// A function of more instructions is more than a way to write an exchange. With orderings that are
/// not constants, one builtin takes 600.
const MAX_HELPER_SIZE: usize = 1000;
const MAX_FORWARDER_SIZE: usize = 40;
const MAX_CALLS_INLINED_FOR_ONE: usize = 64;

/// A loop around an exchange that is, or may be, a CAS loop.
pub struct FoundLoop<'ctx> {
    /// The exchange, with the calls that lead to it from the loop's function, and how often the
    /// loop is entered.
    pub code: Code<'ctx>,
    pub retry: Retry,
}

pub fn find<'ctx>(
    module: &Module<'ctx>,
    exchanges: &[InstructionValue<'ctx>],
    events: &dyn Listener<'ctx>,
) -> Vec<FoundLoop<'ctx>> {
    let (mut search, mut found) = (Search::default(), Vec::new());
    search.follow(exchanges, &mut found);
    if search.with_loops.is_empty() {
        return found;
    }
    (0..).zip(exchanges).for_each(|(number, exchange)| exchange.attach_integer(NUMBER, number));
    let functions: Vec<_> =
        module.get_functions().filter(|one| search.with_loops.contains(one)).collect();
    for function in functions {
        events.enter(function);
        llvm::with_scratch_copy(function, |copy| {
            found.extend(search.judge(function, copy, exchanges))
        });
    }
    let kind = module.get_context().get_kind_id(NUMBER);
    exchanges.iter().for_each(|exchange| exchange.attach(kind, None));
    found
}

#[derive(Default)]
struct Search<'ctx> {
    /// The functions that make an exchange outside any loop, and may tell their callers the outcome.
    helpers: HashSet<FunctionValue<'ctx>>,
    with_loops: HashSet<FunctionValue<'ctx>>,
}

/// The cycles of one function.
struct Cycles<'ctx> {
    loops: LoopInfo<'ctx>,
    is_irreducible: bool,
}

impl<'ctx> Search<'ctx> {
    /// Follows each exchange out through its callers, as far as a loop.
    fn follow(&mut self, exchanges: &[InstructionValue<'ctx>], found: &mut Vec<FoundLoop<'ctx>>) {
        let mut pending: Vec<_> = exchanges.iter().map(|&exchange| (exchange, exchange)).collect();
        let mut cycles = HashMap::new();
        while let Some((at, exchange)) = pending.pop() {
            let function = at.function();
            if cycles.entry(function).or_insert_with(|| Cycles::of(function)).around(at).is_some() {
                self.with_loops.insert(function);
            } else if llvm::called_function(at) == Some(function) {
                let retry = Retry::Doubtful("its function calls itself, and so may try again");
                found.push(FoundLoop { code: Code::of(exchange), retry });
            } else if may_tell_outcome(function, at == exchange) && self.helpers.insert(function) {
                pending.extend(llvm::calls_of(function).map(|call| (call, exchange)));
            }
        }
    }

    fn judge(
        &self,
        function: FunctionValue<'ctx>,
        copy: FunctionValue<'ctx>,
        exchanges: &[InstructionValue<'ctx>],
    ) -> Vec<FoundLoop<'ctx>> {
        let code = |at, instruction| Code { function, instruction, ..Code::of(at) };
        let cycles = Cycles::of(copy);
        let is_wanted = |&call: &_| self.is_helper_call(call) && cycles.around(call).is_some();
        let calls: Vec<_> = llvm::instructions(copy).filter(is_wanted).collect();
        let retry = Retry::Doubtful(
            "it is in a function that cannot be inlined into the loop around this call",
        );
        let left = calls.into_iter().flat_map(|call| self.inline(call));
        let mut found: Vec<_> =
            left.map(|call| FoundLoop { code: code(call, None), retry }).collect();

        llvm::run_function_passes(copy, SIMPLIFY);
        let (cycles, mut ways_in, judged) = (Cycles::of(copy), Vec::new(), found.len());
        let numbered =
            |at: InstructionValue<'ctx>| Some((at.attached_integer(NUMBER)?, Exchange::of(at)?));
        for (number, exchange) in llvm::instructions(copy).filter_map(numbered) {
            let at = exchange.instruction;
            let Some(cycle) = cycles.around(at) else { continue };
            let is_nested = cycles.loops.around(at).is_some_and(|inner| inner.parent.is_some());
            let retry = retry::judge(&exchange, &cycle, is_nested);
            if retry != Retry::No {
                ways_in.push(cycle.way_in().unwrap_or(cycle.blocks[0]));
                found.push(FoundLoop { code: code(at, Some(exchanges[number])), retry });
            }
        }
        for (found, profile) in found[judged..].iter_mut().zip(llvm::block_profiles(&ways_in)) {
            found.code.profile = Some(profile);
        }
        found
    }

    fn is_helper_call(&self, call: InstructionValue<'ctx>) -> bool {
        llvm::called_function(call).is_some_and(|callee| self.helpers.contains(&callee))
    }

    /// Inlines a helper, and the helpers that it calls. Gives a call that is left, if any is.
    fn inline(&self, call: InstructionValue<'ctx>) -> Option<InstructionValue<'ctx>> {
        let mut pending = vec![(call, Vec::new())];
        for _ in 0..MAX_CALLS_INLINED_FOR_ONE {
            let (call, mut callers) = pending.pop()?;
            callers.extend(llvm::called_function(call));
            let Some(inner) = llvm::inline_call(call) else { return Some(call) };
            // A recursive call shows nothing that the first did not.
            let is_new =
                |call| llvm::called_function(call).is_some_and(|one| !callers.contains(&one));
            let wanted =
                inner.into_iter().filter(|&call| self.is_helper_call(call) && is_new(call));
            pending.extend(wanted.map(|call| (call, callers.clone())));
        }
        Some(pending.pop()?.0)
    }
}

/// A function that returns nothing may still write the outcome to memory. If it has a loop, or is
/// large and has no exchange of its own, it is doing more than that.
fn may_tell_outcome(function: FunctionValue, has_exchange: bool) -> bool {
    let returns = function.get_type().get_return_type().is_some();
    let most = if returns || has_exchange { MAX_HELPER_SIZE } else { MAX_FORWARDER_SIZE };
    llvm::instructions(function).nth(most).is_none()
        && (returns || LoopInfo::of(function).loops().is_empty())
}

impl<'ctx> Cycles<'ctx> {
    fn of(function: FunctionValue<'ctx>) -> Self {
        Self {
            loops: LoopInfo::of(function),
            is_irreducible: Analyses::of(function).is_irreducible(),
        }
    }

    fn around(&self, instruction: InstructionValue<'ctx>) -> Option<Cycle<'ctx>> {
        Cycle::around(instruction.get_parent()?, &self.loops, self.is_irreducible)
    }
}
