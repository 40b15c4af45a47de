//! Tests of the rule sets: that they are consistent, and that each rule is true of LLVM.

mod case;
mod check;
mod hint_witness;
mod matrix;
mod processors;
mod sites;
mod witness;
