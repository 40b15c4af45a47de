//! The grammar of atomcc's pragmas and flags, their option sets, and the scope stack.
//!
//! This crate knows nothing of LLVM or Clang, and does no I/O.

mod options;

pub use options::{AtomicOptions, LowerMode, Lowering};
