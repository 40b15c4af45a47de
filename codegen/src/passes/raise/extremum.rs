//! Reads the attempts of a loop that compares the cell with an operand as a minimum or a maximum.

use atomcc_rules::model::{NotRaised, Op};

use super::attempt::{Attempt, Exchange};
use super::copies::source;
use super::relation::{Comparison, Operand, Relation};
use super::term::{Bindings, Term, Terms};
use super::values::initial;
use crate::llvm::{self, Type, Value, version};

#[derive(Clone, Copy)]
pub struct Extremum<'ctx> {
    pub op: Op,
    pub ty: Type<'ctx>,
    pub operand: Term,
    /// The loop ends with no write when the cell beats the operand.
    pub exits_early: bool,
    pub writes_on_tie: bool,
}

impl<'ctx> Extremum<'ctx> {
    /// Also drops the attempts that the loop's own tests rule out.
    pub fn of(
        terms: &mut Terms<'_, 'ctx>,
        exchange: &Exchange<'ctx>,
        operand: Operand<'ctx>,
        attempts: &mut Vec<Attempt<'ctx>>,
    ) -> Result<Self, NotRaised> {
        let possible = possible_relations(terms, exchange, operand, attempts);
        let (guess, Operand { term: operand, float }) = (terms.opaque(exchange.guess), operand);
        let relations_of = |attempt: &Attempt| -> Vec<_> {
            let fits = |&relation: &Relation| attempt.allows(guess, relation);
            possible.iter().copied().filter(fits).collect()
        };
        attempts.retain(|attempt| !relations_of(attempt).is_empty());

        // Each exchange, with what it would write, and each way out that writes nothing.
        let (mut writes, mut exits) = (vec![], vec![]);
        for attempt in &*attempts {
            if attempt.outcome.is_some() {
                let desired = terms.of(exchange.desired, &mut attempt.at_exchange.clone());
                writes.extend(relations_of(attempt).into_iter().map(|of| (of, desired)));
            }
            if attempt.exits_early() {
                exits.push(attempt.last_seen(guess).ok_or(NotRaised::MaySkipWrite)?.1);
            }
        }
        let writes_on_tie = writes.iter().any(|&(relation, _)| relation == Relation::TIE);
        let fits = |&op: &Op| {
            let is_right = |&(relation, desired): &(Relation, Term)| match relation {
                Relation::TIE => desired == guess || desired == operand,
                _ if relation.changes(op) => desired == operand,
                _ => desired == guess && exits.is_empty(),
            };
            let may_exit = |&relation: &Relation| {
                !(relation.changes(op) || relation == Relation::TIE && writes_on_tie)
            };
            writes.iter().all(is_right)
                && writes.iter().any(|(relation, _)| relation.changes(op))
                && exits.iter().all(may_exit)
        };
        let (ty, ops) = match float {
            Some(ty) => (ty, &[Op::FMin, Op::FMax][..]),
            None => (exchange.ty, &[Op::Min, Op::Max, Op::UMin, Op::UMax][..]),
        };
        match ops.iter().copied().find(fits) {
            Some(op) => Ok(Self { op, ty, operand, exits_early: !exits.is_empty(), writes_on_tie }),
            None if exits.is_empty() => Err(NotRaised::OtherOperation),
            None => Err(NotRaised::MaySkipWrite),
        }
    }
}

/// How a guess can compare with the operand. `if (v < old) do ... while (!cas() && v < old)` has
/// tested each guess before the attempt starts.
fn possible_relations<'ctx>(
    terms: &mut Terms<'_, 'ctx>,
    exchange: &Exchange<'ctx>,
    operand: Operand<'ctx>,
    attempts: &[Attempt<'ctx>],
) -> Vec<Relation> {
    let Some(first) = initial(terms.body, exchange.guess) else { return Relation::ALL.into() };
    let bindings = &mut Bindings::new();
    let first = terms.of(first, bindings);
    let (mut tests, mut next) = (vec![], terms.body.header());
    for branch in terms.lead_in.clone().into_iter().filter(|&inst| version::is_branch(inst)) {
        let holds = llvm::successors(branch)[0] == next;
        if let Some(test) = llvm::tested_value(branch).map(source).and_then(Value::as_instruction)
            && !llvm::is_call(test)
            && let Some(comparison) =
                Comparison::of(test, exchange.ty, terms, bindings, |term| term == first)
            && comparison.follows_from(operand)
        {
            tests.push((comparison, holds));
        }
        next = branch.get_parent().expect("the branch is in a block");
    }
    let mut guesses = vec![];
    for attempt in attempts.iter().filter(|attempt| attempt.exit.is_none()) {
        let guess = attempt.input_of(exchange.guess).expect("the guess is a phi of the header");
        guesses.push((attempt, terms.of(guess, &mut attempt.bindings.clone())));
    }
    let is_possible = |&relation: &Relation| {
        tests.iter().all(|(comparison, holds)| comparison.holds(relation) == *holds)
            || guesses.iter().any(|&(attempt, guess)| attempt.allows(guess, relation))
    };
    Relation::ALL.into_iter().filter(is_possible).collect()
}
