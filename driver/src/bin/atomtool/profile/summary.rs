//! What the text and the page both say of a report and of each site.

use super::report::{Block, Neighbour, Report, Row, Statement};
use super::sharing::Sharing;
use super::wording::{duration, grouped, percent, roughly, times};
use crate::reporting::{Note, count, short_name};

pub const COLUMNS: [&str; 10] = [
    "share",
    "place",
    "update",
    "count",
    "retries",
    "unchanged",
    "cells",
    "reuse",
    "sharing",
    "advice",
];

pub fn overview(report: &Report) -> String {
    let (cpu, wall) = (duration(report.cpu_seconds), duration(report.seconds));
    let runs = match report.processes {
        1 => String::new(),
        number => format!("{number} processes of up to "),
    };
    if report.sites.is_empty() {
        return format!("No atomic update ran in code built with -fatomic-profile, in {wall}.");
    }
    let share = percent(report.sites.iter().map(|row| row.share).sum());
    let (sites, threads) = (count(report.sites.len(), "site"), count(report.threads, "thread"));
    let is_of_several =
        |&all: &f64| report.sites.iter().filter_map(|it| it.gain).any(|it| it < all * 0.99);
    let gain = report.gain.filter(is_of_several);
    let gain = gain.map(|all| format!(" All suggestions together gain about {}.", times(all)));
    format!("{sites} took {share} of {cpu} of CPU time, in {runs}{threads} that ran for {wall}.")
        + &gain.unwrap_or_default()
}

/// One for each of [`COLUMNS`].
pub fn figures(row: &Row) -> [String; 10] {
    let known = |figure: Option<String>| figure.unwrap_or("-".into());
    [
        percent(row.share),
        position(&row.file, row.line),
        row.op.clone(),
        grouped(row.count),
        grouped(row.retries),
        known(row.unchanged.map(percent)),
        known(row.cells.map(|cells| roughly(cells as f64))),
        known(row.reuse.map(roughly)),
        match row.sharing {
            Sharing::None => "none",
            Sharing::False => "false",
            Sharing::True => "true",
        }
        .into(),
        match row.suggestion.as_ref().zip(row.gain) {
            Some((suggestion, gain)) => format!("{suggestion}, {}", times(gain)),
            None => "nothing to win here".into(),
        },
    ]
}

pub fn pragma(row: &Row) -> Option<String> {
    row.block.as_ref().and(row.suggestion.as_ref()).map(|it| format!("#pragma clang atomic {it}"))
}

pub fn headline(row: &Row) -> String {
    match (pragma(row), &row.reason) {
        (Some(pragma), _) => format!("write `{pragma}`"),
        (None, Some(reason)) => format!("nothing to win here: {reason}"),
        (None, None) => "pad these two, which share a cache line between threads".into(),
    }
}

pub fn notes(row: &Row, report: &Report) -> Vec<Note> {
    let Some(gain) = row.gain else { return vec![] };
    let mut notes = vec![];
    if let Some(Block { file, line, around }) = &row.block {
        let statement = match around {
            Statement::Loop => "the loop",
            Statement::Call => "the call that is given the lambda or functor",
            Statement::Lambda => "both the lambda and the call that is given it; the lambda is",
            Statement::Update => "the update, with any CAS loop that it is in,",
        };
        let at = position(file, *line);
        notes.push(("where", format!("at the start of a block around {statement} at {at}")));
    }
    if let Some([one, other]) = &row.pad {
        notes.extend([("one", cell(one)), ("other", cell(other))]);
        notes.push(("how", "give each a line of its own, as with `alignas(64)`".into()));
    }
    notes.push(("promise", row.promise.clone().unwrap_or("none".into())));
    if row.suggestion.as_ref().is_some_and(|it| it.starts_with("combine")) {
        notes.push(("check", "a build with `-fatomic-check` tests that as it runs".into()));
    }
    let together = report.sites.iter().filter(|it| row.cured_together.contains(&it.index));
    let share = percent(together.map(|it| it.share).sum());
    let whose = match row.cured_together.len() {
        1 => format!("{} in {} takes", position(&row.file, row.line), short_name(&row.function)),
        number => format!("its {number} sites take"),
    };
    let gain = times(gain);
    notes.push(("gain", format!("about {gain} for the program; {whose} {share} of its CPU time")));
    notes
}

/// As in `stats+8`.
pub fn variable(cell: &Neighbour) -> Option<String> {
    let offset = cell.offset.map(|offset| format!("+{offset}")).unwrap_or_default();
    cell.variable.as_ref().map(|name| short_name(name) + &offset)
}

fn cell(cell: &Neighbour) -> String {
    let (at, byte) = (position(&cell.file, cell.line), cell.byte_of_line);
    let name = variable(cell).map_or("a cell with no symbol".into(), |name| format!("`{name}`"));
    format!("{name}, at byte {byte} of the line, which {at} updates")
}

fn position(file: &str, line: u32) -> String {
    if line == 0 { file.into() } else { format!("{file}:{line}") }
}
