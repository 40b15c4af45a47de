//! A group of updates, and the private place that they gather in.

use atomcc_rules::model::AccumulatorKind;
use inkwell::values::InstructionValue;

use super::candidate::Candidate;
use super::nest::LoopId;
use crate::emit::warp::Warp;

/// A loop of no more trips than this would end as soon as it had storage.
pub const TOO_FEW_TRIPS: u32 = 512;

/// Updates that share an accumulator, and the instructions that code goes before.
pub struct Group<'a, 'ctx> {
    pub updates: Vec<&'a Candidate<'ctx>>,
    pub kind: AccumulatorKind,
    /// For a register, what computes the first update's address in the loop.
    pub address: Vec<InstructionValue<'ctx>>,
    /// The end of the preheader.
    pub start: InstructionValue<'ctx>,
    /// Barriers, and the starts of exits. Each flush also releases the storage, so every way out of
    /// the loop needs one.
    pub flushes: Vec<InstructionValue<'ctx>>,
    /// The starts of the headers of loops that may never end.
    pub periodic_flushes: Vec<InstructionValue<'ctx>>,
    /// The ends of the latches of the innermost loops around the updates.
    pub latches: Vec<InstructionValue<'ctx>>,
    /// The loop that they are gathered over.
    pub id: LoopId,
}

/// A private place for updates. Each method builds code where the builder stands.
pub trait Accumulator<'ctx> {
    /// Takes the place of an atomic.
    fn gather(&self, update: &Candidate<'ctx>);
    /// Applies what is pending, and leaves it empty.
    fn flush(&self);
}

impl<'ctx> Accumulator<'ctx> for Warp<'_, 'ctx> {
    fn gather(&self, update: &Candidate<'ctx>) {
        update.apply_once_per_warp(self.0, update.access.pointer(), update.term(self.0));
    }

    fn flush(&self) {}
}
