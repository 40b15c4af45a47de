//! What the names in a file stand for, where the file itself shows it.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use tree_sitter::Node;

use crate::outline::{Kind, Outline};
use crate::syntax::{Tree, children};

/// As much of a type as tells whether its operators can hide an atomic.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Type {
    pub base: Base,
    /// Of pointers and arrays.
    pub depth: usize,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Base {
    Integer,
    /// Built in, and perhaps floating-point.
    Number,
    /// A class, an `_Atomic`, or a name for either.
    Unknown,
}

impl Type {
    pub const INTEGER: Self = Self { base: Base::Integer, depth: 0 };
    pub const NUMBER: Self = Self { base: Base::Number, depth: 0 };
    pub const UNKNOWN: Self = Self { base: Base::Unknown, depth: 0 };

    /// Whether its operators are the built-in ones, and not atomic.
    pub fn is_plain(self) -> bool {
        self != Self::UNKNOWN
    }

    pub fn pointee(self) -> Self {
        self.depth.checked_sub(1).map_or(Self::UNKNOWN, |depth| Self { depth, ..self })
    }
}

#[derive(Clone, Copy)]
pub enum Meaning<'t> {
    Value(Type),
    /// `auto`, with its initializer.
    Deduced(Node<'t>),
    Macro,
    Undeclared,
}

pub struct Names<'t> {
    outline: &'t Outline<'t>,
    /// Each name's, in source order.
    declarations: HashMap<&'t str, Vec<Declaration<'t>>>,
    /// Whether every definition of a macro is a constant.
    macros: HashMap<&'t str, bool>,
    /// Where each word stands in the `#if` branches that the tree lacks.
    unseen: HashMap<&'t str, Vec<usize>>,
}

struct Declaration<'t> {
    at: usize,
    scope: Range<usize>,
    is_global: bool,
    meaning: Meaning<'t>,
}

const SCOPES: &[&str] = &[
    "compound_statement",
    "for_statement",
    "for_range_loop",
    "if_statement",
    "while_statement",
    "switch_statement",
    "catch_clause",
    "lambda_expression",
    "field_declaration_list",
    "declaration_list",
    "template_declaration",
    "translation_unit",
];

impl<'t> Names<'t> {
    /// Only `wanted` can be looked up.
    pub fn of(outline: &'t Outline<'t>, tree: &'t Tree, wanted: &HashSet<&str>) -> Self {
        let (declarations, macros, unseen) = Default::default();
        let mut names = Self { outline, declarations, macros, unseen };
        for (index, item) in outline.items.iter().enumerate() {
            match &item.kind {
                Kind::Define(name) => {
                    let mut body = outline.items[index + 1..].iter().map(|item| &item.kind);
                    let other = body.find(|kind| !matches!(kind, Kind::Symbol(s) if is_inert(s)));
                    *names.macros.entry(name).or_insert(true) &=
                        matches!(other, Some(Kind::EndDefine));
                }
                Kind::Word(word) if !tree.is_taken[item.branch] && !outline.is_in_macro(index) => {
                    names.unseen.entry(word).or_default().push(item.span.start);
                }
                _ => {}
            }
        }
        tree.walk(|node, around| {
            if matches!(node.kind(), "identifier" | "field_identifier")
                && wanted.contains(tree.text(node))
                && let Some(declaration) = declaration(outline, tree, node, around)
            {
                names.declarations.entry(tree.text(node)).or_default().push(declaration);
            }
        });
        names
    }

    /// The meaning of `name` at `at`, in `function`. In a method it may be that of a member that a
    /// header declares, whatever global has the name.
    pub fn look_up(&self, name: &str, at: usize, function: &Function) -> Meaning<'t> {
        if let Some(&is_constant) = self.macros.get(name) {
            return if is_constant { Meaning::Value(Type::NUMBER) } else { Meaning::Macro };
        }
        let Some(found) = self.visible(name, at) else { return Meaning::Undeclared };
        let branch = |offset| {
            self.outline.items.get(self.outline.index_at(offset)).map_or(0, |item| item.branch)
        };
        let unseen = self.unseen.get(name).map_or(&[][..], Vec::as_slice);
        let from = unseen.partition_point(|offset| *offset < found.at.max(function.start));
        if unseen.get(from).is_some_and(|offset| *offset < at)
            || !self.outline.encloses(branch(found.at), branch(at))
            || (found.is_global && function.is_method)
        {
            return Meaning::Value(Type::UNKNOWN);
        }
        found.meaning
    }

    pub fn is_macro(&self, name: &str) -> bool {
        self.macros.contains_key(name)
    }

    /// Whether `name` means something local at `at`, such as a parameter.
    pub fn is_local(&self, name: &str, at: usize) -> bool {
        self.visible(name, at).is_some_and(|found| !found.is_global)
    }

    fn visible(&self, name: &str, at: usize) -> Option<&Declaration<'t>> {
        let all = self.declarations.get(name)?;
        let (earlier, later) = all.split_at(all.partition_point(|found| found.at <= at));
        // A member may be declared after the method that uses it.
        let mut nearest_first = earlier.iter().rev().chain(later);
        nearest_first.find(|found| found.scope.contains(&at))
    }
}

/// The outermost function around a place.
#[derive(Default)]
pub struct Function {
    pub start: usize,
    pub is_method: bool,
}

/// Whether a macro that consists of such tokens is a constant.
fn is_inert(symbol: &str) -> bool {
    symbol.starts_with(|first: char| first.is_ascii_digit())
        || ["(", ")", "+", "-", "*", "/", "<<", ">>", "|", "~"].contains(&symbol)
}

/// The declaration that `name` makes, if it may make one.
fn declaration<'t>(
    outline: &Outline,
    tree: &Tree,
    name: Node<'t>,
    around: &[Node<'t>],
) -> Option<Declaration<'t>> {
    let (mut inner, mut depth, mut is_odd, mut initializer) = (name, 0, false, None);
    let mut outward = around.iter().copied().rev();
    let owner = loop {
        let node = outward.next()?;
        let declares = || {
            let mut cursor = node.walk();
            node.children_by_field_name("declarator", &mut cursor).any(|child| child == inner)
        };
        match node.kind() {
            "pointer_declarator" | "array_declarator" if declares() => depth += 1,
            "init_declarator" if declares() => initializer = node.child_by_field_name("value"),
            "reference_declarator" | "parenthesized_declarator" | "attributed_declarator" => {}
            "function_declarator" if declares() => is_odd = true,
            "structured_binding_declarator" | "variadic_declarator" => is_odd = true,
            "enumerator" if node.child_by_field_name("name") == Some(inner) => break node,
            "ERROR" | "using_declaration" | "lambda_capture_initializer" => break node,
            "qualified_identifier" if outward.clone().next()?.kind() == "using_declaration" => {}
            "declaration"
            | "field_declaration"
            | "for_range_loop"
            | "function_definition"
            | "parameter_declaration"
            | "optional_parameter_declaration"
            | "variadic_parameter_declaration"
                if declares() =>
            {
                break node;
            }
            _ => return None,
        }
        inner = node;
    };

    let is_parameter = owner.kind().ends_with("parameter_declaration");
    let scope = [owner].into_iter().chain(outward).find(|node| {
        let declarations = ["function_definition", "declaration", "field_declaration"];
        SCOPES.contains(&node.kind()) || (is_parameter && declarations.contains(&node.kind()))
    });
    let scope = scope.unwrap_or(around[0]);
    let from = if scope.kind() == "field_declaration_list" { scope } else { name };

    let written = owner.child_by_field_name("type");
    // A macro or an `#if` beside the type may add `_Atomic`.
    let head = outline.index_at(owner.start_byte())..outline.index_at(name.start_byte());
    let is_whole = !is_odd
        && children(owner)
            .take_while(|child| child.start_byte() <= name.start_byte())
            .all(|child| !child.has_error())
        && tree.word_before(owner).is_empty()
        && head.into_iter().all(|index| !matches!(outline.code(index), None | Some("_Atomic")));
    let meaning = match (written, initializer) {
        _ if owner.is_error() => Meaning::Undeclared,
        _ if owner.kind() == "enumerator" => Meaning::Value(Type::INTEGER),
        (Some(written), Some(value)) if is_whole && tree.text(written) == "auto" => {
            Meaning::Deduced(value)
        }
        (Some(written), _) if is_whole => Meaning::Value(Type { base: base(tree, written), depth }),
        _ => Meaning::Value(Type::UNKNOWN),
    };
    Some(Declaration {
        at: name.start_byte(),
        scope: from.start_byte()..scope.end_byte(),
        is_global: matches!(scope.kind(), "translation_unit" | "declaration_list" | "ERROR"),
        meaning,
    })
}

/// Reads a type specifier.
pub fn base(tree: &Tree, specifier: Node) -> Base {
    let spelt = tree.text(specifier);
    let is_built_in = match specifier.kind() {
        "primitive_type" => true,
        "sized_type_specifier" => children(specifier).all(|it| it.kind() != "type_identifier"),
        _ => false,
    };
    match is_built_in {
        true if ["float", "double", "void"].iter().any(|word| spelt.contains(word)) => Base::Number,
        true => Base::Integer,
        false => Base::Unknown,
    }
}
