//! Whether a pragma stands at the start of a compound statement.
//!
//! The tokens tell what may come just before it, on any way through the `#if`s. Where that is a
//! `{`, the syntax tree tells what kind.

use std::collections::{BTreeSet, HashMap};

use crate::braces::{self, Braces};
use crate::outline::{Kind, Outline};
use crate::source::FileKind;
use crate::{Error, Source, syntax};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Place {
    /// Whatever the macros are.
    Wrong,
    BlockStart(Braces),
    Unknown,
}

/// What comes before a point, pragmas aside. Of two ways there, the greater counts.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Before {
    Code,
    /// The index of a `{`.
    Brace(usize),
    /// What may be a macro, and so may end in `{` or stand for nothing.
    Unknown,
}

/// The place of each of `pragmas`, which are indices of items.
pub fn of(source: &Source, outline: &Outline, pragmas: &[usize]) -> Result<Vec<Place>, Error> {
    if pragmas.is_empty() {
        return Ok(vec![]);
    }
    let before = what_comes_before(source, outline);
    let brace_of = |pragma: usize| {
        let brace = match before[pragma] {
            Before::Code => None,
            Before::Brace(brace) => Some(brace),
            // Between a function's signature and its body.
            Before::Unknown => Some(pragma + 1).filter(|next| outline.code(*next) == Some("{")),
        };
        brace.filter(|brace| !outline.is_in_macro(*brace))
    };

    let wanted: BTreeSet<_> = pragmas.iter().copied().filter_map(brace_of).collect();
    let mut kinds = HashMap::new();
    syntax::parse_around(source, outline, wanted, |tree, share| {
        let found = braces::classify(tree);
        let kind = |brace: usize| Some((brace, found.get(&outline.items[brace].span.start)?.0));
        kinds.extend(share.iter().copied().filter_map(kind));
    })?;

    let place =
        |&pragma: &usize| match (before[pragma], brace_of(pragma).and_then(|at| kinds.get(&at))) {
            (Before::Code, _)
            | (Before::Brace(_), Some(Braces::NoBlock))
            | (Before::Unknown, Some(Braces::FunctionBody)) => Place::Wrong,
            (Before::Brace(_), Some(&braces)) => Place::BlockStart(braces),
            _ => Place::Unknown,
        };
    Ok(pragmas.iter().map(place).collect())
}

/// An `#if` whose end is yet to come.
struct Fork {
    at_start: Before,
    /// After any of the branches so far.
    at_end: Before,
    has_else: bool,
}

/// For each item.
fn what_comes_before(source: &Source, outline: &Outline) -> Vec<Before> {
    let has_code = |index| outline.code(index).is_some() && !outline.is_in_macro(index);
    let mut now = match source.kind() {
        FileKind::Fragment => Before::Unknown,
        // A header of nothing but pragmas may be made for the start of a block.
        FileKind::Header if !(0..outline.items.len()).any(has_code) => Before::Unknown,
        _ => Before::Code,
    };
    let (mut forks, mut brackets) = (Vec::<Fork>::new(), Brackets::default());
    let mut outside_macro = (now, Brackets::default());
    let mut before = Vec::with_capacity(outline.items.len());
    for (index, item) in outline.items.iter().enumerate() {
        before.push(now);
        match &item.kind {
            Kind::Word(word) if is_keyword(word) => now = Before::Code,
            Kind::Word(_) => now = Before::Unknown,
            Kind::Symbol(symbol) => now = brackets.after(symbol, index, now),
            Kind::Condition { is_first: true } => {
                forks.push(Fork { at_start: now, at_end: Before::Code, has_else: false });
            }
            Kind::Condition { is_first: false } | Kind::Else | Kind::EndIf => {
                let Some(mut fork) = forks.pop() else { continue };
                if !outline.branches[outline.items[index - 1].branch].is_dead {
                    fork.at_end = fork.at_end.max(now);
                }
                if matches!(item.kind, Kind::EndIf) {
                    now = if fork.has_else { fork.at_end } else { fork.at_end.max(fork.at_start) };
                } else {
                    now = fork.at_start;
                    forks.push(Fork { has_else: matches!(item.kind, Kind::Else), ..fork });
                }
            }
            Kind::Define(_) => {
                outside_macro = (now, std::mem::take(&mut brackets));
                now = Before::Unknown;
            }
            Kind::EndDefine => {
                (now, brackets) = (outside_macro.0, std::mem::take(&mut outside_macro.1))
            }
            Kind::Pragma(_) | Kind::Include(_) | Kind::OtherDirective => {}
        }
    }
    before
}

/// For each open `(`, whether it may hold a macro's arguments.
#[derive(Default)]
struct Brackets(Vec<bool>);

impl Brackets {
    fn after(&mut self, symbol: &str, index: usize, before: Before) -> Before {
        let may_be_macro = match symbol {
            "{" => return Before::Brace(index),
            "(" => {
                self.0.push(before == Before::Unknown);
                before == Before::Unknown
            }
            "," => self.0.last() == Some(&true),
            ")" => self.0.pop() != Some(false),
            _ => false,
        };
        if may_be_macro { Before::Unknown } else { Before::Code }
    }
}

/// Those that a statement or a signature may break off after.
fn is_keyword(word: &str) -> bool {
    matches!(
        word,
        "const" | "do" | "else" | "for" | "if" | "noexcept" | "return" | "switch" | "try" | "while"
    )
}
