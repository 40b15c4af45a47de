//! The source lines that a report quotes.

use std::cell::RefCell;
use std::collections::HashMap;
use std::fs;
use std::rc::Rc;

use atomcc_codegen::record::Place;

/// A larger file, or a longer line, is generated code, and is not quoted.
const LARGEST_FILE: u64 = 64 << 20;
const LONGEST_LINE: usize = 1000;

type Lines = Rc<Vec<Vec<u8>>>;

#[derive(Default)]
pub struct Sources(RefCell<HashMap<String, Lines>>);

impl Sources {
    /// Counts from 1. `None` if there is no such line to quote.
    pub fn line(&self, file: &str, number: u32) -> Option<String> {
        self.split(file, number, 0).map(|(_, whole)| whole)
    }

    /// The place's line, before its column and from there on.
    pub fn around(&self, place: &Place) -> Option<(String, String)> {
        self.split(&place.file, place.line, place.column.saturating_sub(1) as usize)
    }

    fn split(&self, file: &str, number: u32, offset: usize) -> Option<(String, String)> {
        let lines = self.0.borrow_mut().entry(file.into()).or_insert_with(|| read(file)).clone();
        let line =
            lines.get(number.checked_sub(1)? as usize).filter(|line| line.len() <= LONGEST_LINE)?;
        let (before, after) = line.split_at(offset.min(line.len()));
        let text = |bytes| visible(&String::from_utf8_lossy(bytes));
        Some((text(before), text(after)))
    }
}

/// The length in bytes of the name or number that the text starts with.
pub fn word_length(text: &str) -> usize {
    text.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(text.len())
}

/// With control characters shown, not obeyed.
pub fn visible(text: &str) -> String {
    text.replace(|c: char| c.is_control() && c != '\t', "\u{FFFD}")
}

/// `#line` can name anything, a pipe included.
fn read(file: &str) -> Lines {
    let is_quotable = fs::metadata(file).is_ok_and(|it| it.is_file() && it.len() <= LARGEST_FILE);
    let bytes = if is_quotable { fs::read(file).unwrap_or_default() } else { Vec::new() };
    let lines = bytes.split_inclusive(|&byte| byte == b'\n').flat_map(|line| {
        let line = line.strip_suffix(b"\n").unwrap_or(line);
        // A carriage return alone ends a line too.
        line.strip_suffix(b"\r").unwrap_or(line).split(|&byte| byte == b'\r')
    });
    Rc::new(lines.map(<[u8]>::to_vec).collect())
}
