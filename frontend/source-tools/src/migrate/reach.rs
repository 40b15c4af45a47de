//! Finds the code that a pragma may reach and an attribute does not.
//!
//! Only what is known to be harmless passes: a call may be to a wrapper, an unknown name may be a
//! macro, and an operator on an unknown type may be atomic or overloaded.

use std::collections::HashSet;
use std::ops::Range;

use tree_sitter::Node;

use super::names::{self, Base, Function, Meaning, Names, Type};
use super::obstacle::Obstacle;
use crate::Source;
use crate::check::words;
use crate::outline::{Item, Kind, Outline};
use crate::syntax::{Tree, children};

pub struct Reach {
    /// In source order.
    differences: Vec<Obstacle>,
    /// Where each block starts that is all of a body, and could give up its braces.
    whole_bodies: HashSet<usize>,
}

/// The blocks whose options make the spelling of those within them matter.
pub struct Surroundings {
    /// With `ignore_denormal_mode(off)`, in either spelling.
    pub keeping_denormals: Vec<Range<usize>>,
    /// With `inherit(on)`.
    pub wrappers: Vec<Range<usize>>,
}

impl Reach {
    /// Looks into `blocks`, which are in order.
    pub fn of(
        source: &Source,
        outline: &Outline,
        tree: &Tree,
        blocks: &[Range<usize>],
        around: Surroundings,
    ) -> Self {
        let mut outermost = blocks.to_vec();
        outermost.dedup_by(|inner, outer| inner.end <= outer.end);
        let is_wanted = |at: usize| {
            outermost
                .get(outermost.partition_point(|block| block.end < at))
                .is_some_and(|block| block.start <= at)
        };
        let items = outline.items.iter().filter(|item| is_wanted(item.span.start));
        let includes = |name| {
            outline.items.iter().any(|it| matches!(&it.kind, Kind::Include(file) if file == name))
        };
        let mut judge = Judge {
            tree,
            names: Names::of(outline, tree, &items.clone().filter_map(Item::code).collect()),
            function: Function::default(),
            is_c: source.is_c(),
            has_stdatomic: source.is_c() && includes("<stdatomic.h>"),
            around,
        };
        let mut differences: Vec<_> = items.filter_map(directive).collect();
        let (mut whole_bodies, mut function_end) = (HashSet::new(), 0);
        let mut attribute_end = 0;
        tree.walk(|node, around| {
            if node.start_byte() >= function_end
                && matches!(node.kind(), "function_definition" | "lambda_expression")
            {
                (judge.function, function_end) = (function(tree, node, around), node.end_byte());
            }
            if node.start_byte() < attribute_end || !is_wanted(node.start_byte()) {
                return;
            } else if matches!(node.kind(), "attribute_declaration") || is_gnu_atomic(tree, node) {
                attribute_end = node.end_byte();
            } else if let Some(reason) = judge.difference(node, around) {
                differences.push(Obstacle { at: node.byte_range(), reason });
            }
            if judge.is_whole_body(node, around) {
                whole_bodies.insert(node.start_byte());
            }
        });
        differences.sort_by_key(|it| it.at.start);
        Self { differences, whole_bodies }
    }

    pub fn first_difference(&self, block: &Range<usize>) -> Option<&Obstacle> {
        let first = self.differences.partition_point(|found| found.at.start < block.start);
        // A missing `}` has no width.
        self.differences.get(first).filter(|it| it.at.start < block.end || it.at.end == block.end)
    }

    pub fn is_whole_body(&self, block: &Range<usize>) -> bool {
        self.whole_bodies.contains(&block.start)
    }
}

fn directive(item: &Item) -> Option<Obstacle> {
    let reason = match &item.kind {
        Kind::Word(_) | Kind::Symbol(_) | Kind::EndDefine => return None,
        Kind::Pragma(tokens) => match words(tokens)[..] {
            ["clang", "atomic" | "cache_hint" | "diagnostic" | "fp" | "loop", ..]
            | ["GCC", "diagnostic" | "unroll", ..]
            | ["STDC" | "unroll" | "nounroll", ..] => return None,
            ["omp", ..] => "only the pragma is sure to reach OpenMP's regions and atomics",
            _ => "the effect of this pragma is unknown",
        },
        _ => "what the block holds depends on this directive",
    };
    Some(Obstacle { at: item.span.clone(), reason: reason.into() })
}

fn function(tree: &Tree, node: Node, around: &[Node]) -> Function {
    let signature = node.child_by_field_name("declarator").map_or("", |name| tree.text(name));
    let name = signature.split('(').next().unwrap_or_default();
    let in_class = around.iter().any(|up| matches!(up.kind(), "field_declaration_list" | "ERROR"));
    Function { start: node.start_byte(), is_method: in_class || name.contains("::") }
}

fn is_gnu_atomic(tree: &Tree, node: Node) -> bool {
    node.kind() == "attribute_specifier" && tree.text(node).contains("((atomic(")
}

struct Judge<'t> {
    tree: &'t Tree,
    names: Names<'t>,
    function: Function,
    is_c: bool,
    has_stdatomic: bool,
    around: Surroundings,
}

/// The prefixes of the builtins that Clang's attribute reaches.
const BUILTINS: &[&str] =
    &["__atomic_", "__c11_atomic_", "__scoped_atomic_", "__hip_atomic_", "__opencl_atomic_"];
/// The prefixes of constants that the compiler or its standard headers define.
const CONSTANTS: &[&str] =
    &["__ATOMIC_", "__MEMORY_SCOPE_", "__HIP_MEMORY_SCOPE_", "memory_order_", "__LINE__"];
const GPU_INDICES: &[&str] = &["threadIdx", "blockIdx", "blockDim", "gridDim"];

/// How many nodes of an expression are looked at for its type.
const STEPS: usize = 100;

impl<'t> Judge<'t> {
    /// Why `node` itself, its children aside, may mean one thing under each spelling.
    fn difference(&self, node: Node<'t>, around: &[Node<'t>]) -> Option<String> {
        let field = |name| node.child_by_field_name(name);
        let text = self.tree.text(node);
        let reason = match node.kind() {
            _ if node.is_error() || node.is_missing() => {
                "this cannot be parsed without expanding macros"
            }
            "call_expression" => return self.call(node),
            "identifier" => return self.name(node, *around.last()?),
            "type_identifier" if self.names.is_macro(text) => return Some(is_macro(text)),
            "update_expression" => return self.operands([field("argument")]),
            "assignment_expression" if self.is_c && field("operator")?.kind() == "=" => {
                return None;
            }
            "assignment_expression" if self.is_c => return self.operands([field("left")]),
            // `(f)(x)` reads as a cast too.
            "cast_expression" if !self.type_of(node).is_plain() => "this may be a call",
            "lambda_expression" | "function_definition" | "field_declaration_list" => {
                "only the pragma reaches a lambda or a local class"
            }
            kind if !node.is_named() || is_harmless(kind) => return None,
            kind if self.is_c && is_overloadable(kind) => return None,
            "pointer_expression" if field("operator")?.kind() == "&" => return None,
            "field_expression" if field("operator")?.kind() == "." => return None,
            "field_expression" | "pointer_expression" | "unary_expression" => {
                return self.operands([field("argument")]);
            }
            "declaration" => {
                let mut cursor = node.walk();
                let declarators = node.children_by_field_name("declarator", &mut cursor);
                let is_plain = |declarator: Node<'t>| {
                    let value = declarator.child_by_field_name("value");
                    self.type_of(declared_name(declarator)).is_plain()
                        && value.is_none_or(|value| self.type_of(value).is_plain())
                };
                if declarators.into_iter().all(is_plain) {
                    return None;
                }
                "this may call a constructor or a conversion, and only the pragma reaches wrappers"
            }
            kind if is_overloadable(kind) => {
                return self.operands(children(node).filter(Node::is_named).map(Some));
            }
            _ => "it is unknown whether only the pragma reaches this",
        };
        Some(reason.into())
    }

    fn call(&self, call: Node<'t>) -> Option<String> {
        let callee = call.child_by_field_name("function")?;
        let name = self.tree.text(callee);
        let reason = if name.contains("compare_exchange") || name.contains("compare_and_swap") {
            "only the pragma reaches a CAS loop".into()
        } else if name.starts_with("__sync_") {
            "only the pragma reaches the '__sync_' builtins".into()
        } else if self.is_builtin(callee) {
            let adds = name.contains("add") || name.contains("sub");
            let is_in =
                |blocks: &[Range<usize>]| blocks.iter().any(|it| it.contains(&call.start_byte()));
            if is_in(&self.around.wrappers) {
                "this is in a wrapper, where the spelling decides whether a caller's options win"
                    .into()
            } else if adds
                && is_in(&self.around.keeping_denormals)
                && self.type_of(call).base != Base::Integer
            {
                "this may add floats, and only the pragma makes NVPTX keep their denormals".into()
            } else {
                return None;
            }
        } else if callee.kind() == "identifier" {
            format!("'{name}' may be a wrapper or a macro, and only the pragma reaches wrappers")
        } else {
            "this may call a wrapper, and only the pragma reaches wrappers".into()
        };
        Some(reason)
    }

    fn is_builtin(&self, callee: Node) -> bool {
        let name = self.tree.text(callee);
        let standard = ["fetch_", "exchange", "load", "store", "flag_", "thread_fence"];
        let is_standard = |rest: &str| standard.iter().any(|prefix| rest.starts_with(prefix));
        callee.kind() == "identifier"
            && matches!(self.meaning(callee), Meaning::Undeclared)
            && (BUILTINS.iter().any(|prefix| name.starts_with(prefix))
                || (self.has_stdatomic && name.strip_prefix("atomic_").is_some_and(is_standard)))
    }

    fn name(&self, name: Node<'t>, parent: Node<'t>) -> Option<String> {
        let text = self.tree.text(name);
        match self.meaning(name) {
            Meaning::Macro => Some(is_macro(text)),
            Meaning::Undeclared
                if parent.kind() != "call_expression"
                    && !GPU_INDICES.contains(&text)
                    && !self.type_of(name).is_plain() =>
            {
                Some(format!("'{text}' is not declared in this file, and may be a macro"))
            }
            _ => None,
        }
    }

    fn operands(&self, operands: impl IntoIterator<Item = Option<Node<'t>>>) -> Option<String> {
        let reason = "an operand may be an atomic object, whose operators only the pragma reaches";
        operands.into_iter().flatten().any(|it| !self.type_of(it).is_plain()).then(|| reason.into())
    }

    fn meaning(&self, name: Node) -> Meaning<'t> {
        self.names.look_up(self.tree.text(name), name.start_byte(), &self.function)
    }

    fn type_of(&self, expression: Node<'t>) -> Type {
        let mut steps = STEPS;
        self.type_within(expression, &mut steps)
    }

    fn type_within(&self, node: Node<'t>, steps: &mut usize) -> Type {
        let Some(fewer) = steps.checked_sub(1) else { return Type::UNKNOWN };
        *steps = fewer;
        let field = |name| node.child_by_field_name(name);
        let mut of =
            |part: Option<Node<'t>>| part.map_or(Type::UNKNOWN, |it| self.type_within(it, steps));
        let text = self.tree.text(node);
        match node.kind() {
            "identifier" => match self.meaning(node) {
                Meaning::Value(declared) => declared,
                Meaning::Deduced(initializer) => of(Some(initializer)),
                Meaning::Undeclared if CONSTANTS.iter().any(|prefix| text.starts_with(prefix)) => {
                    Type::INTEGER
                }
                Meaning::Undeclared | Meaning::Macro => Type::UNKNOWN,
            },
            "number_literal" | "char_literal" | "true" | "false" | "null" | "sizeof_expression"
            | "initializer_list" => Type::NUMBER,
            "field_expression"
                if field("argument")
                    .is_some_and(|base| GPU_INDICES.contains(&self.tree.text(base))) =>
            {
                Type::INTEGER
            }
            "parenthesized_expression" | "subscript_argument_list" => of(node.named_child(0)),
            "unary_expression" | "update_expression" => of(field("argument")),
            "assignment_expression" => of(field("left")),
            "comma_expression" => of(field("right")),
            "subscript_expression" => of(field("argument")).pointee(),
            "pointer_expression" if text.starts_with('*') => of(field("argument")).pointee(),
            "pointer_expression" => {
                let pointee = of(field("argument"));
                Type { depth: pointee.depth + 1, ..pointee }
            }
            "binary_expression" => common(of(field("left")), of(field("right"))),
            "conditional_expression" => common(of(field("consequence")), of(field("alternative"))),
            "cast_expression" => field("type").map_or(Type::UNKNOWN, |ty| self.described(ty)),
            "call_expression" if field("function").is_some_and(|name| self.is_builtin(name)) => {
                of(field("arguments").and_then(|list| list.named_child(0))).pointee()
            }
            _ => Type::UNKNOWN,
        }
    }

    /// The type that a cast names.
    fn described(&self, descriptor: Node) -> Type {
        let text = self.tree.text(descriptor);
        let specifier = descriptor.child_by_field_name("type");
        let Some(specifier) = specifier.filter(|_| !text.contains("_Atomic")) else {
            return Type { base: Base::Unknown, depth: usize::from(text.ends_with('*')) };
        };
        let declarator = &text[specifier.end_byte() - descriptor.start_byte()..];
        Type { base: names::base(self.tree, specifier), depth: declarator.matches('*').count() }
    }

    /// Whether `node` is an attribute's block, alone in a body where no attribute could stand, and
    /// declares no name that would clash with a parameter there.
    fn is_whole_body(&self, node: Node<'t>, around: &[Node<'t>]) -> bool {
        let [.., owner, body, attributed] = around else { return false };
        let clashes = |statement: Node<'t>| {
            let mut cursor = statement.walk();
            let declarators = statement.children_by_field_name("declarator", &mut cursor);
            let mut names = declarators.map(declared_name);
            names.any(|name| self.names.is_local(self.tree.text(name), node.start_byte()))
        };
        (node.kind(), attributed.kind()) == ("compound_statement", "attributed_statement")
            && body.kind() == "compound_statement"
            && matches!(
                owner.kind(),
                "function_definition" | "lambda_expression" | "try_statement" | "catch_clause"
            )
            && !children(node).any(clashes)
    }
}

fn is_macro(name: &str) -> String {
    format!("'{name}' is a macro, which may hold what only the pragma reaches")
}

/// The type of an operator's result, erring towards floating point and the unknown.
fn common(left: Type, right: Type) -> Type {
    match (left.depth, right.depth) {
        _ if !left.is_plain() || !right.is_plain() => Type::UNKNOWN,
        (1.., 0) => left,
        (0, 1..) => right,
        (a, b) => Type { base: left.base.max(right.base), depth: a.min(b) },
    }
}

fn declared_name(mut declarator: Node) -> Node {
    while let Some(inner) =
        declarator.child_by_field_name("declarator").or_else(|| declarator.named_child(0))
    {
        declarator = inner;
    }
    declarator
}

/// Nodes that in C++ may call an operator, a constructor or a conversion.
fn is_overloadable(kind: &str) -> bool {
    matches!(
        kind,
        "assignment_expression"
            | "binary_expression"
            | "comma_expression"
            | "declaration"
            | "field_expression"
            | "pointer_expression"
            | "subscript_expression"
            | "unary_expression"
            | "initializer_list"
            | "initializer_pair"
    )
}

/// Nodes that do nothing beyond what their children do.
fn is_harmless(kind: &str) -> bool {
    const KINDS: &[&str] = &[
        "argument_list",
        "attributed_statement",
        "auto",
        "break_statement",
        "case_statement",
        "cast_expression",
        "char_literal",
        "character",
        "compound_statement",
        "condition_clause",
        "conditional_expression",
        "continue_statement",
        "do_statement",
        "else_clause",
        "escape_sequence",
        "expression_statement",
        "false",
        "field_designator",
        "field_identifier",
        "for_statement",
        "goto_statement",
        "if_statement",
        "init_statement",
        "labeled_statement",
        "null",
        "number_literal",
        "parenthesized_expression",
        "placeholder_type_specifier",
        "primitive_type",
        "return_statement",
        "sized_type_specifier",
        "sizeof_expression",
        "statement_identifier",
        "storage_class_specifier",
        "string_content",
        "string_literal",
        "struct_specifier",
        "subscript_argument_list",
        "switch_statement",
        "true",
        "type_descriptor",
        "type_identifier",
        "type_qualifier",
        "while_statement",
    ];
    KINDS.contains(&kind) || kind.ends_with("_declarator")
}
