//! The report for a terminal.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use annotate_snippets::Level;
use atomcc_codegen::record::{Atomic, Callee, Place};

use super::cell::{self, LEGEND, lowering_and_cost};
use super::outline::kind_of;
use super::report::{Report, alike, costliest_first};
use super::wording::{self, finding_headline, headline, hint_headline, unread_headline};
use crate::reporting::table::{self, Cell};
use crate::reporting::{Note, Snippets, count, function_name, position, short_name};

/// How many entries a table of the summary names.
const COSTLIEST: usize = 10;

/// How many calls of a chain are shown.
const CALLS: usize = 4;

struct Writer {
    snippets: Snippets,
    text: String,
}

pub fn render(report: &Report, coloured: bool) -> String {
    let mut writer = Writer { snippets: Snippets::new(coloured), text: String::new() };
    // Accesses are many, and most are as cheap as they look.
    let is_notable = |access: &Atomic| {
        kind_of(access).is_some() || !access.findings.is_empty() || access.suggestion.is_some()
    };
    let accesses = alike(&report.accesses).filter(|same| is_notable(&same[0]));
    alike(&report.atomics).chain(accesses).for_each(|same| writer.show_atomic(same));
    let is_same_line = |one: &Place, other: &Place| {
        (position(one), one.column, &one.target) == (position(other), other.column, &other.target)
    };
    for same in
        report.unread.chunk_by(|a, b| is_same_line(&a.place, &b.place) && a.reason == b.reason)
    {
        let mut notes = vec![("why", same[0].reason.clone())];
        notes.extend(whereabouts(&same.iter().map(|it| &it.place).collect::<Vec<_>>()));
        writer.show(true, &unread_headline(&same[0]), &same[0].place, &notes);
    }
    for hint in &report.hints {
        let notes = [("why", hint.reason.clone())];
        writer.show(!hint.applied, &hint_headline(hint), &hint.place, &notes);
    }

    let mut tables = String::new();
    if report.atomics.len() > 1 {
        tables += &costliest("Costliest first, by cycles and heat", &report.atomics, coloured);
    }
    if !report.accesses.is_empty() {
        let title = "Loads, stores, fences and lone compare-exchanges, costliest first";
        tables += &costliest(title, &report.accesses, coloured);
    }
    let legend = if tables.is_empty() { String::new() } else { format!("\n{LEGEND}") };
    writer.text + &summary(report) + &tables + &legend
}

impl Writer {
    /// Shows the first of some entries that read alike.
    fn show_atomic(&mut self, same: &[Atomic]) {
        let atomic = &same[0];
        let mut notes = wording::notes(atomic);
        let after_cost = notes.iter().position(|note| note.0 == "cost").map_or(0, |at| at + 1);
        let places: Vec<_> = same.iter().map(|it| &it.place).collect();
        notes.splice(after_cost..after_cost, whereabouts(&places));
        self.show(atomic.has_cas_loop(), &headline(atomic), &atomic.place, &notes);
        for finding in &atomic.findings {
            self.show(true, &finding_headline(finding), &atomic.place, &[]);
        }
    }

    fn show(&mut self, warns: bool, title: &str, at: &Place, notes: &[Note]) {
        let level = if warns { Level::WARNING } else { Level::NOTE };
        self.text += &(self.snippets.render(level, title, at, notes) + "\n\n");
    }
}

/// The chain of the first of these places, and how many more there are.
fn whereabouts(places: &[&Place]) -> Vec<Note> {
    let call = |Callee { function, file, line, .. }: &Callee| {
        let file = Path::new(file).file_name().unwrap_or_default().display();
        let at = if *line == 0 { String::new() } else { format!(" at {file}:{line}") };
        ("through", short_name(function) + &at)
    };
    let mut notes: Vec<_> = places[0].chain.iter().map(call).collect();
    if notes.len() > CALLS {
        let middle = CALLS - 2..notes.len() - 1;
        notes.splice(middle.clone(), [("through", format!("{} more calls", middle.len()))]);
    }
    if places.len() > 1 {
        let functions: BTreeSet<_> = places.iter().map(|place| function_name(place)).collect();
        let others = match functions.len() - 1 {
            0 => format!("{} more beneath this call", places.len() - 1),
            more => format!("{} more, in {}", places.len() - 1, count(more, "other function")),
        };
        notes.push(("alike", others));
    }
    notes
}

fn costliest(title: &str, atomics: &[Atomic], coloured: bool) -> String {
    let sorted = costliest_first(alike(atomics).map(|same| costliest_first(same.iter())[0]));
    let row = |&atomic: &&Atomic| {
        let at = &atomic.place;
        let what = [position(at), wording::subject(atomic), at.target.clone()].map(Cell::plain);
        let how = [atomic.heat.clone(), wording::semantics(atomic).unwrap_or_default()];
        let outcome = cell::of(&[atomic], lowering_and_cost);
        what.into_iter().chain([outcome]).chain(how.map(Cell::plain)).collect()
    };
    let rows: Vec<_> = sorted.iter().take(COSTLIEST).map(row).collect();
    let rest = match sorted.len() - rows.len() {
        0 => String::new(),
        more => format!("and {more} more, which --format json and --format html list\n"),
    };
    format!("\n{title}:\n{}{rest}", table::render(&rows, coloured))
}

fn summary(report: &Report) -> String {
    let mut kinds = BTreeMap::new();
    report.atomics.iter().for_each(|atomic| *kinds.entry(atomic.lowering).or_insert(0) += 1);
    let kinds: Vec<_> =
        kinds.iter().map(|(kind, number)| format!("{number} {}", kind.name())).collect();
    let mut text = count(report.atomics.len(), "atomic");
    if !kinds.is_empty() {
        let promised = report.atomics.iter().filter(|atomic| !atomic.rests_on.is_empty()).count();
        text += &format!(": {}; {promised} resting on a promise", kinds.join(", "));
    }
    match report.accesses.len() {
        0 => {}
        1 => text += ". 1 other access",
        number => text += &format!(". {number} other accesses"),
    }
    if !report.unread.is_empty() {
        text += &format!(". {} unread", report.unread.len());
    }
    let findings = report.atomics.iter().chain(&report.accesses).map(|it| it.findings.len()).sum();
    if findings > 0 {
        text += &format!(". {}", count(findings, "finding"));
    }
    if !report.hints.is_empty() {
        let dropped = report.hints.iter().filter(|hint| !hint.applied).count();
        text += &format!(". {}, {dropped} dropped", count(report.hints.len(), "cache hint"));
    }
    text + ".\n"
}
