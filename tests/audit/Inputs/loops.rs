//! As loops.c, for rustc.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};

#[inline(never)]
pub fn native_add(cell: &AtomicU64) -> u64 {
    cell.fetch_add(3, SeqCst)
}

#[inline(never)]
pub fn cas_for_or(cell: &AtomicU64, bits: u64) -> u64 {
    cell.fetch_or(bits, Relaxed)
}

#[inline(never)]
pub fn cas_weak(cell: &AtomicU64) {
    let mut seen = cell.load(Relaxed);
    while let Err(now) = cell.compare_exchange_weak(seen, seen ^ seen << 3, Relaxed, Relaxed) {
        seen = now;
    }
}

#[inline(never)]
pub fn cas_lock(lock: &AtomicU64) {
    while lock.compare_exchange(0, 1, SeqCst, Relaxed).is_err() {}
}

#[inline(never)]
pub fn lone_in_a_loop(cells: &[AtomicU64], winners: &mut [u8]) {
    for (cell, winner) in cells.iter().zip(winners) {
        if cell.compare_exchange(0, 1, Relaxed, Relaxed).is_ok() {
            *winner = 3;
        }
    }
}
