//! Finds misspelt, malformed and misplaced pragmas.

mod name;
mod place;

use std::ops::Range;

use atomcc_pragma::{Finding, Severity, atomic, placement};

pub(crate) use name::{Ours, words};

use self::place::Place;
use crate::braces::Braces;
use crate::lexer::{Lexer, Token};
use crate::outline::Outline;
use crate::{Error, Message, Source};

/// What is wrong with the pragmas in `source`, in order.
pub fn check(source: &Source) -> Result<Vec<Message>, Error> {
    if !may_have_ours(source) {
        return Ok(vec![]);
    }
    let outline = Outline::of(&source.text);
    let (mut messages, mut pragmas) = (vec![], vec![]);
    let mut warnings = Warnings::default();
    for (index, item) in outline.items.iter().enumerate() {
        let Some(tokens) = item.pragma() else { continue };
        if let Some(ours) = Ours::of(tokens) {
            let findings = ours.findings(&words(&tokens[2..])).into_iter();
            let shown = findings.filter(|it| it.severity == Severity::Error || !warnings.ignored);
            messages.extend(shown.map(|finding| locate(finding, &tokens[1..])));
            pragmas.push((index, ours));
        } else if !outline.is_in_macro(index) {
            warnings.follow(&words(tokens));
        }
        messages.extend(name::misspelling(tokens));
    }

    let indices: Vec<_> = pragmas.iter().map(|&(index, _)| index).collect();
    for ((index, ours), place) in pragmas.into_iter().zip(place::of(source, &outline, &indices)?) {
        let pragma = &outline.items[index];
        match (place, ours) {
            (Place::Wrong, _) => {
                let text = placement::misplaced(ours.name());
                let message = Message::new(Severity::Error, text, pragma.span.clone());
                let help = "move it to just after the '{' of a function or of a block within one";
                messages.push(Message { help: Some(help), ..message });
            }
            (
                Place::BlockStart(
                    Braces::Statement | Braces::StatementExpression | Braces::Handler,
                ),
                Ours::Atomic,
            ) => {
                messages.extend(pragma.pragma().and_then(misplaced_inherit));
            }
            _ => {}
        }
    }
    messages.sort_by_key(|message| message.at.start);
    Ok(messages)
}

/// Reads only what follows each `pragma` or `_Pragma`, so that a file with `#pragma once` and the
/// like need not be read through.
fn may_have_ours(source: &Source) -> bool {
    const WORD: &str = "ragma";
    const LONGEST_LINE: usize = 256;
    let may_be_ours = |at: usize| {
        let rest = &source.text[at..];
        let end = (0..=LONGEST_LINE.min(rest.len())).rev().find(|end| rest.is_char_boundary(*end));
        let window = &rest[..end.unwrap_or_default()];
        let line = window.split(['\r', '\n']).next().unwrap_or_default();
        let tokens: Vec<_> = Lexer::new(line).skip(1).collect();
        let may_go_on = line == window || line.contains("/*") || line.contains('\\');
        may_go_on
            || source.text[..at].ends_with('P')
            || Ours::of(&tokens).is_some()
            || name::misspelling(&tokens).is_some()
    };
    source.offsets_of(WORD).any(may_be_ours) || source.may_split(WORD)
}

/// The error for `inherit` among the tokens of an atomic pragma that is not a function's own.
fn misplaced_inherit(tokens: &[Token]) -> Option<Message> {
    atomic::parse(&words(&tokens[2..])).0.inherit?;
    let option = tokens.iter().find(|token| token.text == "inherit")?;
    Some(Message::new(Severity::Error, atomic::MISPLACED_INHERIT, option.span.clone()))
}

/// `line` starts with the pragma's name, so `line[i]` is the token before a finding's token `i`.
fn locate(finding: Finding, line: &[Token]) -> Message {
    let span = |tokens: Range<usize>| {
        let end = line[tokens.end.min(line.len() - 1)].span.end;
        let first = line.get(tokens.start + 1).filter(|_| !tokens.is_empty());
        first.map_or(end, |token| token.span.start)..end
    };
    Message {
        fix: finding.fix.map(|fix| (span(fix.tokens), fix.text)),
        ..Message::new(finding.severity, finding.message, span(finding.token..finding.token + 1))
    }
}

/// Whether `#pragma clang diagnostic` has turned the grammar's warnings off.
#[derive(Default)]
struct Warnings {
    ignored: bool,
    pushed: Vec<bool>,
}

impl Warnings {
    fn follow(&mut self, pragma: &[&str]) {
        let ["clang" | "GCC", "diagnostic", request @ ..] = pragma else { return };
        match request {
            ["push"] => self.pushed.push(self.ignored),
            ["pop"] => self.ignored = self.pushed.pop().unwrap_or(self.ignored),
            [level, r#""-Wignored-pragmas""# | r#""-Wpragmas""# | r#""-Weverything""#] => {
                self.ignored = *level == "ignored";
            }
            _ => {}
        }
    }
}
