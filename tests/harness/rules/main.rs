//! Tests of the rule sets: that they are consistent, and that each rule is true of LLVM.

mod access_witness;
mod case;
mod check;
mod hint_witness;
mod matrix;
mod processors;
mod promise_witness;
mod sites;
mod witness;
