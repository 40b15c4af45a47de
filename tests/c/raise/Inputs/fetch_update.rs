//! Loops that Rust's `fetch_update` makes. They are run by `fetch_update.cpp`.
#![no_std]
#![allow(deprecated)]

use core::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed};
use core::sync::atomic::{AtomicI64, AtomicU64};

#[unsafe(no_mangle)]
pub extern "C" fn add_double(cell: &AtomicU64, v: f64) -> f64 {
    let sum = |bits| Some((f64::from_bits(bits) + v).to_bits());
    f64::from_bits(cell.fetch_update(Relaxed, Relaxed, sum).unwrap_or_else(|bits| bits))
}

#[unsafe(no_mangle)]
pub extern "C" fn toggle(cell: &AtomicI64, v: i64) -> i64 {
    cell.fetch_update(AcqRel, Acquire, |old| Some(old ^ v)).unwrap_or(0)
}

#[unsafe(no_mangle)]
pub extern "C" fn least(cell: &AtomicI64, v: i64) -> i64 {
    cell.fetch_update(Relaxed, Relaxed, |old| (v < old).then_some(v)).is_ok().into()
}

/// This one gives up on overflow, so it is no `atomicrmw`.
#[unsafe(no_mangle)]
pub extern "C" fn checked(cell: &AtomicI64, v: i64) -> i64 {
    cell.fetch_update(Relaxed, Relaxed, |old| old.checked_add(v)).unwrap_or(7)
}
