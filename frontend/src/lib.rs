//! atomcc's Clang plugin. The C++ in `shim/` tells this crate what Clang sees, and does as it is
//! told; every decision is made here.

mod answers;
#[allow(unsafe_code)]
mod bridge;
mod containers;
#[allow(unsafe_code)]
mod entry;
mod functions;
mod names;
mod operators;
mod origins;
mod pragmas;
mod report;
mod restricted;
mod session;
mod sites;
mod unreached;
mod unrepaired;
mod unused;
mod warning_log;
