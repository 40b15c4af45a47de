//! Follows every way through one attempt of a CAS loop.
//!
//! It refuses a loop unless each way makes at most one exchange, leaves if that succeeds, and has no
//! other effect unless it has succeeded.

mod comparisons;

use atomcc_rules::model::NotRaised;
use inkwell::basic_block::BasicBlock;
use inkwell::values::InstructionValue;

use super::attempt::{Attempt, Exchange};
use super::effect::check_effect;
use super::relation::Operand;
use super::term::{Bindings, Term, Terms};
use super::values::{initial, is_arithmetic_assembly, is_computation, is_marker};
use crate::llvm::{self, Access, Opcode, Type, Value};

const MAX_STEPS: usize = 50_000;

/// What a walk makes of a test for a NaN.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Nans {
    Possible,
    /// Neither the cell nor the operand is one, in a loop that compares the two as floats.
    Excluded,
}

/// Every way through a loop.
pub struct Ways<'ctx> {
    pub attempts: Vec<Attempt<'ctx>>,
    /// What the loop compares the cell with, if it does.
    pub operand: Option<Operand<'ctx>>,
    /// Why these ways, though harmless, are not those of one `atomicrmw`.
    pub refusal: Option<NotRaised>,
}

pub fn attempts<'ctx>(
    terms: &mut Terms<'_, 'ctx>,
    instructions: &[InstructionValue<'ctx>],
    exchange: &Exchange<'ctx>,
    nans: Nans,
) -> Result<Ways<'ctx>, NotRaised> {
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
            nans,
            numbers: vec![],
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
            if !walk.has_excluded_only_own_nans() {
                return Err(NotRaised::OtherOperation);
            }
            let Walk { finished: attempts, operand, refusal, .. } = walk;
            return Ok(Ways { attempts, operand, refusal });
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
    nans: Nans,
    /// What was taken to be no NaN, and as which type. The term is `None` for a value of the cell.
    numbers: Vec<(Option<Term>, Type<'ctx>)>,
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
            _ if is_arithmetic_assembly(instruction) => {
                self.refusal.get_or_insert(NotRaised::OtherOperation);
            }
            _ => check_effect(self.terms, &mut attempt.bindings, instruction)?,
        }
        for mut attempt in self.relate(attempt, instruction) {
            self.terms.of(value, &mut attempt.bindings);
            self.pending.push((attempt, instruction.get_next_instruction()));
        }
        Ok(())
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
