//! The grammar of `#pragma clang atomic`: one or more of `OPTION(VALUE)`.

use std::ops::Range;

use crate::options::Key;
use crate::wording::{nearest, one_of, suggestion};
use crate::{AtomicOptions, Finding, Fix, Severity};

/// The pragma's name, as messages quote it.
pub const NAME: &str = "'#pragma clang atomic'";

/// Parses the tokens that follow `atomic`. A bad clause does not hide the next one.
pub fn parse(tokens: &[&str]) -> (AtomicOptions, Vec<Finding>) {
    let mut parser = Parser { tokens, next: 0, options: Default::default(), findings: vec![] };
    if !tokens.iter().any(|token| is_word(token)) {
        let message = format!("missing option in {NAME}; expected {}", one_of(&Key::names()));
        parser.report(Severity::Error, message, 0..tokens.len(), Some(" lowering(auto)".into()));
        return (parser.options, parser.findings);
    }
    while parser.next < tokens.len() {
        if parser.starts_clause() {
            parser.clause();
        } else {
            parser.stray_tokens();
        }
    }
    (parser.options, parser.findings)
}

struct Parser<'a> {
    tokens: &'a [&'a str],
    next: usize,
    options: AtomicOptions,
    findings: Vec<Finding>,
}

impl<'a> Parser<'a> {
    /// Whether the next token is meant as an option, however badly.
    fn starts_clause(&self) -> bool {
        let Some(word) = self.peek(0).filter(|token| is_word(token)) else { return false };
        let has_option = self.options != AtomicOptions::default();
        !has_option || self.peek(1) == Some("(") || nearest(word, &Key::names()).is_some()
    }

    fn clause(&mut self) {
        let (at, name) = (self.next, self.tokens[self.next]);
        self.next += 1;
        match Key::named(name) {
            Some(key) if self.peek(0) == Some("(") => self.parenthesised_value(key),
            Some(key) => self.bare_value(key),
            None => {
                let names = Key::names();
                let message =
                    format!("unknown option '{name}' in {NAME}; {}", suggestion(name, &names));
                if self.peek(0) == Some("(") {
                    self.next += 1;
                    self.skip_value();
                    self.eat(")");
                }
                match nearest(name, &names) {
                    Some(best) => self.error(message, at..at + 1, best),
                    None => self.error(message, at..self.next, ""),
                }
            }
        }
    }

    fn parenthesised_value(&mut self, key: &Key) {
        self.next += 1;
        let span = self.skip_value();
        let value = self.tokens[span.clone()].join(" ");
        let (name, valid) = (key.name, one_of(key.values));
        if value.is_empty() {
            self.error(
                format!("missing value for '{name}'; expected {valid}"),
                span,
                key.values[0],
            );
        } else if !key.set(&mut self.options, &value) {
            let message = format!("invalid value '{value}' for '{name}'; expected {valid}");
            self.report(Severity::Error, message, span, intended(&value, key).map(Into::into));
        }
        if !self.eat(")") {
            self.error(
                format!("missing ')' after the value of '{name}'"),
                self.next..self.next,
                ")",
            );
        }
    }

    /// Recovers from `key`, `key on`, `key=on` and `key:on`.
    fn bare_value(&mut self, key: &Key) {
        let start = self.next;
        let _ = self.eat("=") || self.eat(":");
        let written = self.peek(0).and_then(|value| intended(value, key));
        if written.is_some() {
            self.next += 1;
            self.eat(")");
        }
        let fix = format!("({})", written.unwrap_or(key.values[0]));
        let message = format!("missing '(' after '{0}'; write '{0}{fix}'", key.name);
        self.error(message, start..self.next, &fix);
    }

    /// Warns, and goes on: to stop here would lose a later `(off)`.
    fn stray_tokens(&mut self) {
        let start = self.next;
        while self.next < self.tokens.len() && !self.starts_clause() {
            self.next += 1;
        }
        let message = format!("extra tokens in {NAME} are ignored");
        self.report(Severity::Warning, message, start..self.next, Some(String::new()));
    }

    /// Passes the tokens up to the closing parenthesis, or the next option if that is missing.
    fn skip_value(&mut self) -> Range<usize> {
        let (start, mut depth) = (self.next, 0);
        while let Some(token) = self.peek(0) {
            match token {
                "(" => depth += 1,
                ")" if depth == 0 => break,
                ")" => depth -= 1,
                _ if self.peek(1) == Some("(") && Key::named(token).is_some() => break,
                _ => {}
            }
            self.next += 1;
        }
        start..self.next
    }

    fn peek(&self, ahead: usize) -> Option<&'a str> {
        self.tokens.get(self.next + ahead).copied()
    }

    fn eat(&mut self, token: &str) -> bool {
        let found = self.peek(0) == Some(token);
        self.next += usize::from(found);
        found
    }

    fn error(&mut self, message: String, tokens: Range<usize>, fix: &str) {
        self.report(Severity::Error, message, tokens, Some(fix.into()));
    }

    fn report(
        &mut self,
        severity: Severity,
        message: String,
        at: Range<usize>,
        fix: Option<String>,
    ) {
        let token = at.start;
        let fix = fix.map(|text| Fix { tokens: at, text });
        self.findings.push(Finding { severity, message, token, fix });
    }
}

/// The valid value that `written` stands for. There is no guessing between `on` and `off`.
fn intended(written: &str, key: &Key) -> Option<&'static str> {
    let word = match written.trim_matches('"').to_ascii_lowercase().as_str() {
        "true" | "yes" | "enable" | "enabled" | "1" => "on".to_owned(),
        "false" | "no" | "disable" | "disabled" | "0" | "of" => "off".to_owned(),
        other => other.to_owned(),
    };
    nearest(&word, key.values).filter(|best| *best == word || key.values.len() > 2)
}

fn is_word(token: &str) -> bool {
    token.starts_with(|first: char| first.is_alphabetic() || first == '_')
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;
    use crate::Lowering;

    /// Expects the findings of `line`, and that their fixes together turn it into `fixed`.
    fn check(line: &str, messages: &[&str], fixed: &str) {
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

    #[test]
    fn the_later_setting_wins() {
        let line = "lowering ( cas ) skip_unchanged ( on ) lowering ( native )";
        let expected = AtomicOptions {
            skip_unchanged: Some(true),
            lowering: Some(Lowering::Native),
            ..Default::default()
        };
        assert_eq!(parse(&line.split(' ').collect::<Vec<_>>()), (expected, vec![]));
    }

    #[test]
    fn each_fault_has_its_message_and_fix() {
        check("", &["missing option"], "lowering(auto)");
        check("skip_unchanegd ( on )", &["did you mean 'skip_unchanged'?"], "skip_unchanged(on)");
        check("fast ( on )", &["expected 'no_remote_memory', "], "");
        check("lowering ( cass )", &["'auto', 'native' or 'cas'"], "lowering(cas)");
        check("skip_unchanged ( false )", &["invalid value 'false'"], "skip_unchanged(off)");
        check("skip_unchanged ( )", &["missing value"], "skip_unchanged(on)");
        check("skip_unchanged", &["missing '('"], "skip_unchanged(on)");
        check("skip_unchanged = off", &["missing '('"], "skip_unchanged(off)");
        check("skip_unchanged ( on", &["missing ')'"], "skip_unchanged(on)");
        check("lowering ( cas ) ; please", &["extra tokens"], "lowering(cas)");
    }

    #[test]
    fn an_unclear_switch_gets_no_fix() {
        check("skip_unchanged ( o )", &["'on' or 'off'"], "skip_unchanged(o)");
    }

    #[test]
    fn one_bad_clause_does_not_hide_the_next() {
        let line = "lowering ( cas skip_unchanged ( yes ) , lowring ( auto )";
        let messages = ["missing ')'", "invalid value", "extra tokens", "unknown option"];
        check(line, &messages, "lowering(cas)skip_unchanged(on)lowering(auto)");
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn any_line_sets_an_option_or_is_an_error(tokens in prop::collection::vec(
            prop::sample::select(&["(", ")", ",", "=", "on", "cas", "é", "1", "lowering", "skip_unchanged"][..]),
            0..10,
        )) {
            let (options, findings) = parse(&tokens);
            let failed = findings.iter().any(|it| it.severity == Severity::Error);
            prop_assert!(failed || options != AtomicOptions::default());
            for fix in findings.iter().filter_map(|it| it.fix.as_ref()) {
                prop_assert!(tokens.get(fix.tokens.clone()).is_some());
            }
        }
    }
}
