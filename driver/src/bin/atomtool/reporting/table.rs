//! Columns of text for a terminal.

use annotate_snippets::renderer::{AnsiColor, Style};

use super::sources::visible;

pub struct Cell {
    text: String,
    style: Style,
}

impl Cell {
    pub fn plain(text: String) -> Self {
        Self { text: visible(&text), style: Style::new() }
    }

    pub fn coloured(text: String, colour: AnsiColor) -> Self {
        Self { style: colour.on_default(), ..Self::plain(text) }
    }
}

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
