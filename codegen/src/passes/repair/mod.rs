//! Repairs the atomics that Clang 22 miscompiles, or tells of them in a file that asks for nothing.
//! [`assembly`] and [`operator`] run on IR as Clang wrote it, marks and all.

pub mod assembly;
pub mod exchange;
pub mod operator;
