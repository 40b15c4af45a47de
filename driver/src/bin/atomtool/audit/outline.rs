//! An audit in the terms of the gate, SARIF and the HTML page.

use atomcc_audit::{Frame, Lowering, Report, Site, Unread};
use atomcc_codegen::record::{Callee, Place};

use super::wording::headline;
use crate::reporting::{Entry, Failure, Kind, Listing, Outline, Tool};

pub fn of(report: &Report, failures: Vec<Failure>) -> Outline {
    let has_failed = |unread: &&Unread| failures.iter().any(|it| it.file == unread.object);
    let unread = report.unread.iter().filter(|it| !has_failed(it)).map(unread);
    let entries: Vec<_> = report.sites.iter().map(site).chain(unread).collect();
    let mut targets = vec![];
    for Entry { place, .. } in &entries {
        if !targets.contains(&place.target) {
            targets.push(place.target.clone());
        }
    }
    let notice = |object| format!("{object} is stripped, so only exported functions have names");
    let notices = report.stripped.iter().map(notice).collect();
    Outline { tool: Tool::Audit, targets, entries, failures, notices }
}

fn site(site: &Site) -> Entry {
    let is_users = |it: &Frame| (Some(&it.file), it.line) == (site.file.as_ref(), site.line);
    let beneath = site.frames.iter().skip_while(|frame| !is_users(frame)).skip(1);
    let chain = beneath.map(|frame| Callee {
        function: frame.function.clone().unwrap_or_default(),
        file: frame.file.clone(),
        line: frame.line.unwrap_or(0),
        column: frame.column.unwrap_or(0),
    });
    let address = format!("{:#x} in {} of {}", site.address, site.section, site.object);
    let listing =
        Listing { title: "Machine code", code: site.listing.join("\n"), remark: "".into() };
    Entry {
        place: Place {
            file: site.file.clone().filter(|_| site.line.is_some()).unwrap_or(site.object.clone()),
            line: site.line.unwrap_or(0),
            column: site.column.unwrap_or(0),
            function: site.function.clone(),
            chain: chain.collect(),
            target: site.target.clone(),
            ..Place::default()
        },
        op: site.op.into(),
        subject: site.op.into(),
        outcome: site.lowering.name().into(),
        kind: Kind::of_lowering(site.lowering.name()),
        retries_library_call: site.lowering == Lowering::Cas && site.library_call.is_some(),
        headline: format!("{} in {}", headline(site), site.function),
        notes: vec![("at", address)],
        listings: vec![listing],
        record: serde_json::to_value(site).unwrap_or_default(),
        ..Entry::default()
    }
}

fn unread(unread: &Unread) -> Entry {
    let function = unread.function.as_ref().map(|function| format!(" in {function}"));
    Entry {
        place: Place {
            file: unread.object.clone(),
            function: unread.function.clone().unwrap_or_default(),
            target: unread.target.clone().unwrap_or_default(),
            ..Place::default()
        },
        subject: "code".into(),
        outcome: "unread".into(),
        kind: Some(Kind::Unread),
        headline: format!("unread{}: {}", function.unwrap_or_default(), unread.reason),
        record: serde_json::to_value(unread).unwrap_or_default(),
        ..Entry::default()
    }
}
