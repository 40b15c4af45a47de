//! What `--deny` can name.

use clap::ValueEnum;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, ValueEnum)]
pub enum Kind {
    /// CAS loops, those in the source included
    Cas,
    /// Calls to an atomics library
    Libcall,
    /// Atomics that rest on a promise
    Promise,
    /// Code that may hold an atomic or a retry loop, and was not understood
    Unread,
    /// Atomics that may cross a cache line
    SplitLock,
    /// Atomics that stock Clang gets wrong
    Miscompiled,
    /// Atomics of block scope on global memory
    NarrowScope,
    /// Floating-point sums, whose result depends on the order of the threads
    OrderDependent,
}

impl Kind {
    /// The kind of a lowering, as a JSON report spells that.
    pub fn of_lowering(name: &str) -> Option<Self> {
        match name {
            "cas" | "source-loop" => Some(Self::Cas),
            "libcall" => Some(Self::Libcall),
            // With no rules for its target, an atomic may be anything.
            "unknown" => Some(Self::Unread),
            _ => None,
        }
    }

    pub fn of_finding(name: &str) -> Option<Self> {
        Self::from_str(name, false).ok()
    }

    /// As `--deny` spells it.
    pub fn name(self) -> String {
        self.to_possible_value().map(|value| value.get_name().into()).unwrap_or_default()
    }
}
