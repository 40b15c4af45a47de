//! Which loops `combine` covers.

use crate::{AtomicOptions, Combine, InForce};

/// What the syntax tree says of a loop.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct LoopFacts {
    /// It holds a `co_await` or `co_yield` of its own function.
    pub suspends: bool,
    /// A jump from outside may land in it.
    pub has_side_entry: bool,
    /// This and the next three are the parts of its OpenMP directive, if it has one.
    pub is_target: bool,
    pub is_parallel: bool,
    pub is_teams: bool,
    pub is_distribute: bool,
    /// The compile has `-fopenmp-simd`, which ignores those parts.
    pub simd_only: bool,
}

/// What becomes of a loop that `combine` is on for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Coverage {
    /// It is not covered, though a loop inside it may be.
    Skipped,
    /// It is covered, and a mark before it tells the middle-end where it is entered.
    Marked,
    /// It is covered, and needs no mark.
    Unmarked,
}

/// Whether `combine` is on around a loop or at the start of its `body`, and covers no outer loop.
/// Only such a loop's facts are worth finding.
pub fn is_candidate(around: InForce, body: Option<AtomicOptions>) -> bool {
    let around = around.passed_on().unwrap_or_default();
    let inside = around.overridden_by(body.unwrap_or_default());
    [around.combine, inside.combine].into_iter().flatten().any(Combine::wants_loop)
}

impl LoopFacts {
    pub fn coverage(self) -> Coverage {
        // Either way the loop can be entered without passing its mark. A coroutine is resumed in a
        // function of its own, which can be inlined into a caller's loop.
        if self.suspends || self.has_side_entry {
            Coverage::Skipped
        } else if self.is_run_by_team() {
            Coverage::Unmarked
        } else {
            Coverage::Marked
        }
    }

    /// Such a loop is entered through OpenMP's runtime, which no update is pending across. A mark
    /// would hide it from Clang, which looks for it in a target region.
    fn is_run_by_team(self) -> bool {
        !self.simd_only
            && !self.is_target
            && (self.is_parallel || self.is_teams || self.is_distribute)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ScopeStack;
    use crate::flags::Flags;

    #[test]
    fn only_the_outermost_loop_under_combine_is_a_candidate() {
        let pragma = |value| Some(AtomicOptions { combine: Some(value), ..Default::default() });
        let (on, off) = (pragma(Combine::On(Default::default())), pragma(Combine::Off));
        let mut stack = ScopeStack::new(&Flags::default());
        let answers = |stack: &ScopeStack<()>| {
            [None, on, off].map(|body| is_candidate(stack.in_force(), body))
        };
        assert_eq!(answers(&stack), [false, true, false]);
        stack.enter_pragmas((), on);
        assert_eq!(answers(&stack), [true, true, true]);
        stack.cover_loop(1);
        assert_eq!(answers(&stack), [false, false, false]);
        stack.enter_pragmas((), off);
        assert_eq!(answers(&stack), [false, true, false]);
    }

    #[test]
    fn a_loop_with_a_second_way_in_is_skipped() {
        let plain = LoopFacts::default();
        assert_eq!(plain.coverage(), Coverage::Marked);
        assert_eq!(LoopFacts { suspends: true, ..plain }.coverage(), Coverage::Skipped);
        assert_eq!(LoopFacts { has_side_entry: true, ..plain }.coverage(), Coverage::Skipped);
    }

    #[test]
    fn a_loop_that_a_team_runs_gets_no_mark() {
        let plain = LoopFacts::default();
        for team in [
            LoopFacts { is_parallel: true, ..plain },
            LoopFacts { is_teams: true, ..plain },
            LoopFacts { is_distribute: true, ..plain },
        ] {
            assert_eq!(team.coverage(), Coverage::Unmarked);
            assert_eq!(LoopFacts { is_target: true, ..team }.coverage(), Coverage::Marked);
            assert_eq!(LoopFacts { simd_only: true, ..team }.coverage(), Coverage::Marked);
        }
    }
}
