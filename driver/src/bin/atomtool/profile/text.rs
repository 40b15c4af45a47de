//! The report for a terminal: a table of the sites, and then what to do.

use annotate_snippets::Level;
use annotate_snippets::renderer::AnsiColor;
use atomcc_codegen::record::Place;

use super::report::{Report, Row};
use super::summary::{self, COLUMNS};
use crate::reporting::table::{self, Cell};
use crate::reporting::{Snippets, visible};

/// How many sites with no suggestion the table has.
const COSTLIEST: usize = 15;
/// From this share on, a site is told why it has none.
const NOTABLE: f64 = 0.02;

pub fn render(report: &Report, coloured: bool) -> String {
    let mut text = summary::overview(report) + "\n";
    report.notices.iter().for_each(|notice| text += &format!("note: {}\n", visible(notice)));
    let is_shown = |&(rank, row): &(usize, &Row)| rank < COSTLIEST || row.suggestion.is_some();
    let rows: Vec<_> = report.sites.iter().enumerate().filter(is_shown).map(|it| it.1).collect();
    if rows.is_empty() {
        return text;
    }

    let mut grid = vec![COLUMNS.map(|title| Cell::plain(title.into())).into()];
    grid.extend(rows.iter().map(|row| cells(row)));
    text += &format!("\n{}", table::render(&grid, coloured));
    if rows.len() < report.sites.len() {
        let more = report.sites.len() - rows.len();
        text += &format!("and {more} more, which --format json and --format html list\n");
    }

    let (snippets, mut told) = (Snippets::new(coloured), vec![]);
    for row in rows.into_iter().filter(|row| row.suggestion.is_some() || row.share >= NOTABLE) {
        let (headline, notes) = (summary::headline(row), summary::notes(row, report));
        let level = if row.suggestion.is_some() { Level::HELP } else { Level::NOTE };
        // Sites that one change cures have the same words.
        if notes.is_empty() || !told.contains(&notes) {
            let place = place(row, &snippets);
            text += &format!("\n{}\n", snippets.render(level, &headline, &place, &notes));
            told.push(notes);
        }
    }
    text
}

fn cells(row: &Row) -> Vec<Cell> {
    let [figures @ .., advice] = summary::figures(row);
    let advice = match row.suggestion {
        Some(_) => Cell::coloured(advice, AnsiColor::Green),
        None => Cell::plain(advice),
    };
    figures.into_iter().map(Cell::plain).chain([advice]).collect()
}

/// Where the pragma goes, or else the site.
fn place(row: &Row, snippets: &Snippets) -> Place {
    let (file, line, column) = match &row.block {
        Some(block) => {
            let text = snippets.sources.line(&block.file, block.line).unwrap_or_default();
            let first_word = text.find(|c: char| c.is_alphabetic() || c == '_').unwrap_or(0);
            (&block.file, block.line, first_word as u32 + 1)
        }
        None => (&row.file, row.line, row.column),
    };
    Place { file: file.clone(), line, column, ..Place::default() }
}
