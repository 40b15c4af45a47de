//! What other options would make of an atomic. Every answer comes from `decide`.

use atomcc_pragma::Lowering;

use super::record::{self, Suggested};
use crate::decide::{Decision, Kind, Promise, decide};
use crate::processor::Processor;
use crate::rules::Strategy;
use crate::site::Site;

/// It promises nothing, but any option has atomcc lower the block's atomics.
const ANNOTATE: &str = "lowering(auto)";

const SKIPS: &[Strategy] = &[Strategy::Skip, Strategy::SkippingCas];

/// The fewest options that give a cheaper lowering than `cost`, in the pragma's syntax. With
/// `is_ours`, atomcc lowers the atomic already.
pub fn suggest(
    site: &Site,
    cost: u16,
    is_ours: bool,
    processor: &Processor,
) -> Option<(String, Suggested)> {
    let free = Site { lowering: Lowering::Auto, ..*site };
    let cheaper = |site: &Site, promises| {
        let decision = decide(site, processor).ok()?;
        let (lowering, new) = (decision.kind().into(), decision.cost.time(site.result_used));
        // Costs are for no contention, where a loop can tie with an instruction.
        ((new, has_loop(&decision)) < (cost, true))
            .then_some((decision, Suggested { lowering, cost: new, promises }))
    };
    let native = subsets().filter_map(|promises| {
        let promised = promises.iter().fold(free, |site, it| it.made(site));
        let (decision, suggested) = cheaper(&promised, promises.into_iter().map(spell).collect())?;
        (decision.kind() == Kind::Native).then_some(suggested)
    });
    let suggested = native.min_by_key(|it| (it.promises.len(), it.cost)).or_else(|| {
        // Whether the backend merges its lanes is not looked into without the option.
        let mergeable = processor.arch.target().merges_lanes();
        let skipping = Site { skip_unchanged: true, mergeable, ..*site };
        let (decision, suggested) = cheaper(&skipping, vec![skip()])?;
        (decision.kind() != Kind::Native && decision.uses(SKIPS)).then_some(suggested)
    })?;
    let mut options: Vec<_> = suggested.promises.iter().map(|it| it.option.as_str()).collect();
    let lifts = site.lowering == Lowering::Cas && suggested.lowering != record::Lowering::Cas;
    if lifts || (options.is_empty() && !is_ours) {
        options.push(ANNOTATE);
    }
    (!options.is_empty()).then(|| (options.join(" "), suggested.clone()))
}

/// Whether some option could improve on the decision.
pub fn has_loop(decision: &Decision) -> bool {
    !matches!(decision.kind(), Kind::Native | Kind::Plain)
        || decision.uses(&[Strategy::IntegerMinMax])
}

/// The promises that the decision would be wrong without. Where either of two would do, both.
pub fn rests_on(site: &Site, decision: &Decision, processor: &Processor) -> Vec<record::Promise> {
    let is_native = |withdrawn: &[Promise]| {
        let free = Site { lowering: Lowering::Auto, skip_unchanged: false, ..*site };
        let site = withdrawn.iter().fold(free, |site, &it| without(it, site, processor));
        decide(&site, processor).ok().map(|it| (it.kind() == Kind::Native, has_loop(&it)))
    };
    let matters = |&promise: &Promise| {
        decision.kind() == Kind::Native
            && subsets().any(|it| is_native(&it) != is_native(&[&it[..], &[promise]].concat()))
    };
    let promises = Promise::ALL.iter().copied().filter(matters).map(spell);
    promises.chain(decision.uses(SKIPS).then(skip)).collect()
}

/// The options of the site that are on, whoever set them.
pub fn promises_made(site: &Site, processor: &Processor) -> impl Iterator<Item = Promise> {
    Promise::ALL.iter().copied().filter(|&it| without(it, *site, processor) != *site)
}

fn without(promise: Promise, site: Site, processor: &Processor) -> Site {
    match promise {
        Promise::NoFineGrainedMemory => Site { no_fine_grained_memory: false, ..site },
        Promise::NoRemoteMemory => Site { no_remote_memory: false, ..site },
        Promise::IgnoreDenormalMode => {
            let by_default = processor.arch.target().ignores_denormals_by_default();
            let keep_denormals = site.keep_denormals || (by_default && site.op.is_float());
            Site { ignore_denormal_mode: false, keep_denormals, ..site }
        }
    }
}

fn subsets() -> impl Iterator<Item = Vec<Promise>> {
    (0..1 << Promise::ALL.len())
        .map(|bits| Promise::ALL.iter().copied().filter(|&it| bits >> it as u32 & 1 == 1).collect())
}

fn spell(promise: Promise) -> record::Promise {
    let meaning = match promise {
        Promise::NoFineGrainedMemory => "the address is never in a fine-grained allocation",
        Promise::NoRemoteMemory => "the address is never host or peer-device memory",
        Promise::IgnoreDenormalMode => "denormal values may be flushed to zero",
    };
    record::Promise { option: promise.name().into(), meaning: meaning.into() }
}

fn skip() -> record::Promise {
    let meaning = "no fence relies on a write that leaves the value as it is".into();
    record::Promise { option: "skip_unchanged(on)".into(), meaning }
}

impl From<Kind> for record::Lowering {
    fn from(kind: Kind) -> Self {
        match kind {
            Kind::Native => Self::Native,
            Kind::LoadLinked => Self::Llsc,
            Kind::Cas => Self::Cas,
            Kind::Libcall => Self::Libcall,
            Kind::Plain => Self::Plain,
        }
    }
}
