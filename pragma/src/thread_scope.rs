//! The `scope` option: which of a GPU's threads an atomic synchronises with.

/// The value of the `scope` option. It is two things at once: a restriction for an atomic that was
/// written narrower, and a promise for one that was written wider.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ThreadScope {
    pub threads: Threads,
    /// The promise holds here too. It is taken away where only restrictions go.
    pub may_narrow: bool,
}

/// Narrowest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Threads {
    /// Whichever each atomic was written with.
    Written,
    Block,
    Device,
    System,
}

impl ThreadScope {
    pub(crate) fn exactly(threads: Threads) -> Self {
        Self { threads, may_narrow: matches!(threads, Threads::Block | Threads::Device) }
    }

    /// Its restriction alone, if it has one.
    pub(crate) fn widening(self) -> Option<Self> {
        (self.threads != Threads::Written).then_some(Self { may_narrow: false, ..self })
    }
}

impl Threads {
    pub(crate) const WORDS: &[&str] = &["device", "block", "system", "written"];

    pub fn named(word: &str) -> Option<Self> {
        match word {
            "written" => Some(Self::Written),
            "block" => Some(Self::Block),
            "device" => Some(Self::Device),
            "system" => Some(Self::System),
            _ => None,
        }
    }
}
