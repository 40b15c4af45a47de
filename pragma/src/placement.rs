//! Whether a pragma stands at the start of a compound statement.
//!
//! The tokens tell which braces enclose a pragma and whether anything precedes it there. Only the
//! syntax tree tells what those braces are, so a pragma waits until its declaration is parsed.

use std::collections::HashMap;
use std::hash::Hash;
use std::mem;

/// Follows the braces of a translation unit. `At` is a source position.
pub struct Placement<At, Pragma> {
    open: Vec<Braces<At, Pragma>>,
    /// Braces that hold a pragma, by their closing position.
    closed: HashMap<At, Braces<At, Pragma>>,
    /// Those of `closed` that the syntax tree has, in the order found.
    found: Vec<At>,
    at_file_scope: Vec<Pragma>,
    position: Position,
}

/// Where a pragma turned out to be.
#[derive(Debug, PartialEq, Eq)]
pub enum Place<At> {
    /// At the start of the compound statement that ends at `close`.
    BlockStart { close: At, is_function_body: bool },
    /// Further down the compound statement that begins at `open`.
    MidBlock { open: At },
    /// At file scope, or in a struct, an initializer or the like.
    Outside,
}

/// What a node of the syntax tree is, of those that can end with a brace.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[repr(u8)]
pub enum Node {
    Other,
    Block,
    FunctionBody,
}

/// A token that reaches the parser. Our own pragmas never do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub enum TokenKind {
    Other,
    OpenBrace,
    CloseBrace,
    Identifier,
    /// It stands for one of Clang's pragmas, or ends a directive.
    Annotation,
    /// It begins an OpenMP or OpenACC directive.
    Directive,
}

/// Where the parser is among the innermost braces. Pragmas do not end their start.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Position {
    AfterBrace,
    InPragma,
    InDirective,
    PastStart,
}

struct Braces<At, Pragma> {
    open: At,
    /// Each with whether it comes before everything else but pragmas.
    pragmas: Vec<(Pragma, bool)>,
    node: Option<Node>,
}

impl<At: Copy + Eq + Hash, Pragma> Placement<At, Pragma> {
    /// Takes the parser's next token. If this gives `false`, only braces matter until it gives `true`.
    pub fn token(&mut self, at: At, kind: TokenKind) -> bool {
        match kind {
            TokenKind::OpenBrace => {
                self.open.push(Braces { open: at, pragmas: vec![], node: None })
            }
            TokenKind::CloseBrace => {
                if let Some(braces) = self.open.pop().filter(|braces| !braces.pragmas.is_empty()) {
                    self.closed.insert(at, braces);
                }
            }
            _ => {}
        }
        self.position = self.position.after(kind);
        self.position != Position::PastStart
    }

    /// Takes a pragma that follows the last token.
    pub fn add(&mut self, pragma: Pragma) {
        match self.open.last_mut() {
            Some(braces) => braces.pragmas.push((pragma, self.position != Position::PastStart)),
            None => self.at_file_scope.push(pragma),
        }
    }

    /// Whether any pragma waits for [`node_ends_at`](Self::node_ends_at).
    pub fn has_pending(&self) -> bool {
        !self.closed.is_empty()
    }

    /// The waiting pragmas at the start of the braces that end at `close`.
    pub fn pending_at(&mut self, close: At) -> impl Iterator<Item = &mut Pragma> {
        let pragmas =
            self.closed.get_mut(&close).into_iter().flat_map(|braces| &mut braces.pragmas);
        pragmas.filter_map(|(pragma, first)| first.then_some(pragma))
    }

    /// Notes a node of the syntax tree. Several may end at one brace, as an `if` and its block do.
    pub fn node_ends_at(&mut self, end: At, node: Node) {
        if let Some(braces) = self.closed.get_mut(&end) {
            if braces.node.is_none() {
                self.found.push(end);
            }
            braces.node = braces.node.max(Some(node));
        }
    }

    /// Takes the pragmas whose place is now known. Those in code that the parser dropped never are.
    pub fn take_placed(&mut self) -> Vec<(Pragma, Place<At>)> {
        let mut placed: Vec<_> =
            self.at_file_scope.drain(..).map(|pragma| (pragma, Place::Outside)).collect();
        for close in mem::take(&mut self.found) {
            let Some(Braces { open, pragmas, node }) = self.closed.remove(&close) else {
                continue;
            };
            let is_function_body = node == Some(Node::FunctionBody);
            placed.extend(pragmas.into_iter().map(|(pragma, first)| match node {
                Some(Node::Other) | None => (pragma, Place::Outside),
                _ if first => (pragma, Place::BlockStart { close, is_function_body }),
                _ => (pragma, Place::MidBlock { open }),
            }));
        }
        placed
    }
}

impl Position {
    fn after(self, token: TokenKind) -> Self {
        match (self, token) {
            (_, TokenKind::OpenBrace) => Self::AfterBrace,
            (_, TokenKind::CloseBrace) | (Self::PastStart, _) => Self::PastStart,
            (_, TokenKind::Annotation) => Self::InPragma,
            (_, TokenKind::Directive) | (Self::InDirective, _) => Self::InDirective,
            // Some pragmas reach the parser with their operands, as `unused(x)` does.
            (Self::InPragma, TokenKind::Identifier) => Self::InPragma,
            _ => Self::PastStart,
        }
    }
}

impl<At, Pragma> Default for Placement<At, Pragma> {
    fn default() -> Self {
        Self {
            open: vec![],
            closed: HashMap::new(),
            found: vec![],
            at_file_scope: vec![],
            position: Position::PastStart,
        }
    }
}

/// The message for a pragma that is not at [`Place::BlockStart`].
pub fn misplaced(pragma_name: &str) -> String {
    format!("{pragma_name} can only appear at the start of a compound statement")
}

#[cfg(test)]
mod tests {
    use super::TokenKind::*;
    use super::*;

    /// Whether a pragma that follows `{` and `tokens` is at the start of its block.
    fn is_at_start(tokens: &[TokenKind]) -> bool {
        let mut placement = Placement::default();
        placement.token(0, OpenBrace);
        for &kind in tokens {
            placement.token(1, kind);
        }
        placement.add(());
        placement.token(2, CloseBrace);
        placement.node_ends_at(2, Node::Block);
        matches!(placement.take_placed()[..], [((), Place::BlockStart { .. })])
    }

    #[test]
    fn other_pragmas_may_come_first() {
        assert!(is_at_start(&[]));
        assert!(is_at_start(&[Annotation, Identifier]));
        assert!(is_at_start(&[Directive, Identifier, Other, Annotation]));
    }

    #[test]
    fn code_may_not() {
        assert!(!is_at_start(&[Identifier]));
        assert!(!is_at_start(&[Other, Annotation]));
        assert!(!is_at_start(&[Directive, Annotation, Other]));
        assert!(!is_at_start(&[OpenBrace, CloseBrace]));
    }
}
