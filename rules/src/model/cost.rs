//! The cost model: what a lowering costs, and how much each part of that counts where it runs.

use std::ops::Add;

use crate::model::named::named_enum;

/// The three kinds of cost that LLVM's `TargetTransformInfo` has. Only their order on one target
/// means anything.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Cost {
    /// Cycles between one update and the next when nothing waits for the result.
    pub throughput: u16,
    /// Cycles until the result is there.
    pub latency: u16,
    /// Instructions.
    pub size: u16,
}

named_enum! {
    /// How often an atomic runs.
    Heat {
        /// Rarely, or in a function that is optimised for size.
        Cold = "cold",
        Warm = "warm",
        Hot = "hot",
    }
}

impl Cost {
    /// The cycles that count for an atomic.
    pub fn time(self, result_used: bool) -> u16 {
        if result_used { self.latency } else { self.throughput }
    }

    /// The one figure that lowerings are compared by.
    pub fn weigh(self, heat: Heat, result_used: bool) -> u64 {
        let (per_cycle, per_instruction) = match heat {
            Heat::Cold => (1, 1 << 16),
            Heat::Warm => (1, 1),
            Heat::Hot => (16, 1),
        };
        u64::from(self.time(result_used)) * per_cycle + u64::from(self.size) * per_instruction
    }
}

impl Add for Cost {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            throughput: self.throughput.saturating_add(other.throughput),
            latency: self.latency.saturating_add(other.latency),
            size: self.size.saturating_add(other.size),
        }
    }
}
