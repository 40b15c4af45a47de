//! What `combine` does with one update, and why.

use std::fmt;

use super::atomic::{Op, Ty};

/// The answer for one update. It prints as the remark.
#[derive(Clone, Debug)]
pub struct CombineDecision {
    pub op: Op,
    pub ty: Ty,
    pub outcome: Result<Combined, Obstacle>,
}

#[derive(Clone, Debug)]
pub struct Combined {
    pub accumulator: AccumulatorKind,
    /// The most frequent thing in the loop that pending updates are applied before.
    pub interrupted_by: Option<Barrier>,
}

/// Where updates are gathered.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AccumulatorKind {
    Register,
    /// In a register, and then among the lanes of a warp.
    RegisterAndWarp,
    Table,
    Warp,
}

/// Something in a loop that must find no update pending.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Barrier {
    Fence,
    OrderedAtomic,
    Volatile,
    /// It reads what another thread may be writing.
    AtomicRead,
    /// A call, with the name of the function if it has one.
    Call(Option<String>),
    /// An atomic write that is not provably elsewhere, and whose order matters.
    OtherAtomic,
    /// It breaks the promise of `combine` in plain sight.
    PlainAccess,
    /// A local variable, which the update may be to, comes or goes.
    Lifetime,
}

/// Why an update is not combined.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Obstacle {
    #[error("the function is not optimised")]
    Unoptimized,
    #[error("atomcc has no rule for it on this target")]
    NoRule,
    #[error("it is not relaxed")]
    NotRelaxed,
    #[error("it is volatile")]
    Volatile,
    #[error("its result is used")]
    ResultUsed,
    #[error("the order of such operations matters")]
    Operation,
    #[error("it is not on an aligned number of at most 64 bits")]
    Type,
    #[error("the function may read the floating-point environment")]
    StrictFloat,
    #[error("it is in no loop that is written in its block, or whose body the block is")]
    Uncovered,
    #[error("the optimiser has left no loop around it")]
    NoLoopLeft,
    #[error("the loop has no way out")]
    Endless,
    #[error("the loop may wait for another thread")]
    MayWait,
    #[error("the loop has a jump into it, a computed jump, setjmp or a suspension")]
    Irregular,
    #[error("the loop is too large to analyse, or has too many ways out")]
    TooLarge,
    #[error("it would be applied about as often as it is made, before {0}")]
    Interrupted(Barrier),
    #[error("it is no dearer than gathering it")]
    Cheap,
    #[error("its address changes in the loop, and {0}")]
    Moving(NoTable),
}

/// Why updates to computed addresses are not gathered.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum NoTable {
    #[error("this memory has no combined form for that")]
    Memory,
    #[error("the loop is too short for a private array")]
    Short,
    #[error("a private array is too much code where it is cold, or under -Os")]
    Cold,
}

impl AccumulatorKind {
    /// Cycles for each update, to compare with [`Cost::time`](super::Cost::time).
    pub fn cost(self) -> u16 {
        match self {
            Self::Register | Self::RegisterAndWarp => 1,
            Self::Table => 5,
            Self::Warp => 16,
        }
    }
}

impl CombineDecision {
    /// How the update is gathered, or what stopped that.
    pub fn reason(&self) -> String {
        match &self.outcome {
            Ok(Combined { accumulator, interrupted_by: None }) => accumulator.to_string(),
            Ok(Combined { accumulator, interrupted_by: Some(barrier) }) => {
                format!("{accumulator}, and before {barrier}")
            }
            Err(obstacle) => obstacle.to_string(),
        }
    }
}

impl fmt::Display for CombineDecision {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let verdict = if self.outcome.is_ok() { "combined" } else { "not combined" };
        write!(f, "atomic {} {} is {verdict}: {}", self.op, self.ty, self.reason())
    }
}

impl fmt::Display for AccumulatorKind {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::Register => "gathered in a register, and applied when the loop ends",
            Self::RegisterAndWarp => {
                "gathered in a register, and applied once for each warp when the loop ends"
            }
            Self::Table => "gathered in a private array or a queue, and applied when the loop ends",
            Self::Warp => "the lanes of a warp that share an address make one update",
        })
    }
}

impl fmt::Display for Barrier {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let callee = match self {
            Self::Call(Some(name)) => format!("a call to '{}'", name.escape_debug()),
            _ => "a call".into(),
        };
        f.write_str(match self {
            Self::Fence => "a fence",
            Self::OrderedAtomic => "an atomic that is not relaxed",
            Self::Volatile => "a volatile access",
            Self::AtomicRead => "an atomic read, which may wait for another thread",
            Self::Call(_) => {
                return write!(
                    f,
                    "{callee}, which may synchronise, not return or touch the target"
                );
            }
            Self::OtherAtomic => "another kind of atomic that may overlap it",
            Self::PlainAccess => "a plain access to the same object",
            Self::Lifetime => "the start or end of a local variable that it may point to",
        })
    }
}
