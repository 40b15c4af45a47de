//! The edits that respell a block. They move no other byte, so nothing is indented anew.

use std::ops::Range;

use super::blocks::{self, Block};
use crate::outline::Outline;

pub struct Edit {
    at: Range<usize>,
    text: String,
}

pub struct Editor<'a> {
    pub text: &'a str,
    pub outline: &'a Outline<'a>,
}

const BLANKS: [char; 2] = [' ', '\t'];

impl Editor<'_> {
    /// Where the attribute cannot stand on the braces, as on a function's, it gets a pair of its
    /// own within them.
    pub fn to_attribute(
        &self,
        block: &Block,
        braces: &Range<usize>,
        is_statement: bool,
    ) -> Vec<Edit> {
        let attribute = format!("[[clang::atomic({})]]", block.translated.join(", "));
        let mut edits: Vec<_> = block.written.iter().map(|at| self.removal(at.clone())).collect();
        let open = self.outline.index_at(braces.start);
        // Before the braces, it would part an OpenMP directive from its block.
        let follows_pragma = open > 0 && self.outline.items[open - 1].pragma().is_some();
        if is_statement && !follows_pragma && !blocks::follows_attribute(self.outline, open) {
            edits.push(insertion(braces.start, format!("{attribute} ")));
            return edits;
        }

        let close = self.outline.index_at(braces.end) - 1;
        let (after_open, at_close) = (self.span(open).end, self.span(close).start);
        if let (Some((line, end)), Some(last)) =
            (self.next_line(after_open), self.line_start(at_close))
        {
            let indent = self.first_indent(open);
            edits.push(insertion(line, format!("{indent}{attribute} {{{end}")));
            edits.push(insertion(last, format!("{indent}}}{end}")));
        } else {
            edits.push(insertion(after_open, format!(" {attribute} {{")));
            edits.push(insertion(at_close, "} ".into()));
        }
        edits
    }

    /// Braces such as [`to_attribute`](Self::to_attribute) adds go again, if `may_unwrap`.
    pub fn to_pragma(&self, block: &Block, braces: &Range<usize>, may_unwrap: bool) -> Vec<Edit> {
        let pragma = format!("clang atomic {}", block.translated.join(" "));
        let attribute = block.written[0].clone();
        let open = self.outline.index_at(braces.start);
        let close = self.outline.index_at(braces.end) - 1;
        let start = |brace: usize| match self.next_line(self.span(brace).end) {
            Some((line, end)) if block.is_in_parentheses => {
                insertion(line, format!("{}_Pragma(\"{pragma}\"){end}", self.first_indent(open)))
            }
            Some((line, end)) => insertion(line, format!("#pragma {pragma}{end}")),
            None => insertion(self.span(brace).end, format!(" _Pragma(\"{pragma}\")")),
        };

        let outer = self.outline.index_at(attribute.start).wrapping_sub(1);
        let opening = attribute.start..self.span(open).end;
        let is_flat = || {
            self.line_start(opening.start).is_none()
                || self.first_indent(open) == self.first_indent(outer)
                || open + 1 == close
        };
        if may_unwrap
            && is_flat()
            && (self.outline.code(outer), self.outline.code(close + 1)) == (Some("{"), Some("}"))
            && self.text[attribute.end..braces.start].trim().is_empty()
        {
            return vec![start(outer), self.removal(opening), self.removal(self.span(close))];
        }
        vec![self.removal(attribute), start(open)]
    }

    pub fn apply(&self, mut edits: Vec<Edit>) -> String {
        edits.sort_by_key(|edit| (edit.at.start, edit.at.end));
        let (mut edited, mut done) = (String::new(), 0);
        for Edit { at, text } in edits {
            // Two removals may both take the blanks between them.
            edited += &self.text[done..at.start.max(done)];
            edited += &text;
            done = done.max(at.end);
        }
        edited + &self.text[done..]
    }

    /// Takes the whole line if nothing else is on it, and otherwise the blanks on one side.
    fn removal(&self, span: Range<usize>) -> Edit {
        let start = self.text[..span.start].trim_end_matches(BLANKS).len();
        let rest = self.text[span.end..].trim_start_matches(BLANKS);
        let end = self.text.len() - rest.len();
        let at = match (self.line_start(span.start), line_end(rest)) {
            (Some(line), Some(line_end)) => line..end + line_end.len(),
            (None, Some(_)) => start..span.end,
            (_, None) => span.start..end,
        };
        Edit { at, text: String::new() }
    }

    /// If only blanks or a `//` comment follow `offset`: the next line's start, and the line end.
    fn next_line(&self, offset: usize) -> Option<(usize, &'static str)> {
        let mut rest = self.text[offset..].trim_start_matches(BLANKS);
        if rest.starts_with("//") {
            let (comment, after) = rest.split_at(rest.find(['\r', '\n'])?);
            rest = if comment.trim_end().ends_with('\\') { return None } else { after };
        }
        line_end(rest).map(|end| (self.text.len() - rest.len() + end.len(), end))
    }

    /// The start of the line, if only blanks come before `offset` there.
    fn line_start(&self, offset: usize) -> Option<usize> {
        let before = self.text[..offset].trim_end_matches(BLANKS);
        let previous = before.strip_suffix("\r\n").or_else(|| before.strip_suffix(['\r', '\n']))?;
        (!previous.trim_end_matches(BLANKS).ends_with('\\')).then_some(before.len())
    }

    /// That of the first code after the item `open`.
    fn first_indent(&self, open: usize) -> &str {
        let code = self.outline.items[open + 1..].iter().find(|item| item.code().is_some());
        let indent = |start: usize| Some(&self.text[self.line_start(start)?..start]);
        code.and_then(|item| indent(item.span.start)).unwrap_or_default()
    }

    fn span(&self, item: usize) -> Range<usize> {
        self.outline.items[item].span.clone()
    }
}

fn insertion(at: usize, text: String) -> Edit {
    Edit { at: at..at, text }
}

fn line_end(rest: &str) -> Option<&'static str> {
    ["\r\n", "\n", "\r"].into_iter().find(|end| rest.starts_with(end))
}
