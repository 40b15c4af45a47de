//! Splits text into preprocessing tokens, as Clang does before it reads any directive.
//!
//! tree-sitter cannot do this part: it takes a directive's tail for one string, and loses its way
//! in a pragma that stands where its grammar expects none.

use std::borrow::Cow;
use std::ops::Range;

#[derive(Clone, Debug)]
pub struct Token<'a> {
    /// Without line splices, and with a digraph as the token that it stands for.
    pub text: Cow<'a, str>,
    pub span: Range<usize>,
    pub starts_line: bool,
}

impl Token<'_> {
    pub fn is_word(&self) -> bool {
        self.text.bytes().all(is_word_byte) && !self.text.starts_with(|c: char| c.is_numeric())
    }
}

/// The longer of two with the same start comes first.
const OPERATORS: &[&str] = &[
    "<<=", ">>=", "...", "->", "++", "--", "<<", ">>", "<=", ">=", "==", "!=", "&&", "||", "+=",
    "-=", "*=", "/=", "%=", "&=", "|=", "^=", "::", "##", "<%", "%>", "%:",
];

pub struct Lexer<'a> {
    text: &'a str,
    /// Never at a line splice.
    at: usize,
    /// Just after the last byte taken.
    end: usize,
}

impl<'a> Iterator for Lexer<'a> {
    type Item = Token<'a>;

    fn next(&mut self) -> Option<Token<'a>> {
        let starts_line = (self.end == 0) | self.skip_blanks();
        let start = self.at;
        match self.peek()? {
            b'"' | b'\'' => self.quoted(),
            b'0'..=b'9' => self.number(),
            b'.' if self.peek_second().is_some_and(|next| next.is_ascii_digit()) => self.number(),
            byte if is_word_byte(byte) => self.word(),
            _ => self.operator(),
        }
        let text = match &self.text[start..self.end] {
            "<%" => "{".into(),
            "%>" => "}".into(),
            "%:" => "#".into(),
            written => without_splices(written),
        };
        Some(Token { text, span: start..self.end, starts_line })
    }
}

impl<'a> Lexer<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, at: after_splices(text, 0), end: 0 }
    }

    /// Passes white space and comments, and says whether a line ended among them.
    fn skip_blanks(&mut self) -> bool {
        let mut line_ended = false;
        loop {
            match self.peek() {
                Some(b'\n' | b'\r') => line_ended = true,
                Some(b' ' | b'\t' | b'\x0B' | b'\x0C') => {}
                // Text pasted from a web page has no-break spaces, which Clang takes for spaces.
                Some(0xC2) if self.at_no_break_space() => self.advance(),
                Some(b'/') if self.peek_second() == Some(b'/') => {
                    self.advance_while(|byte| !is_line_end(byte));
                    continue;
                }
                Some(b'/') if self.eat("/*") => {
                    while self.peek().is_some() && !self.eat("*/") {
                        self.advance();
                        self.advance_while(|byte| byte != b'*');
                    }
                    continue;
                }
                _ => return line_ended,
            }
            self.advance();
        }
    }

    /// A quote that is not closed, as in `#error don't`, reaches to the end of its line.
    fn quoted(&mut self) {
        let quote = self.peek();
        self.advance();
        while let Some(byte) = self.peek().filter(|byte| !is_line_end(*byte)) {
            self.advance();
            if Some(byte) == quote {
                break;
            } else if byte == b'\\' && self.peek().is_some_and(|next| !is_line_end(next)) {
                self.advance();
            }
        }
    }

    fn number(&mut self) {
        let mut previous = 0;
        while let Some(byte) = self.peek() {
            let goes_on = match byte {
                b'+' | b'-' => matches!(previous, b'e' | b'E' | b'p' | b'P'),
                b'\'' => self.peek_second().is_some_and(|next| next.is_ascii_alphanumeric()),
                _ => byte == b'.' || byte == b'_' || byte.is_ascii_alphanumeric(),
            };
            if !goes_on {
                break;
            }
            previous = byte;
            self.advance();
        }
    }

    fn word(&mut self) {
        let start = self.at;
        while self.peek().is_some_and(is_word_byte) && !self.at_no_break_space() {
            self.advance();
        }
        if matches!(self.peek(), Some(b'"' | b'\'')) {
            match &self.text[start..self.end] {
                "R" | "LR" | "uR" | "UR" | "u8R" => self.raw_string(),
                "L" | "u" | "U" | "u8" => self.quoted(),
                _ => {}
            }
        }
    }

    fn raw_string(&mut self) {
        let Some(rest) = self.text[self.at..].strip_prefix('"') else { return };
        let ends_delimiter = |byte: u8| b"()\\ \t\r\n".contains(&byte);
        let length = rest.bytes().take(17).position(ends_delimiter);
        if let Some(length) = length.filter(|length| rest[*length..].starts_with('(')) {
            let close = format!("){}\"", &rest[..length]);
            self.end = self.at + 1 + rest.find(&close).map_or(rest.len(), |at| at + close.len());
            self.at = after_splices(self.text, self.end);
        }
    }

    fn operator(&mut self) {
        let may_be_long = self.peek_second().is_some_and(|next| b"<>=.+-&|:#%".contains(&next));
        if !(may_be_long && OPERATORS.iter().any(|operator| self.eat(operator))) {
            self.advance();
        }
    }

    fn at_no_break_space(&self) -> bool {
        self.peek() == Some(0xC2) && self.peek_second() == Some(0xA0)
    }

    fn peek(&self) -> Option<u8> {
        self.text.as_bytes().get(self.at).copied()
    }

    fn peek_second(&self) -> Option<u8> {
        self.text.as_bytes().get(after_splices(self.text, self.at + 1)).copied()
    }

    fn advance(&mut self) {
        self.end = self.at + 1;
        self.at = after_splices(self.text, self.end);
    }

    fn advance_while(&mut self, wanted: impl Fn(u8) -> bool) {
        while self.peek().is_some_and(&wanted) {
            self.advance();
        }
    }

    fn eat(&mut self, wanted: &str) -> bool {
        let before = (self.at, self.end);
        for byte in wanted.bytes() {
            if self.peek() != Some(byte) {
                (self.at, self.end) = before;
                return false;
            }
            self.advance();
        }
        true
    }
}

/// The first position from `at` on that is not in a line splice. Clang allows blanks in one.
fn after_splices(text: &str, mut at: usize) -> usize {
    while at < text.len() && text.as_bytes()[at] == b'\\' {
        let rest = text[at + 1..].trim_start_matches([' ', '\t']);
        let next_line = rest.strip_prefix("\r\n").or_else(|| rest.strip_prefix(['\n', '\r']));
        let Some(next_line) = next_line else { break };
        at = text.len() - next_line.len();
    }
    at
}

fn without_splices(written: &str) -> Cow<'_, str> {
    if !written.as_bytes().contains(&b'\\') {
        return written.into();
    }
    let (mut joined, mut at) = (String::new(), 0);
    while let Some(character) = written[at..].chars().next() {
        joined.push(character);
        at = after_splices(written, at + character.len_utf8());
    }
    joined.into()
}

pub fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'$' || !byte.is_ascii()
}

fn is_line_end(byte: u8) -> bool {
    byte == b'\n' || byte == b'\r'
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Expects the tokens of `text`, with a `|` before each and a new line where one starts.
    fn check(text: &str, expected: &str) {
        let show = |t: Token| format!("{}|{}", if t.starts_line { "\n" } else { "" }, t.text);
        assert_eq!(Lexer::new(text).map(show).collect::<String>().trim_start(), expected);
    }

    #[test]
    fn comments_hide_tokens_and_line_ends() {
        check("a /* b\nc */ d // e \\\n f\r\ng /*/ h **/ i\rj /* k", "|a|d\n|g|i\n|j");
    }

    #[test]
    fn splices_join_lines_and_words() {
        check("#pra\\\ngma a \\ \r\n b +\\\n= /\\\n/ c", "|#|pragma|a|b|+=");
    }

    #[test]
    fn literals_are_single_tokens() {
        check(r#"u8"\"//" '"' 1'000 1e+5 128B"#, r#"|u8"\"//"|'"'|1'000|1e+5|128B"#);
        check("R\"x(\n)\")x\" a", "|R\"x(\n)\")x\"|a");
        check("don't /*\nb", "|don|'t /*\n|b");
    }

    #[test]
    fn digraphs_and_no_break_spaces_read_as_clang_reads_them() {
        check("%:a\u{A0}é <% %>", "|#|a|é|{|}");
    }
}
