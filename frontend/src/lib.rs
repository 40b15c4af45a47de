//! atomcc's Clang plugin. The C++ in `shim/` tells this crate what Clang sees, and does as it is
//! told; every decision is made here.

#[allow(unsafe_code)]
mod bridge;
#[allow(unsafe_code)]
mod entry;
mod names;
mod origins;
mod pragmas;
mod report;
mod session;
mod sites;
mod unused;
mod warning_log;
mod wrappers;
