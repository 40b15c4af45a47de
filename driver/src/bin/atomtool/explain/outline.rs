//! The report as the gate, SARIF and the HTML page take it.

use std::collections::{BTreeMap, BTreeSet};

use atomcc_codegen::record::{Atomic, Hint, Ir, Unread};
use serde_json::json;

use super::report::Report;
use super::wording::{self, headline, hint_headline, unread_headline};
use crate::reporting::{Cost, Entry, Kind, Listing, Outline, Tool, count};

pub fn of(report: &Report) -> Outline {
    let atomics =
        report.atomics.iter().chain(&report.accesses).zip(&report.machine_code).map(atomic);
    let others = report.unread.iter().map(unread).chain(report.hints.iter().map(hint));
    Outline {
        tool: Tool::Explain,
        targets: report.targets.clone(),
        entries: atomics.chain(others).collect(),
        failures: report.failures.clone(),
        notices: notices(report),
    }
}

/// How the report differs from the build that the database describes.
fn notices(report: &Report) -> Vec<String> {
    let list = |words: &BTreeSet<String>, gap| Vec::from_iter(words.clone()).join(gap);
    let mut notices = Vec::new();
    if !report.other_compilers.is_empty() {
        notices.push(format!(
            "this is what atomcc makes of the entries for {}; `atomtool audit` reads what those make",
            list(&report.other_compilers, ", ")
        ));
    }
    if !report.set_aside.is_empty() {
        let flags = count(report.set_aside.len(), "flag");
        notices.push(format!("set aside {flags}: {}", list(&report.set_aside, " ")));
    }
    if !report.skipped.is_empty() {
        let mut reasons = BTreeMap::<_, usize>::new();
        report.skipped.iter().for_each(|it| *reasons.entry(it.reason).or_default() += 1);
        let reasons: Vec<_> = reasons.iter().map(|(why, n)| format!("{n} {why}")).collect();
        let files = count(report.skipped.len(), "file");
        notices.push(format!("skipped {files}: {}", reasons.join(", ")));
    }
    notices
}

pub fn kind_of(atomic: &Atomic) -> Option<Kind> {
    Kind::of_lowering(atomic.applied_as.unwrap_or(atomic.lowering).name())
}

fn atomic((atomic, machine_code): (&Atomic, &Option<Listing>)) -> Entry {
    Entry {
        place: atomic.place.clone(),
        op: atomic.op.clone(),
        subject: wording::subject(atomic),
        outcome: atomic.lowering.name().into(),
        kind: kind_of(atomic),
        rests_on_promise: !atomic.rests_on.is_empty(),
        retries_library_call: atomic.retries_library_call,
        findings: atomic.findings.clone(),
        headline: headline(atomic),
        notes: wording::notes(atomic),
        cost: Some(Cost {
            cycles: atomic.cost,
            is_estimate: atomic.cost_is_estimate,
            weight: atomic.weight(),
        }),
        suggestion: atomic.suggestion.clone(),
        listings: atomic.ir.iter().flat_map(listings).chain(machine_code.clone()).collect(),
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
