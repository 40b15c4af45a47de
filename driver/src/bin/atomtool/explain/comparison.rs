//! `--compare` for a terminal: one row for each entry of the source, one column for each processor.

use std::collections::BTreeMap;

use atomcc_codegen::record::{Atomic, Place};

use super::cell::{self, LEGEND, lowering_and_cost};
use super::report::{Report, rows};
use super::wording::{fate, finding_headline, subject, suggestion};
use crate::reporting::table::{self, Cell};
use crate::reporting::{position, visible};

pub fn render(report: &Report, coloured: bool) -> String {
    let header = ["", ""].into_iter().chain(report.targets.iter().map(String::as_str));
    let mut grid = vec![header.map(|title| Cell::plain(title.into())).collect::<Vec<_>>()];
    let mut add_row = |at: &Place, subject: String, cell: &dyn Fn(&str) -> Cell| {
        let name = [position(at), subject].map(Cell::plain);
        grid.push(name.into_iter().chain(report.targets.iter().map(|it| cell(it))).collect());
    };
    let mut advice = Vec::new();
    for outcomes in rows(&report.atomics).chain(rows(&report.accesses)) {
        add_row(&outcomes[0].place, subject(&outcomes[0]), &|target| {
            cell(&outcomes.iter().filter(|it| it.place.target == target).collect::<Vec<_>>())
        });
        let mut common = outcomes[0].findings.clone();
        common.retain(|one| {
            outcomes.len() > 1 && outcomes.iter().all(|it| it.findings.contains(one))
        });
        let once =
            |finding| format!("{}: {}", position(&outcomes[0].place), finding_headline(finding));
        advice.extend(common.iter().map(|finding| visible(&once(finding)) + "\n"));
        for outcome in outcomes {
            let own = outcome.findings.iter().filter(|finding| !common.contains(finding));
            let texts = own.map(finding_headline).chain(suggestion(outcome));
            advice.extend(texts.map(|text| advice_line(&outcome.place, &text)));
        }
    }
    advice.extend(report.unread.iter().map(|it| advice_line(&it.place, &it.reason)));

    let unread = report.unread.iter().map(|it| (&it.place, "code".into(), "unread"));
    let hints =
        report.hints.iter().map(|it| (&it.place, format!("{}({})", it.key, it.value), fate(it)));
    let mut others: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for (at, subject, fate) in unread.chain(hints) {
        others.entry((&at.file, at.line, at.column, subject)).or_default().push((at, fate));
    }
    for ((.., subject), fates) in others {
        add_row(fates[0].0, subject, &|target| {
            let there = fates.iter().filter(|(at, _)| at.target == target);
            // Of a hint's fates in a template's instances, `dropped` is the one to know.
            Cell::plain(there.map(|&(_, fate)| fate).max().unwrap_or("-").into())
        });
    }
    advice.dedup();
    let gap = if advice.is_empty() { "" } else { "\n" };
    format!("{}\n{LEGEND}{gap}{}", table::render(&grid, coloured), advice.concat())
}

/// It names an ordering other than `relaxed`, and the memory where that tells outcomes apart.
fn cell(outcomes: &[&Atomic]) -> Cell {
    let spaces_differ = outcomes.iter().any(|it| it.space != outcomes[0].space);
    cell::of(outcomes, |atomic| {
        let ordering = atomic.ordering.as_deref().filter(|&it| it != "relaxed");
        let scope = ordering.and(atomic.scope.as_deref()).filter(|&it| it != "system");
        let space = atomic.space.as_deref().filter(|_| spaces_differ);
        let details = [ordering, scope, space].into_iter().flatten();
        details.fold(lowering_and_cost(atomic), |text, detail| text + " " + detail)
    })
}

fn advice_line(at: &Place, text: &str) -> String {
    visible(&format!("{} on {}: {text}", position(at), at.target)) + "\n"
}
