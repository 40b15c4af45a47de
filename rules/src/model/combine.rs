//! What `combine` does with one update, and why.

use std::fmt;

use super::atomic::{Op, Ty};
use super::diagnostic::Location;
use super::warp::NoWarp;

/// The answer for one update. It prints as the remark.
#[derive(Clone, Debug)]
pub struct CombineDecision {
    pub op: Op,
    pub ty: Ty,
    /// It is under `combine(reduction)`, and not `combine(on)`.
    pub is_reduction: bool,
    pub outcome: Result<Combined, Obstacle>,
}

#[derive(Clone, Debug)]
pub struct Combined {
    pub accumulator: AccumulatorKind,
    /// The most frequent thing in the loop that pending updates are applied before.
    pub interrupted_by: Option<Barrier>,
    /// Where the loop that it is gathered over is written.
    pub over: Option<Location>,
}

/// Where updates are gathered.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AccumulatorKind {
    Register,
    /// In a register, and then among the lanes of a warp.
    RegisterAndWarp,
    /// In a private array or a queue, whichever the run finds to fit.
    Scatter,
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
    /// OpenMP's or a GPU's threads meet, or one of OpenMP's regions starts or ends.
    Team,
    /// An update whose result is used, and which may be on the same cell.
    UsedUpdate,
    /// A compare-and-exchange that may be on the same cell.
    Exchange,
    /// A call of this function, which leads to one of those two.
    CalleesUpdate(String),
    /// An atomic of the library whose loop calls the update's lambda.
    LibrarysAtomic,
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
    #[error("it is not on one aligned scalar of at most 64 bits")]
    Type,
    #[error("the function may read the floating-point environment")]
    StrictFloat,
    #[error("it is in no loop that is written in its block, or whose body the block is")]
    Uncovered,
    #[error("the optimiser has left no loop around it")]
    NoLoopLeft,
    #[error(
        "no loop that calls its lambda is in sight: a call through a pointer, or code outside the block, comes first"
    )]
    NoCallingLoop,
    #[error("its function is not inlined in the loop that calls it")]
    NotInlined,
    #[error("an untied task is cut in two wherever it may be suspended, which breaks up its loop")]
    UntiedTask,
    #[error("the loop may create or free the object that it updates")]
    ShortLived,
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
    #[error("each iteration updates another cell, so no atomic can be saved")]
    Distinct,
    #[error("its address changes in the loop, and {0}")]
    Moving(NoScatter),
    /// What keeps it out of every loop, and out of its warp.
    #[error("{0}, and {1}")]
    Loopless(Box<Self>, NoWarp),
}

/// Why updates to computed addresses are not gathered.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum NoScatter {
    #[error("this memory has no combined form for that")]
    Memory,
    #[error("the loop is too short for a private array")]
    Short,
    #[error("a private array is too much code where it is cold, or under -Os")]
    Cold,
    #[error("a function with Windows' exception handlers gets no private array")]
    Handlers,
    #[error("{0}")]
    Warp(NoWarp),
}

impl AccumulatorKind {
    /// Cycles for each update, to compare with [`Cost::time`](super::Cost::time).
    pub fn cost(self) -> u16 {
        match self {
            Self::Register | Self::RegisterAndWarp => 1,
            Self::Scatter => 5,
            Self::Warp => 16,
        }
    }
}

impl CombineDecision {
    /// How the update is gathered, or what stopped that.
    pub fn reason(&self) -> String {
        let Combined { accumulator, interrupted_by, over } = match &self.outcome {
            Ok(combined) => combined,
            Err(obstacle) => {
                let cure = obstacle.cure(self.is_reduction);
                return cure.map_or(obstacle.to_string(), |cure| format!("{obstacle}; {cure}"));
            }
        };
        let mut text = accumulator.to_string();
        text.extend(interrupted_by.iter().map(|barrier| format!(", and before {barrier}")));
        if let Some(Location { file, line, .. }) =
            over.as_ref().filter(|_| *accumulator != AccumulatorKind::Warp)
        {
            let name = file.rsplit('/').next().unwrap_or(file).escape_debug();
            text += &format!("; the loop is at {name}:{line}");
        }
        text
    }
}

impl Obstacle {
    /// What the user can write instead.
    fn cure(&self, is_reduction: bool) -> Option<&'static str> {
        use Barrier::{CalleesUpdate, Exchange, PlainAccess, Team, UsedUpdate};
        Some(match (self, is_reduction) {
            (Self::Loopless(first, why), _) if why.leaves_loops() => first.cure(is_reduction)?,
            (Self::NotRelaxed, _) => {
                "write 'combine(reduction)', or add 'ordering(relaxed)', if nothing relies on its ordering"
            }
            (Self::Uncovered, false) => {
                "put the pragma around the loop, with 'reach(calls)' if this is a helper, or with 'combine(reduction)' if a library's loop calls this lambda"
            }
            (Self::Uncovered, true) => {
                "move the pragma out to the loop or the library's call, with 'reach(calls)' if this is a helper"
            }
            (Self::NoLoopLeft, _) => {
                "it is on a way out, or the loop was unrolled whole, so put the pragma around an outer loop"
            }
            (Self::NoCallingLoop, _) => "give the lambda a range to loop over",
            (Self::NotInlined, false) => "'combine(reduction)' inlines it",
            (Self::NotInlined, true) => {
                "it is recursive, too large, needs its own frame, or has other attributes"
            }
            (Self::Endless, _) => "put the updates in an inner loop",
            (Self::UntiedTask, _) => "remove 'untied', or put the updates in an inner loop",
            (Self::ShortLived, _) => "if it is older, take its address before the loop",
            (Self::Interrupted(Exchange | CalleesUpdate(_)), _) => {
                "add 'reach(calls)' if that is a helper's and nothing needs its result, or else mark the pointers 'restrict'"
            }
            (Self::Interrupted(UsedUpdate), _) => {
                "mark the pointers 'restrict', or use separate variables"
            }
            (Self::Interrupted(PlainAccess | Team), _) => return None,
            (Self::Interrupted(_) | Self::MayWait, false) => {
                "write 'combine(reduction)' if nothing looks at the updated locations while the loop runs"
            }
            _ => return None,
        })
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
            Self::Scatter => {
                "gathered in a private array or a queue, and applied when the loop ends"
            }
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
            Self::LibrarysAtomic => "an atomic of the library's own",
            Self::Team => "a barrier, or a call of OpenMP's runtime",
            Self::UsedUpdate => "an update whose result is used, which may be on the same cell",
            Self::Exchange => "a compare-and-exchange, which may be on the same cell",
            Self::CalleesUpdate(name) => {
                let name = name.escape_debug();
                return write!(f, "a call to '{name}', whose update may read the same cell");
            }
            Self::PlainAccess => "a plain access to the same object",
            Self::Lifetime => "the start or end of a local variable that it may point to",
        })
    }
}
