//! A file as code, pragmas and directives, with every branch of every `#if` kept.

use std::borrow::Cow;
use std::iter;
use std::ops::Range;

use crate::lexer::{Lexer, Token};

pub struct Outline<'a> {
    pub items: Vec<Item<'a>>,
    /// The first is the file itself.
    pub branches: Vec<Branch>,
}

pub struct Item<'a> {
    pub kind: Kind<'a>,
    pub span: Range<usize>,
    /// The innermost branch around it.
    pub branch: usize,
}

pub enum Kind<'a> {
    Word(Cow<'a, str>),
    /// Any other token of code.
    Symbol(Cow<'a, str>),
    /// `#pragma` or `_Pragma`, with the tokens that follow.
    Pragma(Vec<Token<'a>>),
    /// `#if` or `#elif`, in any spelling.
    Condition {
        is_first: bool,
    },
    Else,
    EndIf,
    /// The name of a macro. Its parameters and body follow, as a branch of their own.
    Define(Cow<'a, str>),
    EndDefine,
    Include(String),
    OtherDirective,
}

/// One branch of an `#if`, or the body of a macro.
pub struct Branch {
    pub parent: usize,
    /// The first branch of the same `#if`.
    pub first: usize,
    /// Under `#if 0`.
    pub is_dead: bool,
    pub is_macro: bool,
    /// The last branch within it, or else itself.
    last_inner: usize,
}

impl<'a> Item<'a> {
    /// The token, if this is one of code.
    pub fn code(&self) -> Option<&str> {
        match &self.kind {
            Kind::Word(text) | Kind::Symbol(text) => Some(text),
            _ => None,
        }
    }

    pub fn pragma(&self) -> Option<&[Token<'a>]> {
        match &self.kind {
            Kind::Pragma(tokens) => Some(tokens),
            _ => None,
        }
    }
}

impl<'a> Outline<'a> {
    pub fn of(text: &'a str) -> Self {
        let file = Branch { parent: 0, first: 0, is_dead: false, is_macro: false, last_inner: 0 };
        let outline = Self { items: vec![], branches: vec![file] };
        let mut reader = Reader { text, outline, branch: 0 };
        let mut tokens = Lexer::new(text).peekable();
        while let Some(token) = tokens.next() {
            if token.starts_line && token.text == "#" {
                let line = iter::from_fn(|| tokens.next_if(|token| !token.starts_line));
                reader.directive(token.span, line.collect());
            } else {
                reader.code(token);
            }
        }
        let branches = &mut reader.outline.branches;
        for index in (1..branches.len()).rev() {
            let Branch { parent, last_inner, .. } = branches[index];
            branches[parent].last_inner = branches[parent].last_inner.max(last_inner);
        }
        reader.outline
    }

    /// The code token at `index`.
    pub fn code(&self, index: usize) -> Option<&str> {
        self.items.get(index)?.code()
    }

    /// The index of the first item that starts at `offset` or later.
    pub fn index_at(&self, offset: usize) -> usize {
        self.items.partition_point(|item| item.span.start < offset)
    }

    /// Whether code in branch `outer` is compiled whenever that in `inner` is.
    pub fn encloses(&self, outer: usize, inner: usize) -> bool {
        (outer..=self.branches[outer].last_inner).contains(&inner)
    }

    pub fn is_in_macro(&self, index: usize) -> bool {
        self.branches[self.items[index].branch].is_macro
    }
}

struct Reader<'a> {
    text: &'a str,
    outline: Outline<'a>,
    branch: usize,
}

impl<'a> Reader<'a> {
    fn directive(&mut self, hash: Range<usize>, mut line: Vec<Token<'a>>) {
        let span = hash.start..line.last().map_or(hash.end, |token| token.span.end);
        if line.is_empty() {
            return;
        }
        let name = line.remove(0).text;
        let is_dead = matches!(&line[..], [only] if only.text == "0" || only.text == "false");
        let Branch { parent, first, .. } = self.outline.branches[self.branch];
        let kind = match &*name {
            "pragma" => Kind::Pragma(line),
            "if" | "ifdef" | "ifndef" => {
                self.open_branch(self.branch, None).is_dead = is_dead;
                Kind::Condition { is_first: true }
            }
            "elif" | "elifdef" | "elifndef" | "else" if self.branch != 0 => {
                self.open_branch(parent, Some(first)).is_dead = is_dead;
                if name == "else" { Kind::Else } else { Kind::Condition { is_first: false } }
            }
            "endif" if self.branch != 0 => {
                self.branch = parent;
                Kind::EndIf
            }
            "define" if !line.is_empty() => return self.define(span, line),
            "include" | "include_next" | "import" | "embed" => {
                Kind::Include(line.iter().map(|token| &*token.text).collect())
            }
            _ => Kind::OtherDirective,
        };
        self.push(kind, span);
    }

    fn define(&mut self, span: Range<usize>, mut line: Vec<Token<'a>>) {
        let (outer, name) = (self.branch, line.remove(0));
        self.push(Kind::Define(name.text), span.start..name.span.end);
        self.open_branch(outer, None).is_macro = true;
        line.into_iter().for_each(|token| self.code(token));
        self.branch = outer;
        self.push(Kind::EndDefine, span.end..span.end);
    }

    fn open_branch(&mut self, parent: usize, first: Option<usize>) -> &mut Branch {
        let branches = &mut self.outline.branches;
        self.branch = branches.len();
        let (first, last_inner) = (first.unwrap_or(self.branch), self.branch);
        branches.push(Branch { parent, first, is_dead: false, is_macro: false, last_inner });
        &mut branches[self.branch]
    }

    fn code(&mut self, token: Token<'a>) {
        if token.text == ")"
            && let [.., name, open, string] = &self.outline.items[..]
            && (name.code(), open.code()) == (Some("_Pragma"), Some("("))
            && let Some(tokens) = destringize(self.text, string.span.clone())
        {
            let span = name.span.start..token.span.end;
            self.outline.items.truncate(self.outline.items.len() - 3);
            self.push(Kind::Pragma(tokens), span);
        } else if token.is_word() {
            self.push(Kind::Word(token.text), token.span);
        } else {
            self.push(Kind::Symbol(token.text), token.span);
        }
    }

    fn push(&mut self, kind: Kind<'a>, span: Range<usize>) {
        self.outline.items.push(Item { kind, span, branch: self.branch });
    }
}

/// The tokens in `_Pragma`'s string, each with its place in `text`.
fn destringize(text: &str, literal: Range<usize>) -> Option<Vec<Token<'static>>> {
    let (prefix, quoted) = text[literal.clone()].strip_suffix('"')?.split_once('"')?;
    let is_raw = prefix.ends_with('R');
    let margin = if is_raw { quoted.find('(')? + 1 } else { 0 };
    let inside = quoted.get(margin..quoted.len().checked_sub(margin)?)?;
    let start = literal.start + prefix.len() + 1 + margin;

    let (mut plain, mut offsets) = (String::new(), vec![]);
    let mut characters = inside.char_indices().peekable();
    while let Some((at, written)) = characters.next() {
        let escaped =
            characters.next_if(|next| !is_raw && written == '\\' && matches!(next.1, '"' | '\\'));
        plain.push(escaped.map_or(written, |(_, character)| character));
        offsets.resize(plain.len(), start + at);
    }
    offsets.push(start + inside.len());
    let placed = |token: Token| Token {
        span: offsets[token.span.start]..offsets[token.span.end],
        starts_line: false,
        text: token.text.into_owned().into(),
    };
    Some(Lexer::new(&plain).map(placed).collect())
}
