//! What passes tell their listener about a piece of code.

use super::atomic::{Op, Ty};
use super::combine::CombineDecision;
use super::diagnostic::Severity;
use super::hint::HintDecision;
use super::miscompile::Miscompiled;
use super::reach::NotReached;
use super::source_loop::{NoWait, SourceLoop};
use super::written::Listed;

/// `Ruling` is the rules' question and answer for one atomic, which the next layer defines.
pub enum Event<'a, Ruling> {
    /// An error or a warning.
    Diagnostic(Severity, &'a str),
    /// A block's options do not reach all that this instruction does.
    OutOfReach(NotReached),
    /// Before the optimiser: what a CAS loop of the source means, in case it is still there later.
    LoopMeaning(SourceLoop),
    /// A CAS loop of the source is still a loop. The ruling is for a like loop of our own.
    SourceLoop(SourceLoop, Option<Ruling>),
    /// Such a loop got the wait that `backoff` asks for, or did not.
    Backoff(Result<(), NoWait>),
    /// `combine` gathered an update, or declined to.
    Combine(&'a CombineDecision),
    /// `combine` would gather an update that is not under it.
    Combinable(&'a CombineDecision),
    /// An update is lowered, or left to LLVM.
    Update(Ruling),
    /// An update is left to LLVM, because the rules cannot be asked about it.
    NoRules {
        op: Op,
        ty: Ty,
        why: &'a str,
    },
    /// This many adjacent adds stay apart, only because their alignment is not known.
    Unaligned {
        count: usize,
    },
    /// An atomic that no rule rewrites.
    Listed(&'a Listed),
    /// Code that may hold an atomic or a retry loop, and why that is in doubt.
    Unread(&'a str),
    /// An atomic spans two cache lines, or may.
    SplitLock(&'a str),
    Miscompiled(Miscompiled),
    Hint(&'a HintDecision),
}
