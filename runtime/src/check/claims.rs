//! One thread's pending updates, which every thread can look up.
//!
//! A *claim* stands for all that one site has pending over one loop. Each cell that it updates holds
//! its *ticket*, which no other claim ever has. So to apply a claim takes one store, however many
//! cells it has.

use core::ptr;
use core::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use core::sync::atomic::{AtomicBool, AtomicPtr, AtomicU64, AtomicUsize};

use super::site::Site;
use super::table::{Table, index};
use crate::system::Zeroed;

/// Further sites are not followed until some of these are applied.
const MAX_CLAIMS: usize = 1024;

/// The sizes that a cell can have.
const SIZES: [usize; 4] = [1, 2, 4, 8];

/// Only its own thread changes it.
pub struct Claims {
    /// No claim lies past this many.
    count: AtomicUsize,
    /// The sizes of the cells so far, each of which is one bit.
    sizes: AtomicUsize,
    issued: AtomicU64,
    claims: [Claim; MAX_CLAIMS],
    tickets: Table,
}

pub struct Claim {
    /// 0 if the claim is free. Its remainder is the claim's index.
    ticket: AtomicU64,
    site: AtomicPtr<Site>,
    depth: AtomicUsize,
    is_librarys: AtomicBool,
}

/// The loop that a claim lasts through.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Holder {
    /// That of its frame.
    pub depth: usize,
    /// It calls the update's lambda, and a library's code may run in it.
    pub is_librarys: bool,
}

// SAFETY: it has only numbers and pointers.
unsafe impl Zeroed for Claims {}

impl Claims {
    pub fn is_empty(&self) -> bool {
        self.count.load(Acquire) == 0
    }

    /// The claim on one cell.
    #[inline]
    pub fn on_cell(&self, address: usize, size: usize) -> Option<(&Claim, &'static Site)> {
        let ticket = self.cell(address, size)?.load(Acquire);
        // Another thread must read this first: the claim may be applied, and used again.
        let site = self.of(ticket).site()?;
        self.is_open(ticket).then_some((self.of(ticket), site))
    }

    /// The claims on any of some bytes.
    pub fn within(
        &self,
        start: usize,
        end: usize,
    ) -> impl Iterator<Item = (&Claim, &'static Site)> {
        let sizes = self.sizes.load(Relaxed);
        SIZES.into_iter().filter(move |size| sizes & size != 0).flat_map(move |size| {
            let cells = (start & !(size - 1)..end).step_by(size);
            cells.filter_map(move |cell| self.on_cell(cell, size))
        })
    }

    /// Where a cell's ticket goes. `None` if no cell near it has had one.
    #[inline]
    pub fn cell(&self, address: usize, size: usize) -> Option<&AtomicU64> {
        self.tickets.find(index(address, size.trailing_zeros()))
    }

    /// The same, unless there is no room.
    pub fn make_cell(&self, address: usize, size: usize) -> Option<&AtomicU64> {
        self.tickets.make(index(address, size.trailing_zeros()))
    }

    /// Whether the ticket's claim has not been applied.
    #[inline]
    pub fn is_open(&self, ticket: u64) -> bool {
        ticket != 0 && self.of(ticket).ticket.load(Acquire) == ticket
    }

    /// The same, and whether it is this site's.
    #[inline]
    pub fn is_sites(&self, ticket: u64, site: &Site) -> bool {
        let claim = self.of(ticket);
        claim.ticket.load(Relaxed) == ticket && ptr::eq(claim.site.load(Relaxed), site)
    }

    /// The ticket of a site's claim over a loop, which is opened if need be. Fails if there is no room.
    pub fn ticket(&self, site: &'static Site, holder: Holder) -> Option<u64> {
        let is_it = |claim: &&Claim| {
            self.is_sites(claim.ticket.load(Relaxed), site) && claim.holder() == holder
        };
        let claim = self.used().iter().find(is_it).or_else(|| self.open(site, holder))?;
        Some(claim.ticket.load(Relaxed))
    }

    /// Applies the claims that `is_due` picks.
    pub fn apply(&self, mut is_due: impl FnMut(&Site, Holder) -> bool) {
        let mut kept = 0;
        for (index, claim) in self.used().iter().enumerate() {
            match claim.site().filter(|_| !claim.is_free()) {
                Some(site) if is_due(site, claim.holder()) => claim.apply(),
                Some(_) => kept = index + 1,
                None => {}
            }
        }
        if kept != self.used().len() {
            self.count.store(kept, Release);
        }
    }

    fn open(&self, site: &'static Site, holder: Holder) -> Option<&Claim> {
        let index = self.claims.iter().position(Claim::is_free)?;
        let (claim, serial) = (&self.claims[index], self.issued.load(Relaxed) + 1);
        self.issued.store(serial, Relaxed);
        self.sizes.store(self.sizes.load(Relaxed) | site.size, Relaxed);
        claim.depth.store(holder.depth, Relaxed);
        claim.is_librarys.store(holder.is_librarys, Relaxed);
        claim.site.store(ptr::from_ref(site).cast_mut(), Release);
        claim.ticket.store(serial * MAX_CLAIMS as u64 + index as u64, Release);
        self.count.store(self.used().len().max(index + 1), Release);
        Some(claim)
    }

    fn of(&self, ticket: u64) -> &Claim {
        &self.claims[ticket as usize % MAX_CLAIMS]
    }

    fn used(&self) -> &[Claim] {
        &self.claims[..self.count.load(Relaxed).min(MAX_CLAIMS)]
    }
}

impl Claim {
    pub fn holder(&self) -> Holder {
        Holder { depth: self.depth.load(Relaxed), is_librarys: self.is_librarys.load(Relaxed) }
    }

    pub fn apply(&self) {
        self.ticket.store(0, Release);
        // Its library may be unloaded from now on.
        self.site.store(ptr::null_mut(), Release);
    }

    fn is_free(&self) -> bool {
        self.ticket.load(Relaxed) == 0
    }

    fn site(&self) -> Option<&'static Site> {
        // SAFETY: it is null, or a constant of code whose loop is still running.
        unsafe { self.site.load(Acquire).as_ref() }
    }
}
