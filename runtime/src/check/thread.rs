//! What one thread's loops have pending, and when that is applied.

use core::cell::Cell;
use core::ptr;
use core::sync::atomic::{AtomicBool, AtomicPtr};

use super::births::Births;
use super::claims::{Claims, Holder};
use super::frames::{Frame, Frames};
use super::interface::{CALLERS, DUE_IN_LIBRARY, DUE_UNDER_ON, NO_KEY, Promise, Region};
use super::site::Site;
use crate::system::Zeroed;

const RECENT: usize = 64;

/// It outlives its thread, since another may be looking at it, and then serves a new one.
pub struct Thread {
    pub next: AtomicPtr<Self>,
    pub is_taken: AtomicBool,
    pub claims: Claims,
    /// It ticks when a frame begins, and when an object does.
    clock: Cell<u64>,
    /// For some sites, the ticket that any cell would get, and the time until which that holds.
    recent: [Cell<(u64, u64)>; RECENT],
    frames: Frames,
    births: Births,
}

// SAFETY: it has only numbers and pointers, and 0 is a `Region`.
unsafe impl Zeroed for Thread {}

impl Thread {
    pub fn depth(&self) -> usize {
        self.frames.depth()
    }

    /// Fails if there is no room.
    pub fn enter(&self, key: u64, region: Region) -> Option<()> {
        self.frames.push(Frame { key, region, began: self.tick() })
    }

    pub fn leave(&self, depth: usize) {
        self.frames.truncate(depth);
        self.claims.apply(|_, holder| holder.depth >= depth);
    }

    /// The thread is about to do what another may be waiting for, or what cannot be followed.
    pub fn synchronise(&self, due: u64) {
        self.claims.apply(|site, holder| {
            due & DUE_UNDER_ON != 0 && site.promise == Promise::CombineOn
                || due & DUE_IN_LIBRARY != 0 && holder.is_librarys
        });
    }

    /// The outermost loop that an update may be gathered over.
    pub fn holder(&self, address: usize, site: &Site) -> Option<Holder> {
        let with_depth = |key| {
            Some((key, self.frames.covering(key, |time| self.births.is_later(address, time))?))
        };
        let keys = site.keys.into_iter().filter(|&key| key != NO_KEY);
        let (key, depth) = keys.filter_map(with_depth).min_by_key(|&(_, depth)| depth)?;
        Some(Holder { depth, is_librarys: key == CALLERS })
    }

    /// Notes that these bytes are a new object. Fails if there is no room.
    pub fn create(&self, address: usize, size: usize) -> Option<()> {
        if self.depth() == 0 {
            return Some(());
        }
        self.births.note(address, size, self.tick())
    }

    /// That of the site's claim over a loop. Fails if there is no room.
    pub fn ticket(&self, site: &'static Site, holder: Holder) -> Option<u64> {
        let ticket = self.claims.ticket(site, holder)?;
        // The cell of a new object would have another holder.
        if !self.births.any_later(self.frames.first_began()) {
            self.recent(site).set((ticket, self.clock.get()));
        }
        Some(ticket)
    }

    #[inline]
    pub fn recent_ticket(&self, site: &Site) -> Option<u64> {
        let (ticket, time) = self.recent(site).get();
        (time == self.clock.get() && self.claims.is_sites(ticket, site)).then_some(ticket)
    }

    fn recent(&self, site: &Site) -> &Cell<(u64, u64)> {
        &self.recent[ptr::from_ref(site).addr() / align_of::<Site>() % RECENT]
    }

    fn tick(&self) -> u64 {
        self.clock.set(self.clock.get() + 1);
        self.clock.get()
    }
}
