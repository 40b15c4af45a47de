//! Tells a loop that is an update from one that may be a lock, where no `atomicrmw` has its operation.

use inkwell::values::InstructionValue;

use super::attempt::{Attempt, Exchange};
use super::plan::MAX_LOOP_SIZE;
use super::slots::Escapes;
use super::term::Terms;
use super::values::is_carried;
use super::walk::{self, Nans};
use crate::llvm::{Access, Loop};

/// Whether the loop only computes a value from whatever the cell holds, until it has stored one.
pub fn always_writes<'ctx>(
    body: &Loop<'ctx>,
    exchanges: &[InstructionValue<'ctx>],
    escapes: &mut Escapes<'ctx>,
) -> bool {
    let is_small = body.instructions().nth(MAX_LOOP_SIZE).is_none();
    let (&[only], true) = (exchanges, is_small) else { return false };
    let Some(cas) = Access::of(only) else { return false };
    let exchange = Exchange::of(cas);
    let mut terms = Terms::new(body, cas.pointer(), escapes);
    let Ok(ways) = walk::attempts(&mut terms, exchanges, &exchange, Nans::Possible) else {
        return false;
    };
    let has_guess = is_carried(body, exchange.guess) || terms.reads_cell(exchange.guess);
    let mut retries = |attempt: &Attempt<'ctx>| {
        let cell = terms.of(cas.pointer(), &mut attempt.at_exchange.clone());
        let goes_on = |next| attempt.starts_afresh(&mut terms, next);
        attempt.input_of(exchange.guess).filter(|_| !attempt.succeeds()).is_none_or(goes_on)
            && !terms.varies(cell)
    };
    has_guess && ways.attempts.iter().all(|attempt| !attempt.exits_early() && retries(attempt))
}
