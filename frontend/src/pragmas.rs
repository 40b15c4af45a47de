//! The pragmas of a translation unit: parses each, and finds the block that it governs.

use std::collections::HashMap;

use atomcc_pragma::placement::{Place, Placement, misplaced};
use atomcc_pragma::{AtomicOptions, Finding, Severity, atomic};

use crate::bridge::{Clang, Edit, Level, Loc, PragmaToken, Span};

/// Begins the note that stands for a pragma in an AST file. The pragma's tokens follow.
const NOTE: &str = "atomcc atomic ";

pub struct Pragmas {
    clang: Clang,
    pub placement: Placement<Loc, Pragma>,
    /// By the block's closing brace, which its template instances share.
    blocks: HashMap<Loc, AtomicOptions>,
    any_seen: bool,
}

pub struct Pragma {
    whole: Span,
    /// The tokens after `atomic`.
    tokens: Vec<String>,
    options: AtomicOptions,
}

impl Pragmas {
    pub fn new(clang: Clang) -> Self {
        Self { clang, placement: Placement::default(), blocks: HashMap::new(), any_seen: false }
    }

    pub fn any_seen(&self) -> bool {
        self.any_seen
    }

    pub fn of_block(&self, end: Loc) -> Option<AtomicOptions> {
        self.blocks.get(&end).copied()
    }

    /// Parses a pragma, whose first token is its name.
    pub fn read(&mut self, whole: Span, line: &[PragmaToken], follows_brace: bool) {
        let tokens: Vec<String> = line[1..].iter().map(|it| it.spelling.read().into()).collect();
        let (options, findings) =
            atomic::parse(&tokens.iter().map(AsRef::as_ref).collect::<Vec<_>>());
        for finding in &findings {
            self.report(finding, line);
        }
        self.any_seen = true;
        self.placement.add(Pragma { whole, tokens, options }, follows_brace);
    }

    /// Gives each pragma whose place is now known to its block, or reports it.
    pub fn place(&mut self) {
        for (pragma, place) in self.placement.settle() {
            match place {
                Place::BlockStart { close } => {
                    self.add_to_block(close, pragma.options);
                    self.clang.remember(close, &format!("{NOTE}{}", pragma.tokens.join(" ")));
                }
                Place::MidBlock { open } => self.report_misplaced(&pragma, Some(open)),
                Place::Outside => self.report_misplaced(&pragma, None),
            }
        }
    }

    /// Takes back a pragma from a precompiled header or module.
    pub fn recall(&mut self, block_end: Loc, note: &str) {
        if let Some(tokens) = note.strip_prefix(NOTE) {
            self.any_seen = true;
            self.add_to_block(block_end, atomic::parse(&tokens.split(' ').collect::<Vec<_>>()).0);
        }
    }

    fn add_to_block(&mut self, end: Loc, written: AtomicOptions) {
        let options = self.blocks.entry(end).or_default();
        *options = options.overridden_by(written);
    }

    fn report(&self, finding: &Finding, line: &[PragmaToken]) {
        // Findings count tokens from the one after the name, so `line[i]` is the one before `i`.
        let after_previous = |token: usize| line[token].at.end;
        let begin =
            |token: usize| line.get(token + 1).map_or(after_previous(token), |it| it.at.begin);
        let fix = finding.fix.as_ref().map(|fix| {
            let end = after_previous(fix.tokens.end);
            let begin = if fix.tokens.is_empty() { end } else { begin(fix.tokens.start) };
            Edit { at: Span { begin, end }, replacement: fix.text.as_str().into() }
        });
        let level = match finding.severity {
            Severity::Warning => Level::PragmaWarning,
            Severity::Error => Level::Error,
        };
        self.clang.report(level, begin(finding.token), &finding.message, fix.as_slice());
    }

    /// The fix-its go on a note: either changes what the pragma covers, so `-fixit` must not apply it.
    fn report_misplaced(&self, pragma: &Pragma, block: Option<Loc>) {
        let at = pragma.whole.begin;
        self.clang.report(Level::Error, at, &misplaced(atomic::NAME), &[]);
        let removal = Edit { at: pragma.whole, replacement: "".into() };
        let Some(brace) = block else {
            let advice =
                "remove it here; it belongs in a function, and '-fatomic=' covers a whole file";
            return self.clang.report(Level::Note, at, advice, &[removal]);
        };
        let moved = format!("\n#pragma clang atomic {}\n", respell(&pragma.tokens));
        let insertion = Edit { at: Span::empty(brace.next()), replacement: moved.as_str().into() };
        let advice = "move it to the start of this block, or open a new block for it";
        self.clang.report(Level::Note, brace, advice, &[insertion, removal]);
    }
}

/// The tokens as one would write them: `a(on) b(off)`.
fn respell(tokens: &[String]) -> String {
    tokens.join(" ").replace(" ( ", "(").replace(" )", ")")
}
