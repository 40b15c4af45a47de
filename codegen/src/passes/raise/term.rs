//! Value numbering for a loop and the code just before it: equal terms have equal bits.

use std::collections::{HashMap, HashSet};

use inkwell::values::InstructionValue;

use super::values::{copied, is_computation, is_marker, is_ordered, operand_of};
use crate::llvm::{self, Access, Loop, Opcode, Value, version};

pub const MAX_LEAD_IN: usize = 200;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Term(usize);

/// The terms that values have on one way through the loop.
pub type Bindings<'ctx> = HashMap<Value<'ctx>, Term>;

pub struct Terms<'a, 'ctx> {
    pub body: &'a Loop<'ctx>,
    /// What comes before the loop with no write in between, last first.
    pub lead_in: Vec<InstructionValue<'ctx>>,
    in_lead_in: HashSet<InstructionValue<'ctx>>,
    /// The address of the memory that the loop updates.
    cell: Option<Term>,
    /// Each term, and whether it may differ between attempts.
    nodes: Vec<(Node<'ctx>, bool)>,
    numbers: HashMap<Node<'ctx>, Term>,
    /// One instruction of each kind.
    operations: Vec<InstructionValue<'ctx>>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
enum Node<'ctx> {
    Opaque(Value<'ctx>),
    Operation(usize, Vec<Term>),
}

impl<'a, 'ctx> Terms<'a, 'ctx> {
    pub fn new(body: &'a Loop<'ctx>, cell: Value<'ctx>, escapes: &mut Escapes<'ctx>) -> Self {
        let is_quiet = |&inst: &InstructionValue| {
            let is_jump = version::is_branch(inst);
            is_jump || llvm::is_pure(inst) || is_marker(inst) || Access::load(inst.into()).is_some()
        };
        let mut lead_in: Vec<_> = body.lead_in().take(MAX_LEAD_IN).take_while(is_quiet).collect();
        // What is loaded before an acquire may have changed after it.
        let acquire =
            lead_in.iter().position(|&inst| Access::load(inst.into()).is_some_and(is_ordered));
        let mut earlier = acquire.map_or(0..0, |at| at + 1..lead_in.len());
        if let Some(stale) = earlier.find(|&at| escapes.is_shared_load(lead_in[at])) {
            lead_in.truncate(stale);
        }
        let mut terms = Self {
            body,
            in_lead_in: lead_in.iter().copied().collect(),
            lead_in,
            cell: None,
            nodes: vec![],
            numbers: HashMap::new(),
            operations: vec![],
        };
        terms.cell = Some(terms.of(cell, &mut Bindings::new()));
        terms
    }

    pub fn of(&mut self, value: Value<'ctx>, bindings: &mut Bindings<'ctx>) -> Term {
        if let Some(&term) = bindings.get(&value) {
            return term;
        }
        let term = self.compute(value, bindings).unwrap_or_else(|| self.opaque(value));
        bindings.insert(value, term);
        term
    }

    /// A term that equals no other.
    pub fn opaque(&mut self, value: Value<'ctx>) -> Term {
        self.intern(Node::Opaque(value), self.body.defines(value))
    }

    pub fn varies(&self, term: Term) -> bool {
        self.nodes[term.0].1
    }

    pub fn as_constant(&self, term: Term) -> Option<Value<'ctx>> {
        match self.nodes[term.0].0 {
            Node::Opaque(value) => value.as_integer().map(|_| value),
            Node::Operation(..) => None,
        }
    }

    pub fn is_cell(&mut self, pointer: Value<'ctx>) -> bool {
        Some(self.of(pointer, &mut Bindings::new())) == self.cell
    }

    /// Whether two values are equal on every way through the loop.
    pub fn same(&mut self, one: Value<'ctx>, other: Value<'ctx>) -> bool {
        let bindings = &mut Bindings::new();
        self.of(one, bindings) == self.of(other, bindings)
    }

    fn compute(&mut self, value: Value<'ctx>, bindings: &mut Bindings<'ctx>) -> Option<Term> {
        let instruction = value.as_instruction()?;
        if let Some(source) = copied(value) {
            return Some(self.of(source, bindings));
        }
        let is_near = self.body.defines(value) || self.in_lead_in.contains(&instruction);
        let is_plain_load = Access::load(value).is_some_and(Access::is_simple);
        let is_phi = value.opcode() == Some(Opcode::LLVMPHI);
        if !is_near || is_phi || !(is_plain_load || is_computation(instruction)) {
            return None;
        }
        let operands: Vec<_> = value.operands().map(|operand| self.of(operand, bindings)).collect();
        if is_plain_load && self.cell == Some(operands[0]) {
            return None;
        }
        let constants: Option<Vec<_>> = operands.iter().map(|&op| self.as_constant(op)).collect();
        if let Some(folded) = constants.and_then(|ints| llvm::fold_integers(instruction, &ints)) {
            return Some(self.opaque(folded));
        }
        let known = self.operations.iter().position(|&op| llvm::same_operation(op, instruction));
        let operation = known.unwrap_or_else(|| {
            self.operations.push(instruction);
            self.operations.len() - 1
        });
        let varies = operands.iter().any(|&term| self.varies(term));
        Some(self.intern(Node::Operation(operation, operands), varies))
    }

    fn intern(&mut self, node: Node<'ctx>, varies: bool) -> Term {
        *self.numbers.entry(node).or_insert_with_key(|node| {
            self.nodes.push((node.clone(), varies));
            Term(self.nodes.len() - 1)
        })
    }
}

/// Which of a function's stack slots escape. Every loop may use a slot, so its uses are walked once;
/// raising a loop lets none escape.
#[derive(Default)]
pub struct Escapes<'ctx>(HashMap<Value<'ctx>, bool>);

impl<'ctx> Escapes<'ctx> {
    /// Whether an instruction loads from memory that another thread could write.
    pub fn is_shared_load(&mut self, instruction: InstructionValue<'ctx>) -> bool {
        Access::load(instruction.into()).map(Access::pointer).is_some_and(|pointer| {
            let slot = operand_of(Opcode::LLVMAddrSpaceCast, pointer).unwrap_or(pointer);
            !slot.is_alloca() || *self.0.entry(slot).or_insert_with(|| escapes(slot))
        })
    }
}

fn escapes(pointer: Value) -> bool {
    pointer.users().any(|user| match (user.opcode(), user.as_instruction()) {
        (Some(Opcode::LLVMAddrSpaceCast), _) => escapes(user),
        // The `ptrtoint` by which `expose` pins a slot has no users.
        (Some(Opcode::LLVMPtrToInt), _) => !user.is_unused(),
        (_, Some(inst)) if is_marker(inst) => false,
        (_, inst) => inst
            .and_then(Access::of)
            .is_none_or(|access| access.scope().is_some() || access.value() == pointer),
    })
}
