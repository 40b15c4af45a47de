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

struct Braces<At, Pragma> {
    open: At,
    /// Each with whether it comes before everything else but pragmas.
    pragmas: Vec<(Pragma, bool)>,
    node: Option<Node>,
}

impl<At: Copy + Eq + Hash, Pragma> Placement<At, Pragma> {
    pub fn open_brace(&mut self, open: At) {
        self.open.push(Braces { open, pragmas: vec![], node: None });
    }

    pub fn close_brace(&mut self, close: At) {
        if let Some(braces) = self.open.pop().filter(|braces| !braces.pragmas.is_empty()) {
            self.closed.insert(close, braces);
        }
    }

    pub fn add(&mut self, pragma: Pragma, follows_brace: bool) {
        match self.open.last_mut() {
            Some(braces) => braces.pragmas.push((pragma, follows_brace)),
            None => self.at_file_scope.push(pragma),
        }
    }

    /// Whether any pragma waits for [`node_ends_at`](Self::node_ends_at).
    pub fn is_waiting(&self) -> bool {
        !self.closed.is_empty()
    }

    /// The waiting pragmas at the start of the braces that end at `close`.
    pub fn waiting_at(&mut self, close: At) -> impl Iterator<Item = &mut Pragma> {
        let pragmas = self.closed.get_mut(&close).into_iter().flat_map(|it| &mut it.pragmas);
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
    pub fn settle(&mut self) -> Vec<(Pragma, Place<At>)> {
        let mut settled: Vec<_> =
            self.at_file_scope.drain(..).map(|it| (it, Place::Outside)).collect();
        for close in mem::take(&mut self.found) {
            let Some(Braces { open, pragmas, node }) = self.closed.remove(&close) else {
                continue;
            };
            let is_function_body = node == Some(Node::FunctionBody);
            settled.extend(pragmas.into_iter().map(|(pragma, first)| match node {
                Some(Node::Other) | None => (pragma, Place::Outside),
                _ if first => (pragma, Place::BlockStart { close, is_function_body }),
                _ => (pragma, Place::MidBlock { open }),
            }));
        }
        settled
    }
}

impl<At, Pragma> Default for Placement<At, Pragma> {
    fn default() -> Self {
        Self { open: vec![], closed: HashMap::new(), found: vec![], at_file_scope: vec![] }
    }
}

/// The message for a pragma that is not at [`Place::BlockStart`].
pub fn misplaced(pragma_name: &str) -> String {
    format!("{pragma_name} can only appear at the start of a compound statement")
}
