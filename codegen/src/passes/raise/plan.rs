//! Decides whether a CAS loop is one `atomicrmw`.
//!
//! The `atomicrmw` stands for a run of the loop whose last attempt guessed right. That is a run
//! that the loop could have had if failed attempts leave no trace, each attempt applies the same
//! operation to its guess, and the ordering is no weaker than that of any access it replaces.
//! The *cell* is the memory that the loop updates, and the *guess* what an exchange expects there.

use std::collections::{HashMap, HashSet};

use atomcc_rules::model::NotRaised;
use inkwell::module::Module;
use inkwell::values::InstructionValue;

use super::attempt::{Attempt, attempts};
use super::operation::LoopOperation;
use super::retry;
use super::term::{Escapes, Terms};
use super::values::{is_marker, is_ordered, source};
use crate::ir::processor;
use crate::llvm::{self, Access, InstructionExt, Loop, Ordering, Value};

const MAX_LOOP_SIZE: usize = 2000;

pub struct RaisableLoop<'ctx> {
    pub update: LoopOperation<'ctx>,
    /// Each `cmpxchg`, with the ordering of the update that replaces it.
    pub exchanges: Vec<(Access<'ctx>, Ordering)>,
    /// What the loop computes from its guess before the exchange.
    pub speculative: Vec<InstructionValue<'ctx>>,
    /// The uses of that after the exchange.
    pub results: Vec<LiveOut<'ctx>>,
    /// The branches that go one way when the exchange succeeds, and the constant that they test.
    pub decided: Vec<(InstructionValue<'ctx>, Value<'ctx>)>,
    /// An atomic load of the first guess that the update makes needless.
    pub first_load: Option<InstructionValue<'ctx>>,
}

/// A use, after the exchange, of a value that the loop computed before it.
pub struct LiveOut<'ctx> {
    pub user: InstructionValue<'ctx>,
    pub value: Value<'ctx>,
    pub kind: LiveOutKind,
}

/// Which of the cell's values a [`LiveOut`] reads: that before the update, or that after it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LiveOutKind {
    Old,
    New,
}

pub fn plan<'ctx>(
    module: &Module<'ctx>,
    body: &Loop<'ctx>,
    exchanges: &[InstructionValue<'ctx>],
    escapes: &mut Escapes<'ctx>,
) -> Result<RaisableLoop<'ctx>, NotRaised> {
    let accesses: Option<Vec<_>> = exchanges.iter().copied().map(Access::of).collect();
    let accesses = accesses.ok_or(NotRaised::LibraryCall)?;
    if body.instructions().nth(MAX_LOOP_SIZE).is_some() {
        return Err(NotRaised::Tangled);
    }
    let first = accesses[0];
    let mut terms = Terms::new(body, first.pointer(), escapes);
    if !accesses.iter().any(|&cas| retry::is_update(body, cas, |a, b| terms.same(a, b))) {
        return Err(NotRaised::NotAnUpdate);
    }
    if accesses.iter().any(|access| access.is_volatile()) {
        return Err(NotRaised::Volatile);
    }

    let (guess, desired) = (source(first.value()), source(first.desired()));
    let mut agrees = |cas: &Access<'ctx>| {
        (source(cas.value()), source(cas.desired())) == (guess, desired)
            && terms.is_cell(cas.pointer())
    };
    if !accesses.iter().all(&mut agrees) {
        return Err(NotRaised::Tangled);
    }
    let attempts = attempts(&mut terms, exchanges, guess)?;
    let mut legality = Legality { module, terms, escapes, guess, desired };
    let update = legality.update()?;
    for attempt in &attempts {
        legality.check_attempt(attempt, &update)?;
    }

    if llvm::has_attribute(exchanges[0].function(), "sanitize_thread") {
        return Err(NotRaised::ThreadSanitizer);
    }
    if processor::arch(&llvm::triple(module)).is_none() {
        return Err(NotRaised::NoRules);
    }

    let successes: Vec<_> = attempts.iter().filter(|attempt| attempt.succeeds()).collect();
    let exchanges: Result<Vec<_>, _> =
        accesses.iter().map(|&cas| Ok((cas, legality.ordering(cas)?))).collect();
    let exchanges = exchanges?;
    let (speculative, results) = legality.speculative(&successes)?;
    let (decided, first_load) = (legality.decided(&successes), legality.needless_load(&exchanges));
    Ok(RaisableLoop { update, exchanges, speculative, results, decided, first_load })
}

struct Legality<'a, 'ctx> {
    module: &'a Module<'ctx>,
    terms: Terms<'a, 'ctx>,
    escapes: &'a mut Escapes<'ctx>,
    guess: Value<'ctx>,
    desired: Value<'ctx>,
}

impl<'ctx> Legality<'_, 'ctx> {
    /// The update of the first attempt.
    fn update(&mut self) -> Result<LoopOperation<'ctx>, NotRaised> {
        let is_carried = self.is_carried(self.guess);
        if !is_carried && !self.reads_cell(self.guess) {
            return Err(NotRaised::Tangled);
        }
        if !self.is_carried(self.desired) {
            return LoopOperation::of(self.module, self.desired, self.guess);
        }
        // The new value is computed before the loop, and again after each failure.
        let (new, old) = (self.initial(self.desired), self.initial(self.guess));
        LoopOperation::of(
            self.module,
            new.ok_or(NotRaised::Tangled)?,
            old.ok_or(NotRaised::Tangled)?,
        )
    }

    /// Checks that the next attempt, if there is one, is this one with a fresh guess.
    fn check_attempt(
        &mut self,
        attempt: &Attempt<'ctx>,
        update: &LoopOperation<'ctx>,
    ) -> Result<(), NotRaised> {
        let (exchange, succeeds) = attempt.outcome.ok_or(NotRaised::Tangled)?;
        let bindings = &mut attempt.bindings.clone();
        for &value in update.factors.iter().chain([&exchange.pointer()]) {
            let term = self.terms.of(value, bindings);
            if self.terms.varies(term) {
                return Err(NotRaised::AttemptsDiffer);
            }
        }
        let Some(next_guess) = attempt.input_of(self.guess).filter(|_| !succeeds) else {
            return Ok(());
        };
        let found = self.terms.opaque(exchange.instruction().into());
        if self.terms.of(next_guess, bindings) != found && !self.reads_cell(source(next_guess)) {
            return Err(NotRaised::Tangled);
        }
        if let Some(next_desired) = attempt.input_of(self.desired) {
            let next = LoopOperation::of(self.module, next_desired, next_guess)?;
            let mut describe = |operation: &LoopOperation<'ctx>| {
                let factors = operation.factors.iter().map(|&v| self.terms.of(v, bindings));
                (operation.op, operation.ty, factors.collect::<Vec<_>>())
            };
            if describe(&next) != describe(update) {
                return Err(NotRaised::AttemptsDiffer);
            }
        }
        Ok(())
    }

    /// The weakest ordering that covers the exchange and the loop's loads of the cell.
    fn ordering(&self, exchange: Access<'ctx>) -> Result<Ordering, NotRaised> {
        let mut ordering = join(exchange.ordering(), exchange.ordering_on_failure());
        for load in self.terms.body.instructions().filter_map(|inst| Access::load(inst.into())) {
            if is_ordered(load) && load.scope() != exchange.scope() {
                return Err(NotRaised::OtherAtomic);
            }
            ordering = join(ordering, load.ordering());
        }
        Ok(ordering)
    }

    fn speculative(
        &mut self,
        successes: &[&Attempt<'ctx>],
    ) -> Result<(Vec<InstructionValue<'ctx>>, Vec<LiveOut<'ctx>>), NotRaised> {
        let after: HashSet<_> = successes.iter().flat_map(|attempt| &attempt.after).collect();
        let (mut kinds, mut varying) = (HashMap::new(), HashSet::new());
        for attempt in successes {
            let bindings = &mut attempt.bindings.clone();
            let [old, new] = [self.guess, self.desired].map(|value| self.terms.of(value, bindings));
            for instruction in attempt.before.iter().filter(|inst| !inst.is_terminator()) {
                if after.contains(instruction) {
                    return Err(NotRaised::Tangled);
                }
                let term = self.terms.of((*instruction).into(), bindings);
                let kind = (term == old)
                    .then_some(LiveOutKind::Old)
                    .or((term == new).then_some(LiveOutKind::New));
                kinds.entry(instruction).or_insert(kind).take_if(|known| Some(*known) != kind);
                if self.terms.varies(term) && !is_marker(*instruction) {
                    varying.insert(instruction);
                }
            }
        }

        let body = self.terms.body;
        let speculative = Vec::from_iter(body.instructions().filter(|inst| varying.contains(inst)));
        let mut results = vec![];
        for instruction in &speculative {
            let value = Value::from(*instruction);
            for user in value.users().filter_map(Value::as_instruction) {
                if !body.defines(user.into())
                    || successes.iter().any(|attempt| attempt.uses_later(user, value))
                {
                    let kind = kinds[instruction].ok_or(NotRaised::LeavesOtherValue)?;
                    results.push(LiveOut { user, value, kind });
                }
            }
        }
        Ok((speculative, results))
    }

    fn decided(&self, successes: &[&Attempt<'ctx>]) -> Vec<(InstructionValue<'ctx>, Value<'ctx>)> {
        let constant_of = |branch| {
            let tested = llvm::tested_value(branch)?;
            let mut constants = successes
                .iter()
                .filter(|run| run.before.contains(&branch) || run.after.contains(&branch))
                .map(|run| self.terms.as_constant(*run.bindings.get(&tested)?));
            let first = constants.next()??;
            constants.all(|other| other == Some(first)).then_some((branch, first))
        };
        self.terms.body.instructions().filter_map(constant_of).collect()
    }

    /// The atomic load of the first guess, if every update orders all that it did.
    fn needless_load(
        &mut self,
        exchanges: &[(Access<'ctx>, Ordering)],
    ) -> Option<InstructionValue<'ctx>> {
        let first_guess = self.initial(self.guess).unwrap_or(self.guess);
        let load = Access::load(source(first_guess)).filter(|load| !load.is_volatile())?;
        let is_near = self.terms.lead_in.contains(&load.instruction());
        let is_inside = self.terms.body.defines(load.value());
        if !(is_near || is_inside) || !self.terms.is_cell(load.pointer()) {
            return None;
        }
        let covers = |&(exchange, ordering): &(Access, Ordering)| {
            join(ordering, load.ordering()) == ordering && exchange.scope() == load.scope()
        };
        // An acquire also orders the loads between it and the update.
        let later = self.terms.lead_in.iter().copied().take_while(|&at| at != load.instruction());
        let mut between = later.chain(self.terms.body.instructions());
        let is_shared_load = |inst| inst != load.instruction() && self.escapes.is_shared_load(inst);
        (!is_ordered(load) || exchanges.iter().all(covers) && !between.any(is_shared_load))
            .then_some(load.instruction())
    }

    /// Whether the value is a phi of the loop's header.
    fn is_carried(&self, value: Value<'ctx>) -> bool {
        let block = value.as_instruction().and_then(InstructionValue::get_parent);
        block == Some(self.terms.body.header()) && !llvm::phi_inputs(value).is_empty()
    }

    /// What a phi of the header holds in the first attempt.
    fn initial(&self, phi: Value<'ctx>) -> Option<Value<'ctx>> {
        let mut inputs = llvm::phi_inputs(phi);
        inputs.retain(|&(_, from)| !self.terms.body.has_block(from));
        if let [(value, _)] = inputs[..] { Some(value) } else { None }
    }

    fn reads_cell(&mut self, value: Value<'ctx>) -> bool {
        self.terms.body.defines(value)
            && Access::load(value).is_some_and(|load| self.terms.is_cell(load.pointer()))
    }
}

/// The weakest atomic ordering that is as strong as both.
fn join(one: Ordering, other: Ordering) -> Ordering {
    use Ordering::*;
    let either = |wanted| one == wanted || other == wanted;
    let both = either(LLVMAtomicOrderingAcquireRelease);
    match (both || either(LLVMAtomicOrderingAcquire), both || either(LLVMAtomicOrderingRelease)) {
        _ if either(LLVMAtomicOrderingSequentiallyConsistent) => {
            LLVMAtomicOrderingSequentiallyConsistent
        }
        (true, true) => LLVMAtomicOrderingAcquireRelease,
        (true, false) => LLVMAtomicOrderingAcquire,
        (false, true) => LLVMAtomicOrderingRelease,
        (false, false) => LLVMAtomicOrderingMonotonic,
    }
}
