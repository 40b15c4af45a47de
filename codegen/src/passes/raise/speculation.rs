//! What a loop computes from its guess before the exchange, and who reads that afterwards.

use std::collections::{HashMap, HashSet};

use atomcc_rules::model::NotRaised;
use inkwell::values::InstructionValue;

use super::attempt::{Attempt, Exchange};
use super::extremum::Extremum;
use super::nan_test::NanTest;
use super::relation::Relation;
use super::slots::slot_of;
use super::term::{Bindings, Term, Terms};
use super::values::{is_carried, is_marker};
use crate::llvm::{self, Access, InstructionExt, Opcode, Value};

#[derive(Default)]
pub struct Speculation<'ctx> {
    /// What goes, since only the guess made it mean something.
    pub dead: Vec<InstructionValue<'ctx>>,
    /// The inputs of the header's phis that go, for phis that the way out still passes.
    pub dead_inputs: Vec<(Value<'ctx>, usize)>,
    /// The comparisons with the guess, as they come out when the operand wins. Users come later.
    pub settled: Vec<(InstructionValue<'ctx>, Settled<'ctx>)>,
    pub results: Vec<LiveOut<'ctx>>,
    /// The branches that go one way from now on, and the constant that they test.
    pub decided: Vec<(InstructionValue<'ctx>, Value<'ctx>)>,
    /// The attempts, by their index, that the code before the exchange will follow.
    followed: Vec<usize>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Settled<'ctx> {
    Constant(Value<'ctx>),
    Operand(u32),
}

/// A value that the loop computed before the exchange, and that is read after it.
pub struct LiveOut<'ctx> {
    pub value: InstructionValue<'ctx>,
    pub users: Vec<InstructionValue<'ctx>>,
    pub kind: LiveOutKind,
}

/// Which of the cell's values a [`LiveOut`] holds: that before the update, or that after it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LiveOutKind {
    Old,
    New,
}

/// An instruction's term in one successful attempt, and whether that is the old value or the new.
#[derive(Clone, Copy)]
struct Sighting {
    term: Term,
    is_old: bool,
    is_new: bool,
}

impl<'ctx> Speculation<'ctx> {
    pub fn of(
        terms: &mut Terms<'_, 'ctx>,
        exchange: &Exchange<'ctx>,
        extremum: Option<Extremum<'ctx>>,
        attempts: &[Attempt<'ctx>],
    ) -> Result<Self, NotRaised> {
        let (body, guess) = (terms.body, terms.opaque(exchange.guess));
        let successes: Vec<_> = attempts.iter().filter(|attempt| attempt.succeeds()).collect();
        let winning = extremum.and_then(|extremum| {
            let mut relations = successes.iter().filter_map(|attempt| attempt.relation(guess));
            relations.find(|relation| relation.changes(extremum.op))
        });
        let mut this = Self { decided: decided(successes.iter().copied()), ..Self::default() };
        this.followed.extend((0..attempts.len()).filter(|&index| {
            let attempt = &attempts[index];
            attempt.succeeds() && winning.is_none_or(|relation| attempt.allows(guess, relation))
        }));
        let varying = this.follow(terms, attempts)?;

        let later = |attempt: &&Attempt<'ctx>| {
            attempt.after.iter().chain(attempt.again.iter().flatten()).copied().collect::<Vec<_>>()
        };
        let runs_later: HashSet<_> = successes.iter().flat_map(later).collect();
        let sightings = sightings(terms, exchange, extremum, &successes);
        for instruction in body.instructions().filter(|&inst| !is_marker(inst)) {
            let Some(seen) = sightings.get(&instruction) else { continue };
            let value = Value::from(instruction);
            let is_speculative = seen
                .iter()
                .any(|it| terms.varies(it.term) || extremum.is_some() && it.term != seen[0].term);
            let runs_twice = runs_later.contains(&instruction);
            let is_settled = this.settled.iter().any(|known| known.0 == instruction);
            if runs_twice && (is_speculative || is_settled) && !is_carried(body, value) {
                return Err(NotRaised::Tangled);
            }
            if varying.contains(&instruction) && runs_twice {
                let inputs = llvm::phi_inputs(value).into_iter().enumerate();
                let outside = inputs.filter(|(_, (_, from))| !body.has_block(*from));
                this.dead_inputs.extend(outside.map(|(index, _)| (value, index)));
            } else if varying.contains(&instruction) {
                this.dead.push(instruction);
            }

            let is_later = |user: &InstructionValue<'ctx>| {
                let inputs = llvm::phi_inputs((*user).into());
                let is_near = body.defines((*user).into())
                    || inputs.iter().any(|&(input, from)| input == value && body.has_block(from));
                !is_near || successes.iter().any(|attempt| attempt.uses_later(*user, value))
            };
            let users: Vec<_> =
                value.users().filter_map(Value::as_instruction).filter(is_later).collect();
            let kind = match () {
                _ if !is_speculative || users.is_empty() => continue,
                _ if seen.iter().all(|it| it.is_old) => LiveOutKind::Old,
                _ if seen.iter().all(|it| it.is_new) => LiveOutKind::New,
                _ => return Err(NotRaised::LeavesOtherValue),
            };
            this.results.push(LiveOut { value: instruction, users, kind });
        }
        Ok(this)
    }

    /// Leaves the code before the exchange as it is, with its early exit.
    pub fn keep_first_test(&mut self, attempts: &[Attempt<'ctx>]) {
        let runs = attempts.iter().filter(|it| it.succeeds() || it.outcome.is_none());
        *self = Self {
            results: std::mem::take(&mut self.results),
            decided: decided(runs),
            ..Self::default()
        };
    }

    /// Whether settling the comparisons would run a load or a division that the source might skip.
    pub fn may_trap(&self, terms: &mut Terms<'_, 'ctx>, attempts: &[Attempt<'ctx>]) -> bool {
        if self.settled.is_empty() {
            return false;
        }
        let lead_in = terms.lead_in.clone();
        let mut risks = |code: &[InstructionValue<'ctx>], bindings: &Bindings<'ctx>| {
            let bindings = &mut bindings.clone();
            let risky = code.iter().filter(|&&instruction| is_risky(instruction));
            risky.map(|&inst| terms.of(inst.into(), bindings)).collect::<HashSet<_>>()
        };
        let earlier = risks(&lead_in, &Bindings::new());
        let each: Vec<_> = attempts.iter().map(|it| risks(&it.before, &it.bindings)).collect();
        let is_certain = |term| earlier.contains(term) || each.iter().all(|it| it.contains(term));
        !self.followed.iter().flat_map(|&index| &each[index]).all(is_certain)
    }

    /// Finds the settled instructions of the followed attempts, and gives those that vary.
    fn follow(
        &mut self,
        terms: &mut Terms<'_, 'ctx>,
        attempts: &[Attempt<'ctx>],
    ) -> Result<HashSet<InstructionValue<'ctx>>, NotRaised> {
        let mut varying = HashSet::new();
        for attempt in self.followed.iter().map(|&index| &attempts[index]) {
            let bindings = &mut attempt.at_exchange.clone();
            for &instruction in attempt.before.iter().filter(|inst| !inst.is_terminator()) {
                let value = Value::from(instruction);
                let term = terms.of(value, bindings);
                if terms.varies(term) {
                    varying.insert(instruction);
                    continue;
                }
                // These two ignore the operands that they do not pass on.
                if matches!(value.opcode(), Some(Opcode::LLVMPHI | Opcode::LLVMSelect)) {
                    continue;
                }
                let operands: Vec<_> = value.operands().map(|it| terms.of(it, bindings)).collect();
                let is_excluded_nan =
                    NanTest::of(instruction).is_some() && terms.as_constant(term).is_some();
                if is_excluded_nan || operands.iter().any(|&operand| terms.varies(operand)) {
                    let same = (0..).zip(operands).find(|&(_, operand)| operand == term);
                    // A floating-point constant's term has only its bits.
                    let constant = terms.as_constant(term).filter(|it| it.ty() == value.ty());
                    let settled = (constant.map(Settled::Constant))
                        .or(same.map(|(index, _)| Settled::Operand(index)))
                        .ok_or(NotRaised::Tangled)?;
                    match self.settled.iter().find(|known| known.0 == instruction) {
                        None => self.settled.push((instruction, settled)),
                        Some(known) if known.1 == settled => {}
                        Some(_) => return Err(NotRaised::Tangled),
                    }
                }
            }
        }
        Ok(varying)
    }
}

fn sightings<'ctx>(
    terms: &mut Terms<'_, 'ctx>,
    exchange: &Exchange<'ctx>,
    extremum: Option<Extremum<'ctx>>,
    successes: &[&Attempt<'ctx>],
) -> HashMap<InstructionValue<'ctx>, Vec<Sighting>> {
    let mut sightings = HashMap::<_, Vec<_>>::new();
    for attempt in successes {
        let bindings = &mut attempt.at_exchange.clone();
        let [old, new] = [exchange.guess, exchange.desired].map(|value| terms.of(value, bindings));
        let tied = extremum.filter(|_| attempt.relation(old) == Some(Relation::TIE));
        for &instruction in attempt.before.iter().filter(|inst| !inst.is_terminator()) {
            let term = terms.of(instruction.into(), bindings);
            let is_both = tied.is_some_and(|extremum| term == old || term == extremum.operand);
            let (is_old, is_new) = (is_both || term == old, is_both || term == new);
            sightings.entry(instruction).or_default().push(Sighting { term, is_old, is_new });
        }
    }
    sightings
}

/// The branches that test the same constant whenever one of these attempts meets them.
fn decided<'a, 'ctx: 'a>(
    attempts: impl Iterator<Item = &'a Attempt<'ctx>>,
) -> Vec<(InstructionValue<'ctx>, Value<'ctx>)> {
    let mut constants = HashMap::new();
    for &(branch, constant) in attempts.flat_map(|attempt| &attempt.tests) {
        constants.entry(branch).or_insert(constant).take_if(|known| Some(*known) != constant);
    }
    constants.into_iter().filter_map(|(branch, constant)| Some((branch, constant?))).collect()
}

fn is_risky(instruction: InstructionValue) -> bool {
    use Opcode::*;
    match Value::from(instruction).opcode() {
        Some(LLVMSDiv | LLVMUDiv | LLVMSRem | LLVMURem) => true,
        Some(LLVMLoad) => {
            let pointer = Access::of(instruction).map(Access::pointer);
            pointer.is_none_or(|at| slot_of(at).is_none() || at.opcode() == Some(LLVMGetElementPtr))
        }
        _ => instruction.callee().is_some_and(|name| name == "llvm.assume"),
    }
}
