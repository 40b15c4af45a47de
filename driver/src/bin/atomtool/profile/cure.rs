//! What a site can be told.

use std::collections::BTreeSet;

use atomcc_codegen::probe::{Covering, Hindrance};

use super::gain::Gain;

pub struct Plan {
    /// One for each site.
    pub advice: Vec<Advice>,
    /// If every suggestion is followed.
    pub gain: Gain,
}

#[derive(Clone, PartialEq)]
pub enum Advice {
    Cure(Suggestion),
    Nothing(Reason),
}

#[derive(Clone, PartialEq)]
pub struct Suggestion {
    pub cure: Cure,
    pub gain: f64,
    /// All that it is for.
    pub sites: BTreeSet<usize>,
}

#[derive(Clone, PartialEq)]
pub enum Cure {
    Pad,
    Skip { is_ordered: bool, needs_reach: bool },
    Combine(Covering),
    Backoff { needs_reach: bool },
}

/// Why there is nothing to win.
#[derive(Clone, Copy, PartialEq)]
pub enum Reason {
    /// Without it the program would be no faster than this.
    TooCheap(f64),
    Gathered,
    Unoptimized,
    /// The best cure would gain this.
    GainsLittle(f64),
    /// A cure would gain this, but its promise looks false.
    Synchronises(f64),
    UsesResult,
    /// It is a CAS loop that tests the old value, or hands it on.
    ActsOnOldValue,
    Hindered(Hindrance),
    NoLoop,
}

impl Cure {
    /// Whether its promise is that nothing relies on the updates' ordering.
    pub fn denies_ordering(&self) -> bool {
        matches!(
            self,
            Self::Skip { is_ordered: true, .. }
                | Self::Combine(Covering { needs_reduction: true, .. })
        )
    }
}
