//! Value numbering for a loop and the code just before it: equal terms have equal bits.

use std::collections::{HashMap, HashSet};

use inkwell::values::InstructionValue;

use super::copies::copied;
use super::slots::Escapes;
use super::values::{is_computation, is_marker, is_ordered, read_in_disguise};
use crate::llvm::{self, Access, InstructionExt, Loop, Opcode, Shape, Type, Value, version};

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
    /// For a term that is at hand before the loop, a value that has it.
    outside: HashMap<Term, Value<'ctx>>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
enum Node<'ctx> {
    Opaque(Value<'ctx>),
    Operation(usize, Vec<Term>),
}

impl<'a, 'ctx> Terms<'a, 'ctx> {
    pub fn new(body: &'a Loop<'ctx>, cell: Value<'ctx>, escapes: &mut Escapes<'ctx>) -> Self {
        let is_quiet = |&inst: &InstructionValue| {
            let is_read = Access::load(inst.into()).is_some() || read_in_disguise(inst).is_some();
            version::is_branch(inst) || llvm::is_pure(inst) || is_marker(inst) || is_read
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
            outside: HashMap::new(),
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
        if !self.body.defines(value) {
            self.outside.entry(term).or_insert(value);
        }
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

    /// A constant, or a value from before the loop, that has these bits.
    pub fn outside(&self, term: Term) -> Option<Value<'ctx>> {
        self.as_constant(term).or_else(|| self.outside.get(&term).copied())
    }

    /// If the term is an integer made wider or narrower: such a cast, and what is cast.
    pub fn as_resizing(&self, term: Term) -> Option<(InstructionValue<'ctx>, Term)> {
        let Node::Operation(operation, operands) = &self.nodes[term.0].0 else { return None };
        let cast = self.operations[*operation];
        let opcode = Value::from(cast).opcode()?;
        let resizes = matches!(opcode, Opcode::LLVMZExt | Opcode::LLVMSExt | Opcode::LLVMTrunc);
        (resizes && cast.operand(0).ty().shape() == Shape::Integer).then(|| (cast, operands[0]))
    }

    /// The values of type `ty` that one extension widens to a pair of terms, of which the second
    /// may be a constant.
    pub fn narrow_both(
        &mut self,
        extension: Opcode,
        (one, other): (Term, Term),
        ty: Type<'ctx>,
    ) -> Option<(Term, Term)> {
        let (cast, one) = self.before_cast(one, &[extension], ty)?;
        let Some(wide) = self.as_constant(other) else {
            return Some((one, self.before_cast(other, &[extension], ty)?.1));
        };
        let narrow = ty.constant(wide.as_integer()? as i64);
        (llvm::fold_integers(cast, &[narrow]) == Some(wide)).then(|| (one, self.opaque(narrow)))
    }

    pub fn is_cell(&mut self, pointer: Value<'ctx>) -> bool {
        Some(self.of(pointer, &mut Bindings::new())) == self.cell
    }

    /// Whether the value is one that the loop loads from the cell.
    pub fn reads_cell(&mut self, value: Value<'ctx>) -> bool {
        self.body.defines(value)
            && Access::load(value).is_some_and(|load| self.is_cell(load.pointer()))
    }

    fn compute(&mut self, value: Value<'ctx>, bindings: &mut Bindings<'ctx>) -> Option<Term> {
        if let Some(bits) = value.float_bits() {
            return Some(self.opaque(bits));
        }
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
        if let Some(simpler) = self.simplify(value, &operands) {
            return Some(simpler);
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

    /// What an instruction comes to, where that takes no arithmetic.
    fn simplify(&mut self, value: Value<'ctx>, operands: &[Term]) -> Option<Term> {
        match value.opcode()? {
            Opcode::LLVMSelect => {
                let holds = self.as_constant(operands[0])?.as_integer() != Some(0);
                Some(operands[if holds { 1 } else { 2 }])
            }
            Opcode::LLVMICmp if operands[0] == operands[1] => {
                let zero = value.operands().next()?.ty().null();
                Some(self.opaque(llvm::fold_integers(value.as_instruction()?, &[zero, zero])?))
            }
            Opcode::LLVMTrunc => {
                let extensions = [Opcode::LLVMZExt, Opcode::LLVMSExt];
                Some(self.before_cast(operands[0], &extensions, value.ty())?.1)
            }
            _ => None,
        }
    }

    /// If the term is one of these casts from `ty`: such an instruction, and what is cast.
    fn before_cast(
        &self,
        term: Term,
        casts: &[Opcode],
        ty: Type<'ctx>,
    ) -> Option<(InstructionValue<'ctx>, Term)> {
        self.as_resizing(term).filter(|&(cast, _)| {
            let opcode = Value::from(cast).opcode();
            opcode.is_some_and(|opcode| casts.contains(&opcode)) && cast.operand(0).ty() == ty
        })
    }

    fn intern(&mut self, node: Node<'ctx>, varies: bool) -> Term {
        *self.numbers.entry(node).or_insert_with_key(|node| {
            self.nodes.push((node.clone(), varies));
            Term(self.nodes.len() - 1)
        })
    }
}
