//! Tells our pragmas, and slips for them, from everyone else's.

use atomcc_pragma::wording::nearest;
use atomcc_pragma::{Finding, Severity, atomic, cache_hint};

use crate::Message;
use crate::lexer::Token;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Ours {
    Atomic,
    CacheHint,
}

const NAMES: &[&str] = &["atomic", "cache_hint"];

impl Ours {
    /// `tokens` are those after `#pragma`.
    pub fn of(tokens: &[Token]) -> Option<Self> {
        let [namespace, name, ..] = tokens else { return None };
        Self::named(&name.text).filter(|_| namespace.text == "clang")
    }

    fn named(name: &str) -> Option<Self> {
        match name {
            "atomic" => Some(Self::Atomic),
            "cache_hint" => Some(Self::CacheHint),
            _ => None,
        }
    }

    /// What the grammar says of the tokens that follow the name.
    pub fn findings(self, clauses: &[&str]) -> Vec<Finding> {
        match self {
            Self::Atomic => atomic::parse(clauses).1,
            Self::CacheHint => cache_hint::parse(clauses).1,
        }
    }

    /// As messages quote it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Atomic => atomic::NAME,
            Self::CacheHint => cache_hint::NAME,
        }
    }
}

pub fn words<'a>(tokens: &'a [Token]) -> Vec<&'a str> {
    tokens.iter().map(|token| &*token.text).collect()
}

/// The error for a pragma that is meant as ours, and that the compiler would ignore.
pub fn misspelling(tokens: &[Token]) -> Option<Message> {
    if Ours::of(tokens).is_some() {
        return None;
    }
    let words = words(tokens);
    // The name starts at the first or second token, and takes up to three, as `cache-hint` does.
    let (head, name) =
        [(1, 4), (1, 3), (1, 2), (0, 3), (0, 2), (0, 1)].into_iter().find_map(|(start, end)| {
            let (written, rest) = (words.get(start..end)?, &words[end..]);
            let name = match written {
                [one] => nearest(one.strip_prefix("clang_").unwrap_or(one), NAMES)?,
                [first, "-" | "." | "::", second] | [first, second] => {
                    nearest(&format!("{first}_{second}"), NAMES).filter(|_| second.len() > 2)?
                }
                _ => return None,
            };
            // `#pragma omp atomic update` has our name, but neither our namespace nor our clauses.
            let in_our_namespace = start == 1 && nearest(words[0], &["clang"]).is_some();
            let has_our_clauses = Ours::named(name)?.findings(rest).is_empty();
            (in_our_namespace || has_our_clauses).then_some((&tokens[..end], name))
        })?;

    let mut written = head[0].text.to_string();
    for pair in head.windows(2) {
        written += if pair[0].span.end == pair[1].span.start { "" } else { " " };
        written += &pair[1].text;
    }
    let text = format!("unknown pragma '{written}' is ignored; did you mean 'clang {name}'?");
    let at = head[0].span.start..head.last()?.span.end;
    let fix = Some((at.clone(), format!("clang {name}")));
    Some(Message { fix, ..Message::new(Severity::Error, text, at) })
}
