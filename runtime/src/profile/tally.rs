//! What one thread has seen of one probe.
//!
//! Only that thread writes it. The fields are atomic because another may write the profile meanwhile.

use core::ptr;
use core::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use core::sync::atomic::{AtomicPtr, AtomicU32, AtomicU64, AtomicUsize};

use crate::system::{self, Zeroed, keeping_errno};

/// The most addresses that a thread keeps for a probe. Two threads' samples then still meet in a
/// million cells.
pub const MAX_SAMPLES: usize = 4096;

/// What a probe with no address is granted at a time.
const MANY: u64 = 1 << 40;

/// The pass knows the first three fields.
#[repr(C)]
pub struct Counter {
    /// The updates to come before the next call of the runtime.
    remaining: AtomicU64,
    /// Not zero while the thread is at the atomic.
    is_inside: AtomicU64,
    pub failures: AtomicU64,
    /// All the updates that `remaining` has been given.
    granted: AtomicU64,
    /// The ticks of the clock that found the thread at the atomic.
    pub ticks: AtomicU64,
    samples: AtomicPtr<Samples>,
    /// The number of the thread that has this counter now.
    pub thread: AtomicU64,
    _to_a_line: u64,
}

/// Every run of the probe is as likely to be here as any other, however long the program runs: when
/// it is full, half are dropped, and later ones are taken half as often.
struct Samples {
    length: AtomicUsize,
    halvings: AtomicU32,
    random: AtomicU64,
    taken: [Sample; MAX_SAMPLES],
}

pub struct Sample {
    address: AtomicUsize,
    /// Twice the thread's number, plus one if the update changed nothing.
    rest: AtomicU64,
}

// SAFETY: all their fields are numbers and pointers.
unsafe impl Zeroed for Counter {}
// SAFETY: likewise.
unsafe impl Zeroed for Samples {}

impl Counter {
    /// Leaves it with at least `updates` to go, and takes a sample.
    pub fn refill(&self, updates: u64, address: usize, is_unchanged: bool) {
        // A new copy of a library finds the counters of the old one, which may have enough.
        if self.remaining.load(Relaxed) >= updates {
            return;
        }
        let rest = 2 * self.thread.load(Relaxed) + u64::from(is_unchanged);
        let samples = if address == 0 { None } else { self.make_samples() };
        let grant = updates + samples.map_or(MANY, |samples| samples.take(address, rest));
        add(&self.granted, grant);
        add(&self.remaining, grant);
    }

    pub fn tick(&self) {
        if self.is_inside.load(Relaxed) != 0 {
            add(&self.ticks, 1);
        }
    }

    pub fn count(&self) -> u64 {
        self.granted.load(Relaxed).saturating_sub(self.remaining.load(Relaxed))
    }

    pub fn samples(&self) -> &[Sample] {
        self.own_samples().map_or(&[], |own| &own.taken[..own.length.load(Acquire)])
    }

    pub fn clear(&self) {
        if self.granted.load(Relaxed) == 0 {
            return;
        }
        for field in [&self.remaining, &self.is_inside, &self.failures, &self.granted, &self.ticks]
        {
            field.store(0, Relaxed);
        }
        if let Some(samples) = self.own_samples() {
            samples.length.store(0, Relaxed);
            samples.halvings.store(0, Relaxed);
        }
    }

    fn own_samples(&self) -> Option<&Samples> {
        // SAFETY: it is null, or mapped for good.
        unsafe { self.samples.load(Acquire).as_ref() }
    }

    fn make_samples(&self) -> Option<&Samples> {
        if self.own_samples().is_none() {
            let new = keeping_errno(system::map::<Samples>)?;
            *new.random.get_mut() = ptr::from_ref(self).addr() as u64;
            self.samples.store(new, Release);
        }
        self.own_samples()
    }
}

impl Samples {
    /// Gives the number of runs to leave out before the next.
    fn take(&self, address: usize, rest: u64) -> u64 {
        let length = self.length.load(Relaxed).min(MAX_SAMPLES - 1);
        self.taken[length].set(address, rest);
        self.length.store(length + 1, Release);
        if length + 1 == MAX_SAMPLES {
            self.halve();
        }
        // An even gap would keep step with the program's own loops.
        let mean_gap = 1_u64 << self.halvings.load(Relaxed);
        ((u128::from(self.random()) * u128::from(2 * mean_gap - 1)) >> 64) as u64
    }

    fn halve(&self) {
        let mut kept = 0;
        for sample in self.taken.iter().filter(|_| self.random() >> 63 == 0) {
            self.taken[kept].set(sample.address.load(Relaxed), sample.rest.load(Relaxed));
            kept += 1;
        }
        self.length.store(kept, Release);
        self.halvings.store(self.halvings.load(Relaxed) + 1, Relaxed);
    }

    /// SplitMix64.
    fn random(&self) -> u64 {
        add(&self.random, 0x9e37_79b9_7f4a_7c15);
        let mix = |bits: u64, shift: u32, by: u64| (bits ^ (bits >> shift)).wrapping_mul(by);
        mix(mix(self.random.load(Relaxed), 30, 0xbf58_476d_1ce4_e5b9), 27, 0x94d0_49bb_1331_11eb)
    }
}

impl Sample {
    /// The thread's number, the address, and whether the update changed nothing.
    pub fn get(&self) -> (u64, usize, bool) {
        let rest = self.rest.load(Relaxed);
        (rest / 2, self.address.load(Relaxed), rest % 2 == 1)
    }

    fn set(&self, address: usize, rest: u64) {
        self.address.store(address, Relaxed);
        self.rest.store(rest, Relaxed);
    }
}

/// With one writer, it need not be one instruction.
pub fn add(to: &AtomicU64, amount: u64) {
    to.store(to.load(Relaxed).wrapping_add(amount), Relaxed);
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Counts as compiled code does.
    fn run(runs: usize) -> &'static Counter {
        let counter = system::map::<Counter>().unwrap();
        for run in 0..runs {
            if counter.remaining.load(Relaxed) == 0 {
                counter.refill(1, run + 1, run % 4 == 0);
            }
            add(&counter.remaining, u64::MAX);
        }
        counter
    }

    #[test]
    fn a_short_run_is_kept_whole() {
        let addresses = run(1000).samples().iter().map(|sample| sample.get().1);
        assert!(addresses.eq(1..=1000));
    }

    #[test]
    fn a_long_run_is_counted_exactly_and_sampled_evenly() {
        let counter = run(1_000_000);
        assert_eq!(counter.count(), 1_000_000);
        let samples: Vec<_> = counter.samples().iter().map(Sample::get).collect();
        let early = samples.iter().filter(|sample| sample.1 <= 250_000).count();
        let unchanged = samples.iter().filter(|sample| sample.2).count();
        assert!(samples.len() > MAX_SAMPLES / 3);
        for quarter in [early, unchanged] {
            assert!((20..30).contains(&(100 * quarter / samples.len())), "{quarter}");
        }
    }
}
