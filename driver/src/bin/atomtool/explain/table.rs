//! Columns of text for a terminal.

use annotate_snippets::renderer::{AnsiColor, Style};
use atomcc_codegen::record::Atomic;

use crate::reporting::visible;

pub struct Cell {
    text: String,
    style: Style,
}

impl Cell {
    pub fn plain(text: String) -> Self {
        Self { text: visible(&text), style: Style::new() }
    }

    /// Each different thing that `word` says of the outcomes.
    pub fn of(outcomes: &[&Atomic], word: impl Fn(&Atomic) -> String) -> Self {
        let mut words = Vec::new();
        for word in outcomes.iter().map(|atomic| word(atomic)) {
            if !words.contains(&word) {
                words.push(word);
            }
        }
        let has_loop = outcomes.iter().any(|it| it.has_cas_loop());
        let colour = if has_loop { AnsiColor::Yellow } else { AnsiColor::Green };
        if words.is_empty() {
            Self::plain("-".into())
        } else {
            Self { style: colour.on_default(), ..Self::plain(words.join(", ")) }
        }
    }
}

/// As in `native* ~40`.
pub fn lowering_and_cost(atomic: &Atomic) -> String {
    let promise = if atomic.rests_on.is_empty() { "" } else { "*" };
    let estimate = if atomic.cost_is_estimate { "~" } else { "" };
    format!("{}{promise} {estimate}{}", atomic.lowering.name(), atomic.cost)
}

pub const LEGEND: &str =
    "Each figure is a cost in cycles; ~ marks an estimate. * rests on a promise.\n";

pub fn render(rows: &[Vec<Cell>], coloured: bool) -> String {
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
