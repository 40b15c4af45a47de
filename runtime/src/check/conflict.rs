//! Judges a use of memory against what each thread has pending there.

use core::ptr;

use super::claims::Claim;
use super::filter::WORD;
use super::interface::{Promise, Touch};
use super::process::{self, Process};
use super::report::Breach;
use super::site::{Place, Site};
use super::thread::Thread;

/// An access of more bytes than this is not worth filtering while nothing is pending.
const LONG: usize = 256;

/// One use of some bytes.
#[derive(Clone, Copy)]
pub struct Use {
    pub address: usize,
    pub size: usize,
    pub touch: Touch,
    pub place: Place,
    /// `None` unless it is an atomic that writes.
    pub site: Option<&'static Site>,
}

impl Use {
    pub fn by(site: &'static Site, address: usize) -> Self {
        Self { address, size: site.size, touch: site.touch, place: site.place, site: Some(site) }
    }

    #[inline]
    pub fn check(self, process: &Process) {
        if process.filter.may_hold(self.address, self.size, self.harmless()) {
            self.search(process);
        }
    }

    #[inline(never)]
    pub fn search(self, process: &Process) {
        // Other threads write where their claims are counted, so a short access looks there last.
        let has_claims = |thread: &&Thread| !thread.claims.is_empty();
        if self.size == 0 || self.size > LONG && !process.threads().any(|it| has_claims(&it)) {
            return;
        }
        let end = self.address.saturating_add(self.size);
        let words = (self.address & !(WORD - 1)..end).step_by(WORD);
        for word in words.filter(|&word| process.filter.may_hold(word, 1, self.harmless())) {
            let (start, end) = (word.max(self.address), end.min(word.saturating_add(WORD)));
            let mut threads = process.threads().filter(has_claims).peekable();
            if threads.peek().is_none() {
                process.filter.clear(word);
            }
            for thread in threads {
                for (claim, pending) in thread.claims.within(start, end) {
                    let is_own = process.own_thread().is_some_and(|own| ptr::eq(own, thread));
                    self.judge(claim, pending, is_own);
                }
            }
        }
    }

    /// The kind of the updates that this one commutes with, or 0.
    fn harmless(self) -> u64 {
        self.site.filter(|_| self.touch == Touch::Update).map_or(0, |site| site.kind)
    }

    /// The cases that pass are those in which `combine` applies the update first, or need not.
    fn judge(self, claim: &Claim, pending: &Site, is_own: bool) {
        let is_on = pending.promise == Promise::CombineOn;
        let is_same_cell = self.size == pending.size && self.address & (pending.size - 1) == 0;
        let is_in_sight = is_own && self.site.is_some_and(|site| pending.sees(site.unit));
        match self.touch {
            _ if is_on && !is_own => {}
            _ if is_same_cell && self.harmless() == pending.kind => {}
            _ if is_on && self.site.is_some() => claim.apply(),
            Touch::UsedUpdate if is_same_cell && is_in_sight => claim.apply(),
            Touch::Retry if is_same_cell => {}
            touch => {
                let breach = Breach::Touch { touch, pending: pending.place, is_own };
                if let Some(reports) = process::reports() {
                    reports.broken(pending.promise, pending.pragma, self.place, breach);
                }
            }
        }
    }
}
