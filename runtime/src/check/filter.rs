//! Tells at a glance that no update is pending in a word, so that most accesses cost one load.
//!
//! It has a byte for each word, and words that lie 1 GiB apart share one. The byte is 0, the one kind
//! of update that has been pending there, or [`MIXED`].

use core::sync::atomic::Ordering::{Relaxed, SeqCst};
use core::sync::atomic::{AtomicPtr, AtomicU8, AtomicUsize, fence};

use super::interface::WORD_SHIFT;
use crate::system::Zeroed;

pub const WORD: usize = 1 << WORD_SHIFT;
const BYTES: usize = 1 << 27;
const MIXED: u8 = u8::MAX;

/// Optimised code reads up to eight bytes at once.
pub struct Filter([AtomicU8; BYTES + 8]);

/// That code finds an address's byte at `start[address >> WORD_SHIFT & mask]`.
#[repr(C)]
struct Window {
    start: AtomicPtr<AtomicU8>,
    mask: AtomicUsize,
}

/// For code that runs before this copy of the runtime has started.
static EMPTY: [AtomicU8; 8] = [const { AtomicU8::new(0) }; 8];

#[unsafe(export_name = "__atomcc_check_filter")]
static WINDOW: Window =
    Window { start: AtomicPtr::new(EMPTY.as_ptr().cast_mut()), mask: AtomicUsize::new(0) };

// SAFETY: it has only numbers.
unsafe impl Zeroed for Filter {}

impl Filter {
    /// Lets the code of this program or shared library see the filter.
    pub fn show(&'static self) {
        WINDOW.start.store(self.0.as_ptr().cast_mut(), SeqCst);
        WINDOW.mask.store(BYTES - 1, SeqCst);
    }

    /// Whether an update may be pending in some bytes, other than one of the `harmless` kind.
    #[inline]
    pub fn may_hold(&self, address: usize, size: usize, harmless: u64) -> bool {
        let holds = |address| ![0, harmless].contains(&self.byte(address).load(Relaxed).into());
        holds(address) || size > 1 && (size > WORD || holds(address.wrapping_add(size - 1)))
    }

    /// Whether updates of this kind have been pending in the word, and of no other.
    #[inline]
    pub fn has_only(&self, address: usize, kind: u64) -> bool {
        u64::from(self.byte(address).load(Relaxed)) == kind
    }

    /// Of two threads that add different kinds at once, at least one then sees the other's update.
    pub fn add(&self, address: usize, kind: u64) {
        let (byte, kind) = (self.byte(address), kind as u8);
        if ![kind, MIXED].contains(&byte.load(Relaxed))
            && byte.compare_exchange(0, kind, SeqCst, SeqCst).is_err_and(|seen| seen != kind)
        {
            byte.store(MIXED, Relaxed);
            fence(SeqCst);
        }
    }

    /// For when nothing is pending anywhere: results are often read many times over. An update that
    /// races with this loses its mark, and so may go unreported.
    pub fn clear(&self, address: usize) {
        self.byte(address).store(0, Relaxed);
    }

    fn byte(&self, address: usize) -> &AtomicU8 {
        &self.0[address / WORD % BYTES]
    }
}
