//! An outline as one page.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use super::entry::{Entry, Outline, function_name};
use super::function::short_name;
use super::page::{Page, excerpt};
use super::sources::Sources;

/// How many lines are shown on each side of one that the report names.
const CONTEXT: u32 = 4;

pub fn render(outline: &Outline) -> String {
    let sources = Sources::default();
    let files = named_lines(outline).into_iter();
    let mut data = json!({
        "targets": outline.targets,
        "failures": outline.failures,
        "notices": outline.notices,
    });
    data["files"] = files.map(|(file, named)| excerpt(&sources, file, &named, CONTEXT)).collect();
    data["entries"] = outline.entries.iter().map(|it| entry(it, &sources)).collect();

    let tool = outline.tool.name();
    let body = &format!(include_str!("page/outline.html"), tool = tool);
    Page { tool, body, style: "", script: include_str!("page/outline.js") }.render(&data)
}

fn entry(entry: &Entry, sources: &Sources) -> Value {
    let at = &entry.place;
    let chain = at.chain.iter().map(|callee| {
        let text = sources.line(&callee.file, callee.line);
        json!({
            "function": short_name(&callee.function),
            "file": callee.file,
            "line": callee.line,
            "text": text.as_deref().map(str::trim),
        })
    });
    json!({
        "file": at.file,
        "line": at.line,
        "column": at.column,
        "function": function_name(at),
        "target": at.target,
        "chain": chain.collect::<Vec<_>>(),
        "subject": entry.subject,
        "outcome": entry.outcome,
        "promised": entry.rests_on_promise,
        "findings": entry.findings,
        "headline": entry.headline,
        "notes": entry.notes,
        "cost": entry.cost,
        "suggestion": entry.suggestion,
        "listings": entry.listings,
    })
}

/// The lines of the entries, and of the pragmas in their files that set their options.
fn named_lines(outline: &Outline) -> BTreeMap<&str, BTreeSet<u32>> {
    let mut named: BTreeMap<_, BTreeSet<_>> = BTreeMap::new();
    for Entry { place, record, .. } in outline.entries.iter().filter(|it| it.place.line > 0) {
        let options = record["options"].as_array().into_iter().flatten();
        let own = options.filter(|option| option["file"] == place.file);
        let pragmas = own.filter_map(|option| u32::try_from(option["line"].as_u64()?).ok());
        named.entry(place.file.as_str()).or_default().extend(pragmas.chain([place.line]));
    }
    named
}
