//! The atomics that Clang 22 compiles to something else than the source says.

use super::atomic::Ty;
use crate::model::named::named_enum;

named_enum! {
    /// What Clang gets wrong. Each name completes "Clang 22".
    Miscompile {
        ConvertsOperand = "converts the operand to an integer first, and computes with that",
        LosesSign = "takes the integer for an unsigned one",
        KeepsLowBits = "stores the result's low bits in the _Bool, not whether it is zero",
        NotAtomic = "makes a load and a store of it, and no update",
        StaleResult = "gives the value that it first read, although another thread may change that",
        Deleted = "deletes it: its inline assembly is not volatile, and its result is unused or \
                   is taken from an earlier one",
        Hoisted = "moves it out of its loop: its inline assembly is not volatile",
    }
}

/// An atomic that is left as Clang wrote it, and is wrong.
#[derive(Clone, Copy, Debug)]
pub struct Miscompiled {
    pub how: Miscompile,
    /// As in a report.
    pub op: &'static str,
    pub ty: Ty,
}

impl Miscompiled {
    pub fn message(&self) -> String {
        // A pragma repairs assembly too, but warns that its options do not reach it.
        let cure = match self.how {
            Miscompile::Deleted | Miscompile::Hoisted => "-fatomic-lower=all",
            _ => "'#pragma clang atomic lowering(auto)' or -fatomic-lower=all",
        };
        format!("this atomic is miscompiled: Clang 22 {}; {cure} repairs it", self.how)
    }
}
