//! What passes tell their listener about a piece of code.

use super::atomic::{Op, Ty};
use super::combine::CombineDecision;
use super::diagnostic::Severity;
use super::hint::HintDecision;
use super::miscompile::Miscompiled;
use super::reach::NotReached;
use super::source_loop::{NoWait, SourceLoop};

/// `Ruling` is the rules' question and answer for one atomic, which the next layer defines.
pub enum Event<'a, Ruling> {
    /// An error or a warning.
    Diagnostic(Severity, &'a str),
    /// A block's options do not reach all that this instruction does.
    OutOfReach(NotReached),
    /// A CAS loop of the source is still a loop. The ruling is for a like loop of our own.
    SourceLoop(SourceLoop, Option<Ruling>),
    /// Such a loop got the wait that `backoff` asks for, or did not.
    Backoff(Result<(), NoWait>),
    /// `combine` gathered an update, or declined to.
    Combine(&'a CombineDecision),
    /// An update is lowered, or left to LLVM.
    Update(Ruling),
    /// An update is left to LLVM, because the rules cannot be asked about it.
    NoRules {
        op: Op,
        ty: Ty,
        why: &'a str,
    },
    /// Clang wrote an exchange as a call to the atomic library.
    LibraryExchange,
    Miscompiled(Miscompiled),
    Hint(&'a HintDecision),
}
