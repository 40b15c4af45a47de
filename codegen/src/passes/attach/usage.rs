//! What became of the sites, for the front end's warnings.

use std::collections::HashSet;

use atomcc_pragma::cache_hint::Direction;
use atomcc_rules::model::NotReached;

/// What became of the sites.
#[derive(Default)]
pub struct SiteUsage {
    /// Those that Clang generated code for.
    pub emitted: HashSet<u32>,
    /// The atomics and calls whose restrictions came to an atomic instruction.
    pub restricted: HashSet<u32>,
    /// Those whose other options did too.
    pub reached: HashSet<u32>,
    /// The names that an access was made through.
    pub accessed: HashSet<(u32, Direction)>,
    /// The names that went to a function which only `reach(calls)` would enter.
    pub stopped_at_call: HashSet<u32>,
    /// The atomics that options were kept from, in the order of the module.
    pub unreached: Vec<Unreached>,
}

/// An atomic that a site leads to, and that its options do not reach.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Unreached {
    /// The call, or the assembly or builtin itself.
    pub site: u32,
    /// The option whose restriction is not honoured. `None` if that goes for no restriction.
    pub restriction: Option<&'static str>,
    /// What stands in the way.
    pub why: NotReached,
    /// The atomic's own site, if it has one.
    pub atomic: Option<u32>,
    /// The name in the IR of the function that has the atomic.
    pub function: String,
}
