//! The numbers that the runtime understands.

// The runtime alone makes a `Touch::Free`.
#![allow(dead_code)]

include!("../../../../runtime/src/check/interface.rs");
