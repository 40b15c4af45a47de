//! How the number in the cell compares with the loop's operand.
//!
//! A minimum or a maximum can be spelled in many ways, but each depends on that comparison alone.
//! So the walk through a loop tries every outcome of it, and [`super::extremum`] reads the results.
//! Floating-point numbers are taken to be no NaNs, and both zeros to be one; [`super::plan`] asks
//! whether they may be.

use std::cmp::Ordering::{self, Equal, Greater, Less};

use atomcc_rules::model::Op;
use inkwell::FloatPredicate;
use inkwell::IntPredicate::{self, *};
use inkwell::values::InstructionValue;

use super::term::{Bindings, Term, Terms};
use super::values::called_operation;
use crate::llvm::{Opcode, Shape, Type, Value};

/// The order of a value of the cell and the operand, read with a sign and without.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Relation {
    signed: Ordering,
    unsigned: Ordering,
}

/// What a loop compares the cell with.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Operand<'ctx> {
    pub term: Term,
    /// The type that the two are compared as, unless they are integers.
    pub float: Option<Type<'ctx>>,
}

/// An `icmp`, an `fcmp`, or a call of `min` or `max`, of a value of the cell and a fixed operand.
#[derive(Clone, Copy)]
pub struct Comparison<'ctx> {
    /// The value of the cell.
    pub subject: Term,
    pub operand: Operand<'ctx>,
    /// For a call, what holds if it gives its first argument.
    predicate: IntPredicate,
    /// The subject is on the right.
    is_swapped: bool,
    /// Both sides were widened with zeros, so no comparison sees a sign.
    is_unsigned: bool,
}

impl Relation {
    pub const TIE: Self = Self { signed: Equal, unsigned: Equal };
    pub const ALL: [Self; 5] = [
        Self { signed: Less, unsigned: Less },
        Self { signed: Less, unsigned: Greater },
        Self { signed: Greater, unsigned: Less },
        Self { signed: Greater, unsigned: Greater },
        Self::TIE,
    ];

    /// Whether a minimum or a maximum changes the cell.
    pub fn changes(self, op: Op) -> bool {
        match op {
            Op::Min | Op::FMin => self.signed == Greater,
            Op::Max | Op::FMax => self.signed == Less,
            Op::UMin => self.unsigned == Greater,
            _ => self.unsigned == Less,
        }
    }
}

impl<'ctx> Comparison<'ctx> {
    /// `is_subject` tells the values of the cell, whose type is `cell`.
    pub fn of(
        instruction: InstructionValue<'ctx>,
        cell: Type<'ctx>,
        terms: &mut Terms<'_, 'ctx>,
        bindings: &mut Bindings<'ctx>,
        is_subject: impl Fn(Term) -> bool,
    ) -> Option<Self> {
        let predicate = predicate_of(instruction)?;
        let mut sides = Value::from(instruction).operands();
        let sides = [sides.next()?, sides.next()?];
        let float = Some(sides[0].ty()).filter(|ty| ty.is_float());
        if float.is_none() && sides[0].ty().shape() != Shape::Integer {
            return None;
        }
        let [left, right] = sides.map(|side| terms.of(side, bindings));
        [(false, (left, right)), (true, (right, left))].into_iter().find_map(
            |(is_swapped, wide)| {
                // C widens short integers to compare them.
                let zero_extended = terms.narrow_both(Opcode::LLVMZExt, wide, cell);
                let narrow =
                    zero_extended.or_else(|| terms.narrow_both(Opcode::LLVMSExt, wide, cell));
                let (subject, operand) =
                    narrow.filter(|_| float.is_none() && !is_subject(wide.0)).unwrap_or(wide);
                let is_unsigned = zero_extended.is_some() && subject != wide.0;
                let is_wanted = is_subject(subject) && !terms.varies(operand);
                let operand = Operand { term: operand, float };
                is_wanted.then_some(Self { subject, operand, predicate, is_swapped, is_unsigned })
            },
        )
    }

    /// Whether a relation to this operand settles it. Equal numbers have equal bits.
    pub fn follows_from(&self, operand: Operand<'ctx>) -> bool {
        let compares_bits = self.operand.float.is_none() && matches!(self.predicate, EQ | NE);
        self.operand == operand || compares_bits && self.operand.term == operand.term
    }

    /// What an `fcmp` of a value with itself gives.
    pub fn of_equals(comparison: InstructionValue) -> Option<bool> {
        comparison.get_fcmp_predicate()?;
        Some(matches!(predicate_of(comparison)?, EQ | SLE | SGE))
    }

    pub fn holds(&self, relation: Relation) -> bool {
        let has_sign = !self.is_unsigned && matches!(self.predicate, SLT | SLE | SGT | SGE);
        let order = if has_sign { relation.signed } else { relation.unsigned };
        let order = if self.is_swapped { order.reverse() } else { order };
        match self.predicate {
            EQ => order.is_eq(),
            NE => order.is_ne(),
            SLT | ULT => order.is_lt(),
            SLE | ULE => order.is_le(),
            SGT | UGT => order.is_gt(),
            SGE | UGE => order.is_ge(),
        }
    }
}

/// Floating-point numbers are ordered as signed integers are.
fn predicate_of(instruction: InstructionValue) -> Option<IntPredicate> {
    use FloatPredicate as Float;
    let Some(predicate) = instruction.get_fcmp_predicate() else {
        return instruction.get_icmp_predicate().or_else(|| match called_operation(instruction)? {
            Op::Min | Op::FMin => Some(SLT),
            Op::Max | Op::FMax => Some(SGT),
            Op::UMin => Some(ULT),
            Op::UMax => Some(UGT),
            _ => None,
        });
    };
    match predicate {
        Float::OEQ | Float::UEQ => Some(EQ),
        Float::ONE | Float::UNE => Some(NE),
        Float::OLT | Float::ULT => Some(SLT),
        Float::OLE | Float::ULE => Some(SLE),
        Float::OGT | Float::UGT => Some(SGT),
        Float::OGE | Float::UGE => Some(SGE),
        _ => None,
    }
}
