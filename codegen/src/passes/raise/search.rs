//! Finds the loops that retry some exchanges, and judges each.

use std::cell::LazyCell;
use std::collections::HashSet;
use std::mem;

use atomcc_rules::model::NotRaised;
use inkwell::module::Module;
use inkwell::values::{FunctionValue, InstructionValue};

use super::expose::{Exposed, Exposer, may_inline};
use super::plan::{self, RaisableLoop};
use super::slots::Escapes;
use super::update::always_writes;
use crate::ir::cycle::Cycle;
use crate::ir::metadata::Tag;
use crate::ir::retry;
use crate::ir::source::{MarkedSite, is_exchange};
use crate::llvm::{self, InstructionExt, Loop, LoopInfo, Opcode, Shape, Value};

/// How many calls out from its own function a loop is tried.
const MAX_OPEN_CALLS: usize = 6;

/// Each exchange takes a pass over its loop. One with more than these is taken to retry some.
const MAX_JUDGED: usize = 64;

/// While a search lasts, each exchange has its number in `!atomcc.source.loop`, where copying and
/// inlining keep it.
pub struct Search<'a, 'ctx> {
    module: &'a Module<'ctx>,
    pub exposer: Exposer<'a, 'ctx>,
    /// That of each exchange, by its number. Empty if there are none.
    sites: &'a [MarkedSite],
    /// The function that was judged last has a loop which its callers may make sense of.
    pub is_open: bool,
}

pub struct RetryLoop<'ctx> {
    pub exchanges: Vec<InstructionValue<'ctx>>,
    /// The place of each exchange, or of its original, among those that the search began with.
    pub numbers: Vec<usize>,
    pub plan: Result<RaisableLoop<'ctx>, NotRaised>,
    /// It has no plan, but is an update all the same, which options were withheld from.
    pub is_withheld_update: bool,
}

impl<'a, 'ctx> Search<'a, 'ctx> {
    pub fn new(
        module: &'a Module<'ctx>,
        exchanges: &[InstructionValue<'ctx>],
        sites: &'a [MarkedSite],
    ) -> Self {
        for (number, exchange) in (0..).zip(exchanges) {
            exchange.attach_integer(Tag::SourceLoop.name(), number);
        }
        Self { module, exposer: Exposer::new(module, exchanges), sites, is_open: false }
    }

    /// Gives `judge` each function with a loop. A library's loop may be handed its test and its new
    /// value as two closures, or its ordering as a number, so the callers of such a one follow.
    pub fn each_function(&mut self, mut judge: impl FnMut(&mut Self, FunctionValue<'ctx>)) {
        let mut functions = self.exposer.functions_with_loops();
        for _ in 0..=MAX_OPEN_CALLS {
            let mut open = vec![];
            for function in mem::take(&mut functions) {
                judge(self, function);
                let is_open =
                    self.is_open && llvm::is_discardable(function) && may_inline(function);
                open.extend(is_open.then_some(function));
            }
            open.retain(|&function| self.exposer.open.insert(function));
            let calls = open.into_iter().flat_map(llvm::calls_of);
            let callers: HashSet<_> = calls.map(InstructionExt::function).collect();
            if callers.is_empty() {
                return;
            }
            functions.extend(self.module.get_functions().filter(|one| callers.contains(one)));
        }
    }

    /// Exposes a function's loops, and shows each to `visit`, which may raise it.
    pub fn each_loop(
        &mut self,
        function: FunctionValue<'ctx>,
        mut visit: impl FnMut(RetryLoop<'ctx>),
    ) -> Exposed<'ctx> {
        let exposed = self.exposer.expose(function, |instruction| number(instruction).is_some());
        let (loops, mut escapes) = (LoopInfo::of(function), Escapes::default());
        self.is_open = false;
        for body in loops.loops() {
            let numbered = |exchange| Some((exchange, number(exchange)?));
            let (exchanges, numbers): (Vec<_>, Vec<_>) =
                loops.directly_in(body).into_iter().filter_map(numbered).unzip();
            if is_retry_loop(body, &exchanges) {
                let sites: Vec<_> = numbers.iter().filter_map(|&it| self.sites.get(it)).collect();
                let plan = plan::plan(self.module, body, &exchanges, &sites, &mut escapes);
                let is_withheld_update = sites.iter().any(|site| site.is_withheld)
                    && plan.as_ref().is_err_and(|why| {
                        why.update_without_nans().is_some()
                            || always_writes(body, &exchanges, &mut escapes)
                    });
                self.is_open |=
                    plan.as_ref().is_err_and(|&why| may_rest_on_caller(function, body, why));
                visit(RetryLoop { exchanges, numbers, plan, is_withheld_update });
            }
        }
        exposed
    }

    /// Takes the numbers off, and gives the exchanges that still had one.
    pub fn finish(self) -> Vec<(usize, InstructionValue<'ctx>)> {
        let numbered = |exchange| Some((number(exchange)?, exchange));
        let left: Vec<_> = llvm::module_instructions(self.module).filter_map(numbered).collect();
        left.iter().for_each(|&(_, exchange)| Tag::SourceLoop.set(exchange, None));
        left
    }
}

fn number(instruction: InstructionValue) -> Option<usize> {
    is_exchange(instruction).then(|| instruction.attached_integer(Tag::SourceLoop.name()))?
}

fn is_retry_loop<'ctx>(body: &Loop<'ctx>, exchanges: &[InstructionValue<'ctx>]) -> bool {
    let cycle = LazyCell::new(|| Cycle::of(body));
    exchanges.len() > MAX_JUDGED || exchanges.iter().any(|&one| retry::is_retried(one, &cycle))
}

fn may_rest_on_caller<'ctx>(
    function: FunctionValue<'ctx>,
    body: &Loop<'ctx>,
    why: NotRaised,
) -> bool {
    match why {
        // It may have two closures besides the cell.
        NotRaised::MaySkipWrite | NotRaised::OtherOperation => {
            let parameters = llvm::parameters(function).into_iter();
            parameters.filter(|parameter| parameter.ty().shape() == Shape::Pointer).count() > 2
        }
        // It may be doing that for an ordering which it is never given.
        NotRaised::Calls
        | NotRaised::OtherAtomic
        | NotRaised::Writes
        | NotRaised::GoesOn
        | NotRaised::Tangled => {
            body.instructions().any(|inst| Value::from(inst).opcode() == Some(Opcode::LLVMSwitch))
        }
        _ => false,
    }
}
