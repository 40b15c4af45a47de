//! When each byte last became part of a new object, for those that did so inside a covered loop.

use core::cell::Cell;
use core::sync::atomic::Ordering::Relaxed;

use super::table::{Table, index};

/// An object is entered as aligned pieces of these sizes, as powers of two, and as few as will do.
const SHIFTS: [u32; 4] = [0, 3, 8, 14];

pub struct Births {
    latest: Cell<u64>,
    times: Table,
}

impl Births {
    /// Times never go back. Fails if there is no room.
    pub fn note(&self, mut address: usize, size: usize, time: u64) -> Option<()> {
        self.latest.set(time);
        let end = address.saturating_add(size);
        while address < end {
            let fits =
                |&shift: &u32| address.trailing_zeros() >= shift && end - address >= 1 << shift;
            let shift = SHIFTS.into_iter().rfind(fits)?;
            self.times.make(index(address, shift))?.store(time, Relaxed);
            address += 1 << shift;
        }
        Some(())
    }

    pub fn any_later(&self, time: u64) -> bool {
        self.latest.get() > time
    }

    pub fn is_later(&self, address: usize, time: u64) -> bool {
        self.any_later(time) && self.has_later_piece(address, time)
    }

    /// Inlined, its hashes would be computed for loops that make no object too.
    #[inline(never)]
    fn has_later_piece(&self, address: usize, time: u64) -> bool {
        let mut entries =
            SHIFTS.into_iter().filter_map(|shift| self.times.find(index(address, shift)));
        entries.any(|born| born.load(Relaxed) > time)
    }
}
