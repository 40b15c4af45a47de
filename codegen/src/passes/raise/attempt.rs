//! One way through a CAS loop, from its header to its exit or back.

use inkwell::basic_block::BasicBlock;
use inkwell::values::InstructionValue;

use super::copies::source;
use super::relation::Relation;
use super::term::{Bindings, Term, Terms};
use crate::llvm::{self, Access, Type, Value};

/// What a loop's `cmpxchg` instructions have in common. There is one for each ordering, if that is
/// not a constant.
#[derive(Clone, Copy)]
pub struct Exchange<'ctx> {
    /// What they expect.
    pub guess: Value<'ctx>,
    pub desired: Value<'ctx>,
    pub ty: Type<'ctx>,
}

impl<'ctx> Exchange<'ctx> {
    pub fn of(cas: Access<'ctx>) -> Self {
        Self { guess: source(cas.value()), desired: source(cas.desired()), ty: cas.ty() }
    }
}

#[derive(Clone, Default)]
pub struct Attempt<'ctx> {
    pub bindings: Bindings<'ctx>,
    /// The bindings when the exchange runs. `while (!done)` binds the header's values again later.
    pub at_exchange: Bindings<'ctx>,
    /// What runs before the exchange.
    pub before: Vec<InstructionValue<'ctx>>,
    /// What runs after it, up to the header's phis.
    pub after: Vec<InstructionValue<'ctx>>,
    /// What runs from those phis on, in a loop that leaves by way of its header.
    pub again: Option<Vec<InstructionValue<'ctx>>>,
    /// The exchange, and whether it succeeds.
    pub outcome: Option<(Access<'ctx>, bool)>,
    /// Values of the cell, each with how it is taken to compare with the loop's operand.
    pub relations: Vec<(Term, Relation)>,
    /// Each conditional branch, with the constant that it tested.
    pub tests: Vec<(InstructionValue<'ctx>, Option<Value<'ctx>>)>,
    /// The blocks so far.
    pub route: Vec<BasicBlock<'ctx>>,
    /// Where it leaves the loop for. `None` if another attempt follows.
    pub exit: Option<BasicBlock<'ctx>>,
}

impl<'ctx> Attempt<'ctx> {
    pub fn succeeds(&self) -> bool {
        matches!(self.outcome, Some((_, true)))
    }

    /// Whether it leaves the loop with no write.
    pub fn exits_early(&self) -> bool {
        self.exit.is_some() && !self.succeeds()
    }

    /// Whether the next guess is what the exchange found, or a new load of the cell.
    pub fn starts_afresh(&self, terms: &mut Terms<'_, 'ctx>, next_guess: Value<'ctx>) -> bool {
        let found = self.outcome.map(|(exchange, _)| terms.opaque(exchange.instruction().into()));
        Some(terms.of(next_guess, &mut self.bindings.clone())) == found
            || terms.reads_cell(source(next_guess))
    }

    pub fn relation(&self, subject: Term) -> Option<Relation> {
        self.relations.iter().find(|known| known.0 == subject).map(|known| known.1)
    }

    pub fn allows(&self, subject: Term, relation: Relation) -> bool {
        self.relation(subject).is_none_or(|own| own == relation)
    }

    /// The value of the cell that it compared last. After a failed exchange, the guess is none.
    pub fn last_seen(&self, guess: Term) -> Option<(Term, Relation)> {
        self.relations.last().copied().filter(|last| self.outcome.is_none() || last.0 != guess)
    }

    /// Whether `user`, in the loop or in its exit, takes after the exchange what `value` held before.
    pub fn uses_later(&self, user: InstructionValue<'ctx>, value: Value<'ctx>) -> bool {
        let inputs = llvm::phi_inputs(user.into());
        if user.get_parent() == self.exit && !inputs.is_empty() {
            return self.again.is_none() && self.input_of(user.into()) == Some(value);
        }
        let is_taken = |edge: &[BasicBlock<'ctx>]| {
            Some(edge[1]) == user.get_parent() && inputs.contains(&(value, edge[0]))
        };
        self.after.contains(&user) && (inputs.is_empty() || self.route.windows(2).any(is_taken))
    }

    /// What a phi gets from the attempt's last block.
    pub fn input_of(&self, phi: Value<'ctx>) -> Option<Value<'ctx>> {
        let mut inputs = llvm::phi_inputs(phi).into_iter();
        inputs.find(|(_, from)| Some(from) == self.route.last()).map(|(value, _)| value)
    }
}
