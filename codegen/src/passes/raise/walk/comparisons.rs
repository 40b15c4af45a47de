//! The comparisons that a walk can settle: those of the cell with the operand, and with the guess.

use std::collections::HashSet;

use atomcc_rules::model::NotRaised;
use inkwell::values::InstructionValue;
use inkwell::{FloatPredicate, IntPredicate};

use super::{Nans, Walk};
use crate::llvm::{self, Access, InstructionExt, Opcode, Value};
use crate::passes::raise::attempt::Attempt;
use crate::passes::raise::nan_test::NanTest;
use crate::passes::raise::relation::{Comparison, Relation};
use crate::passes::raise::values::operand_of;

impl<'ctx> Walk<'_, '_, 'ctx> {
    /// Settles a comparison of the cell with the operand, in each way that is still open.
    pub(super) fn relate(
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
        if let Some(test) = NanTest::of(instruction).filter(|_| self.nans == Nans::Excluded) {
            let tested = self.terms.of(test.tested, &mut attempt.bindings);
            if is_subject(tested) || !self.terms.varies(tested) {
                self.numbers.push(((!is_subject(tested)).then_some(tested), test.tested.ty()));
                attempt.bindings.insert(value, self.terms.opaque(test.for_numbers));
                return vec![attempt];
            }
        }
        // By itself `fmin` or `fmax` is an operation, which is exact for NaNs too.
        if value.ty().is_float() && self.operand.is_none() {
            return vec![attempt];
        }
        // In `new != old`, the choice of `new` may have been `old`.
        if self.operand.is_some_and(|operand| operand.float.is_some())
            && let Some(holds) = Comparison::of_equals(instruction)
            && let [left, right] =
                [0, 1].map(|side| self.terms.of(instruction.operand(side), &mut attempt.bindings))
            && left == right
            && is_subject(left)
            && value.ty().shape() == llvm::Shape::Integer
        {
            attempt.bindings.insert(value, self.terms.opaque(value.ty().constant(holds.into())));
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

    /// `ignore_nans` says nothing of other numbers, or of the same bits read as another type.
    pub(super) fn has_excluded_only_own_nans(&self) -> bool {
        self.numbers.iter().all(|&(term, ty)| {
            self.operand.is_some_and(|operand| {
                operand.float == Some(ty) && term.is_none_or(|term| term == operand.term)
            })
        })
    }

    /// Settles a comparison of the guess with what the exchange found.
    pub(super) fn compare(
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
}
