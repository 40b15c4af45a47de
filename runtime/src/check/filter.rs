//! Tells at a glance that no update was ever pending in a word, so that most accesses cost one load.
//!
//! It has a byte for each word, and words that lie 1 GiB apart share one. The byte is 0, the one kind
//! of update that has been pending there, or [`MIXED`].

use core::sync::atomic::Ordering::{Relaxed, SeqCst};
use core::sync::atomic::{AtomicU8, fence};

use crate::system::Zeroed;

pub const WORD: usize = 8;
const BYTES: usize = 1 << 27;
const MIXED: u8 = u8::MAX;

pub struct Filter([AtomicU8; BYTES]);

// SAFETY: it has only numbers.
unsafe impl Zeroed for Filter {}

impl Filter {
    /// Whether an update may be pending in some bytes, other than one of the `harmless` kind.
    #[inline]
    pub fn may_hold(&self, address: usize, size: usize, harmless: u64) -> bool {
        let seen = self.byte(address).load(Relaxed);
        seen != 0 && u64::from(seen) != harmless || size > WORD - address % WORD
    }

    /// Of two threads that add different kinds at once, at least one then sees the other's update.
    pub fn add(&self, address: usize, kind: u64) {
        let (byte, kind) = (self.byte(address), kind as u8);
        if byte.load(Relaxed) != kind
            && byte.compare_exchange(0, kind, SeqCst, SeqCst).is_err_and(|seen| seen != kind)
        {
            byte.store(MIXED, Relaxed);
            fence(SeqCst);
        }
    }

    fn byte(&self, address: usize) -> &AtomicU8 {
        &self.0[address / WORD % BYTES]
    }
}
