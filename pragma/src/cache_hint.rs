//! The grammar of `#pragma clang cache_hint`: `load(NAMES)`, `store(NAMES)` and `KEY(VALUE)`, in
//! any order.

use std::ops::Range;

use crate::cursor::{Cursor, is_word};
use crate::hint::{Hint, HintKey, HintValue, KEYS, REUSE};
use crate::hint_name::Name;
use crate::wording::{nearest, one_of};
use crate::{Finding, Reach};

/// The pragma's name, as messages quote it.
pub const NAME: &str = "'#pragma clang cache_hint'";

/// It is written like a key, and is no hint.
const REACH: HintKey = HintKey { name: "reach", words: Reach::WORDS };

/// One pragma: its hints, and the names whose accesses get them.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct CacheHint {
    pub targets: Vec<Target>,
    /// Each key once.
    pub hints: Vec<Hint>,
    pub reach: Option<Reach>,
}

/// A name in `load(...)` or `store(...)`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Target {
    pub name: Name,
    pub direction: Direction,
    /// Where the name is among the pragma's tokens.
    pub token: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Direction {
    Load,
    Store,
}

impl Direction {
    pub fn word(self) -> &'static str {
        match self {
            Self::Load => "load",
            Self::Store => "store",
        }
    }
}

/// Parses the tokens that follow `cache_hint`. A bad clause does not hide the next one.
pub fn parse(tokens: &[&str]) -> (CacheHint, Vec<Finding>) {
    let (mut line, mut pragma) = (Cursor::new(tokens), CacheHint::default());
    let (mut has_targets, mut has_key) = (false, false);
    let starts_clause = |line: &Cursor| line.peek(0).is_some_and(is_word);
    while line.peek(0).is_some() {
        if !starts_clause(&line) {
            line.stray_tokens(NAME, starts_clause);
            continue;
        }
        let start = line.next;
        line.next += name_length(&line);
        let (name, at) = (tokens[start..line.next].concat(), start..line.next);
        let is_direction = nearest(&name, &["load", "store"]).is_some();
        has_targets |= is_direction;
        has_key |= !is_direction && name != REACH.name;
        clause(&mut line, &mut pragma, &name, at);
    }
    let end = tokens.len();
    if !has_targets {
        let message = format!("{NAME} names no access; add 'load(POINTER)' or 'store(POINTER)'");
        line.error(message, 0..0, None);
    } else if !has_key {
        let message = format!("{NAME} has no hint; add 'reuse(none)' or another 'KEY(VALUE)'");
        line.error(message, end..end, Some(" reuse(none)"));
    }
    (pragma, line.finish())
}

/// How many tokens the next `a` or `a.b` has. The lexer keeps `.3d` whole.
fn name_length(line: &Cursor) -> usize {
    let mut length = 1;
    loop {
        match line.peek(length) {
            Some(".") if line.peek(length + 1).is_some_and(is_word) => length += 2,
            Some(number) if number.starts_with('.') => length += 1,
            _ => return length,
        }
    }
}

fn clause(line: &mut Cursor, pragma: &mut CacheHint, name: &str, at: Range<usize>) {
    let starts_next = |line: &Cursor| {
        line.peek(0).is_some_and(is_word) && line.peek(name_length(line)) == Some("(")
    };
    let arguments = (line.peek(0) == Some("(")).then(|| line.arguments(name, starts_next));
    let direction =
        [Direction::Load, Direction::Store].into_iter().find(|direction| direction.word() == name);
    let key = HintKey::named(name).or([&REUSE, &REACH].into_iter().find(|key| key.name == name));
    if direction.is_none() && key.is_none() && !has_unknown_prefix(name) {
        return unknown_key(line, name, at);
    }
    let Some(span) = arguments else {
        // The word after `load` is its name, not another clause.
        let written = line
            .peek(0)
            .filter(|token| !starts_next(line) && token.starts_with(char::is_alphanumeric));
        let fix = written
            .or(key.and_then(|key| key.words.first().copied()))
            .map(|value| format!("({value})"));
        line.next += usize::from(written.is_some());
        return line.error(
            format!("missing '(' after '{name}'"),
            at.end..line.next,
            fix.as_deref(),
        );
    };
    match direction {
        Some(direction) => targets(line, pragma, direction, span),
        None => match value(line, name, key, span) {
            Some(HintValue::Word(word)) if name == REACH.name => pragma.reach = Reach::named(&word),
            Some(value) => {
                pragma.hints.retain(|earlier| earlier.key != name);
                pragma.hints.push(Hint { key: name.into(), value });
            }
            None => {}
        },
    }
}

fn has_unknown_prefix(name: &str) -> bool {
    name.contains('.') && !name.ends_with('.') && HintKey::siblings(name).is_empty()
}

fn unknown_key(line: &mut Cursor, name: &str, at: Range<usize>) {
    let mut known = HintKey::siblings(name);
    let lacks_prefix =
        |key: &&str| key.split_once('.').is_some_and(|(_, unprefixed)| unprefixed == name);
    let best = KEYS.iter().map(|key| key.name).find(lacks_prefix);
    if known.is_empty() {
        known = vec!["load", "store", REUSE.name, REACH.name];
    }
    let best = best.or(nearest(name, &known));
    let advice = match best {
        Some(best) => format!("did you mean '{best}'?"),
        None if name.contains('.') => format!("expected {}", one_of(&known)),
        None => "expected 'load', 'store', 'reuse', 'reach' or PREFIX.NAME".into(),
    };
    line.error(format!("unknown key '{name}' in {NAME}; {advice}"), at, best);
}

fn targets(line: &mut Cursor, pragma: &mut CacheHint, direction: Direction, span: Range<usize>) {
    let mut token = span.start;
    for item in line.tokens[span].split(|token| *token == ",") {
        match Name::parse(item) {
            Some(name) => pragma.targets.push(Target { name, direction, token }),
            None => {
                let message = format!(
                    "expected the name of a pointer, an array or a container in '{}', such as 'p' or 'a.p'",
                    direction.word()
                );
                let name = Name::first_in(item).map(|name| name.to_string());
                line.error(message, token..token + item.len(), name.as_deref());
            }
        }
        token += item.len() + 1;
    }
}

fn value(
    line: &mut Cursor,
    name: &str,
    key: Option<&HintKey>,
    span: Range<usize>,
) -> Option<HintValue> {
    let tokens = &line.tokens[span.clone()];
    let text = tokens.concat();
    let word = text.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).unwrap_or(&text);
    // A number too large for 64 bits is no word either.
    let is_single_word = tokens.len() == 1 && !word.is_empty() && !is_number(&text);
    let value = integer(&text).map(HintValue::Integer);
    let value = value.or_else(|| is_single_word.then(|| HintValue::Word(word.into())));
    if let Some(value) = value.filter(|value| key.is_none_or(|key| key.accepts(value))) {
        return Some(value);
    }
    let words = key.map_or(&[][..], |key| key.words);
    let valid = match key {
        None => "a word, a string or a 64-bit integer".into(),
        Some(_) if words.is_empty() => "a 64-bit integer".into(),
        Some(_) => one_of(words),
    };
    let (fault, fix) = match text.as_str() {
        "" => ("missing value".into(), words.first().copied()),
        _ => (format!("invalid value '{text}'"), nearest(word, words)),
    };
    line.error(format!("{fault} for '{name}'; expected {valid}"), span, fix);
    None
}

/// Reads a C integer literal, which may be negated.
fn integer(text: &str) -> Option<u64> {
    if let Some(magnitude) = text.strip_prefix('-').filter(|rest| !rest.starts_with('-')) {
        return integer(magnitude).filter(|value| *value <= 1 << 63).map(u64::wrapping_neg);
    }
    let (digits, radix) = digits(text)?;
    u64::from_str_radix(&digits, radix).ok()
}

fn is_number(text: &str) -> bool {
    digits(text).is_some()
}

fn digits(text: &str) -> Option<(String, u32)> {
    let text = text.to_ascii_lowercase();
    let text = text.trim_end_matches(['u', 'l']);
    let (digits, radix) = match text.split_at_checked(2) {
        Some(("0x", digits)) => (digits, 16),
        Some(("0b", digits)) => (digits, 2),
        _ => (text, if text.starts_with('0') { 8 } else { 10 }),
    };
    let is_valid = text.starts_with(|first: char| first.is_ascii_digit())
        && !digits.is_empty()
        && digits.chars().all(|digit| digit == '\'' || digit.is_digit(radix.max(10)));
    is_valid.then(|| (digits.replace('\'', ""), radix))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn check(line: &str, messages: &[&str], fixed: &str) {
        crate::cursor::check(parse, line, messages, fixed);
    }

    #[test]
    fn values_are_words_strings_or_integers() {
        let line = r#"load ( a , this -> b . c ) x . a ( 1 ) x . a ( 0x1'0ull ) x . b ( "s" ) x . c ( - 1 ) x .3d ( 64B )"#;
        let (pragma, findings) = parse(&line.split(' ').collect::<Vec<_>>());
        assert_eq!(findings, []);
        let names: Vec<_> =
            pragma.targets.iter().map(|target| (target.name.to_string(), target.token)).collect();
        assert_eq!(names, [("a".into(), 2), ("this->b.c".into(), 4)]);
        let hints: Vec<_> =
            pragma.hints.iter().map(|hint| format!("{}={:?}", hint.key, hint.value)).collect();
        let expected =
            r#"x.a=Integer(16) x.b=Word("s") x.c=Integer(18446744073709551615) x.3d=Word("64B")"#;
        assert_eq!(hints.join(" "), expected);
    }

    #[test]
    fn each_fault_has_its_message_and_fix() {
        check("", &["names no access"], "");
        check("load ( a )", &["has no hint"], "load(a)reuse(none)");
        check("laod ( a ) reuse ( none )", &["did you mean 'load'?"], "load(a)reuse(none)");
        check("load a reuse", &["missing '('", "missing '('"], "load(a)reuse(none)");
        check(
            "load ( * a ) reuse ( hihg )",
            &["the name of", "'none' or 'high'"],
            "load(a)reuse(high)",
        );
        check(
            "load ( & a . p [ 0 ] , b -> ) reuse ( none )",
            &["the name of"; 2],
            "load(a.p,b)reuse(none)",
        );
        check("load ( a reuse ( none ) ;", &["missing ')'", "extra tokens"], "load(a)reuse(none)");
        check("load ( a ) l1_eviction ( last )", &["unknown key"], "load(a)nvvm.l1_eviction(last)");
        check(
            "load ( a ) nvvm . l1_evict ( last )",
            &["unknown key"],
            "load(a)nvvm.l1_eviction(last)",
        );
        check(
            "load ( a ) nvvm . l2_prefetch_size ( 128 )",
            &["'128'"],
            "load(a)nvvm.l2_prefetch_size(128B)",
        );
        check(
            "load ( a ) x . y ( 0x10000000000000000 )",
            &["64-bit"],
            "load(a)x.y(0x10000000000000000)",
        );
    }
}
