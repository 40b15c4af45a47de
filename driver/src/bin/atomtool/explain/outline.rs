//! The report as the gate, SARIF and the HTML page take it.

use atomcc_codegen::record::{Atomic, Hint, Ir, Unread};
use serde_json::json;

use super::report::Report;
use super::wording::{self, headline, hint_headline, unread_headline};
use crate::reporting::{Cost, Entry, Kind, Listing, Outline, Tool};

pub fn of(report: &Report) -> Outline {
    let atomics = report.atomics.iter().chain(&report.accesses).map(atomic);
    let others = report.unread.iter().map(unread).chain(report.hints.iter().map(hint));
    Outline {
        tool: Tool::Explain,
        targets: report.targets.clone(),
        entries: atomics.chain(others).collect(),
        failures: report.failures.clone(),
        notices: Vec::new(),
    }
}

pub fn kind_of(atomic: &Atomic) -> Option<Kind> {
    Kind::of_lowering(atomic.applied_as.unwrap_or(atomic.lowering).name())
}

fn atomic(atomic: &Atomic) -> Entry {
    Entry {
        place: atomic.place.clone(),
        op: atomic.op.clone(),
        subject: wording::subject(atomic),
        outcome: atomic.lowering.name().into(),
        kind: kind_of(atomic),
        rests_on_promise: !atomic.rests_on.is_empty(),
        findings: atomic.findings.clone(),
        headline: headline(atomic),
        notes: wording::notes(atomic),
        cost: Some(Cost {
            cycles: atomic.cost,
            is_estimate: atomic.cost_is_estimate,
            weight: atomic.weight(),
        }),
        suggestion: atomic.suggestion.clone(),
        listings: atomic.ir.iter().flat_map(listings).collect(),
        record: json!(atomic),
    }
}

fn listings(Ir { before, after }: &Ir) -> [Listing; 2] {
    let remark = if after.is_none() { "The same: LLVM's backend does the rest." } else { "" };
    let code = after.clone().unwrap_or_default();
    [
        Listing { title: "IR before", code: before.clone(), ..Listing::default() },
        Listing { title: "IR after", code, remark: remark.into() },
    ]
}

fn unread(unread: &Unread) -> Entry {
    Entry {
        place: unread.place.clone(),
        subject: "code".into(),
        outcome: "unread".into(),
        kind: Some(Kind::Unread),
        headline: unread_headline(unread),
        notes: vec![("why", unread.reason.clone())],
        record: json!(unread),
        ..Entry::default()
    }
}

fn hint(hint: &Hint) -> Entry {
    Entry {
        place: hint.place.clone(),
        subject: format!("{}({})", hint.key, hint.value),
        outcome: format!("hint-{}", wording::fate(hint)),
        headline: hint_headline(hint),
        notes: vec![("why", hint.reason.clone())],
        record: json!(hint),
        ..Entry::default()
    }
}
