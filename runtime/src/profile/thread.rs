//! A thread's counters and clock. A later thread takes over those of one that is gone, so memory
//! follows the number of threads that run at once.

use core::ptr;
use core::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release};
use core::sync::atomic::{AtomicU32, AtomicU64, AtomicUsize};

use super::list::List;
use super::queue;
use super::sampler::Sampler;
use super::tally::{Counter, Owner, add};
use super::timer::Clock;
use super::unit::Unit;
use crate::system::{self, Zeroed};

const RUNNING: u32 = 0;
/// Its last destructors may still make atomics.
const ENDING: u32 = 1;
const GONE: u32 = 2;

/// A thread that ran for fewer nanoseconds is not worth opening a file for.
const BRIEF: u64 = 1_000_000;

pub struct Thread {
    state: AtomicU32,
    owner: Owner,
    clock: AtomicUsize,
    pub sampler: Sampler,
    /// Its CPU time at its first atomic.
    first_atomic_at: AtomicU64,
    /// The [`Times`] of the threads that have ended.
    ended: [AtomicU64; 3],
    ticks: AtomicU64,
    pub units: List<UnitCounters>,
}

/// In nanoseconds.
pub struct Times {
    /// CPU time.
    pub whole: u64,
    /// From the first atomic on.
    pub sampled: u64,
    /// For a processor.
    pub waited: u64,
    /// The number of ticks in `sampled`.
    pub ticks: u64,
}

pub struct UnitCounters {
    pub digest: u64,
    counters: Option<&'static [Counter]>,
}

// SAFETY: all its fields are.
unsafe impl Zeroed for Thread {}
// SAFETY: zeros are a number and `None`.
unsafe impl Zeroed for UnitCounters {}

impl Thread {
    /// Whether the calling thread has won it from one that is gone.
    pub fn take_over(&self) -> bool {
        let state = self.state.load(Acquire);
        let is_gone = state == GONE || (state == ENDING && self.clock().read().is_none());
        is_gone && self.state.compare_exchange(state, RUNNING, AcqRel, Relaxed).is_ok()
    }

    /// Makes it the calling thread's. Its sampler is off.
    pub fn begin(&self, number: u64) {
        let clock = Clock::of_this_thread();
        self.owner.number.store(number, Relaxed);
        self.clock.store(clock.0 as usize, Relaxed);
        let now = clock.read().unwrap_or(0);
        self.first_atomic_at.store(now, Relaxed);
        self.sampler.begin(ptr::from_ref(self).addr(), now);
        self.state.store(RUNNING, Release);
    }

    pub fn end(&self) {
        let Times { whole, sampled, waited, ticks } = self.times();
        self.sampler.end();
        self.ticks.store(ticks, Relaxed);
        self.ended[0].store(whole, Relaxed);
        self.ended[1].store(sampled, Relaxed);
        self.ended[2].store(waited, Relaxed);
        self.state.store(ENDING, Release);
    }

    /// In the child of a `fork`, which has neither the parent's threads nor its timers.
    pub fn forget(&self) {
        self.owner.used().for_each(Counter::clear);
        self.sampler.forget();
        self.ended.iter().chain([&self.ticks]).for_each(|field| field.store(0, Relaxed));
        self.state.store(GONE, Relaxed);
    }

    pub fn tick(&self) {
        self.owner.used().for_each(Counter::tick);
        add(&self.ticks, self.sampler.tick(self.clock().read().unwrap_or(0)));
    }

    pub fn times(&self) -> Times {
        let [whole, sampled, waited] = [0, 1, 2].map(|index| self.ended[index].load(Relaxed));
        let is_running = self.state.load(Acquire) == RUNNING;
        let now = self.clock().read().filter(|_| is_running).unwrap_or(0);
        let since = now.saturating_sub(self.first_atomic_at.load(Relaxed));
        let queued = if now < BRIEF { 0 } else { queue::waited(self.clock()).unwrap_or(0) };
        // A thread whose signal is blocked is known by its lack of ticks.
        let unseen = if self.sampler.has_event() { self.sampler.unseen_periods(now) } else { 0 };
        Times {
            whole: whole + now,
            sampled: sampled + since,
            waited: waited + queued,
            ticks: self.ticks.load(Relaxed) + unseen,
        }
    }

    pub fn counters_for(&'static self, unit: &Unit) -> Option<&'static [Counter]> {
        if let Some(known) = self.units.iter().find(|known| known.digest == unit.digest) {
            return known.counters;
        }
        let counters: &[Counter] = system::map_slice(unit.probes)?;
        counters.iter().for_each(|counter| self.owner.adopt(counter));
        let new = UnitCounters { digest: unit.digest, counters: Some(counters) };
        self.units.add(|zeros| *zeros = new)?.counters
    }

    fn clock(&self) -> Clock {
        Clock(self.clock.load(Relaxed) as isize)
    }
}

impl UnitCounters {
    pub fn all(&self) -> &'static [Counter] {
        self.counters.unwrap_or_default()
    }
}
