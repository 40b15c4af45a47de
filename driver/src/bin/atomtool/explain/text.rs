//! The report for a terminal, and the wording that the other formats share.

use std::collections::BTreeMap;

use annotate_snippets::renderer::{AnsiColor, Style};
use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};
use atomcc_codegen::record::{self, Atomic, Hint, Place, PromiseMade, Setting};

use super::headline::{finding_headline, headline, hint_headline, noun};
use super::report::Report;
use super::sources::visible;

/// How many atomics the summary names.
const COSTLIEST: usize = 10;

/// A label and its text.
type Note = (&'static str, String);

pub fn render(report: &Report, coloured: bool) -> String {
    let renderer = if coloured { Renderer::styled() } else { Renderer::plain() };
    let mut text = String::new();
    let mut show = |warns, title: String, at: &Place, notes: Vec<Note>| {
        let level = if warns { Level::WARNING } else { Level::NOTE };
        let (file, title) = (visible(&at.file), level.primary_title(visible(&title)));
        let group: Group = match report.sources.around(at) {
            Some((before, after)) => {
                let word =
                    after.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(after.len());
                let mark = AnnotationKind::Primary.span(before.len()..before.len() + word);
                let snippet = Snippet::source(before + &after).line_start(at.line as usize);
                title.element(snippet.path(file).annotation(mark))
            }
            None => title.element(Origin::path(file).line(at.line as usize)),
        };
        let notes =
            notes.iter().map(|(label, note)| Level::NOTE.with_name(*label).message(visible(note)));
        text += &(renderer.render(&[group.elements(notes)]) + "\n\n");
    };
    for atomic in &report.atomics {
        show(atomic.has_cas_loop(), headline(atomic), &atomic.place, notes(atomic));
        for finding in &atomic.findings {
            show(true, finding_headline(finding), &atomic.place, Vec::new());
        }
    }
    for hint in &report.hints {
        show(!hint.applied, hint_headline(hint), &hint.place, vec![("why", hint.reason.clone())]);
    }
    text += &summary(report);
    if report.atomics.len() > 1 {
        let row = |atomic @ Atomic { place: at, op, ty, heat, .. }: &Atomic| {
            let words = [place(at), format!("{op} {ty}"), at.target.clone(), heat.clone()];
            let mut cells: Vec<_> = words.into_iter().map(Cell::plain).collect();
            cells.insert(3, Cell::of(&[atomic]));
            cells
        };
        let rows: Vec<_> = report.costliest_first().into_iter().take(COSTLIEST).map(row).collect();
        text += "\nCostliest first, by cycles and heat:\n";
        text += &table(&rows, coloured);
    }
    text
}

/// One row for each atomic and each hint, and one column for each processor.
pub fn render_comparison(report: &Report, coloured: bool) -> String {
    let header = ["", ""].into_iter().chain(report.targets.iter().map(String::as_str));
    let mut rows = vec![header.map(|title| Cell::plain(title.into())).collect::<Vec<_>>()];
    let mut advice = String::new();
    for outcomes in report.rows() {
        let Atomic { place: at, op, ty, .. } = &outcomes[0];
        let on = |target: &String| {
            outcomes.iter().filter(|it| it.place.target == *target).collect::<Vec<_>>()
        };
        let cells = report.targets.iter().map(|target: &String| Cell::of(&on(target)));
        rows.push(
            [place(at), format!("{op} {ty}")].map(Cell::plain).into_iter().chain(cells).collect(),
        );
        for outcome in outcomes {
            let target = &outcome.place.target;
            let texts = outcome.findings.iter().map(finding_headline).chain(suggestion(outcome));
            let lines = texts.map(|text| format!("{} on {target}: {text}", place(at)));
            advice.extend(lines.map(|line| visible(&line) + "\n"));
        }
    }
    let mut hints: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for hint @ Hint { place: at, key, value, .. } in &report.hints {
        hints.entry((&at.file, at.line, at.column, key, value)).or_default().push(hint);
    }
    for ((.., key, value), fates) in hints {
        let cell = |target: &String| {
            let fate = fates.iter().find(|hint| hint.place.target == *target);
            Cell::plain(
                fate.map_or("-", |hint| if hint.applied { "applied" } else { "dropped" }).into(),
            )
        };
        let name = [place(&fates[0].place), format!("{key}({value})")].map(Cell::plain);
        rows.push(name.into_iter().chain(report.targets.iter().map(cell)).collect());
    }
    let legend = "\nEach figure is a cost in cycles. * rests on a promise.\n";
    table(&rows, coloured) + legend + if advice.is_empty() { "" } else { "\n" } + &advice
}

pub fn place(place: &Place) -> String {
    format!("{}:{}", place.file, place.line)
}

/// All that there is to say of an atomic, beneath its headline.
pub fn notes(atomic: &Atomic) -> Vec<Note> {
    let Atomic { place, cost, heat, .. } = atomic;
    let through = place.wrapper.as_ref().map_or(String::new(), |name| format!(", through {name}"));
    let mut notes = vec![
        ("why", atomic.reason.clone()),
        (
            "cost",
            format!(
                "{}, {heat}, in {}{through}",
                count(usize::from(*cost), "cycle"),
                place.function
            ),
        ),
    ];
    notes.extend(
        atomic.options.iter().map(|set| ("option", format!("{}, {}", set.spelling(), origin(set)))),
    );
    notes.extend(atomic.rests_on.iter().map(|made| ("rests on", promise(made))));
    notes.extend(suggestion(atomic).map(|text| ("help", text)));
    let promises = atomic.suggested.iter().flat_map(|gain| &gain.promises);
    notes.extend(promises.map(|made| ("you promise", made.meaning.clone())));
    notes
}

pub fn origin(setting: &Setting) -> String {
    let at = setting.file.iter().zip(setting.line).map(|(file, line)| format!(" at {file}:{line}"));
    let whose = if setting.from_caller { "the caller's" } else { "the" };
    match setting.origin {
        record::Origin::TargetDefault => "the target's default".into(),
        record::Origin::CommandLine => "from the command line".into(),
        record::Origin::Attribute => format!("from {whose} attribute{}", String::from_iter(at)),
        record::Origin::Pragma => format!("from {whose} pragma{}", String::from_iter(at)),
        record::Origin::Wrapper => "from a wrapper on the way".into(),
        record::Origin::Metadata => "from the instruction's metadata".into(),
    }
}

fn promise(PromiseMade { option, meaning }: &PromiseMade) -> String {
    format!("{option}: {meaning}")
}

fn suggestion(atomic: &Atomic) -> Option<String> {
    let (options, gain) = (atomic.suggestion.as_ref()?, atomic.suggested.as_ref()?);
    let cost = count(usize::from(gain.cost), "cycle");
    Some(format!("`#pragma clang atomic {options}` makes it {} of {cost}", noun(gain.lowering)))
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
    let findings = report.atomics.iter().map(|atomic| atomic.findings.len()).sum();
    if findings > 0 {
        text += &format!(". {}", count(findings, "finding"));
    }
    if !report.hints.is_empty() {
        let dropped = report.hints.iter().filter(|hint| !hint.applied).count();
        text += &format!(". {}, {dropped} dropped", count(report.hints.len(), "cache hint"));
    }
    text + ".\n"
}

fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

struct Cell {
    text: String,
    style: Style,
}

impl Cell {
    fn plain(text: String) -> Self {
        Self { text: visible(&text), style: Style::new() }
    }

    fn of(outcomes: &[&Atomic]) -> Self {
        let word = |atomic: &&Atomic| {
            format!(
                "{}{} {}",
                atomic.lowering.name(),
                if atomic.rests_on.is_empty() { "" } else { "*" },
                atomic.cost
            )
        };
        let mut words: Vec<_> = outcomes.iter().map(word).collect();
        words.dedup();
        let colour = if outcomes.iter().any(|it| it.has_cas_loop()) {
            AnsiColor::Yellow
        } else {
            AnsiColor::Green
        };
        if words.is_empty() {
            Self::plain("-".into())
        } else {
            Self { text: words.join(", "), style: colour.on_default() }
        }
    }
}

fn table(rows: &[Vec<Cell>], coloured: bool) -> String {
    let length = |cell: &Cell| cell.text.chars().count();
    let widest =
        |column| rows.iter().map(|row: &Vec<Cell>| length(&row[column])).max().unwrap_or(0);
    let widths: Vec<_> = (0..rows.first().map_or(0, Vec::len)).map(widest).collect();
    let line = |row: &Vec<Cell>| {
        let cells = row.iter().zip(&widths).map(|(cell, width)| {
            let style = if coloured { cell.style } else { Style::new() };
            format!("{style}{}{style:#}{}  ", cell.text, " ".repeat(width - length(cell)))
        });
        cells.collect::<String>().trim_end().to_owned() + "\n"
    };
    rows.iter().map(line).collect()
}
