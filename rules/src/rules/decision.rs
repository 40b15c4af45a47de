//! A chain of rules that lowers an atomic, and what follows from it.

use std::cmp::Reverse;
use std::iter;

use atomcc_pragma::Lowering;

use super::ordering::MachineOrdering;
use super::processor::Processor;
use super::rule::{Fault, Rule, RuleKind, Strategy};
use crate::model::{AccessOp, AccessSite, AtomicSite, Cost, Kind, Op, Ty};

#[derive(Clone, Debug)]
pub struct Decision {
    pub rule: &'static Rule,
    /// The decision for the atomic that the rule's strategy leads to.
    pub then: Option<Box<Decision>>,
    /// Of the whole chain. That of the first decision includes the ordering's fences.
    pub cost: Cost,
    /// What LLVM's backend gets wrong about this atomic.
    pub fault: Option<&'static Fault>,
}

impl Decision {
    /// This decision and those that it leads to.
    pub fn chain(&self) -> impl Iterator<Item = &Self> {
        iter::successors(Some(self), |step| step.then.as_deref())
    }

    pub fn kind(&self) -> Kind {
        match self.chain().last().unwrap_or(self).rule.strategy {
            Strategy::LoadLinked | Strategy::MaskedLoadLinked => Kind::LoadLinked,
            Strategy::Cas
            | Strategy::MaskedCas
            | Strategy::SkippingCas
            | Strategy::AssemblerCas => Kind::Cas,
            Strategy::Libcall => Kind::Libcall,
            Strategy::Plain => Kind::Plain,
            _ => Kind::Native,
        }
    }

    /// The ordering and the scope of the machine code for `site`, which this is the decision for.
    pub fn ordering(&self, site: &AtomicSite, processor: &Processor) -> MachineOrdering {
        let (mut access, last) =
            (AccessSite::like(AccessOp::Update, site), self.chain().last().unwrap_or(self).rule);
        if last.kind == RuleKind::Backend && !site.spelled_out && !self.uses(&[Strategy::Assembly])
        {
            (access.order, access.scope) = processor.arch.target().backend_ordering(
                &access,
                last.strategy,
                &processor.features,
            );
        }
        MachineOrdering::of(&access, self.kind(), processor)
    }

    /// Every candidate pays for the same fences, so they are added once the choice is made.
    pub(super) fn with_fences(self, site: &AtomicSite, processor: &Processor) -> Self {
        Self { cost: self.cost + self.ordering(site, processor).cost(), ..self }
    }

    /// Whether it is a CAS loop that atomcc or the backend builds, and not the assembler.
    pub fn has_loop_in_ir(&self) -> bool {
        self.kind() == Kind::Cas && !self.uses(&[Strategy::AssemblerCas])
    }

    /// Whether it is a library call in a CAS loop. The library has few updates, and for an address
    /// that is not aligned only the exchange.
    pub fn loops_around_call(&self, site: &AtomicSite) -> bool {
        let has_function = site.op <= Op::Xor && !site.misaligned && site.ty != Ty::Huge;
        self.kind() == Kind::Libcall && site.op != Op::Xchg && !has_function
    }

    pub fn uses(&self, strategies: &[Strategy]) -> bool {
        self.chain().any(|step| strategies.contains(&step.rule.strategy))
    }

    /// Whether any part of the cost was not measured. Nor were library calls, or the shares of
    /// updates that skip or wait.
    pub fn cost_is_estimate(&self, processor: &Processor) -> bool {
        !processor.arch.target().has_measured_costs()
            || self.uses(&[Strategy::Libcall, Strategy::Backoff])
            || self.uses(Strategy::SKIPS)
    }

    /// Whether two decisions apply the same rules.
    pub fn is_same_as(&self, other: &Self) -> bool {
        self.chain().map(|step| step.rule).eq(other.chain().map(|step| step.rule))
    }

    /// Whether some option could improve on the decision.
    pub fn has_loop(&self) -> bool {
        !matches!(self.kind(), Kind::Native | Kind::Plain) || self.uses(&[Strategy::IntegerMinMax])
    }

    /// Whether the backend, given the atomic as it is, would not do just what was decided. With
    /// `in_place`, no CAS loop is left to it.
    pub fn needs_building(&self, in_place: bool) -> bool {
        self.chain().any(|Self { rule, .. }| match (rule.kind, rule.strategy) {
            (RuleKind::Backend, Strategy::Cas | Strategy::MaskedCas) => in_place || !rule.defer,
            (RuleKind::Backend, Strategy::Plain) => true,
            (kind, _) => kind != RuleKind::Backend,
        })
    }

    /// Whether the backend gets this atomic wrong, or one that it leads to.
    pub fn has_fault(&self) -> bool {
        self.chain().any(|step| step.fault.is_some())
    }

    /// The least rank wins: the cheapest, then the backend's own way, then the most complex.
    pub(super) fn rank(&self, site: &AtomicSite) -> impl Ord + use<> {
        let weight = self.cost.weigh(site.heat, site.result_used);
        (weight, self.rule.kind == RuleKind::Rewrite, Reverse(self.rule.complexity))
    }

    pub(super) fn keeps(&self, restriction: Lowering) -> bool {
        match (restriction, self.kind()) {
            (Lowering::Auto, _) | (_, Kind::Plain) => true,
            (Lowering::Native, kind) => {
                kind == Kind::Native && !self.uses(&[Strategy::IntegerMinMax])
            }
            (Lowering::Cas, _) => self.has_loop_in_ir(),
        }
    }
}
