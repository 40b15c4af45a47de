//! What the parsers of both pragmas share: a place in the tokens, and the findings so far.

use std::ops::Range;

use crate::{Finding, Fix, Severity};

pub struct Cursor<'a> {
    pub tokens: &'a [&'a str],
    pub next: usize,
    pub findings: Vec<Finding>,
}

impl<'a> Cursor<'a> {
    pub fn new(tokens: &'a [&'a str]) -> Self {
        Self { tokens, next: 0, findings: vec![] }
    }

    pub fn peek(&self, ahead: usize) -> Option<&'a str> {
        self.tokens.get(self.next + ahead).copied()
    }

    pub fn eat(&mut self, token: &str) -> bool {
        let found = self.peek(0) == Some(token);
        self.next += usize::from(found);
        found
    }

    /// Passes `( ... )` and gives what is inside. If the `)` is missing, the next clause ends it.
    pub fn arguments(&mut self, of: &str, starts_clause: impl Fn(&Self) -> bool) -> Range<usize> {
        self.next += 1;
        let (start, mut depth) = (self.next, 0);
        while let Some(token) = self.peek(0) {
            match token {
                "(" => depth += 1,
                ")" if depth == 0 => break,
                ")" => depth -= 1,
                _ if starts_clause(self) => break,
                _ => {}
            }
            self.next += 1;
        }
        let end = self.next;
        if !self.eat(")") {
            self.error(format!("missing ')' after the value of '{of}'"), end..end, Some(")"));
        }
        start..end
    }

    /// Warns, and goes on: to stop here would lose the clauses that follow.
    pub fn stray_tokens(&mut self, pragma: &str, starts_clause: impl Fn(&Self) -> bool) {
        let start = self.next;
        while self.peek(0).is_some() && !starts_clause(self) {
            self.next += 1;
        }
        let message = format!("extra tokens in {pragma} are ignored");
        self.report(Severity::Warning, message, start..self.next, Some(""));
    }

    pub fn error(&mut self, message: String, at: Range<usize>, fix: Option<&str>) {
        self.report(Severity::Error, message, at, fix);
    }

    /// The findings, from left to right.
    pub fn finish(mut self) -> Vec<Finding> {
        self.findings.sort_by_key(|finding| finding.token);
        self.findings
    }

    fn report(&mut self, severity: Severity, message: String, at: Range<usize>, fix: Option<&str>) {
        let token = at.start;
        let fix = fix.map(|text| Fix { tokens: at, text: text.into() });
        self.findings.push(Finding { severity, message, token, fix });
    }
}

pub fn is_word(token: &str) -> bool {
    token.starts_with(|first: char| first.is_alphabetic() || matches!(first, '_' | '$'))
        && !token.contains(['"', '\''])
}

/// Expects the findings of `line`, and that their fixes together turn it into `fixed`.
#[cfg(test)]
#[track_caller]
pub fn check<T>(
    parse: fn(&[&str]) -> (T, Vec<Finding>),
    line: &str,
    messages: &[&str],
    fixed: &str,
) {
    let mut tokens: Vec<_> = line.split_whitespace().collect();
    let (_, findings) = parse(&tokens);
    assert_eq!(findings.len(), messages.len(), "{findings:?}");
    for (finding, message) in findings.iter().zip(messages).rev() {
        assert!(finding.message.contains(message), "{finding:?}");
        if let Some(fix) = &finding.fix {
            tokens.splice(fix.tokens.clone(), [fix.text.trim()]);
        }
    }
    assert_eq!(tokens.concat(), fixed);
}
