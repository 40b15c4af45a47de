//! The grammar of `#pragma clang atomic`: one or more of `OPTION(VALUE)`.

use crate::cursor::{Cursor, is_word};
use crate::keys::Key;
use crate::wording::{nearest, one_of, suggestion};
use crate::{AtomicOptions, Finding};

/// The pragma's name, as messages quote it.
pub const NAME: &str = "'#pragma clang atomic'";

/// The message for `inherit` in an inner block.
pub const MISPLACED_INHERIT: &str = "'inherit' can only appear in a function's outermost block";

/// Parses the tokens that follow `atomic`. A bad clause does not hide the next one.
pub fn parse(tokens: &[&str]) -> (AtomicOptions, Vec<Finding>) {
    let (mut line, mut options) = (Cursor::new(tokens), AtomicOptions::default());
    if !tokens.iter().any(|token| is_word(token)) {
        let message = format!("missing option in {NAME}; expected {}", one_of(&Key::names()));
        line.error(message, 0..tokens.len(), Some(" lowering(auto)"));
        return (options, line.finish());
    }
    while line.peek(0).is_some() {
        // Whether the next token is meant as an option, however badly.
        let is_first = options == AtomicOptions::default();
        let starts_clause = |line: &Cursor| {
            line.peek(0).filter(|token| is_word(token)).is_some_and(|word| {
                is_first || line.peek(1) == Some("(") || nearest(word, &Key::names()).is_some()
            })
        };
        if starts_clause(&line) {
            clause(&mut line, &mut options);
        } else {
            line.stray_tokens(NAME, starts_clause);
        }
    }
    (options, line.finish())
}

fn clause(line: &mut Cursor, options: &mut AtomicOptions) {
    let (at, name) = (line.next, line.tokens[line.next]);
    line.next += 1;
    let starts_option =
        |line: &Cursor| line.peek(1) == Some("(") && line.peek(0).and_then(Key::named).is_some();
    let arguments = (line.peek(0) == Some("(")).then(|| line.arguments(name, starts_option));
    let Some(key) = Key::named(name) else {
        let names = Key::names();
        let message = format!("unknown option '{name}' in {NAME}; {}", suggestion(name, &names));
        return match nearest(name, &names) {
            Some(best) => line.error(message, at..at + 1, Some(best)),
            None => line.error(message, at..line.next, Some("")),
        };
    };
    let Some(span) = arguments else { return bare_value(line, key) };
    let (value, valid) = (line.tokens[span.clone()].join(" "), one_of(key.values));
    if value.is_empty() {
        let message = format!("missing value for '{name}'; expected {valid}");
        line.error(message, span, Some(key.values[0]));
    } else if !key.set(options, &value) {
        let message = format!("invalid value '{value}' for '{name}'; expected {valid}");
        line.error(message, span, intended(&value, key));
    }
}

/// Recovers from `key`, `key on`, `key=on` and `key:on`.
fn bare_value(line: &mut Cursor, key: &Key) {
    let start = line.next;
    let _ = line.eat("=") || line.eat(":");
    let written = line.peek(0).and_then(|value| intended(value, key));
    if written.is_some() {
        line.next += 1;
        line.eat(")");
    }
    let fix = format!("({})", written.unwrap_or(key.values[0]));
    let message = format!("missing '(' after '{0}'; write '{0}{fix}'", key.name);
    line.error(message, start..line.next, Some(&fix));
}

/// The valid value that `written` stands for. There is no guessing between `on` and `off`.
fn intended(written: &str, key: &Key) -> Option<&'static str> {
    let word = match written.trim_matches('"').to_ascii_lowercase().as_str() {
        "true" | "yes" | "enable" | "enabled" | "1" => "on".to_owned(),
        "false" | "no" | "disable" | "disabled" | "0" | "of" => "off".to_owned(),
        other => other.to_owned(),
    };
    nearest(&word, key.values).filter(|&best| best == word || !matches!(best, "on" | "off"))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;
    use crate::{Lowering, Severity};

    #[track_caller]
    fn check(line: &str, messages: &[&str], fixed: &str) {
        crate::cursor::check(parse, line, messages, fixed);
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
        check("combine ( reducton )", &["'on', 'reduction' or 'off'"], "combine(reduction)");
        check("ordering ( relax )", &["'relaxed' or 'written'"], "ordering(relaxed)");
        check("skip_unchanged ( false )", &["invalid value 'false'"], "skip_unchanged(off)");
        check("skip_unchanged ( )", &["missing value"], "skip_unchanged(on)");
        check("skip_unchanged", &["missing '('"], "skip_unchanged(on)");
        check("skip_unchanged = off", &["missing '('"], "skip_unchanged(off)");
        check("skip_unchanged ( on", &["missing ')'"], "skip_unchanged(on)");
        check("lowering ( cas ) ; please", &["extra tokens"], "lowering(cas)");
    }

    #[test]
    fn an_unclear_switch_gets_no_fix() {
        check("combine ( o )", &["'on', 'reduction' or 'off'"], "combine(o)");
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
            let failed = findings.iter().any(|finding| finding.severity == Severity::Error);
            prop_assert!(failed || options != AtomicOptions::default());
            for fix in findings.iter().filter_map(|finding| finding.fix.as_ref()) {
                prop_assert!(tokens.get(fix.tokens.clone()).is_some());
            }
        }
    }
}
