//! The loops around an atomic, as they are before any probe is built.

use std::collections::HashMap;
use std::iter;
use std::rc::Rc;

use inkwell::basic_block::BasicBlock;
use inkwell::values::{FunctionValue, InstructionValue};

use crate::ir::{exchange, routine};
use crate::llvm::{self, InstructionExt, LoopInfo};

#[derive(Default)]
pub struct Nests<'ctx> {
    loops: HashMap<FunctionValue<'ctx>, Rc<LoopInfo<'ctx>>>,
    /// By a loop's header.
    stays_on_thread: HashMap<BasicBlock<'ctx>, bool>,
}

impl<'ctx> Nests<'ctx> {
    /// The indices of the loops around `at`, innermost first, but for one that retries `atomic`.
    pub fn around(
        &mut self,
        at: InstructionValue<'ctx>,
        atomic: Option<InstructionValue<'ctx>>,
    ) -> (Rc<LoopInfo<'ctx>>, Vec<usize>) {
        let function = at.function();
        let nest = self.loops.entry(function).or_insert_with(|| LoopInfo::of(function).into());
        let innermost = at.get_parent().and_then(|block| nest.index_of(block));
        let around = iter::successors(innermost, |&index| nest.loops()[index].parent);
        let retries = |index| {
            Some(index) == innermost
                && atomic
                    .is_some_and(|atomic| exchange::is_retried_by(atomic, &nest.loops()[index]))
        };
        (nest.clone(), around.filter(|&index| !retries(index)).collect())
    }

    /// The branch into the outermost loop around `at` that stays on one thread. A
    /// coroutine or a fibre may come back from a call on another thread.
    pub fn before_loop(&mut self, at: InstructionValue<'ctx>) -> Option<InstructionValue<'ctx>> {
        let may_switch = |code| {
            let is_ours = || llvm::called_function(code).is_some_and(routine::is_routine);
            llvm::is_call(code)
                && (llvm::calls_any(code, &["llvm.coro."])
                    || !(llvm::calls_any(code, &["llvm."]) || is_ours()))
        };
        let (nest, around) = self.around(at, None);
        let staying = around.into_iter().map(|index| &nest.loops()[index]).take_while(|body| {
            let stays = self.stays_on_thread.entry(body.header());
            *stays.or_insert_with(|| !body.instructions().any(may_switch))
        });
        staying.filter_map(|body| body.lead_in().next().filter(|&last| !llvm::is_call(last))).last()
    }
}
