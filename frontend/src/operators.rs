//! Which operators on an `_Atomic` object Clang 22 miscompiles.
//!
//! It converts to and from the atomic type and not the value's, and so takes each integer for an
//! unsigned one and a `_Bool` for a byte. Its `atomicrmw` for `+=` and `-=` ignores the type that
//! the language computes in.

use atomcc_rules::model::Miscompile;

use crate::bridge::{Number, OperatorFacts};

pub fn miscompile(facts: &OperatorFacts) -> Option<Miscompile> {
    use Number::*;
    let (operator, OperatorFacts { object, computed, .. }) = (&*facts.spelling.read(), *facts);
    let is = |operators: &[&str]| operators.contains(&operator);
    let is_integer = matches!(object, Signed | Unsigned);
    let is_one_update = is_integer && !facts.checks_overflow && is(&["+=", "-=", "++", "--"]);
    Some(match (object, computed) {
        (Other, _) => return None,
        (_, Complex) => Miscompile::NotAtomic,
        (Bool, _) if is(&["++", "&=", ">>=", "%="]) => return None,
        (Bool, Unsigned) if is(&["/="]) => return None,
        (Bool, _) if facts.boolean_operand && is(&["|=", "^=", "*=", "/="]) => return None,
        (Bool, _) => Miscompile::KeepsLowBits,
        (_, Floating) if is_one_update && facts.exact_operand => return None,
        (_, Floating) if is_one_update => Miscompile::ConvertsOperand,
        (Signed, Floating) => Miscompile::LosesSign,
        (Signed, _) if facts.boolean_operand && is(&["/=", "%="]) => return None,
        // The low bits of any other result do not depend on the high bits of an operand.
        (Signed, _) if facts.widens && is(&["/=", "%=", ">>="]) => Miscompile::LosesSign,
        (Signed, _) if facts.widens && facts.checks_overflow && is(&["+=", "-=", "*="]) => {
            Miscompile::LosesSign
        }
        (Signed | Unsigned | Pointer, _) if facts.is_postfix && !is_one_update => {
            Miscompile::StaleResult
        }
        _ => return None,
    })
}
