//! Reports the `combine` pass. An update that it gathers leaves copies to apply the total, and the
//! lowering pass meets those later. One record stands for both decisions.

use std::ops::Range;

use inkwell::module::Module;
use inkwell::values::InstructionValue;

use super::record::{Atomic, Lowering, Promise};
use super::{Channel, Recorder, describe, number_on, set_number};
use crate::combine::{self, Decision};
use crate::read::Machine;

/// While a record is kept, an atomic that the pass met has this metadata: its number in
/// [`Recorder::combinings`].
pub const COMBINING: &str = "atomcc-report.combining";

const PROMISE: &str =
    "the loop reaches these locations through these updates only, and sums may be reordered";

#[derive(Clone)]
pub enum Combining {
    /// With the indices of its records.
    Done(Range<usize>),
    Refused(String),
}

impl Channel {
    /// Runs the pass, and returns whether it may have changed the module.
    pub(crate) fn watch_combining(&self, module: &Module, machine: &Machine) -> bool {
        let is_heard = self.is_heard(module);
        combine::combine(module, machine, &mut |decision| {
            if is_heard {
                self.combining(decision);
            }
        })
    }

    fn combining(&self, decision: &Decision) {
        let mut locator = self.locator();
        let code = locator.code(decision.atomic);
        let uses = locator.uses(&code);
        let name = if decision.outcome.is_ok() { "combined" } else { "not-combined" };
        self.say(&uses, name, &decision.to_string());

        let Some(recorder) = &self.recorder else { return };
        let combining = match &decision.outcome {
            Ok(combined) => {
                Combining::Done(self.record(&uses, decision.atomic, |options| Atomic {
                    op: decision.op.name().into(),
                    ty: decision.ty.name().into(),
                    lowering: Lowering::Combined,
                    reason: decision.reason(),
                    options,
                    rests_on: vec![Promise {
                        option: "combine(on)".into(),
                        meaning: PROMISE.into(),
                    }],
                    cost: combined.form.cost(),
                    ..Atomic::default()
                }))
            }
            Err(_) => Combining::Refused(decision.reason()),
        };
        let mut all = recorder.combinings.borrow_mut();
        set_number(decision.atomic, COMBINING, all.len() as u32);
        all.push(combining);
    }
}

impl Recorder {
    /// Joins what the lowering pass made of an atomic to what `combine` did. Gives it back unless
    /// it is part of a record already.
    pub(super) fn after_combining(&self, at: InstructionValue, lowered: Atomic) -> Option<Atomic> {
        let number = number_on(at, COMBINING);
        let indices = match number.and_then(|it| self.combinings.borrow().get(it).cloned()) {
            None => return Some(lowered),
            Some(Combining::Refused(why)) => {
                let reason = format!("{}; combine is not applied: {why}", lowered.reason);
                return Some(Atomic { reason, ..lowered });
            }
            Some(Combining::Done(indices)) => indices,
        };
        let atomics = &mut self.compile.borrow_mut().atomics[indices];
        // Of several copies, one that is a CAS loop counts.
        for combined in atomics.iter_mut().filter(|it| !it.has_cas_loop()) {
            combined.applied_as = Some(lowered.lowering);
            combined.options.clone_from(&lowered.options);
            combined.rests_on.truncate(1);
            combined.rests_on.extend_from_slice(&lowered.rests_on);
            if let Some(ir) = &mut combined.ir {
                ir.after = Some(format!("; for the total only\n{}", describe::listing(&[at])));
            }
        }
        None
    }
}

/// Updates that share a total are applied by copies of the first.
pub fn share_totals(atomics: &mut [Atomic]) {
    let mut first: Option<&Atomic> = None;
    for atomic in atomics.iter_mut().filter(|it| it.lowering == Lowering::Combined) {
        if atomic.applied_as.is_some() {
            first = Some(atomic);
        } else if let Some(first) = first.filter(|it| it.ty == atomic.ty) {
            atomic.applied_as = first.applied_as;
            atomic.rests_on.clone_from(&first.rests_on);
            if let (Some(ir), Some(shared)) = (&mut atomic.ir, &first.ir) {
                ir.after.clone_from(&shared.after);
            }
        }
    }
}
