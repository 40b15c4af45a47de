//! Finds the pragmas and attributes among the tokens, and reads their options.

use std::ops::Range;

use atomcc_pragma::{AtomicOptions, atomic};

use super::obstacle::Obstacle;
use crate::check::{Ours, words};
use crate::outline::{Item, Kind, Outline};

/// The two ways to give a block its options.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Spelling {
    Pragma,
    Attribute,
}

pub const MISPLACED: &str = "it does not stand directly at the '{' of a block";

/// An attribute, or all the atomic pragmas at the start of one block.
pub struct Block {
    pub spelling: Spelling,
    /// Each pragma, or the attribute with its brackets.
    pub written: Vec<Range<usize>>,
    /// The index of the `{`.
    pub brace: Option<usize>,
    /// Whether an attribute's block may be in a macro's arguments, where `#pragma` cannot stand.
    pub is_in_parentheses: bool,
    pub options: AtomicOptions,
    /// The options as the other spelling has them, in the order written.
    pub translated: Vec<String>,
    /// The first reason to leave it that the tokens show.
    pub obstacle: Option<Obstacle>,
}

/// The pragma's option, and the attribute's words for `on` and for `off`.
const EQUIVALENTS: &[[&str; 3]] = &[
    ["no_remote_memory", "no_remote_memory", "remote_memory"],
    ["no_fine_grained_memory", "no_fine_grained_memory", "fine_grained_memory"],
    ["ignore_denormal_mode", "ignore_denormal_mode", "no_ignore_denormal_mode"],
];

/// How many tokens the attributes of one statement are sought in.
const LONGEST_ATTRIBUTES: usize = 256;

pub fn find(text: &str, outline: &Outline) -> Vec<Block> {
    let mut blocks: Vec<Block> = vec![];
    // The `{` with no code since.
    let mut open = None;
    let mut parentheses = 0_usize;
    for (index, item) in outline.items.iter().enumerate() {
        let block = if item.pragma().and_then(Ours::of) == Some(Ours::Atomic) {
            let continues = |last: &mut Block| {
                last.spelling == Spelling::Pragma && open.is_some() && last.brace == open
            };
            let mut block = blocks.pop_if(continues).unwrap_or(Block::new(Spelling::Pragma, open));
            block.add_pragma(text, item);
            Some(block)
        } else {
            attribute(text, outline, index)
        };
        if let Some(mut block) = block {
            if outline.is_in_macro(index) {
                block.obstacle = None;
                block.object("it is in a macro, whose uses may mean anything");
            } else if block.brace.is_some_and(|at| outline.items[at].branch != item.branch) {
                block.object("an '#if' stands between it and the '{' of its block");
            }
            blocks.push(block);
        }
        match item.code() {
            Some("{") => {
                let owner = blocks.last_mut().filter(|block| block.brace == Some(index));
                owner.into_iter().for_each(|block| block.is_in_parentheses = parentheses > 0);
            }
            Some("(") => parentheses += 1,
            Some(")") => parentheses = parentheses.saturating_sub(1),
            _ => {}
        }
        if item.code().is_some() || matches!(item.kind, Kind::EndDefine) {
            open = (item.code() == Some("{")).then_some(index);
        }
    }
    blocks
}

/// The attribute whose name is the item at `name`, if it is one.
fn attribute(text: &str, outline: &Outline, name: usize) -> Option<Block> {
    if !is_attribute_name(outline, name) {
        return None;
    }
    let is_argument = |index: &usize| match &outline.items[*index].kind {
        Kind::Word(_) => true,
        _ => outline.code(*index) == Some(","),
    };
    let arguments = name + 2..(name + 2..outline.items.len()).find(|at| !is_argument(at))?;
    let brackets: [(&[&str], &[&str]); 2] = [
        (&["[", "[", "clang", "::"], &[")", "]", "]"]),
        (&["__attribute__", "(", "("], &[")", ")", ")"]),
    ];
    let alone = brackets.into_iter().find_map(|(open, close)| {
        let start = name.checked_sub(open.len())?;
        (spells(outline, start, open) && spells(outline, arguments.end, close))
            .then_some(start..arguments.end + close.len())
    });

    let items = alone.clone().unwrap_or(name..arguments.end + 1);
    let next = (items.end..outline.items.len())
        .take(LONGEST_ATTRIBUTES)
        .find(|at| outline.code(*at).is_none_or(|token| ["{", ";", "}"].contains(&token)));
    let brace = next.filter(|at| outline.code(*at) == Some("{"));
    let mut block = Block::new(Spelling::Attribute, brace);
    block.add_written(
        text,
        outline.items[items.start].span.start..outline.items[items.end - 1].span.end,
    );
    for word in arguments.filter_map(|at| outline.code(at)).filter(|word| *word != ",") {
        let row = EQUIVALENTS.iter().find(|row| row[1..].contains(&word));
        match (row, AtomicOptions::from_clang_word(word)) {
            (Some([option, on, _]), Some(options)) => {
                block.options = block.options.overridden_by(options);
                let value = if word == *on { "on" } else { "off" };
                block.translated.push(format!("{option}({value})"));
            }
            _ => block.object(format!("'{word}' has no equivalent in the pragma")),
        }
    }
    // Of two atomic attributes on one block, Clang heeds only the last.
    let follows_another = matches!(outline.code(items.start.wrapping_sub(1)), Some("]" | ")"))
        && follows_attribute(outline, items.start);
    if alone.is_none() || follows_another || brace.is_some_and(|it| it != items.end) {
        block.object("another attribute stands beside it");
    } else if block.translated.is_empty() {
        block.object("it has no option");
    }
    Some(block)
}

fn is_attribute_name(outline: &Outline, name: usize) -> bool {
    let follows = |tokens: &[&str]| {
        name.checked_sub(tokens.len()).is_some_and(|start| spells(outline, start, tokens))
    };
    let has_clang_word =
        || outline.code(name + 2).and_then(AtomicOptions::from_clang_word).is_some();
    matches!(outline.code(name), Some("atomic" | "__atomic__"))
        && outline.code(name + 1) == Some("(")
        && (follows(&["[", "[", "clang", "::"])
            || follows(&["__attribute__", "(", "("])
            || has_clang_word())
}

/// Whether the statement that `index` is in has an atomic attribute before that.
pub fn follows_attribute(outline: &Outline, index: usize) -> bool {
    let same_statement = |at: &usize| !matches!(outline.code(*at), Some("{" | "}" | ";"));
    (0..index)
        .rev()
        .take(LONGEST_ATTRIBUTES)
        .take_while(same_statement)
        .any(|at| is_attribute_name(outline, at))
}

fn spells(outline: &Outline, start: usize, tokens: &[&str]) -> bool {
    (start..).zip(tokens).all(|(index, token)| outline.code(index) == Some(token))
}

impl Block {
    fn new(spelling: Spelling, brace: Option<usize>) -> Self {
        let options = AtomicOptions::default();
        Self {
            spelling,
            written: vec![],
            brace,
            is_in_parentheses: false,
            options,
            translated: vec![],
            obstacle: None,
        }
    }

    fn add_pragma(&mut self, text: &str, pragma: &Item) {
        self.add_written(text, pragma.span.clone());
        let tokens = words(&pragma.pragma().unwrap_or_default()[2..]);
        let (options, findings) = atomic::parse(&tokens);
        self.options = self.options.overridden_by(options);
        if let Some(finding) = findings.first() {
            return self.object(&finding.message);
        }
        for clause in tokens.chunks(4) {
            match (clause, EQUIVALENTS.iter().find(|row| row[0] == clause[0])) {
                ([_, "(", "on", ")"], Some([_, word, _]))
                | ([_, "(", "off", ")"], Some([_, _, word])) => {
                    self.translated.push((*word).into());
                }
                _ => self.object(format!("'{}' has no equivalent in the attribute", clause[0])),
            }
        }
    }

    fn add_written(&mut self, text: &str, span: Range<usize>) {
        self.written.push(span.clone());
        if text[span.clone()].contains("/*") || text[span].contains("//") {
            self.object("the comment within it would be lost");
        }
    }

    fn object(&mut self, reason: impl Into<String>) {
        self.obstacle
            .get_or_insert(Obstacle { at: self.written[0].clone(), reason: reason.into() });
    }
}
