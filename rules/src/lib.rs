//! The two layers of the middle-end that know no LLVM: plain descriptions of atomics and cache
//! hints, and the pure functions that decide what each becomes.

pub mod model;
pub mod rules;
