//! Follows every way through one attempt of a CAS loop.
//!
//! It refuses a loop unless each way makes at most one exchange, leaves if that succeeds, and has no
//! other effect unless it has succeeded.

use std::collections::HashSet;

use atomcc_rules::model::NotRaised;
use inkwell::basic_block::BasicBlock;
use inkwell::values::InstructionValue;
use inkwell::{FloatPredicate, IntPredicate};

use super::attempt::{Attempt, Exchange};
use super::effect::check_effect;
use super::relation::{Comparison, Operand, Relation};
use super::term::{Bindings, Term, Terms};
use super::values::{initial, is_computation, is_marker, operand_of};
use crate::llvm::{self, Access, InstructionExt, Opcode, Type, Value};

const MAX_STEPS: usize = 50_000;

/// Every way through the loop, and the operand that it compares the cell with, if it does.
pub fn attempts<'ctx>(
    terms: &mut Terms<'_, 'ctx>,
    instructions: &[InstructionValue<'ctx>],
    exchange: &Exchange<'ctx>,
) -> Result<(Vec<Attempt<'ctx>>, Option<Operand<'ctx>>), NotRaised> {
    let (body, guess) = (terms.body, terms.opaque(exchange.guess));
    // A flag such as `done` is taken to keep its first value, until a failed attempt changes it.
    let mut flags = Bindings::new();
    for phi in llvm::phis(body.header()).filter(|v| ![exchange.guess, exchange.desired].contains(v))
    {
        let first = initial(body, phi).filter(|first| first.as_integer().is_some());
        flags.extend(first.map(|first| (phi, terms.opaque(first))));
    }
    loop {
        let mut bindings = flags.clone();
        bindings.insert(exchange.guess, guess);
        let first = Attempt { bindings, route: vec![body.header()], ..Attempt::default() };
        let mut walk = Walk {
            terms,
            exchanges: instructions,
            guess,
            ty: exchange.ty,
            operand: None,
            pending: vec![(first, body.header().get_first_instruction())],
            finished: vec![],
            refusal: None,
        };
        walk.run()?;
        let count = flags.len();
        for attempt in walk.finished.iter().filter(|attempt| attempt.exit.is_none()) {
            let bindings = &mut attempt.bindings.clone();
            flags.retain(|&phi, first| {
                attempt.input_of(phi).is_some_and(|next| walk.terms.of(next, bindings) == *first)
            });
        }
        if flags.len() == count {
            return walk.refusal.map_or(Ok((walk.finished, walk.operand)), Err);
        }
    }
}

struct Walk<'w, 'a, 'ctx> {
    terms: &'w mut Terms<'a, 'ctx>,
    exchanges: &'w [InstructionValue<'ctx>],
    guess: Term,
    ty: Type<'ctx>,
    /// The first value that the cell was compared with.
    operand: Option<Operand<'ctx>>,
    /// Each with its next instruction.
    pending: Vec<(Attempt<'ctx>, Option<InstructionValue<'ctx>>)>,
    finished: Vec<Attempt<'ctx>>,
    /// The reason to give at the end, unless the walk stops early for another.
    refusal: Option<NotRaised>,
}

impl<'ctx> Walk<'_, '_, 'ctx> {
    fn run(&mut self) -> Result<(), NotRaised> {
        for _ in 0..MAX_STEPS {
            let Some((attempt, Some(instruction))) = self.pending.pop() else { return Ok(()) };
            self.step(attempt, instruction)?;
        }
        Err(NotRaised::Tangled)
    }

    fn step(
        &mut self,
        mut attempt: Attempt<'ctx>,
        instruction: InstructionValue<'ctx>,
    ) -> Result<(), NotRaised> {
        if self.exchanges.contains(&instruction) {
            return self.exchange(&attempt, instruction);
        }
        let value = Value::from(instruction);
        match (&mut attempt.again, attempt.outcome) {
            (Some(again), _) => again.push(instruction),
            (None, Some(_)) => attempt.after.push(instruction),
            (None, None) => attempt.before.push(instruction),
        }
        if attempt.again.is_some() && value.opcode() != Some(Opcode::LLVMPHI) {
            attempt.bindings.remove(&value);
        }
        match value.opcode() {
            _ if llvm::is_jump(instruction) => return self.branch(attempt, instruction),
            Some(Opcode::LLVMICmp | Opcode::LLVMFCmp) => self.compare(&mut attempt, instruction)?,
            _ if is_computation(instruction) => {}
            _ if attempt.again.is_some() && !is_marker(instruction) => {
                return Err(if attempt.succeeds() {
                    NotRaised::GoesOn
                } else {
                    NotRaised::Tangled
                });
            }
            _ if attempt.succeeds() && !instruction.is_terminator() => {
                attempt.bindings.insert(value, self.terms.opaque(value));
            }
            _ => check_effect(self.terms, &mut attempt.bindings, instruction)?,
        }
        for mut attempt in self.relate(attempt, instruction) {
            self.terms.of(value, &mut attempt.bindings);
            self.pending.push((attempt, instruction.get_next_instruction()));
        }
        Ok(())
    }

    /// Settles a comparison of the cell with the operand, in each way that is still open.
    fn relate(
        &mut self,
        mut attempt: Attempt<'ctx>,
        instruction: InstructionValue<'ctx>,
    ) -> Vec<Attempt<'ctx>> {
        let value = Value::from(instruction);
        if attempt.succeeds() || attempt.bindings.contains_key(&value) {
            return vec![attempt];
        }
        let mut subjects = vec![self.guess];
        if let Some((exchange, _)) = attempt.outcome {
            let loads = attempt.after.iter().filter_map(|&later| Access::load(later.into()));
            let reads: Vec<_> = loads.filter(|load| self.terms.is_cell(load.pointer())).collect();
            let reads = reads.into_iter().chain([exchange]).map(Access::instruction);
            subjects.extend(reads.map(|read| self.terms.opaque(read.into())));
        }
        let is_subject = |term| subjects.contains(&term);
        // By itself `fmin` or `fmax` is an operation, which is exact for NaNs too.
        if value.ty().is_float() && self.operand.is_none() {
            return vec![attempt];
        }
        let comparison =
            Comparison::of(instruction, self.ty, self.terms, &mut attempt.bindings, is_subject)
                .filter(|found| found.follows_from(*self.operand.get_or_insert(found.operand)));
        let Some(comparison) = comparison else { return vec![attempt] };

        let settle = |relation| {
            let (mut attempt, holds) = (attempt.clone(), comparison.holds(relation));
            let result = match value.opcode() {
                Some(Opcode::LLVMICmp | Opcode::LLVMFCmp) => value.ty().constant(holds.into()),
                _ => instruction.operand((!holds).into()),
            };
            let term = self.terms.of(result, &mut attempt.bindings);
            attempt.bindings.insert(value, term);
            if attempt.relation(comparison.subject).is_none() {
                attempt.relations.push((comparison.subject, relation));
            }
            attempt
        };
        let open = Relation::ALL.into_iter().filter(|&it| attempt.allows(comparison.subject, it));
        open.map(settle).collect()
    }

    fn exchange(
        &mut self,
        attempt: &Attempt<'ctx>,
        instruction: InstructionValue<'ctx>,
    ) -> Result<(), NotRaised> {
        if attempt.succeeds() && attempt.again.is_some() {
            return Err(NotRaised::GoesOn);
        }
        let is_first = attempt.outcome.is_none() && attempt.again.is_none();
        let exchange = Access::of(instruction).filter(|_| is_first).ok_or(NotRaised::Tangled)?;
        for succeeds in [false, true] {
            let (outcome, at_exchange) = (Some((exchange, succeeds)), attempt.bindings.clone());
            let mut attempt = Attempt { outcome, at_exchange, ..attempt.clone() };
            for field in Value::from(instruction).users() {
                let term = match (field.opcode(), field.ty() == exchange.ty()) {
                    (Some(Opcode::LLVMExtractValue), false) => {
                        self.terms.opaque(field.ty().constant(succeeds.into()))
                    }
                    (Some(Opcode::LLVMExtractValue), true) if succeeds => self.guess,
                    (Some(Opcode::LLVMExtractValue), true) => self.terms.opaque(instruction.into()),
                    _ => return Err(NotRaised::Tangled),
                };
                attempt.bindings.insert(field, term);
            }
            self.pending.push((attempt, instruction.get_next_instruction()));
        }
        Ok(())
    }

    /// Settles a comparison of the guess with what the exchange found.
    fn compare(
        &mut self,
        attempt: &mut Attempt<'ctx>,
        comparison: InstructionValue<'ctx>,
    ) -> Result<(), NotRaised> {
        let Some((exchange, succeeds)) = attempt.outcome else { return Ok(()) };
        let value = Value::from(comparison);
        let mut sides: Vec<_> = value.operands().collect();
        // C widens short integers to compare them.
        for cast in [Opcode::LLVMZExt, Opcode::LLVMSExt] {
            let narrow: Option<_> = sides.iter().map(|&side| operand_of(cast, side)).collect();
            sides = narrow.unwrap_or(sides);
        }
        let sides: HashSet<_> =
            sides.into_iter().map(|side| self.terms.of(side, &mut attempt.bindings)).collect();
        let found = self.terms.opaque(exchange.instruction().into());
        if sides != HashSet::from([self.guess, if succeeds { self.guess } else { found }]) {
            return Ok(());
        }
        if let Some(FloatPredicate::OEQ | FloatPredicate::UNE) = comparison.get_fcmp_predicate() {
            return Err(NotRaised::ComparesFloats);
        }
        let holds = match comparison.get_icmp_predicate() {
            _ if exchange.is_weak() && !succeeds => return Ok(()),
            _ if value.ty().shape() != llvm::Shape::Integer => return Ok(()),
            Some(IntPredicate::EQ) => succeeds,
            Some(IntPredicate::NE) => !succeeds,
            _ => return Ok(()),
        };
        attempt.bindings.insert(value, self.terms.opaque(value.ty().constant(holds.into())));
        Ok(())
    }

    fn branch(
        &mut self,
        mut attempt: Attempt<'ctx>,
        branch: InstructionValue<'ctx>,
    ) -> Result<(), NotRaised> {
        let mut successors = llvm::successors(branch);
        if let Some(tested) = llvm::tested_value(branch) {
            let term = self.terms.of(tested, &mut attempt.bindings);
            let constant = self.terms.as_constant(term);
            attempt.tests.push((branch, constant));
            if let Some(constant) = constant {
                successors = vec![llvm::successor_for(branch, constant)];
            } else if attempt.outcome.is_none() && self.terms.varies(term) {
                self.refusal.get_or_insert(NotRaised::OtherOperation);
            }
        }
        successors.dedup();
        successors.into_iter().try_for_each(|to| self.enter(attempt.clone(), to))
    }

    fn enter(
        &mut self,
        mut attempt: Attempt<'ctx>,
        block: BasicBlock<'ctx>,
    ) -> Result<(), NotRaised> {
        let header = self.terms.body.header();
        let this_round = attempt.route.rsplit(|&earlier| earlier == header).next();
        let is_cycle = this_round.is_some_and(|blocks| blocks.contains(&block));
        match attempt.outcome.map(|(_, succeeds)| succeeds) {
            _ if !self.terms.body.has_block(block) => self.leave(attempt, block),
            Some(false) if block == header => self.finished.push(attempt),
            Some(true) if block == header && attempt.again.is_some() => {
                return Err(NotRaised::GoesOn);
            }
            _ if is_cycle || block == header && attempt.again.is_some() => {
                return Err(NotRaised::Tangled);
            }
            _ => {
                let inputs: Vec<_> = (llvm::phis(block))
                    .filter_map(|phi| Some((phi, attempt.input_of(phi)?)))
                    .collect();
                let bind = |(phi, input)| (phi, self.terms.of(input, &mut attempt.bindings));
                let bound: Vec<_> = inputs.into_iter().map(bind).collect();
                attempt.bindings.extend(bound);
                // Only another exchange tells a retry from `while (!done)` on its way out.
                if block == header {
                    attempt.after.extend(llvm::phis(block).filter_map(Value::as_instruction));
                    attempt.again = Some(vec![]);
                }
                attempt.route.push(block);
                self.pending.push((attempt, block.get_first_instruction()));
            }
        }
        Ok(())
    }

    fn leave(&mut self, mut attempt: Attempt<'ctx>, exit: BasicBlock<'ctx>) {
        attempt.exit = Some(exit);
        if attempt.exits_early() && (attempt.relations.is_empty() || self.refusal.is_some()) {
            self.refusal = Some(NotRaised::MaySkipWrite);
        }
        self.finished.push(attempt);
    }
}
