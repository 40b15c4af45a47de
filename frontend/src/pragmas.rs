//! The pragmas of a translation unit: parses each, and finds the block that it governs.

use std::collections::HashMap;
use std::mem;

use atomcc_pragma::cache_hint::{self, CacheHint, Direction};
use atomcc_pragma::hint::Hint;
use atomcc_pragma::hint_name::Name;
use atomcc_pragma::placement::{Node, Place, Placement, misplaced};
use atomcc_pragma::{AtomicOptions, Finding, Reach, Severity, atomic};

use crate::bridge::{Clang, Edit, Level, Loc, Names, PragmaToken, Span};
use crate::names;
use crate::restricted::RestrictedBlocks;

/// The notes that stand for a pragma in an AST file: one at the declaration of each name that it
/// has, one at the pragma, and one at the end of its block with the tokens, a line each.
const NAME_NOTE: &str = "atomcc name";
const PLACE_NOTE: &str = "atomcc pragma";
const TOKENS_NOTE: &str = "atomcc tokens\n";

pub struct Pragmas {
    clang: Clang,
    pub placement: Placement<Loc, Pragma>,
    /// By the block's closing brace, which its template instances share.
    blocks: HashMap<Loc, Block>,
    /// The places of the notes that the next pragma from an AST file will need.
    deserialized: Vec<Loc>,
    any_seen: bool,
    pub restricted: RestrictedBlocks,
}

/// What the pragmas at the start of a block say.
#[derive(Default)]
pub struct Block {
    pub atomic: Option<AtomicOptions>,
    /// The same, pragma by pragma.
    pub written: Vec<(Loc, AtomicOptions)>,
    pub hints: Vec<NameHint>,
}

/// One pragma's hints for the loads, or the stores, through one name.
pub struct NameHint {
    pub name: Name,
    pub at: Loc,
    /// Where its variable is. Nowhere for a member of a dependent base.
    pub declared: Loc,
    pub direction: Direction,
    pub hints: Vec<Hint>,
    pub reach: Option<Reach>,
}

pub struct Pragma {
    whole: Span,
    /// From the pragma's name on.
    tokens: Vec<(String, Span)>,
    content: Content,
}

enum Content {
    Atomic(AtomicOptions),
    /// With where each of its names is declared, once they have been looked up.
    CacheHint(CacheHint, Option<Vec<Loc>>),
}

impl Pragmas {
    pub fn new(clang: Clang) -> Self {
        let (placement, blocks, deserialized, any_seen, restricted) = Default::default();
        Self { clang, placement, blocks, deserialized, any_seen, restricted }
    }

    pub fn any_seen(&self) -> bool {
        self.any_seen
    }

    pub fn any_reaches_calls(&self) -> bool {
        self.blocks.values().any(|block| block.atomic.is_some_and(|set| set.reaches_calls()))
    }

    pub fn of_block(&self, end: Loc) -> Option<&Block> {
        self.blocks.get(&end)
    }

    /// Parses a pragma, whose first token is its name.
    pub fn read(&mut self, whole: Span, line: &[PragmaToken]) {
        let tokens = line.iter().map(|token| (token.spelling.read().into(), token.at)).collect();
        let (pragma, findings) = Pragma::parse(whole, tokens);
        findings.iter().for_each(|finding| pragma.report(self.clang, finding));
        self.any_seen = true;
        self.placement.add(pragma);
    }

    /// Notes a node of the syntax tree, and tells whether it is a block that starts with a pragma.
    /// A block comes with the names that are visible at its start.
    pub fn node_ends_at(&mut self, end: Loc, node: Node, names: Option<Names>) -> bool {
        self.placement.node_ends_at(end, node);
        let Some(names) = names else { return false };
        for pragma in self.placement.pending_at(end) {
            if let Content::CacheHint(written, declared @ None) = &mut pragma.content {
                let resolved = written.targets.iter().map(|target| {
                    let place = |step: usize| pragma.tokens[target.token + 1 + 2 * step].1;
                    names::resolve(self.clang, names, &target.name, place)
                });
                *declared = Some(resolved.collect());
            }
        }
        self.placement.pending_at(end).next().is_some() || self.blocks.contains_key(&end)
    }

    /// Gives each pragma whose place is now known to its block, or reports it.
    pub fn place(&mut self) {
        for (pragma, place) in self.placement.take_placed() {
            match place {
                Place::BlockStart { close, is_function_body } => {
                    if !is_function_body {
                        pragma.report_misplaced_inherit(self.clang);
                    }
                    pragma.serialize(self.clang, close);
                    self.add_to_block(close, pragma);
                }
                Place::MidBlock { open } => pragma.report_misplaced(self.clang, Some(open)),
                Place::Outside => pragma.report_misplaced(self.clang, None),
            }
        }
    }

    /// Takes back a note that [`Pragma::serialize`] left in a precompiled header or module.
    pub fn deserialize(&mut self, at: Loc, note: &str) {
        if note == NAME_NOTE || note == PLACE_NOTE {
            self.deserialized.push(at);
        } else if let Some(tokens) = note.strip_prefix(TOKENS_NOTE) {
            let mut places = mem::take(&mut self.deserialized);
            let whole = Span::empty(places.pop().unwrap_or(at));
            let mut pragma = Pragma::parse(
                whole,
                tokens.lines().map(|spelling| (spelling.into(), whole)).collect(),
            )
            .0;
            if let Content::CacheHint(_, declared) = &mut pragma.content {
                *declared = Some(places);
            }
            self.any_seen = true;
            self.add_to_block(at, pragma);
        }
    }

    fn add_to_block(&mut self, end: Loc, pragma: Pragma) {
        let block = self.blocks.entry(end).or_default();
        match pragma.content {
            Content::Atomic(written) => {
                let options = block.atomic.unwrap_or_default().overridden_by(written);
                block.written.push((pragma.whole.begin, written));
                block.atomic = Some(options);
                self.restricted.add(self.clang, pragma.whole.begin, end);
                self.restricted.restrict(end, written);
            }
            Content::CacheHint(written, declared) => {
                for (target, declared) in
                    written.targets.into_iter().zip(declared.unwrap_or_default())
                {
                    block.hints.push(NameHint {
                        name: target.name,
                        at: pragma.tokens[target.token + 1].1.begin,
                        declared,
                        direction: target.direction,
                        hints: written.hints.clone(),
                        reach: written.reach,
                    });
                }
            }
        }
    }
}

impl Pragma {
    fn parse(whole: Span, tokens: Vec<(String, Span)>) -> (Self, Vec<Finding>) {
        let words: Vec<_> = tokens.iter().map(|(spelling, _)| spelling.as_str()).collect();
        let (content, findings) = match words.split_first() {
            Some((&"cache_hint", rest)) => {
                let (written, findings) = cache_hint::parse(rest);
                (Content::CacheHint(written, None), findings)
            }
            other => {
                let (options, findings) = atomic::parse(other.map_or(&[], |(_, rest)| rest));
                (Content::Atomic(options), findings)
            }
        };
        (Self { whole, tokens, content }, findings)
    }

    fn joined(&self, separator: &str) -> String {
        self.tokens
            .iter()
            .map(|(spelling, _)| spelling.as_str())
            .collect::<Vec<_>>()
            .join(separator)
    }

    fn serialize(&self, clang: Clang, block_end: Loc) {
        if let Content::CacheHint(_, Some(declared)) = &self.content {
            declared.iter().for_each(|at| clang.serialize_note(*at, NAME_NOTE));
        }
        clang.serialize_note(self.whole.begin, PLACE_NOTE);
        clang.serialize_note(block_end, &format!("{TOKENS_NOTE}{}", self.joined("\n")));
    }

    fn report(&self, clang: Clang, finding: &Finding) {
        // Findings count tokens from the one after the name, so `tokens[i]` is the one before `i`.
        let after_previous = |token: usize| self.tokens[token].1.end;
        let begin = |token: usize| {
            self.tokens.get(token + 1).map_or(after_previous(token), |(_, span)| span.begin)
        };
        let fix = finding.fix.as_ref().map(|fix| {
            let end = after_previous(fix.tokens.end);
            let begin = if fix.tokens.is_empty() { end } else { begin(fix.tokens.start) };
            Edit { at: Span { begin, end }, replacement: fix.text.as_str().into() }
        });
        let level = match finding.severity {
            Severity::Warning => Level::PragmaWarning,
            Severity::Error => Level::Error,
        };
        clang.report(level, begin(finding.token), &finding.message, fix.as_slice());
    }

    fn report_misplaced_inherit(&self, clang: Clang) {
        if let Content::Atomic(AtomicOptions { inherit: Some(_), .. }) = self.content
            && let Some((_, at)) = self.tokens.iter().find(|(spelling, _)| spelling == "inherit")
        {
            clang.report(Level::Error, at.begin, atomic::MISPLACED_INHERIT, &[]);
        }
    }

    /// The fix-its go on a note: either changes what the pragma covers, so `-fixit` must not apply it.
    fn report_misplaced(&self, clang: Clang, block: Option<Loc>) {
        let (name, advice) = match self.content {
            Content::Atomic(_) => (atomic::NAME, ", and '-fatomic=' covers a whole file"),
            Content::CacheHint(..) => (cache_hint::NAME, ""),
        };
        let at = self.whole.begin;
        clang.report(Level::Error, at, &misplaced(name), &[]);
        let removal = Edit { at: self.whole, replacement: "".into() };
        let Some(brace) = block else {
            let advice = format!("remove it here; it belongs in a function{advice}");
            return clang.report(Level::Note, at, &advice, &[removal]);
        };
        let tidy = [(" ( ", "("), (" )", ")"), (" . ", "."), (" -> ", "->"), (" ,", ",")];
        let text = tidy.iter().fold(self.joined(" "), |text, (from, to)| text.replace(from, to));
        let moved = format!("\n#pragma clang {text}\n");
        let insertion = Edit { at: Span::empty(brace.next()), replacement: moved.as_str().into() };
        let advice = "move it to the start of this block, or open a new block for it";
        clang.report(Level::Note, brace, advice, &[insertion, removal]);
    }
}
