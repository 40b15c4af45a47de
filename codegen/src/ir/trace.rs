//! What the report knows of an instruction's past, for a pass that must write that into the program.

use std::ops::RangeInclusive;

use atomcc_rules::model::{CombineDecision, SourceLoop};

use crate::llvm::Frame;

#[derive(Default)]
pub struct Trace<'ctx> {
    /// Its place, and then that of each call that it was inlined through.
    pub frames: Vec<TracedFrame<'ctx>>,
    /// The index of the user's own frame. `None` if that is among the callers of the last.
    pub users: Option<usize>,
    /// The CAS loop that it is the exchange of.
    pub retried: Option<SourceLoop>,
    /// What `combine` would do under each value that would gather the update, `reduction` first.
    pub combinable: Vec<CombineDecision>,
}

#[derive(Clone)]
pub struct TracedFrame<'ctx> {
    pub at: Frame<'ctx>,
    /// The function's, demangled.
    pub display_name: String,
    pub is_wrapper: bool,
    /// The line is written in a loop.
    pub is_in_loop: bool,
    /// The lines of each `for`, `while` and `do` around it, innermost first.
    pub loops: Vec<RangeInclusive<u32>>,
}
