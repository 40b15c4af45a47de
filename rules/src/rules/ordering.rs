//! The ordering and the scope that an atomic's machine code has, and what they cost.

use super::processor::Processor;
use super::rule::FenceRule;
use crate::model::{AccessSite, Cost, Kind, Order, Scope};

/// The options that make a compare-exchange what CUDA's `atomicCAS` means.
pub(super) const UNFENCE: &str = "ordering(relaxed) scope(device)";

/// An ordering as the machine code has it.
#[derive(Clone, Debug)]
pub struct MachineOrdering {
    pub order: Order,
    pub scope: Scope,
    /// What the processor runs for them, beyond the atomic itself.
    pub fences: Vec<&'static FenceRule>,
}

impl MachineOrdering {
    /// For an access that the backend compiles as `kind`.
    pub(super) fn of(site: &AccessSite, kind: Kind, processor: &Processor) -> Self {
        let site = processor.arch.target().on_machine(*site, &processor.features);
        // A library has its fences inside it, and its cost covers them.
        let is_fenced = !matches!(kind, Kind::Libcall | Kind::Plain);
        let fences = processor.arch.rules().fences.iter();
        let fences = fences.filter(|fence| is_fenced && (fence.matches)(&site, processor.answers));
        Self { order: site.order, scope: site.scope, fences: fences.collect() }
    }

    pub fn cost(&self) -> Cost {
        self.fences.iter().fold(Cost::default(), |sum, fence| sum + fence.cost)
    }

    /// Whether it is the dearest that a GPU has, which Clang gives to CUDA's `atomicCAS` unasked.
    pub fn is_system_wide_fence(&self, processor: &Processor) -> bool {
        let is_strongest = (self.order, self.scope) == (Order::SeqCst, Scope::System);
        is_strongest && processor.arch.target().is_gpu() && !self.fences.is_empty()
    }

    /// For a compare-exchange, the way to be rid of such a fence.
    pub fn cure(&self, processor: &Processor) -> Option<String> {
        let cure = || format!("if no lock leans on that, '{UNFENCE}' removes it");
        self.is_system_wide_fence(processor).then(cure)
    }

    /// What the ordering adds, in words. `None` if it is free.
    pub fn note(&self, processor: &Processor) -> Option<String> {
        let name = |fence: &&FenceRule| match fence.instruction {
            "" => fence.effect.into(),
            instruction => format!("{} ({instruction})", fence.effect),
        };
        let names: Vec<String> = self.fences.iter().map(name).collect();
        let all = match names.split_last()? {
            (only, []) => only.clone(),
            (last, rest) => format!("{} and {last}", rest.join(", ")),
        };
        let (order, scope) = (self.order, self.scope.spelling());
        Some(match processor.arch.target().is_gpu() {
            true => format!("{order} ordering at {scope} scope costs {all}"),
            false => format!("{order} ordering costs {all}"),
        })
    }
}
