//! Decides whether a CAS loop is one `atomicrmw`.
//!
//! The `atomicrmw` stands for a run of the loop whose last attempt guessed right. That is a run
//! that the loop could have had if failed attempts leave no trace, each attempt applies the same
//! operation to its guess, and the ordering is no weaker than that of any access it replaces.
//! The *cell* is the memory that the loop updates, and the *guess* what an exchange expects there.

use atomcc_pragma::{AtomicOptions, Combine, Cover};
use atomcc_rules::model::{NotRaised, Op};
use inkwell::module::Module;
use inkwell::values::InstructionValue;

use super::attempt::{Attempt, Exchange};
use super::copies::{copied, source};
use super::exit_edge::ExitEdge;
use super::extremum::Extremum;
use super::meaning::Meaning;
use super::nan_test::NanTest;
use super::operation::{LoopOperation, check_type};
use super::slots::Escapes;
use super::speculation::Speculation;
use super::term::Terms;
use super::values::{initial, is_carried, is_ordered, read_in_disguise};
use super::walk::{self, Nans, Ways};
use crate::ir::convert::ty_of;
use crate::ir::cycle::Cycle;
use crate::ir::early_exit::EarlyExit;
use crate::ir::source::MarkedSite;
use crate::ir::{processor, retry, written};
use crate::llvm::{self, Access, InstructionExt, Loop, Ordering, Value, join};

pub const MAX_LOOP_SIZE: usize = 2000;

pub struct RaisableLoop<'ctx> {
    pub update: LoopOperation<'ctx>,
    /// Each `cmpxchg`, with the ordering and scope of the update that replaces it.
    pub exchanges: Vec<(Access<'ctx>, Meaning)>,
    pub speculation: Speculation<'ctx>,
    /// It rests on there being no NaNs, and on either zero doing for the other.
    pub ignores_nans: bool,
    /// An atomic read of the first guess that the update makes needless.
    pub first_load: Option<InstructionValue<'ctx>>,
    /// For a minimum or maximum that writes only when it must.
    pub early_exit: Option<(EarlyExit, ExitEdge<'ctx>)>,
}

/// `sites` has the site of each exchange, or is empty.
pub fn plan<'ctx>(
    module: &Module<'ctx>,
    body: &Loop<'ctx>,
    exchanges: &[InstructionValue<'ctx>],
    sites: &[&MarkedSite],
    escapes: &mut Escapes<'ctx>,
) -> Result<RaisableLoop<'ctx>, NotRaised> {
    let options = common_options(sites);
    let as_written = plan_with(module, body, exchanges, sites, options, escapes, Nans::Possible);
    if as_written.is_ok() || !body.instructions().any(|inst| NanTest::of(inst).is_some()) {
        return as_written;
    }
    // A loop that asks for NaNs expects some, whatever the flags say. It takes the promise itself.
    let options = AtomicOptions { ignore_nans: options.ignore_nans.or(Some(false)), ..options };
    match plan_with(module, body, exchanges, sites, options, escapes, Nans::Excluded) {
        Err(why) if why.update_without_nans().is_none() => as_written,
        without => without,
    }
}

/// The options of a loop's exchanges, with a promise about NaNs only if all of them have it.
fn common_options(sites: &[&MarkedSite]) -> AtomicOptions {
    let mut each = sites.iter().filter_map(|site| site.options);
    let first = each.next().unwrap_or_default();
    match each.all(|other| other.ignore_nans == first.ignore_nans) {
        true => first,
        false => AtomicOptions { ignore_nans: Some(false), ..first },
    }
}

fn plan_with<'ctx>(
    module: &Module<'ctx>,
    body: &Loop<'ctx>,
    exchanges: &[InstructionValue<'ctx>],
    sites: &[&MarkedSite],
    options: AtomicOptions,
    escapes: &mut Escapes<'ctx>,
    nans: Nans,
) -> Result<RaisableLoop<'ctx>, NotRaised> {
    let accesses: Option<Vec<_>> = exchanges.iter().copied().map(Access::of).collect();
    let accesses = accesses.ok_or(NotRaised::LibraryCall)?;
    if body.instructions().nth(MAX_LOOP_SIZE).is_some() {
        return Err(NotRaised::Tangled);
    }
    let first = accesses[0];
    let mut terms = Terms::new(body, first.pointer(), escapes);
    let (cycle, mut all) =
        (Cycle::of(body), exchanges.iter().copied().filter_map(written::Exchange::of));
    if !all.any(|exchange| retry::rereads(&exchange, &cycle)) {
        return Err(NotRaised::NotAnUpdate);
    }
    if accesses.iter().any(|access| access.is_volatile()) {
        return Err(NotRaised::Volatile);
    }

    let exchange @ Exchange { guess, desired, .. } = Exchange::of(first);
    let mut agrees = |cas: &Access<'ctx>| {
        (source(cas.value()), source(cas.desired())) == (guess, desired)
            && terms.is_cell(cas.pointer())
    };
    if !accesses.iter().all(&mut agrees) {
        return Err(NotRaised::Tangled);
    }
    let Ways { mut attempts, operand, refusal } =
        walk::attempts(&mut terms, exchanges, &exchange, nans)?;
    refusal.map_or(Ok(()), Err)?;
    let guess = terms.opaque(guess);
    let compares = attempts.iter().any(|one| one.exits_early() || one.relation(guess).is_some());
    let extremum = (operand.filter(|_| compares))
        .map(|operand| Extremum::of(&mut terms, &exchange, operand, &mut attempts))
        .transpose()?;

    let is_relaxed = options.ordering == Some(atomcc_pragma::Ordering::Relaxed);
    let mut legality = Legality { module, terms, escapes, exchange, extremum, is_relaxed };
    let update = legality.update()?;
    // A reduction may add each term to an empty total of the cell's type, which rounds it.
    let is_reduced =
        |combine: Combine| combine.is_reduction() && combine.cover() != Cover::default();
    if let Some(why) = update.inexact.filter(|_| !options.combine.is_some_and(is_reduced)) {
        return Err(why);
    }
    for attempt in &attempts {
        legality.check_attempt(attempt, &update)?;
    }
    let is_watched = llvm::has_attribute(exchanges[0].function(), "sanitize_thread");
    if is_watched && !matches!(update.op, Op::Add | Op::Sub | Op::And | Op::Or | Op::Xor) {
        return Err(NotRaised::ThreadSanitizer);
    }
    if processor::arch(&llvm::triple(module)).is_none() {
        return Err(NotRaised::NoRules);
    }

    let with_meaning = |(index, &cas): (usize, &Access<'ctx>)| {
        let mut loads = body.instructions().filter_map(|inst| Access::load(inst.into()));
        Ok((cas, loads.try_fold(Meaning::of(cas, sites.get(index).copied()), Meaning::with)?))
    };
    let exchanges: Result<Vec<_>, _> = accesses.iter().enumerate().map(with_meaning).collect();
    // The walk has tried no comparison of floats that a NaN would have given.
    let ignores_nans = operand.is_some_and(|operand| operand.float.is_some());
    let plan = legality.finish(update, exchanges?, &attempts, ignores_nans)?;
    if let Some(why) = plan.update.inexact.filter(|_| !plan.speculation.results.is_empty()) {
        return Err(why);
    }

    // This comes last, so that the promise is only ever suggested where it is all that is missing.
    let by_flags = || {
        let comparisons = body.instructions().filter(|inst| inst.get_fcmp_predicate().is_some());
        comparisons.map(Value::from).all(Value::ignores_nans_and_signed_zeros)
    };
    let (op, ty) = (plan.update.op, ty_of(plan.update.ty, module));
    match plan.early_exit {
        _ if !plan.ignores_nans || options.ignore_nans.unwrap_or_else(by_flags) => Ok(plan),
        Some(_) => Err(NotRaised::ExitsByComparing(op, ty)),
        None => Err(NotRaised::ChoosesByComparing(op, ty)),
    }
}

struct Legality<'a, 'ctx> {
    module: &'a Module<'ctx>,
    terms: Terms<'a, 'ctx>,
    escapes: &'a mut Escapes<'ctx>,
    exchange: Exchange<'ctx>,
    extremum: Option<Extremum<'ctx>>,
    /// Under `ordering(relaxed)`, a load of the guess that orders anything stays a load.
    is_relaxed: bool,
}

impl<'ctx> Legality<'_, 'ctx> {
    /// The update of the first attempt.
    fn update(&mut self) -> Result<LoopOperation<'ctx>, NotRaised> {
        let (body, Exchange { guess, desired, .. }) = (self.terms.body, self.exchange);
        if !is_carried(body, guess) && !self.terms.reads_cell(guess) {
            return Err(NotRaised::Tangled);
        }
        if let Some(Extremum { op, ty, .. }) = self.extremum {
            check_type(self.module, ty)?;
            return Ok(LoopOperation::exact(op, ty, vec![]));
        }
        if !is_carried(body, desired) {
            return LoopOperation::of(self.module, desired, guess);
        }
        // The new value is computed before the loop, and again after each failure.
        let (new, old) =
            initial(body, desired).zip(initial(body, guess)).ok_or(NotRaised::Tangled)?;
        LoopOperation::of(self.module, new, old)
    }

    /// Checks that the next attempt, if there is one, is this one with a fresh guess.
    fn check_attempt(
        &mut self,
        attempt: &Attempt<'ctx>,
        update: &LoopOperation<'ctx>,
    ) -> Result<(), NotRaised> {
        let Some((exchange, succeeds)) = attempt.outcome else { return Ok(()) };
        let bindings = &mut attempt.at_exchange.clone();
        for &value in update.factors.iter().chain([&exchange.pointer()]) {
            let term = self.terms.of(value, bindings);
            if self.terms.varies(term) {
                return Err(NotRaised::AttemptsDiffer);
            }
        }
        let repeats = !succeeds && attempt.exit.is_none();
        let Some(next_guess) = attempt.input_of(self.exchange.guess).filter(|_| repeats) else {
            return Ok(());
        };
        if !attempt.starts_afresh(&mut self.terms, next_guess) {
            return Err(NotRaised::Tangled);
        }
        let bindings = &mut attempt.bindings.clone();
        if is_carried(self.terms.body, self.exchange.desired)
            && let Some(next_desired) = attempt.input_of(self.exchange.desired)
        {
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

    /// Settles what becomes of the code around the exchange.
    fn finish(
        mut self,
        update: LoopOperation<'ctx>,
        exchanges: Vec<(Access<'ctx>, Meaning)>,
        attempts: &[Attempt<'ctx>],
        ignores_nans: bool,
    ) -> Result<RaisableLoop<'ctx>, NotRaised> {
        let (first_load, exchange, extremum) =
            (self.needless_load(&exchanges), self.exchange, self.extremum);
        let mut speculation = Speculation::of(&mut self.terms, &exchange, extremum, attempts)?;
        let may_trap = speculation.may_trap(&mut self.terms, attempts);
        let Some(extremum) = extremum.filter(|extremum| extremum.exits_early) else {
            let first_load = first_load.map(Access::instruction).or_else(|| self.needless_read());
            let early_exit = None;
            let plan = RaisableLoop {
                update,
                exchanges,
                speculation,
                ignores_nans,
                first_load,
                early_exit,
            };
            return if may_trap { Err(NotRaised::Tangled) } else { Ok(plan) };
        };

        // The update takes over the first test if it can, so that `combine` meets no read of the cell.
        let Extremum { writes_on_tie, .. } = extremum;
        let is_counted = |inst| llvm::calls_any(inst, &["llvm.instrprof."]);
        let must_stay = writes_on_tie || may_trap || self.terms.body.instructions().any(is_counted);
        let first_load = first_load.filter(|&load| {
            let has_scope = load.scope().is_none_or(|scope| scope == exchanges[0].1.scope);
            !must_stay && has_scope && self.is_only_guess(load)
        });
        let early_exit = match first_load {
            Some(load) => {
                EarlyExit::Load(join(load.ordering(), Ordering::LLVMAtomicOrderingMonotonic))
            }
            None => {
                speculation.keep_first_test(attempts);
                EarlyExit::Tested { writes_on_tie }
            }
        };
        let guess = self.terms.opaque(exchange.guess);
        let early_exit =
            Some((early_exit, ExitEdge::of(&mut self.terms, guess, extremum.operand, attempts)?));
        let first_load = first_load.map(Access::instruction);
        Ok(RaisableLoop { update, exchanges, speculation, ignores_nans, first_load, early_exit })
    }

    /// The load of the first guess, if every update orders all that it did.
    fn needless_load(&mut self, exchanges: &[(Access<'ctx>, Meaning)]) -> Option<Access<'ctx>> {
        let guess = self.exchange.guess;
        let first_guess = initial(self.terms.body, guess).unwrap_or(guess);
        let load = Access::load(source(first_guess)).filter(|load| !load.is_volatile())?;
        let is_near = self.terms.lead_in.contains(&load.instruction());
        let is_inside = self.terms.body.defines(load.value());
        if self.is_relaxed && is_ordered(load)
            || !(is_near || is_inside)
            || !self.terms.is_cell(load.pointer())
        {
            return None;
        }
        let covers = |(_, meaning): &(Access, Meaning)| meaning.covers(load);
        // An acquire also orders the loads between it and the update.
        let later = self.terms.lead_in.iter().copied().take_while(|&at| at != load.instruction());
        let mut between = later.chain(self.terms.body.instructions());
        let is_shared_load = |inst| inst != load.instruction() && self.escapes.is_shared_load(inst);
        (!is_ordered(load) || exchanges.iter().all(covers) && !between.any(is_shared_load))
            .then_some(load)
    }

    /// The same for a relaxed read that is no `load`.
    fn needless_read(&mut self) -> Option<InstructionValue<'ctx>> {
        let read = source(initial(self.terms.body, self.exchange.guess)?).as_instruction()?;
        let is_needless =
            self.terms.lead_in.contains(&read) && self.terms.is_cell(read_in_disguise(read)?);
        is_needless.then_some(read)
    }

    /// Whether nothing but the loop sees what the load of the first guess read.
    fn is_only_guess(&self, load: Access<'ctx>) -> bool {
        let first = initial(self.terms.body, self.exchange.guess);
        let mut copies = std::iter::successors(first, |&copy| copied(copy));
        load.value() == self.exchange.guess || copies.all(|copy| copy.users().count() == 1)
    }
}
