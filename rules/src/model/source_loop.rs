//! CAS loops in the source, and why one stays a loop.

use std::fmt;

use super::atomic::{Op, Ty};

/// Of several reasons for one exchange, the last in this list is given.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum NotRaised {
    NotAnUpdate,
    LibraryCall,
    Assembly,
    Unconverted,
    Volatile,
    StrictFloat,
    Writes,
    Calls,
    OtherAtomic,
    MaySkipWrite,
    ComparesFloats,
    OtherOperation,
    OtherType,
    ExcessPrecision,
    Fused,
    AttemptsDiffer,
    LeavesOtherValue,
    GoesOn,
    Tangled,
    ThreadSanitizer,
    NoRules,
    /// These two lack only `ignore_nans(on)` to be this update.
    ExitsByComparing(Op, Ty),
    ChoosesByComparing(Op, Ty),
}

impl NotRaised {
    /// The minimum or maximum that the loop would be under `ignore_nans(on)`, and only then.
    pub fn update_without_nans(self) -> Option<(Op, Ty)> {
        match self {
            Self::ExitsByComparing(op, ty) | Self::ChoosesByComparing(op, ty) => Some((op, ty)),
            _ => None,
        }
    }
}

impl fmt::Display for NotRaised {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::NotAnUpdate => "it waits or searches for a value, and is no update",
            Self::LibraryCall => "its compare-and-exchange is a library call",
            Self::Assembly => "its compare-and-exchange is inline assembly or a target's builtin",
            Self::Unconverted => {
                "its compare-and-exchange is inline PTX or a builtin, which is looked into only \
                 where an option reaches it"
            }
            Self::Volatile => "it makes a volatile access, and their number must not change",
            Self::StrictFloat => "its arithmetic is in a strict floating-point environment",
            Self::Writes => "it writes to other memory at each attempt",
            Self::Calls => "it makes a call that may have side effects",
            Self::OtherAtomic => "it holds a fence or another atomic access",
            Self::MaySkipWrite => {
                "it can end without writing, and not as the early exit of a minimum or maximum"
            }
            Self::ExitsByComparing(..) => {
                "it can end without writing, by a comparison of floating-point numbers, which is \
                 fmin or fmax only under ignore_nans(on)"
            }
            Self::ComparesFloats => {
                "it judges success by comparing numbers, not bits, which differs for NaN and -0"
            }
            Self::ChoosesByComparing(..) => {
                "it chooses the new value by a comparison, which is fmin or fmax only under \
                 ignore_nans(on)"
            }
            Self::OtherOperation => {
                "its update is not a plain addition, subtraction, and, or, xor, minimum or maximum"
            }
            Self::OtherType => {
                "its value is not an integer of up to 64 bits, a _Float16, a float or a double"
            }
            Self::ExcessPrecision => "it computes in a wider type, which rounds differently",
            Self::Fused => {
                "its multiply-add may be fused, which rounds differently; compute the product in \
                 a statement of its own"
            }
            Self::NoRules => "atomcc has no rules for the target",
            Self::AttemptsDiffer => "its address or operand can change between attempts",
            Self::LeavesOtherValue => {
                "later code uses a value of the loop that is neither the old one nor the new"
            }
            Self::GoesOn => "it may go back to its start after it has succeeded",
            Self::ThreadSanitizer => "ThreadSanitizer would not see the update",
            Self::Tangled => "it is not a plain retry of one compare-and-exchange",
        })
    }
}

/// A CAS loop that the source or a header spells out.
#[derive(Clone, Copy, Debug)]
pub struct SourceLoop {
    /// The type that its compare-and-exchange swaps.
    pub swapped: Ty,
    /// The one update that an annotated block would make of it.
    pub update: Result<(Op, Ty), NotRaised>,
}

impl SourceLoop {
    /// Why it is still a loop.
    pub fn reason(&self) -> String {
        match self.update {
            Ok((op, _)) => format!("in an annotated block it would become one atomic {op}"),
            Err(why) => why.to_string(),
        }
    }
}

/// Why `backoff` adds no wait to a CAS loop of the source.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NoWait {
    LibraryCall,
    Volatile,
    OtherAddress,
    NoPause,
}

impl NoWait {
    /// The remark for a loop under `backoff`.
    pub fn remark(outcome: Result<(), Self>) -> String {
        let why = match outcome {
            Ok(()) => return "backoff makes this CAS loop wait after each failed attempt".into(),
            Err(Self::LibraryCall) => "its compare-and-exchange is a library call",
            Err(Self::Volatile) => "its cell is volatile, and would be read again after the wait",
            Err(Self::OtherAddress) => "its next attempt may be on another address",
            Err(Self::NoPause) => "atomcc knows no way to wait on this processor",
        };
        format!("backoff is not applied to this CAS loop: {why}")
    }
}
