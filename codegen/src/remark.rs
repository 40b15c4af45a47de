//! Decisions in words.

use atomcc_pragma::Lowering;

use crate::cost::Heat;
use crate::decide::{Decision, Kind, Refusal, candidates, decide, suggest};
use crate::processor::Processor;
use crate::rules::Strategy;
use crate::site::{Order, Site, Space};

/// What an atomic that atomcc lowers became, and why.
pub fn lowered(site: &Site, decision: &Decision, processor: &Processor) -> String {
    let mut notes = notes(site, decision, processor);
    notes.extend(suggestion(site, decision, processor));
    format!("{} became {}: {}", subject(site), noun(decision.kind()), notes.join("; "))
}

/// Why an atomic is lowered as it is.
pub fn notes(site: &Site, decision: &Decision, processor: &Processor) -> Vec<String> {
    let mut notes = reasons(site, decision);
    notes.extend(wider_access(decision));
    notes.extend(why_not_skipped(site, decision, processor));
    notes.extend(why_no_backoff(site, decision, processor));
    if site.heat == Heat::Cold && differs_when_hot(site, decision, processor) {
        notes.push("this is the small form, for cold code or -Os".into());
    }
    notes
}

/// What LLVM will do with an atomic that is left to it.
pub fn left(site: &Site, prediction: &Result<Decision, Refusal>, processor: &Processor) -> String {
    let subject = subject(site);
    match prediction {
        Ok(decision) => {
            let mut notes = reasons(site, decision);
            notes.extend(wider_access(decision));
            notes.extend(suggestion(site, decision, processor));
            let noun = noun(decision.kind());
            format!("{subject} is left to LLVM, which makes it {noun}: {}", notes.join("; "))
        }
        Err(refusal) => format!("{subject} is left to LLVM, which cannot compile it: {}", {
            why_refused(site, refusal, processor)
        }),
    }
}

/// The error for an atomic that cannot be compiled.
pub fn refused(site: &Site, refusal: &Refusal, processor: &Processor) -> String {
    let (subject, why) = (subject(site), why_refused(site, refusal, processor));
    match refusal {
        Refusal::Invalid(_) => format!("cannot compile {subject}: {why}"),
        Refusal::NotNative(_) => format!("lowering(native) cannot be met for {subject}: {why}"),
    }
}

pub(crate) fn why_refused(site: &Site, refusal: &Refusal, processor: &Processor) -> String {
    match refusal {
        Refusal::Invalid(why) => (*why).into(),
        Refusal::NotNative(best) => {
            let mut notes = reasons(site, best);
            notes.extend(suggestion(site, best, processor));
            let needs = if best.kind() == Kind::Native { Kind::Cas } else { best.kind() };
            format!("it needs {}: {}", noun(needs), notes.join("; "))
        }
    }
}

fn subject(site: &Site) -> String {
    match site.space {
        Space::Generic => format!("atomic {} {}", site.op, site.ty),
        space => format!("atomic {} {} on {space} memory", site.op, site.ty),
    }
}

fn noun(kind: Kind) -> &'static str {
    match kind {
        Kind::Native => "a native instruction",
        Kind::LoadLinked => "an LL/SC loop",
        Kind::Cas => "a CAS loop",
        Kind::Libcall => "a library call",
        Kind::Plain => "a plain access",
    }
}

pub(crate) fn reasons(site: &Site, decision: &Decision) -> Vec<String> {
    let mut notes = Vec::new();
    if site.lowering == Lowering::Cas && decision.kind() == Kind::Cas {
        notes.push("lowering(cas) asks for one".into());
    }
    let reasons = decision.chain().map(|it| it.rule.reason).filter(|it| !it.is_empty());
    notes.extend(reasons.map(String::from));
    if let Some(fault) = decision.chain().find_map(|it| it.fault) {
        notes.push(format!("LLVM 22 {}", fault.text));
    }
    notes
}

fn wider_access(decision: &Decision) -> Option<String> {
    decision
        .uses(&[Strategy::MaskedCas, Strategy::MaskedLoadLinked, Strategy::Widen])
        .then(|| "the access is wider than the value: the aligned 4-byte word that holds it".into())
}

fn why_not_skipped(site: &Site, decision: &Decision, processor: &Processor) -> Option<String> {
    let skips = |it: &Decision| it.uses(&[Strategy::Skip, Strategy::SkippingCas]);
    if !site.skip_unchanged || skips(decision) {
        return None;
    }
    let why = match site {
        Site { volatile: true, .. } => "it is volatile",
        Site { order: Order::Ordered | Order::SeqCst, .. } => "it is not relaxed",
        _ if candidates(site, processor).iter().any(skips) => "a load first would not pay",
        _ => "it is not a minimum, maximum, and or or that a load can check",
    };
    Some(format!("skip_unchanged is not applied: {why}"))
}

fn why_no_backoff(site: &Site, decision: &Decision, processor: &Processor) -> Option<String> {
    let waits = |it: &Decision| it.uses(&[Strategy::Backoff]);
    if !site.backoff || decision.kind() != Kind::Cas || waits(decision) {
        return None;
    }
    let why = match site {
        Site { mergeable: true, .. } => "the backend merges the wavefront's updates instead",
        _ if candidates(site, processor).iter().any(waits) => "a longer loop would not pay",
        _ => "the processor has no instruction that waits",
    };
    Some(format!("backoff is not applied: {why}"))
}

fn differs_when_hot(site: &Site, decision: &Decision, processor: &Processor) -> bool {
    decide(&Site { heat: Heat::Hot, ..*site }, processor).is_ok_and(|it| !it.is_same_as(decision))
}

fn suggestion(site: &Site, decision: &Decision, processor: &Processor) -> Option<String> {
    if site.lowering == Lowering::Cas || decision.kind() == Kind::Plain {
        return None;
    }
    let promises: Vec<_> = suggest(site, processor).iter().map(|it| it.name()).collect();
    (!promises.is_empty()).then(|| format!("{} would remove the loop", promises.join(" ")))
}
