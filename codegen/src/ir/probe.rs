//! What `-fatomic-profile` says of each counter that it adds. The program copies this into its
//! profile, so fields may be added under one version of that, and none removed.

use serde::{Deserialize, Serialize};

/// About as many instructions as a processor holds while they wait to run.
pub const LONGEST_SHADOW: u32 = 128;

/// One counter for each thread.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Probe {
    /// Counts the entries of a loop that a [`Covering`] names.
    Loop,
    /// Counts and times an atomic.
    Site(Box<Site>),
}

/// An update or a compare-exchange, at the user's line.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default)]
pub struct Site {
    /// The source file.
    pub file: String,
    /// Counted from 1; 0 if unknown.
    pub line: u32,
    /// Likewise.
    pub column: u32,
    /// Demangled.
    pub function: String,
    /// As the IR spells it. A CAS loop that is one update has that update's name.
    pub op: String,
    /// The size of the cell; 0 if unknown.
    pub bytes: u64,
    /// The global variable that the cell is in, if the code shows that.
    pub variable: Option<String>,
    /// What its counter counts.
    pub counts: Counted,
    /// The code does something with the old value.
    pub uses_result: bool,
    /// It is stronger than relaxed.
    pub is_ordered: bool,
    /// It acquires or releases, which no syntax does unless it is asked to.
    pub has_chosen_order: bool,
    /// A function that is no wrapper lies between the line and the atomic.
    pub has_helper: bool,
    /// It was compiled at `-O0`.
    pub is_unoptimized: bool,
    /// It writes only if that changes the cell.
    pub skips: bool,
    /// `skip_unchanged` would apply, once it is relaxed.
    pub may_skip: bool,
    /// `backoff` would apply.
    pub may_wait: bool,
    /// How many instructions of arithmetic the processor may run while it waits for the atomic, up
    /// to [`LONGEST_SHADOW`].
    pub shadow: u32,
    /// The loops that `combine` would gather it over, innermost first.
    pub coverings: Vec<Covering>,
    /// What keeps a loop around it out of those.
    pub hindrance: Option<Hindrance>,
}

/// Why `combine` is not for an update whose result is unused.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Hindrance {
    /// The loop does something else to the same variable or array.
    OtherAccess,
    /// The loop has a barrier or the like.
    Rounds,
    /// No loop would gather an update such as this.
    Unsuited,
    /// It is a CAS loop for a minimum or a maximum.
    Conditional,
    /// `combine` was asked, and would decline.
    Declined,
}

/// What a site's counter counts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Counted {
    /// Updates that are each an atomic, or compare-exchanges that are not retried.
    #[default]
    Atomics,
    /// The attempts of a CAS loop in the source.
    Attempts,
    /// Updates that `combine` gathered.
    Gathered,
    /// The atomics that apply those.
    Applied,
}

/// A place for `combine` that would gather an update.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default)]
pub struct Covering {
    /// The index of the probe that counts the loop's entries.
    pub entries: usize,
    /// The source file of the loop, of the lambda, or of the call that is given one from elsewhere.
    pub file: String,
    /// Its line.
    pub line: u32,
    /// The loop is a library's, and the pragma goes around the call that is given the lambda.
    pub is_around_lambda: bool,
    /// The lambda may have been written before that call, and the block must hold both.
    pub is_call_unseen: bool,
    /// `combine(on)` would not do as well.
    pub needs_reduction: bool,
    /// It takes `reach(calls)`.
    pub needs_reach: bool,
    /// The address is the same throughout the loop.
    pub is_register: bool,
}
