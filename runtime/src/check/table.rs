//! A sparse array of words, which any thread may read and extend. It never shrinks.

use core::ptr;
use core::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed};
use core::sync::atomic::{AtomicBool, AtomicPtr, AtomicU64};

use crate::system::{self, Zeroed};

const CHUNK_BITS: u32 = 16;
const DIRECTORY_BITS: u32 = 16;
const MAX_PROBES: usize = 64;

pub struct Table {
    directory: [AtomicPtr<Chunk>; 1 << DIRECTORY_BITS],
    /// The system has refused it memory. To ask again at each update would take very long.
    is_full: AtomicBool,
}

#[repr(C)]
struct Chunk {
    number: u64,
    entries: [AtomicU64; 1 << CHUNK_BITS],
}

// SAFETY: it has only numbers and pointers.
unsafe impl Zeroed for Table {}
// SAFETY: it has only numbers.
unsafe impl Zeroed for Chunk {}

impl Table {
    /// `None` for an entry that is still 0, and has no memory yet.
    #[inline]
    pub fn find(&self, index: u64) -> Option<&AtomicU64> {
        let first = self.chunk(self.slots(index).next()?)?;
        let chunk = if first.number == index >> CHUNK_BITS { first } else { self.search(index)? };
        Some(&chunk.entries[index as usize % chunk.entries.len()])
    }

    /// `None` if there is no room.
    #[inline]
    pub fn make(&self, index: u64) -> Option<&AtomicU64> {
        self.find(index).or_else(|| system::keeping_errno(|| self.extend(index)))
    }

    #[cold]
    fn search(&self, index: u64) -> Option<&Chunk> {
        let mut chunks = self.slots(index).map_while(|slot| self.chunk(slot));
        chunks.find(|chunk| chunk.number == index >> CHUNK_BITS)
    }

    #[cold]
    fn extend(&self, index: u64) -> Option<&AtomicU64> {
        let new = (!self.is_full.load(Relaxed)).then(system::map::<Chunk>)?;
        self.is_full.store(new.is_none(), Relaxed);
        let new = new?;
        new.number = index >> CHUNK_BITS;
        // An entry is read before it is written. That costs its page two faults, of which the second
        // interrupts every thread. Next to another chunk, most pages are likely to be needed.
        let neighbours = [index.wrapping_sub(1 << CHUNK_BITS), index + (1 << CHUNK_BITS)];
        if neighbours.into_iter().any(|index| self.find(index).is_some()) {
            system::populate(new);
        }
        let new = ptr::from_mut(new);
        let mut slots = self.slots(index).take_while(|_| self.find(index).is_none());
        if !slots.any(|slot| slot.compare_exchange(ptr::null_mut(), new, AcqRel, Acquire).is_ok()) {
            // SAFETY: nobody else has seen it.
            unsafe { system::unmap(new) };
        }
        self.find(index)
    }

    fn chunk(&self, slot: &AtomicPtr<Chunk>) -> Option<&Chunk> {
        // SAFETY: a chunk in the directory is never unmapped.
        unsafe { slot.load(Acquire).as_ref() }
    }

    fn slots(&self, index: u64) -> impl Iterator<Item = &AtomicPtr<Chunk>> {
        let hash =
            (index >> CHUNK_BITS).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (64 - DIRECTORY_BITS);
        (0..MAX_PROBES)
            .map(move |probe| &self.directory[(hash as usize + probe) % self.directory.len()])
    }
}

/// The entry of the aligned piece of memory around an address. Each size, a power of two, has its own.
pub fn index(address: usize, shift: u32) -> u64 {
    // AArch64 ignores the top byte.
    (address as u64 & u64::MAX >> 8) >> shift | u64::from(shift) << 56
}
