//! Decisions in words.

use atomcc_pragma::Lowering;

use super::access::predict_access;
use super::decide::{LoweredBy, Refusal, Ruling, candidates, decide, predict, suggest};
use super::decision::Decision;
use super::library;
use super::processor::Processor;
use super::rule::Strategy;
use crate::model::{AccessOp, AccessSite, AtomicSite, Heat, Kind, Op, Order, Promise, Space, Ty};

/// What an atomic becomes, and why.
pub fn remark(Ruling { site, processor, verdict, lowered_by }: Ruling) -> String {
    let subject = subject(site);
    let decision = match verdict {
        Ok(decision) => decision,
        Err(refusal) => {
            let why = why_refused(site, refusal, processor);
            return format!("{subject} is left to LLVM, which cannot compile it: {why}");
        }
    };
    let (verb, mut notes) = match lowered_by {
        LoweredBy::Backend if site.spelled_out => ("is", describe(site, decision, processor)),
        LoweredBy::Backend => {
            ("is left to LLVM, which makes it", describe(site, decision, processor))
        }
        LoweredBy::ThisPass | LoweredBy::Link => ("became", notes(site, decision, processor)),
    };
    notes.extend(suggestion(site, decision, processor));
    let later = if lowered_by == LoweredBy::Link { "; left for the link to lower" } else { "" };
    format!("{subject} {verb} {}: {}{later}", noun(decision.kind()), notes.join("; "))
}

/// Why an atomic is lowered as it is.
pub fn notes(site: &AtomicSite, decision: &Decision, processor: &Processor) -> Vec<String> {
    let mut notes = describe(site, decision, processor);
    if site.lowering == Lowering::Native && loops_on_shared_memory(site, processor) {
        notes.push("lowering(native) accepts it because it is native on global memory".into());
    }
    notes.extend(why_overruled(site, decision, processor));
    notes.extend(why_not_skipped(site, decision, processor));
    notes.extend(why_no_backoff(site, decision, processor));
    if site.heat == Heat::Cold && differs_when_hot(site, decision, processor) {
        notes.push("this is the small form, for cold code or -Os".into());
    }
    notes
}

/// The library call in each attempt of a CAS loop on the site's cell, if there is one.
pub fn call_in_loop(site: &AtomicSite, processor: &Processor) -> Option<String> {
    let attempt =
        predict_access(&AccessSite::like(AccessOp::CompareExchange, site), processor).ok()?;
    (attempt.kind == Kind::Libcall).then(|| format!("in each attempt, {}", attempt.reason))
}

/// The error for an atomic that cannot be compiled.
pub fn refused(site: &AtomicSite, refusal: &Refusal, processor: &Processor) -> String {
    let (subject, why) = (subject(site), why_refused(site, refusal, processor));
    match refusal {
        Refusal::Invalid(_) => format!("cannot compile {subject}: {why}"),
        Refusal::NotNative(_) => format!("lowering(native) cannot be met for {subject}: {why}"),
    }
}

/// Why an atomic cannot be compiled.
pub fn why_refused(site: &AtomicSite, refusal: &Refusal, processor: &Processor) -> String {
    match refusal {
        Refusal::Invalid(why) => (*why).into(),
        Refusal::NotNative(best) => {
            let mut notes = reasons(site, best);
            notes.extend(why_overruled(site, best, processor));
            notes.extend(suggestion(site, best, processor));
            let needs = if best.kind() == Kind::Native { Kind::Cas } else { best.kind() };
            format!("it needs {}: {}", noun(needs), notes.join("; "))
        }
    }
}

fn subject(site: &AtomicSite) -> String {
    match site.space {
        Space::Generic => format!("atomic {} {}", site.op, site.ty),
        space => format!("atomic {} {} on {space} memory", site.op, site.ty),
    }
}

pub(super) fn noun(kind: Kind) -> &'static str {
    match kind {
        Kind::Native => "a native instruction",
        Kind::LoadLinked => "an LL/SC loop",
        Kind::Cas => "a CAS loop",
        Kind::Libcall => "a library call",
        Kind::Plain => "a plain access",
    }
}

pub(super) fn reasons(site: &AtomicSite, decision: &Decision) -> Vec<String> {
    let mut notes = Vec::new();
    if site.lowering == Lowering::Cas && decision.kind() == Kind::Cas {
        notes.push("lowering(cas) asks for one".into());
    }
    let reasons = decision.chain().map(|step| step.rule.reason).filter(|text| !text.is_empty());
    notes.extend(reasons.map(String::from));
    // Assembly's own reason says what it keeps, and Clang may have had a way to keep that too.
    let fault = decision.chain().find_map(|step| step.fault);
    if let Some(fault) = fault.filter(|_| !decision.uses(&[Strategy::Assembly])) {
        notes.push(format!("LLVM 22 {}", fault.text));
    }
    notes
}

/// The rules' reasons, and what else the code does.
fn describe(site: &AtomicSite, decision: &Decision, processor: &Processor) -> Vec<String> {
    let mut notes = reasons(site, decision);
    notes.extend(wider_access(decision));
    notes.extend(decision.ordering(site, processor).note(processor));
    notes.extend(packed_alternative(site, decision));
    notes.extend(match decision.kind() {
        Kind::Cas => call_in_loop(site, processor),
        Kind::Libcall => how_to_inline(site, processor),
        _ => None,
    });
    notes
}

fn how_to_inline(site: &AtomicSite, processor: &Processor) -> Option<String> {
    library::cure(&AccessSite::like(AccessOp::Update, site), processor, |changed, processor| {
        let site = AtomicSite { misaligned: changed.misaligned, ..*site };
        predict(&site, processor).is_ok_and(|decision| decision.kind() != Kind::Libcall)
    })
}

/// The source has named the instruction, so no rule is asked about a better one.
fn packed_alternative(site: &AtomicSite, decision: &Decision) -> Option<String> {
    let pair = match (site.op, site.ty) {
        (Op::FAdd | Op::FSub, Ty::F16) => "__half2",
        (Op::FAdd | Op::FSub, Ty::BF16) => "__nv_bfloat162",
        _ => return None,
    };
    let helps =
        site.spelled_out && decision.uses(&[Strategy::AssemblerCas]) && site.space <= Space::Global;
    helps.then(|| {
        format!("on global memory, packed(on) or atomicAdd of a {pair} makes it one instruction")
    })
}

fn loops_on_shared_memory(site: &AtomicSite, processor: &Processor) -> bool {
    let shared = AtomicSite { space: Space::Shared, ..*site };
    site.space == Space::Generic
        && matches!(decide(&shared, processor), Err(Refusal::NotNative(best)) if best.uses(&[Strategy::AssemblerCas]))
}

fn wider_access(decision: &Decision) -> Option<String> {
    decision
        .uses(Strategy::MASKED)
        .then(|| "the access is wider than the value: the aligned 4-byte word that holds it".into())
}

fn why_not_skipped(
    site: &AtomicSite,
    decision: &Decision,
    processor: &Processor,
) -> Option<String> {
    let skips = |choice: &Decision| choice.uses(Strategy::SKIPS);
    if !site.skip_unchanged || skips(decision) {
        return None;
    }
    let why = match site {
        AtomicSite { volatile: true, .. } => "it is volatile",
        _ if site.order != Order::Relaxed => {
            "it is not relaxed; add 'ordering(relaxed)' if nothing relies on its ordering"
        }
        _ if candidates(site, processor).iter().any(skips) => "a load first would not pay",
        _ => "it is not a minimum, maximum, and or or that a load can check",
    };
    Some(format!("skip_unchanged is not applied: {why}"))
}

fn why_no_backoff(site: &AtomicSite, decision: &Decision, processor: &Processor) -> Option<String> {
    let waits = |choice: &Decision| choice.uses(&[Strategy::Backoff]);
    if !site.backoff || decision.kind() != Kind::Cas || waits(decision) {
        return None;
    }
    let why = match site {
        AtomicSite { mergeable: true, .. } => "the backend merges the wavefront's updates instead",
        _ if !decision.has_loop_in_ir() => "the assembler builds the loop",
        _ if candidates(site, processor).iter().any(waits) => "a longer loop would not pay",
        _ => "the processor has no instruction that waits",
    };
    Some(format!("backoff is not applied: {why}"))
}

fn differs_when_hot(site: &AtomicSite, decision: &Decision, processor: &Processor) -> bool {
    decide(&AtomicSite { heat: Heat::Hot, ..*site }, processor)
        .is_ok_and(|hot| !hot.is_same_as(decision))
}

/// The promises that would remove the loop.
fn wanted(site: &AtomicSite, decision: &Decision, processor: &Processor) -> Vec<Promise> {
    let is_settled = site.lowering == Lowering::Cas || decision.kind() == Kind::Plain;
    if is_settled { Vec::new() } else { suggest(site, processor) }
}

/// Why a promise that the user made on the command line does not help.
fn why_overruled(site: &AtomicSite, decision: &Decision, processor: &Processor) -> Option<String> {
    let lost = Promise::ALL.iter().filter(|&&promise| site.overruled.contains(promise));
    let names: Vec<_> = lost.map(|promise| promise.name().trim_end_matches("(on)")).collect();
    if names.is_empty() || wanted(site, decision, processor).is_empty() {
        return None;
    }
    let names = names.join(" and ");
    Some(match site.overruled.by_hip {
        true => format!(
            "a [[clang::atomic]] attribute in HIP's header overrides the command line's {names}, \
             unless -D__HIP_ATOMIC_BACKWARD_COMPAT=0 removes it"
        ),
        false => format!("a [[clang::atomic]] attribute overrides the command line's {names}"),
    })
}

fn suggestion(site: &AtomicSite, decision: &Decision, processor: &Processor) -> Option<String> {
    let promises = wanted(site, decision, processor);
    let options = promises.iter().map(|promise| promise.name()).collect::<Vec<_>>().join(" ");
    match promises.iter().any(|&promise| site.overruled.contains(promise)) {
        _ if promises.is_empty() => None,
        true => Some(format!("'#pragma clang atomic {options}' would remove the loop")),
        false => Some(format!("{options} would remove the loop")),
    }
}
