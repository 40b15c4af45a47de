//! The report as one page that needs nothing else. Its script builds the page from the data, and
//! only ever sets text.

use std::collections::{BTreeMap, BTreeSet};

use atomcc_codegen::record::Place;
use serde_json::json;

use super::headline::{headline, hint_headline, noun};
use super::report::Report;
use super::text;

/// How many lines are shown on each side of one that the report names.
const CONTEXT: u32 = 4;

pub fn render(report: &Report) -> String {
    let mut data = report.to_json();
    for (index, atomic) in report.atomics.iter().enumerate() {
        let shown = &mut data["atomics"][index];
        shown["headline"] = json!(headline(atomic));
        shown["origins"] = json!(atomic.options.iter().map(text::origin).collect::<Vec<_>>());
        shown["gain"] = json!(atomic.suggested.as_ref().map(|gain| noun(gain.lowering)));
    }
    for (index, hint) in report.hints.iter().enumerate() {
        data["hints"][index]["headline"] = json!(hint_headline(hint));
    }
    let files = named_lines(report).into_iter().map(|(file, named)| {
        let near = named
            .iter()
            .flat_map(|line| line.saturating_sub(CONTEXT).max(1)..=line.saturating_add(CONTEXT));
        let lines = near.collect::<BTreeSet<_>>().into_iter().filter_map(|number| {
            let text = report.sources.line(file, number);
            (text.is_some() || named.contains(&number)).then(|| json!([number, text]))
        });
        json!({"name": file, "lines": lines.collect::<Vec<_>>()})
    });
    data["files"] = files.collect();

    // With no `<` in it, the data can neither end its element nor open a comment.
    let data = data.to_string().replace('<', "\\u003c");
    format!(
        include_str!("page/page.html"),
        style = include_str!("page/page.css"),
        script = include_str!("page/page.js"),
        data = data,
    )
}

fn named_lines(report: &Report) -> BTreeMap<&str, BTreeSet<u32>> {
    let places =
        report.atomics.iter().map(|it| &it.place).chain(report.hints.iter().map(|it| &it.place));
    let mut named: BTreeMap<_, BTreeSet<_>> = BTreeMap::new();
    for Place { file, line, .. } in places {
        named.entry(file.as_str()).or_default().insert(*line);
    }
    for setting in report.atomics.iter().flat_map(|atomic| &atomic.options) {
        if let Some(lines) = setting.file.as_deref().and_then(|file| named.get_mut(file)) {
            lines.extend(setting.line);
        }
    }
    named
}
