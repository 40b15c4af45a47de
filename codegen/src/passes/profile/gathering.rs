//! The loops that `combine` would gather an update over, or what stands in the way.

use atomcc_rules::model::{AccumulatorKind, Combined, Heat, Location, Op};
use inkwell::values::{FunctionValue, InstructionValue};

use super::covering;
use super::describe::{Describer, variable};
use crate::ir::convert::function_heat;
use crate::ir::probe::{Covering, Hindrance, Site};
use crate::ir::trace::Trace;
use crate::llvm::{self, Access, InstructionExt, Loop, Value};

impl<'ctx> Describer<'_, 'ctx> {
    /// `combine`'s own planner has judged an update that was in a loop. It never sees one that
    /// the pragma itself would first raise or inline, and `reduction` gathers those.
    pub fn cover(&mut self, update: Access<'ctx>, op: Op, trace: &Trace<'ctx>, site: &mut Site) {
        let atomic = update.instruction();
        let mut plans = trace.combinable.iter();
        let widest = plans.clone().find_map(|plan| plan.outcome.as_ref().ok());
        let weakest =
            plans.rfind(|plan| !plan.is_reduction).and_then(|it| it.outcome.as_ref().ok());
        let weakest = weakest.filter(|combined| combined.interrupted_by.is_none());

        let (mut at, mut frames) = (atomic, trace.frames.clone());
        if self.nests.around(at, Some(atomic)).1.is_empty()
            && let Some(call) = only_call(atomic.function())
        {
            at = call;
            frames.extend(self.events.trace(call).frames);
        }
        let (nest, around) = self.nests.around(at, Some(atomic));
        let is_cold = function_heat(at.function()) == Some(Heat::Cold);
        let coverings = &mut site.coverings;
        let (mut has_met_widest, mut has_met_weakest) = (false, false);
        for body in around.into_iter().map(|index| &nest.loops()[index]) {
            let Some((file, line, column)) = body.position() else { continue };
            let here = Some(Location { file, line, column });
            let is_over = |plan: Option<&Combined>| plan.is_some_and(|plan| plan.over == here);
            // One statement may be several loops, as under a dynamic schedule.
            if has_met_widest && !is_over(widest) {
                break;
            }
            site.hindrance = self.hindrance(body, update, op);
            if site.hindrance.is_some() {
                break;
            }
            let needs_reduction = weakest.is_none() || has_met_weakest && !is_over(weakest);
            has_met_widest |= is_over(widest);
            has_met_weakest |= is_over(weakest);
            let is_register = match at == atomic {
                true => !body.defines(update.pointer()),
                false => {
                    update.pointer().as_instruction().is_none()
                        && variable(update.pointer()).is_some()
                }
            } || (is_over(widest)
                && widest.is_some_and(|one| one.accumulator == AccumulatorKind::Register));
            if let Some(place) = covering::of(&frames, body).filter(|_| is_register || !is_cold) {
                coverings.pop_if(|inner| (&inner.file, inner.line) == (&place.file, place.line));
                let needs_reduction = needs_reduction || place.needs_reduction;
                let entries = self.table.add_loop(body);
                coverings.push(Covering { entries, needs_reduction, is_register, ..place });
            }
        }
    }

    /// What makes any promise about the loop look false.
    pub fn hindrance(
        &mut self,
        body: &Loop<'ctx>,
        update: Access<'ctx>,
        op: Op,
    ) -> Option<Hindrance> {
        if self.touches.has_other(body, (update.pointer(), op), self.reader.module) {
            return Some(Hindrance::OtherAccess);
        }
        covering::runs_in_rounds(body).then_some(Hindrance::Rounds)
    }
}

/// The function's call, if it has one place in the source and is not recursive.
fn only_call(function: FunctionValue<'_>) -> Option<InstructionValue<'_>> {
    let calls: Vec<_> = llvm::calls_of(function).collect();
    let is_alike = |&call: &InstructionValue| {
        llvm::position(call) == llvm::position(calls[0]) && call.function() != function
    };
    let is_only_called = calls.len() == Value::from(function).users().count();
    calls.first().copied().filter(|_| is_only_called && calls.iter().all(is_alike))
}
