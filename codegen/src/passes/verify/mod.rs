//! The verifiers. Each tells of every finding, not just the first.

pub mod atomic;
pub mod hint;
