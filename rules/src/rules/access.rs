//! What the backend makes of an atomic load, store, fence or lone compare-exchange, by the rules of
//! `targets/accesses/*.td`. atomcc rewrites none of them.

use super::library;
use super::ordering::MachineOrdering;
use super::processor::Processor;
use super::rule::AccessRule;
use crate::model::{AccessOp, AccessRequest, AccessSite, Cost, Kind, MemoryOp, Scope};

/// What an access becomes.
#[derive(Clone, Debug)]
pub struct AccessDecision {
    pub rule: &'static AccessRule,
    /// `Cas` where even this takes a loop, and `Plain` where the processor does nothing special.
    pub kind: Kind,
    /// That of its ordering included.
    pub cost: Cost,
    pub cost_is_estimate: bool,
    pub ordering: MachineOrdering,
    pub reason: String,
}

/// What LLVM's backend does with the access, or why it cannot compile it.
pub fn predict_access(
    site: &AccessSite,
    processor: &Processor,
) -> Result<AccessDecision, &'static str> {
    let (rule, kind) = select(site, processor)?;
    let ordering = MachineOrdering::of(site, kind, processor);
    let is_inline = |site: &AccessSite, processor: &Processor| {
        select(site, processor).is_ok_and(|(_, kind)| kind != Kind::Libcall)
    };
    let cure = (kind == Kind::Libcall).then(|| library::cure(site, processor, is_inline));
    let unfence = ordering.cure(processor).filter(|_| site.op == AccessOp::CompareExchange);
    let notes = [Some(rule.reason.into()), ordering.note(processor), unfence, cure.flatten()];
    Ok(AccessDecision {
        rule,
        kind,
        cost: rule.cost + ordering.cost(),
        cost_is_estimate: !processor.arch.target().has_measured_costs() || kind == Kind::Libcall,
        reason: notes.into_iter().flatten().collect::<Vec<String>>().join("; "),
        ordering,
    })
}

fn select(
    site: &AccessSite,
    processor: &Processor,
) -> Result<(&'static AccessRule, Kind), &'static str> {
    check(site, processor)?;
    let rules = processor.arch.rules().accesses.iter();
    let matching = rules.filter(|rule| (rule.matches)(site, processor.answers));
    let rule = matching.max_by_key(|rule| rule.complexity).ok_or("no rule matches it")?;
    Ok((rule, rule.kind.ok_or(rule.reason)?))
}

fn check(site: &AccessSite, processor: &Processor) -> Result<(), &'static str> {
    let op = match site.op {
        AccessOp::Fence => return Ok(()),
        AccessOp::Load => MemoryOp::Load,
        AccessOp::Store => MemoryOp::Store,
        AccessOp::CompareExchange => MemoryOp::CompareExchange,
        AccessOp::Update => MemoryOp::Update,
    };
    let request = AccessRequest {
        op,
        bits: site.ty.bits(),
        misaligned: site.misaligned,
        quad_arithmetic: false,
        atomic: true,
        system_scope: site.scope == Scope::System,
    };
    processor.arch.target().check_access(site.space, &request, &processor.features)
}
