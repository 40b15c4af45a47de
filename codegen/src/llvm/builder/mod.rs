//! An IR builder for any type, with sync scopes and block splitting.
//!
//! Its callers answer for the types of operands; LLVM's verifier checks them in the tests.

mod arithmetic;
pub(super) mod call;
pub(super) mod control_flow;
mod memory;
pub(super) mod position;
