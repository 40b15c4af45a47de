//! What other options would make of an atomic. Every answer comes from `decide`.

use atomcc_pragma::Lowering;

use super::decide::{LoweredBy, Ruling, decide, predict};
use super::decision::Decision;
use super::ordering::UNFENCE;
use super::processor::Processor;
use super::rule::Strategy;
use crate::model::{AtomicSite, Kind, Promise, Scope};

/// A cheaper lowering, and how to get it.
pub struct Advice {
    /// The options to write, in the pragma's syntax.
    pub options: String,
    pub kind: Kind,
    pub cost: u16,
    pub promises: Vec<Assumption>,
}

/// An option, as the pragma spells it, and what it promises.
#[derive(Clone, Copy)]
pub struct Assumption {
    pub option: &'static str,
    pub meaning: &'static str,
}

pub const COMBINE: Assumption = Assumption {
    option: "combine(on)",
    meaning: "the loop reaches these locations through these updates only, and sums may be reordered",
};

pub const REDUCTION: Assumption = Assumption {
    option: "combine(reduction)",
    meaning: "while the loop runs, these locations stay alive and are only updated, nothing relies on that for ordering, and sums may be reordered",
};

pub const RELAXED: Assumption = Assumption {
    option: "ordering(relaxed)",
    meaning: "nothing relies on this atomic to order other memory",
};

/// What a `scope` that narrows an atomic to this promises.
pub fn narrowed_to(scope: Scope) -> Assumption {
    match scope {
        Scope::System | Scope::Device => Assumption {
            option: "scope(device)",
            meaning: "every thread that uses this cell, or is ordered by it, is on this device",
        },
        _ => Assumption {
            option: "scope(block)",
            meaning: "every thread that uses this cell, or is ordered by it, is in this block",
        },
    }
}

/// How to rid a compare-exchange of its system-wide fence, after which it has this cost.
pub fn unfence(kind: Kind, cost: u16) -> Advice {
    let promises = vec![RELAXED, narrowed_to(Scope::Device)];
    Advice { options: UNFENCE.into(), kind, cost, promises }
}

const SKIP_UNCHANGED: Assumption = Assumption {
    option: "skip_unchanged(on)",
    meaning: "no fence relies on a write that leaves the value as it is",
};

/// It promises nothing, but any option has atomcc lower the block's atomics.
const ANNOTATE: &str = "lowering(auto)";

/// The fewest options that give a cheaper lowering than `cost`. `is_ours` says that atomcc, and not
/// the backend, lowers the atomic already.
pub fn advise(
    site: &AtomicSite,
    cost: u16,
    is_ours: bool,
    processor: &Processor,
) -> Option<Advice> {
    let free = AtomicSite { lowering: Lowering::Auto, ..*site };
    let cheaper = |site: &AtomicSite, promises| {
        let decision = decide(site, processor).ok()?;
        let (kind, new) = (decision.kind(), decision.cost.time(site.result_used));
        // Costs are for no contention, where a loop can tie with an instruction.
        ((new, decision.has_loop()) < (cost, true))
            .then_some((decision, Advice { options: String::new(), kind, cost: new, promises }))
    };
    let native = Promise::subsets(site).filter_map(|promises| {
        let promised = promises.iter().fold(free, |site, promise| promise.made(site));
        let (decision, advice) =
            cheaper(&promised, promises.into_iter().map(assumption).collect())?;
        (decision.kind() == Kind::Native).then_some(advice)
    });
    let advice = native.min_by_key(|way| (way.promises.len(), way.cost)).or_else(|| {
        // Whether the backend merges its lanes is not looked into without the option.
        let mergeable = processor.arch.target().merges_lanes();
        let skipping = AtomicSite { skip_unchanged: true, mergeable, ..*site };
        let (decision, advice) = cheaper(&skipping, vec![SKIP_UNCHANGED])?;
        (decision.kind() != Kind::Native && decision.uses(Strategy::SKIPS)).then_some(advice)
    })?;
    let mut options: Vec<_> = advice.promises.iter().map(|promise| promise.option).collect();
    let lifts = site.lowering == Lowering::Cas && advice.kind != Kind::Cas;
    if lifts || (options.is_empty() && !is_ours) {
        options.push(ANNOTATE);
    }
    (!options.is_empty()).then(|| Advice { options: options.join(" "), ..advice })
}

/// The same for a source loop that is this atomic only under `ignore_nans(on)`.
pub fn advise_without_nans(site: &AtomicSite, cost: u16, processor: &Processor) -> Option<Advice> {
    let mut advice = advise(&Promise::IgnoreNans.made(*site), cost, false, processor)?;
    advice.promises.push(assumption(Promise::IgnoreNans));
    let options: Vec<_> = advice.promises.iter().map(|promise| promise.option).collect();
    Some(Advice { options: options.join(" "), ..advice })
}

/// The promises that the code would be wrong without: those without which whoever lowers the
/// atomic would not make this code. Where either of two would do, both.
pub fn rests_on(ruling: Ruling, decision: &Decision) -> Vec<Assumption> {
    let Ruling { site, processor, lowered_by, .. } = ruling;
    let lower = if lowered_by == LoweredBy::Backend { predict } else { decide };
    // The backend goes on with an instruction that is wrong, so a new fault is a change too.
    let code = |decision: &Decision| {
        let fault = |step: &Decision| step.fault.filter(|_| lowered_by == LoweredBy::Backend);
        let steps =
            decision.chain().map(|step| (step.rule.strategy, fault(step).map(|it| it.name)));
        steps.collect::<Vec<_>>()
    };
    let is_same_without = |withdrawn: &[Promise]| {
        let site = withdrawn.iter().fold(*site, |site, &promise| without(promise, site, processor));
        lower(&site, processor).is_ok_and(|new| code(&new) == code(decision))
    };
    let matters = |&promise: &Promise| {
        Promise::subsets(site).any(|others| {
            is_same_without(&others) && !is_same_without(&[&others[..], &[promise]].concat())
        })
    };
    let promises = Promise::ALL.iter().copied().filter(matters).map(assumption);
    promises.chain(decision.uses(Strategy::SKIPS).then_some(SKIP_UNCHANGED)).collect()
}

/// The options of the site that are on, whoever set them.
pub fn promises_made(site: &AtomicSite, processor: &Processor) -> impl Iterator<Item = Promise> {
    Promise::ALL.iter().copied().filter(|&promise| without(promise, *site, processor) != *site)
}

fn without(promise: Promise, site: AtomicSite, processor: &Processor) -> AtomicSite {
    match promise {
        Promise::NoFineGrainedMemory => AtomicSite { no_fine_grained_memory: false, ..site },
        Promise::NoRemoteMemory => AtomicSite { no_remote_memory: false, ..site },
        Promise::IgnoreNans => AtomicSite { ignore_nans: false, ..site },
        Promise::Packed => AtomicSite { packed: false, ..site },
        Promise::IgnoreDenormalMode => {
            let by_default = processor.arch.target().assumes(promise);
            let keep_denormals = site.keep_denormals || (by_default && site.op.is_float());
            AtomicSite { ignore_denormal_mode: false, keep_denormals, ..site }
        }
    }
}

/// What a promise says.
pub fn assumption(promise: Promise) -> Assumption {
    let meaning = match promise {
        Promise::NoFineGrainedMemory => "the address is never in a fine-grained allocation",
        Promise::NoRemoteMemory => "the address is never host or peer-device memory",
        Promise::IgnoreDenormalMode => "denormal values may be flushed to zero",
        Promise::IgnoreNans => "no cell or operand is NaN, and either zero will do",
        Promise::Packed => {
            "a 16-bit float's word holds another that is no NaN and is only updated atomically, and a vector need be atomic for each element only"
        }
    };
    Assumption { option: promise.name(), meaning }
}
