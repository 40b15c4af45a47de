//! The report as a page: the sites, their source coloured by cost, and their cache lines.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use super::report::{self, Report, Row};
use super::sharing::Touch;
use super::site::{Profile, Run};
use super::summary::{self, COLUMNS};
use super::wording::roughly;
use crate::reporting::page::{Page, excerpt};
use crate::reporting::{Sources, short_name};

/// How many lines are shown on each side of one that the report names.
const CONTEXT: u32 = 12;
/// How many threads are drawn for one cache line.
const THREADS: usize = 8;

pub fn render(report: &Report, profile: &Profile) -> String {
    let sources = Sources::default();
    let mut named = BTreeMap::<_, BTreeSet<_>>::new();
    for row in &report.sites {
        let block = row.block.iter().map(|block| (&block.file, block.line));
        for (file, line) in block.chain([(&row.file, row.line)]).filter(|&(_, line)| line > 0) {
            named.entry(file).or_default().insert(line);
        }
    }
    let mut data = json!({
        "overview": summary::overview(report),
        "notices": report.notices,
        "columns": COLUMNS,
    });
    data["files"] = named.iter().map(|(file, at)| excerpt(&sources, file, at, CONTEXT)).collect();
    data["sites"] = report.sites.iter().map(|row| site(row, report, profile)).collect();
    let (body, style) = (include_str!("page/profile.html"), include_str!("page/profile.css"));
    Page { tool: "profile", body, style, script: include_str!("page/profile.js") }.render(&data)
}

fn site(row: &Row, report: &Report, profile: &Profile) -> Value {
    let visit = profile.sites[row.index].typical();
    let mut lines: Vec<_> = visit.verdict.lines.iter().collect();
    lines.sort_by_key(|touches| touches[0].address);
    let lines = lines.into_iter().map(|it| line(it, &profile.runs[visit.run], profile));
    json!({
        "id": row.index,
        "file": row.file,
        "line": row.line,
        "function": short_name(&row.function),
        "share": row.share,
        "sharing": row.sharing,
        "advised": row.suggestion.is_some(),
        "figures": summary::figures(row),
        "headline": summary::headline(row),
        "notes": summary::notes(row, report),
        "pragma": summary::pragma(row),
        "block": row.block,
        "lines": lines.collect::<Vec<_>>(),
        "allLines": visit.footprint.map(|footprint| roughly(footprint.lines)),
    })
}

/// A cache line, with its busiest threads.
fn line(touches: &[Touch], run: &Run, profile: &Profile) -> Value {
    let updates = |own: &[Touch]| own.iter().map(|touch| touch.updates).sum::<f64>();
    let mut threads: Vec<_> = touches.chunk_by(|one, next| one.thread == next.thread).collect();
    threads.sort_by(|one, other| updates(other).total_cmp(&updates(one)));
    let more = threads.split_off(threads.len().min(THREADS)).len();
    threads.sort_by_key(|own| own[0].thread);

    let touch = |touch: &Touch| {
        json!({
            "site": touch.site,
            "start": touch.offsets().start,
            "end": touch.offsets().end,
            "updates": roughly(touch.updates),
            "variable": summary::variable(&report::neighbour(profile, run, touch)),
        })
    };
    let thread = |own: &&[Touch]| json!({"number": own[0].thread, "touches": own.iter().map(touch).collect::<Vec<_>>()});
    let start = touches[0].address - touches[0].offsets().start as u64;
    json!({
        "address": format!("{start:#x}"),
        "threads": threads.iter().map(thread).collect::<Vec<_>>(),
        "more": more,
    })
}
