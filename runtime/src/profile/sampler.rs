//! What interrupts one thread, about once in each tick of the scheduler that it runs for.
//!
//! It starts as a [`Timer`], which is cheap to make. At its first tick it becomes an [`Event`], if the
//! system allows.

use core::sync::atomic::Ordering::{Relaxed, SeqCst};
use core::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize};

use super::event::Event;
use super::timer::{Clock, Timer};

/// A timer that is this many periods late has waited for a system call to end.
const LONG_GAP: u64 = 8;

pub struct Sampler {
    /// One more than the [`Timer`], or 0.
    timer: AtomicUsize,
    /// The [`Event`], or 0.
    event: AtomicUsize,
    is_on: AtomicBool,
    was_refused: AtomicBool,
    /// In nanoseconds.
    period: AtomicU64,
    /// The thread's CPU time at its last tick.
    last: AtomicU64,
}

impl Sampler {
    /// Makes it the calling thread's, and leaves it off. The timer's signal carries `value`.
    pub fn begin(&self, value: usize, now: u64) {
        // Periods that differ a little keep the threads' events apart.
        let tick = Clock::tick_length();
        let chance = Clock::WALL.read().unwrap_or(0).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32;
        self.period.store(tick - tick / 32 + chance % (tick / 16), Relaxed);
        self.last.store(now, Relaxed);
        self.is_on.store(false, Relaxed);
        self.timer.store(Timer::new(value).map_or(0, |timer| timer.0.wrapping_add(1)), Relaxed);
    }

    /// Any thread may call this.
    pub fn turn(&self, on: bool) {
        if self.is_on.swap(on, SeqCst) != on {
            self.stop_event();
            // The time that it was off is no gap between ticks.
            self.last.store(u64::MAX, Relaxed);
            self.timer().inspect(|timer| timer.set(on));
        }
    }

    /// Prepares the next tick. Gives the periods that this one ends, at the CPU time `now`.
    pub fn tick(&self, now: u64) -> u64 {
        let periods = self.unseen_periods(now).max(1);
        self.last.store(now, Relaxed);
        if self.is_on.load(Relaxed) && !self.has_event() && !self.start_event() {
            self.timer().inspect(|timer| timer.set(true));
        }
        // Another thread may have turned it off meanwhile.
        if !self.is_on.load(SeqCst) {
            self.stop_event();
        }
        periods
    }

    /// Those since the last tick, which the thread has spent in the kernel.
    pub fn unseen_periods(&self, now: u64) -> u64 {
        let period = self.period.load(Relaxed).max(1);
        let periods = (now.saturating_sub(self.last.load(Relaxed)) + period / 2) / period;
        if self.has_event() || periods >= LONG_GAP { periods } else { 0 }
    }

    pub fn has_event(&self) -> bool {
        self.event.load(Relaxed) != 0
    }

    pub fn was_refused(&self) -> bool {
        self.was_refused.load(Relaxed)
    }

    pub fn end(&self) {
        self.is_on.store(false, Relaxed);
        self.stop_event();
        if let Some(timer) = self.timer() {
            self.timer.store(0, Relaxed);
            timer.delete();
        }
    }

    /// The child of a `fork` has neither the timer nor the event.
    pub fn forget(&self) {
        [&self.timer, &self.event].iter().for_each(|field| field.store(0, Relaxed));
    }

    fn start_event(&self) -> bool {
        if !self.was_refused() {
            match Event::start(self.period.load(Relaxed)) {
                Some(Event(page)) => self.event.store(page, SeqCst),
                None => self.was_refused.store(true, Relaxed),
            }
        }
        self.has_event()
    }

    fn stop_event(&self) {
        match self.event.swap(0, SeqCst) {
            0 => {}
            page => Event(page).stop(),
        }
    }

    fn timer(&self) -> Option<Timer> {
        Some(self.timer.load(Relaxed)).filter(|&own| own != 0).map(|own| Timer(own.wrapping_sub(1)))
    }
}
