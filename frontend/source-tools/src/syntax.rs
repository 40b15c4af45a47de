//! Syntax trees, from tree-sitter.
//!
//! A tree is built from the code tokens alone, with one branch of each `#if` taken, so that
//! branches which each open the same block do not upset it. Offsets are those of the file.

use std::collections::HashMap;
use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use tree_sitter::{Node, ParseOptions, ParseState, Parser};

use crate::lexer::is_word_byte;
use crate::limits::{PARSE_LIMIT_SECONDS, TREE_LIMIT};
use crate::outline::Outline;
use crate::{Error, Source};

pub struct Tree {
    tree: tree_sitter::Tree,
    text: String,
    /// A walk breaks off here, and [`parse_around`] then fails.
    deadline: Instant,
    /// By branch.
    pub is_taken: Vec<bool>,
}

/// For some `#if`s, each known by its first branch, the branch to take.
type Choices = HashMap<usize, usize>;

/// Builds trees until each of `items`, which are not in macros, has been in one. `visit` gets each
/// tree with its share of them.
pub fn parse_around(
    source: &Source,
    outline: &Outline,
    items: impl IntoIterator<Item = usize>,
    mut visit: impl FnMut(&Tree, &[usize]),
) -> Result<(), Error> {
    let mut plans: Vec<(Choices, Vec<usize>)> = vec![];
    for item in items {
        let branch = outline.items[item].branch;
        let fitting = plans.iter_mut().position(|plan| take(outline, branch, &mut plan.0));
        match fitting {
            Some(plan) => plans[plan].1.push(item),
            None if plans.len() == TREE_LIMIT => return Err(Error::TooManyBranches),
            None => {
                let mut choices = Choices::new();
                take(outline, branch, &mut choices);
                plans.push((choices, vec![item]));
            }
        }
    }
    let deadline = Instant::now() + Duration::from_secs(PARSE_LIMIT_SECONDS);
    for (choices, items) in plans {
        visit(&Tree::parse(source, outline, choices, deadline)?, &items);
        if Instant::now() >= deadline {
            return Err(Error::TooSlow);
        }
    }
    Ok(())
}

/// Adds `branch` and those around it to `choices`, unless one has a rival there.
fn take(outline: &Outline, mut branch: usize, choices: &mut Choices) -> bool {
    let mut added = vec![];
    while branch != 0 {
        let first = outline.branches[branch].first;
        match choices.get(&first) {
            Some(&chosen) if chosen == branch => break,
            Some(_) => return false,
            None => added.push((first, branch)),
        }
        branch = outline.branches[branch].parent;
    }
    choices.extend(added);
    true
}

impl Tree {
    fn parse(
        source: &Source,
        outline: &Outline,
        mut choices: Choices,
        deadline: Instant,
    ) -> Result<Self, Error> {
        let mut is_taken = vec![true];
        for (index, branch) in outline.branches.iter().enumerate().skip(1) {
            if !branch.is_dead && !branch.is_macro {
                choices.entry(branch.first).or_insert(index);
            }
            is_taken.push(is_taken[branch.parent] && choices.get(&branch.first) == Some(&index));
        }

        let mut text = String::with_capacity(source.text.len());
        for item in outline.items.iter().filter(|item| is_taken[item.branch]) {
            if let Some(token) = item.code() {
                let gap = &source.text.as_bytes()[text.len()..item.span.start];
                text.extend(gap.iter().map(|byte| if *byte == b'\n' { '\n' } else { ' ' }));
                text.push_str(token);
            }
        }

        let mut parser = Parser::new();
        let grammar =
            if source.is_c() { tree_sitter_c::LANGUAGE } else { tree_sitter_cuda::LANGUAGE };
        parser.set_language(&grammar.into())?;
        let mut watch = |_: &ParseState| {
            if Instant::now() < deadline {
                ControlFlow::Continue(())
            } else {
                ControlFlow::Break(())
            }
        };
        let options = ParseOptions::new().progress_callback(&mut watch);
        let mut read = |at: usize, _| text.as_bytes().get(at..).unwrap_or_default();
        let tree = parser.parse_with_options(&mut read, None, Some(options));
        Ok(Self { tree: tree.ok_or(Error::TooSlow)?, text, deadline, is_taken })
    }

    pub fn text(&self, node: Node) -> &str {
        self.text.get(node.byte_range()).unwrap_or_default()
    }

    /// The last character of code before `node`.
    pub fn character_before(&self, node: Node) -> Option<char> {
        self.text.get(..node.start_byte())?.trim_end().chars().next_back()
    }

    /// The word just before `node`, which is empty if something else stands there.
    pub fn word_before(&self, node: Node) -> &str {
        let before = self.text.get(..node.start_byte()).unwrap_or_default().trim_end();
        &before[before.len() - before.bytes().rev().take_while(|&b| is_word_byte(b)).count()..]
    }

    /// Visits the nodes in source order. Each comes with those around it, the innermost last.
    pub fn walk<'t>(&'t self, mut visit: impl FnMut(Node<'t>, &[Node<'t>])) {
        let (mut cursor, mut around) = (self.tree.walk(), vec![]);
        while Instant::now() < self.deadline {
            let node = cursor.node();
            visit(node, &around);
            if cursor.goto_first_child() {
                around.push(node);
                continue;
            }
            while !cursor.goto_next_sibling() {
                if !cursor.goto_parent() {
                    return;
                }
                around.pop();
            }
        }
    }
}

pub fn children(node: Node) -> impl Iterator<Item = Node> {
    let mut cursor = node.walk();
    let mut more = cursor.goto_first_child();
    std::iter::from_fn(move || {
        let child = more.then(|| cursor.node())?;
        more = cursor.goto_next_sibling();
        Some(child)
    })
}
