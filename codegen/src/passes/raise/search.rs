//! Finds the loops that retry some exchanges, and judges each.

use std::collections::HashSet;

use atomcc_rules::model::NotRaised;
use inkwell::module::Module;
use inkwell::values::{FunctionValue, InstructionValue};

use super::expose::{Exposed, Exposer};
use super::plan::{self, RaisableLoop};
use super::retry;
use super::slots::Escapes;
use crate::ir::metadata::Tag;
use crate::ir::source::is_exchange;
use crate::llvm::{self, InstructionExt, LoopInfo};

/// While a search lasts, each exchange has its number in `!atomcc.source.loop`, where copying and
/// inlining keep it.
pub struct Search<'a, 'ctx> {
    module: &'a Module<'ctx>,
    pub exposer: Exposer<'a, 'ctx>,
    /// The numbers of the exchanges under `ordering(relaxed)`.
    pub relaxed: HashSet<usize>,
}

pub struct RetryLoop<'ctx> {
    pub exchanges: Vec<InstructionValue<'ctx>>,
    /// The place of each exchange, or of its original, among those that the search began with.
    pub numbers: Vec<usize>,
    pub plan: Result<RaisableLoop<'ctx>, NotRaised>,
}

impl<'a, 'ctx> Search<'a, 'ctx> {
    pub fn new(module: &'a Module<'ctx>, exchanges: &[InstructionValue<'ctx>]) -> Self {
        for (number, exchange) in (0..).zip(exchanges) {
            exchange.attach_integer(Tag::SourceLoop.name(), number);
        }
        Self { module, exposer: Exposer::new(module, exchanges), relaxed: HashSet::new() }
    }

    /// Exposes a function's loops, and shows each to `visit`, which may raise it.
    pub fn each_loop(
        &mut self,
        function: FunctionValue<'ctx>,
        mut visit: impl FnMut(RetryLoop<'ctx>),
    ) -> Exposed<'ctx> {
        let exposed = self.exposer.expose(function, |instruction| number(instruction).is_some());
        let (loops, mut escapes) = (LoopInfo::of(function), Escapes::default());
        for body in loops.loops() {
            let numbered = |exchange| Some((exchange, number(exchange)?));
            let (exchanges, numbers): (Vec<_>, Vec<_>) =
                loops.directly_in(body).into_iter().filter_map(numbered).unzip();
            if retry::is_retried(body, &exchanges) {
                let is_relaxed = self.relaxed.contains(&numbers[0]);
                let plan = plan::plan(self.module, body, &exchanges, is_relaxed, &mut escapes);
                visit(RetryLoop { exchanges, numbers, plan });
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
