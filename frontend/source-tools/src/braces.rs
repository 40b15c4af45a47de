//! What a pair of braces is, as far as a tree that has not seen the macros can tell.

use std::collections::HashMap;

use tree_sitter::Node;

use crate::syntax::{Tree, children};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Braces {
    /// A compound statement where any statement could stand.
    Statement,
    /// The body of a function whose signature is spelt out.
    FunctionBody,
    /// `({ ... })`.
    StatementExpression,
    /// A `catch` clause's.
    Handler,
    /// Another compound statement: a lambda's, a `try`'s, or one that follows a macro.
    OtherBlock,
    /// Those of a struct, a namespace, an initializer or the like.
    NoBlock,
}

/// The braces that the tree is sure of, by the offset of the `{`, each with where it ends.
pub fn classify(tree: &Tree) -> HashMap<usize, (Braces, usize)> {
    let mut found = HashMap::new();
    tree.walk(|node, around| {
        if node.child(0).is_some_and(|first| first.kind() == "{" && !first.is_missing())
            && let Some(braces) = kind(tree, node, around)
        {
            found.insert(node.start_byte(), (braces, node.end_byte()));
        }
    });
    found
}

fn kind(tree: &Tree, node: Node, around: &[Node]) -> Option<Braces> {
    let (&owner, further) = around.split_last()?;
    let has_clean_head =
        || !owner.is_error() && children(owner).take_while(|child| *child != node).all(is_clean);
    let before = tree.character_before(node)?;
    Some(match (node.kind(), owner.kind()) {
        ("compound_statement", _) if before == '(' => Braces::StatementExpression,
        ("compound_statement", "function_definition")
            if has_clean_head() && has_signature(tree, owner) =>
        {
            Braces::FunctionBody
        }
        ("compound_statement", "compound_statement" | "case_statement" | "labeled_statement")
            if "{};:".contains(before) =>
        {
            Braces::Statement
        }
        (
            "compound_statement",
            "if_statement" | "else_clause" | "switch_statement" | "while_statement"
            | "do_statement" | "for_statement" | "for_range_loop",
        ) if has_clean_head() => Braces::Statement,
        ("compound_statement", "catch_clause") => Braces::Handler,
        ("compound_statement", _) => Braces::OtherBlock,
        (
            "declaration_list" | "field_declaration_list" | "enumerator_list" | "requirement_seq",
            _,
        ) if has_clean_head() => Braces::NoBlock,
        ("initializer_list", _) if before == '=' => Braces::NoBlock,
        // `LOCKED { }` reads as a `T{}` too.
        ("initializer_list", _)
            if is_clean(*further.last()?)
                && further.last()?.kind() != "expression_statement"
                && !looks_like_macro(tree.word_before(node))
                && before != ')' =>
        {
            Braces::NoBlock
        }
        _ => return None,
    })
}

fn is_clean(node: Node) -> bool {
    !node.has_error()
}

/// `TEST(a, b) { }` reads as a function too, but has no return type.
fn has_signature(tree: &Tree, function: Node) -> bool {
    let mut declarator = function.child_by_field_name("declarator");
    while let Some(outer) = declarator.filter(|node| node.kind() != "function_declarator") {
        declarator = outer.child_by_field_name("declarator").or_else(|| outer.named_child(0));
    }
    let name = declarator.and_then(|node| node.child_by_field_name("declarator"));
    function.child_by_field_name("type").is_some()
        && name.is_some_and(|name| !looks_like_macro(tree.text(name)))
}

/// Single capitals are template parameters.
fn looks_like_macro(word: &str) -> bool {
    word.len() > 1 && !word.contains(char::is_lowercase)
}
