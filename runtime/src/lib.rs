//! What a program links under `-fatomic-profile` or `-fatomic-check`.
//!
//! The driver's build compiles this crate once, and retargets its IR to each architecture. So:
//!
//! - It uses only `core` and what [`system::libc`] declares. It never calls `malloc`, which may be
//!   instrumented itself.
//! - It has no code or constant of one architecture, not even `spin_loop`. All three targets are
//!   64-bit, little-endian Linux.
//! - Every integer that crosses `extern "C"` as an argument is 64 bits wide, and no structure does
//!   so by value: the targets pass the others differently.
//!
//! To add a tool, give it a module here and a [`system::Slot`]. Its entry points are
//! `#[unsafe(no_mangle)] extern "C"` functions whose names start with `__atomcc_`. Each program and
//! shared library gets its own hidden copy of them, so the tool keeps its state in one
//! [`system::Shared`], and joins that from a constructor which its pass emits. Stable Rust has no
//! thread-local variables without `std`: the pass defines one and hands over its address, or the tool
//! uses a [`system::ThreadKey`].

#![cfg_attr(standalone, no_std)]

mod check;
mod profile;
pub mod system;

#[cfg(standalone)]
#[panic_handler]
fn panic(info: &core::panic::PanicInfo) -> ! {
    system::say(format_args!("internal error: {info}"));
    system::libc::abort()
}
