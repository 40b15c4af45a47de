//! Where a minimum or maximum goes when it ends with no write, and what it takes along.
//!
//! The update that replaces the exchange may find the cell changed since the first test. It then
//! needs an edge of its own to the loop's exit.

use atomcc_rules::model::NotRaised;
use inkwell::basic_block::BasicBlock;

use super::attempt::Attempt;
use super::relation::Relation;
use super::term::{Term, Terms};
use crate::emit::arithmetic;
use crate::llvm::{self, Builder, Opcode, Type, Value};

pub struct ExitEdge<'ctx> {
    pub block: BasicBlock<'ctx>,
    /// What each phi of the block then holds.
    pub values: Vec<(Value<'ctx>, ExitValue<'ctx>)>,
}

#[derive(Clone, PartialEq)]
pub enum ExitValue<'ctx> {
    Old,
    Operand,
    /// A constant, or a value from before the loop.
    Fixed(Value<'ctx>),
    /// An integer made wider or narrower.
    Cast(Opcode, Box<Self>, Type<'ctx>),
}

impl<'ctx> ExitEdge<'ctx> {
    /// The one edge that stands for all the early exits.
    pub fn of(
        terms: &mut Terms<'_, 'ctx>,
        guess: Term,
        operand: Term,
        attempts: &[Attempt<'ctx>],
    ) -> Result<Self, NotRaised> {
        let exits: Vec<_> = attempts.iter().filter(|attempt| attempt.exits_early()).collect();
        let block = exits[0].exit.filter(|&block| exits.iter().all(|it| it.exit == Some(block)));
        let block = block.filter(|_| is_closed(terms)).ok_or(NotRaised::MaySkipWrite)?;
        let mut value_of = |phi| {
            let (mut beaten, mut tied) = (vec![], vec![]);
            for attempt in &exits {
                let term = terms.of(attempt.input_of(phi)?, &mut attempt.bindings.clone());
                let (old, relation) = attempt.last_seen(guess)?;
                let value = ExitValue::of(terms, term, old, operand)?;
                if relation == Relation::TIE { &mut tied } else { &mut beaten }.push(value);
            }
            let value = beaten.pop()?;
            let agree = beaten.iter().all(|other| *other == value)
                && tied.iter().all(|other| other.on_tie() == value.on_tie());
            agree.then_some((phi, value))
        };
        let values: Option<_> = llvm::phis(block).map(&mut value_of).collect();
        Ok(Self { block, values: values.ok_or(NotRaised::LeavesOtherValue)? })
    }
}

impl<'ctx> ExitValue<'ctx> {
    pub fn build(
        &self,
        builder: &Builder<'_, 'ctx>,
        old: Value<'ctx>,
        operand: Value<'ctx>,
    ) -> Value<'ctx> {
        match self {
            Self::Old => old,
            Self::Operand => operand,
            Self::Fixed(value) => *value,
            Self::Cast(cast, from, to) => {
                let from = from.build(builder, old, operand);
                builder.cast(*cast, arithmetic::to_bits(builder, from), *to)
            }
        }
    }

    fn of(terms: &Terms<'_, 'ctx>, term: Term, old: Term, operand: Term) -> Option<Self> {
        match terms.outside(term) {
            _ if term == old => Some(Self::Old),
            _ if term == operand => Some(Self::Operand),
            Some(value) => Some(Self::Fixed(value)),
            None => {
                let (cast, from) = terms.as_resizing(term)?;
                let (cast, from) = (Value::from(cast), Self::of(terms, from, old, operand)?);
                Some(Self::Cast(cast.opcode()?, from.into(), cast.ty()))
            }
        }
    }

    /// The same value where the old one equals the operand.
    fn on_tie(&self) -> Self {
        match self {
            Self::Operand => Self::Old,
            Self::Cast(cast, from, to) => Self::Cast(*cast, from.on_tie().into(), *to),
            other => other.clone(),
        }
    }
}

/// Whether the loop's values leave it only by the phis of its exits, which a new edge can feed.
fn is_closed(terms: &Terms) -> bool {
    let body = terms.body;
    body.instructions().map(Value::from).all(|value| {
        value.users().filter(|&user| !body.defines(user)).all(|user| {
            let inputs = llvm::phi_inputs(user);
            !inputs.is_empty() && inputs.iter().all(|&(v, from)| v != value || body.has_block(from))
        })
    })
}
