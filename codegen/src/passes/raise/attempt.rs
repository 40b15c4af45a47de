//! Follows every way through one attempt of a CAS loop, from its header to its exit or back.
//!
//! It refuses a loop unless each way makes one exchange, leaves if that succeeds, comes back if it
//! fails, and has no other effect unless it has succeeded.

use std::collections::HashSet;

use atomcc_rules::model::NotRaised;
use inkwell::basic_block::BasicBlock;
use inkwell::values::InstructionValue;
use inkwell::{FloatPredicate, IntPredicate};

use super::term::{Bindings, Term, Terms};
use super::values::{is_computation, is_marker, operand_of};
use crate::llvm::{self, Access, AccessKind, InstructionExt, Opcode, Value};

const MAX_STEPS: usize = 50_000;

#[derive(Clone, Default)]
pub struct Attempt<'ctx> {
    pub bindings: Bindings<'ctx>,
    /// What runs before the exchange.
    pub before: Vec<InstructionValue<'ctx>>,
    pub after: Vec<InstructionValue<'ctx>>,
    /// The exchange, and whether it succeeds.
    pub outcome: Option<(Access<'ctx>, bool)>,
    /// The blocks so far.
    pub route: Vec<BasicBlock<'ctx>>,
}

/// Every way through the loop, whose exchanges all expect `guess`.
pub fn attempts<'ctx>(
    terms: &mut Terms<'_, 'ctx>,
    exchanges: &[InstructionValue<'ctx>],
    guess: Value<'ctx>,
) -> Result<Vec<Attempt<'ctx>>, NotRaised> {
    let header = terms.body.header();
    let bindings = Bindings::from([(guess, terms.opaque(guess))]);
    let first = Attempt { bindings, route: vec![header], ..Attempt::default() };
    let mut walk = Walk {
        guess: first.bindings[&guess],
        terms,
        exchanges,
        pending: vec![(first, header.get_first_instruction())],
        finished: vec![],
        refusal: None,
    };
    for _ in 0..MAX_STEPS {
        match walk.pending.pop() {
            Some((attempt, Some(instruction))) => walk.step(attempt, instruction)?,
            _ => return walk.refusal.map_or(Ok(walk.finished), Err),
        }
    }
    Err(NotRaised::Tangled)
}

struct Walk<'w, 'a, 'ctx> {
    terms: &'w mut Terms<'a, 'ctx>,
    exchanges: &'w [InstructionValue<'ctx>],
    guess: Term,
    /// Each with its next instruction.
    pending: Vec<(Attempt<'ctx>, Option<InstructionValue<'ctx>>)>,
    finished: Vec<Attempt<'ctx>>,
    /// The reason to give at the end, unless the walk stops early for another.
    refusal: Option<NotRaised>,
}

impl<'ctx> Walk<'_, '_, 'ctx> {
    fn step(
        &mut self,
        mut attempt: Attempt<'ctx>,
        instruction: InstructionValue<'ctx>,
    ) -> Result<(), NotRaised> {
        if self.exchanges.contains(&instruction) {
            return self.exchange(&attempt, instruction);
        }
        let value = Value::from(instruction);
        if attempt.outcome.is_some() { &mut attempt.after } else { &mut attempt.before }
            .push(instruction);
        match value.opcode() {
            _ if llvm::is_jump(instruction) => return self.branch(attempt, instruction),
            Some(Opcode::LLVMICmp | Opcode::LLVMFCmp) => self.compare(&mut attempt, instruction)?,
            _ if is_computation(instruction) => {}
            _ if attempt.succeeds() && !instruction.is_terminator() => {
                attempt.bindings.insert(value, self.terms.opaque(value));
            }
            _ => self.check_effect(&mut attempt, instruction)?,
        }
        self.terms.of(value, &mut attempt.bindings);
        self.pending.push((attempt, instruction.get_next_instruction()));
        Ok(())
    }

    fn exchange(
        &mut self,
        attempt: &Attempt<'ctx>,
        instruction: InstructionValue<'ctx>,
    ) -> Result<(), NotRaised> {
        let exchange = Access::of(instruction).filter(|_| attempt.outcome.is_none());
        let exchange = exchange.ok_or(NotRaised::Tangled)?;
        for succeeds in [false, true] {
            let mut attempt = Attempt { outcome: Some((exchange, succeeds)), ..attempt.clone() };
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

    /// Refuses an instruction unless running it once is as good as running it in every attempt.
    fn check_effect(
        &mut self,
        attempt: &mut Attempt<'ctx>,
        instruction: InstructionValue<'ctx>,
    ) -> Result<(), NotRaised> {
        let mut operands = Value::from(instruction).operands();
        let mut varies = |value| {
            let term = self.terms.of(value, &mut attempt.bindings);
            self.terms.varies(term)
        };
        if is_marker(instruction) && !operands.any(&mut varies) {
            return Ok(());
        }
        let is_constrained = |name: String| name.starts_with("llvm.experimental.constrained.");
        match Access::of(instruction) {
            Some(access) if access.is_volatile() => Err(NotRaised::Volatile),
            Some(load) if load.kind() == AccessKind::Load && load.scope().is_none() => Ok(()),
            Some(load) if load.kind() == AccessKind::Load && self.terms.is_cell(load.pointer()) => {
                Ok(())
            }
            _ if instruction.sync_scope().is_some() => Err(NotRaised::OtherAtomic),
            Some(_) => Err(NotRaised::Writes),
            None if instruction.callee().is_some_and(is_constrained) => Err(NotRaised::StrictFloat),
            None => Err(NotRaised::Calls),
        }
    }

    fn branch(
        &mut self,
        mut attempt: Attempt<'ctx>,
        branch: InstructionValue<'ctx>,
    ) -> Result<(), NotRaised> {
        let mut successors = llvm::successors(branch);
        if let Some(tested) = llvm::tested_value(branch) {
            let term = self.terms.of(tested, &mut attempt.bindings);
            if let Some(constant) = self.terms.as_constant(term) {
                successors = vec![llvm::successor_for(branch, constant)];
            } else if attempt.outcome.is_none() && self.terms.varies(term) {
                let on_floats = tested.opcode() == Some(Opcode::LLVMFCmp);
                self.refusal.get_or_insert(if on_floats {
                    NotRaised::ChoosesByComparing
                } else {
                    NotRaised::OtherOperation
                });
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
        let (leaves, repeats) =
            (!self.terms.body.has_block(block), block == self.terms.body.header());
        match attempt.outcome.map(|(_, succeeds)| succeeds) {
            Some(true) if repeats => return Err(NotRaised::GoesOn),
            None | Some(false) if leaves => self.refusal = Some(NotRaised::MaySkipWrite),
            Some(_) if leaves || repeats => self.finished.push(attempt),
            _ if attempt.route.contains(&block) => return Err(NotRaised::Tangled),
            _ => {
                for phi in llvm::block_instructions(block).map(Value::from) {
                    let Some(input) = attempt.input_of(phi) else { break };
                    let term = self.terms.of(input, &mut attempt.bindings);
                    attempt.bindings.insert(phi, term);
                }
                attempt.route.push(block);
                self.pending.push((attempt, block.get_first_instruction()));
            }
        }
        Ok(())
    }
}

impl<'ctx> Attempt<'ctx> {
    pub fn succeeds(&self) -> bool {
        matches!(self.outcome, Some((_, true)))
    }

    /// Whether `user` takes the value after the exchange.
    pub fn uses_later(&self, user: InstructionValue<'ctx>, value: Value<'ctx>) -> bool {
        let inputs = llvm::phi_inputs(user.into());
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
