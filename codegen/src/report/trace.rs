//! Answers [`Listener::trace`](crate::ir::events::Listener::trace).

use std::cell::RefCell;

use atomcc_rules::model::{CombineDecision, SourceLoop};
use inkwell::values::InstructionValue;

use super::functions::{SourceFunctions, display_name};
use crate::ir::events::Code;
use crate::ir::trace::{Trace, TracedFrame};
use crate::llvm::{self, Frame, InstructionExt};

/// An update that `combine` would gather has its number in this, which copies of it keep.
const COMBINABLE: &str = "atomcc-profile.combinable";

#[derive(Default)]
pub struct Tracer(RefCell<Vec<Vec<CombineDecision>>>);

impl Tracer {
    pub fn note_combinable(&self, update: InstructionValue, decision: &CombineDecision) {
        let mut decisions = self.0.borrow_mut();
        let number = update.attached_integer(COMBINABLE);
        if let Some(earlier) = number.and_then(|number| decisions.get_mut(number)) {
            return earlier.push(decision.clone());
        }
        update.attach_integer(COMBINABLE, decisions.len() as u32);
        decisions.push(vec![decision.clone()]);
    }

    pub fn trace<'ctx>(
        &self,
        code: &Code<'ctx>,
        functions: Option<&SourceFunctions>,
        retried: Option<SourceLoop>,
    ) -> Trace<'ctx> {
        let frames = code.frames();
        let users = functions.map_or(Some(0), |known| {
            known.users_frame(&frames.iter().collect::<Vec<_>>(), retried.is_some())
        });
        let own_symbol = llvm::name_of(code.function);
        let traced = |at: Frame<'ctx>| {
            let own = (at.subprogram == llvm::subprogram(code.function)).then_some(&*own_symbol);
            let symbol = functions.and_then(|known| known.symbol(&at)).or(own);
            TracedFrame {
                display_name: symbol.map_or(at.function.name.clone(), display_name),
                is_wrapper: functions.is_some_and(|known| known.is_wrapper(&at.function)),
                is_in_loop: functions.is_none_or(|known| known.is_in_loop(&at)),
                loops: functions.map(|known| known.loop_statements(&at)).unwrap_or_default(),
                at,
            }
        };
        let number = code.instruction.and_then(|update| update.attached_integer(COMBINABLE));
        let combinable = number.and_then(|at| self.0.borrow().get(at).cloned()).unwrap_or_default();
        Trace { frames: frames.into_iter().map(traced).collect(), users, retried, combinable }
    }
}
