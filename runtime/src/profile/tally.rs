//! What one thread has seen of one probe.
//!
//! Only that thread writes it. The fields are atomic because another may write the profile meanwhile.

use core::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use core::sync::atomic::{AtomicI64, AtomicPtr, AtomicU32, AtomicU64, AtomicUsize};
use core::{iter, ptr};

use crate::system::{self, Zeroed, keeping_errno};

/// The most addresses that a thread keeps for a probe. Two threads' samples then still meet in a
/// million cells.
pub const MAX_SAMPLES: usize = 4096;

/// What a probe with no address is granted at a time.
const MANY: i64 = 1 << 16;

/// The pass knows the first three fields.
#[repr(C)]
pub struct Counter {
    /// The updates to come before the next call of the runtime, which is made when it is negative.
    remaining: AtomicI64,
    /// Not zero while the thread is at the atomic.
    is_inside: AtomicU64,
    pub failures: AtomicU64,
    /// All the updates that `remaining` has been given.
    granted: AtomicI64,
    /// The ticks of the clock that found the thread at the atomic.
    pub ticks: AtomicU64,
    samples: AtomicPtr<Samples>,
    owner: AtomicPtr<Owner>,
    /// Null until it is used. The last in its owner's list leads to itself.
    next_used: AtomicPtr<Self>,
}

/// What a thread's counters have in common.
pub struct Owner {
    /// The number of the thread that has them now.
    pub number: AtomicU64,
    /// A large program uses few of its counters, and a tick looks at only those.
    first_used: AtomicPtr<Counter>,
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
unsafe impl Zeroed for Owner {}
// SAFETY: likewise.
unsafe impl Zeroed for Samples {}

impl Owner {
    pub fn adopt(&'static self, counter: &Counter) {
        counter.owner.store(ptr::from_ref(self).cast_mut(), Relaxed);
    }

    pub fn used(&self) -> impl Iterator<Item = &'static Counter> + use<> {
        // SAFETY: a link is null, or leads to a counter, and none is ever freed.
        let follow = |link: &AtomicPtr<Counter>| unsafe { link.load(Acquire).as_ref() };
        iter::successors(follow(&self.first_used), move |&counter| {
            follow(&counter.next_used).filter(|&next| !ptr::eq(next, counter))
        })
    }

    /// A signal handler may come at any point, and list the same counter.
    fn list(&self, counter: &Counter) {
        let new = ptr::from_ref(counter).cast_mut();
        if counter.next_used.compare_exchange(ptr::null_mut(), new, Relaxed, Relaxed).is_ok() {
            let _ = self.first_used.fetch_update(Release, Relaxed, |first| {
                counter.next_used.store(if first.is_null() { new } else { first }, Relaxed);
                Some(new)
            });
        }
    }
}

impl Counter {
    /// Counts as compiled code does.
    pub fn spend(&self, updates: i64) {
        self.remaining.fetch_sub(updates, Relaxed);
    }

    /// If it has run out, takes a sample and grants the updates up to the next.
    pub fn refill(&self, address: usize, is_unchanged: bool) {
        // A new thread, or a new copy of a library, finds the old one's, which may have enough.
        let overdrawn = -self.remaining.load(Relaxed);
        // SAFETY: it is null, or part of a `Thread`, and none is ever freed.
        let owner = unsafe { self.owner.load(Relaxed).as_ref() };
        let Some(owner) = owner.filter(|_| overdrawn >= 0) else { return };
        owner.list(self);
        let rest = 2 * owner.number.load(Relaxed) + u64::from(is_unchanged);
        let samples = if address == 0 { None } else { self.make_samples() };
        let grant = overdrawn + samples.map_or(MANY, |samples| samples.take(address, rest));
        // A signal handler may be counting too.
        self.remaining.fetch_add(grant, Relaxed);
        self.granted.fetch_add(grant, Relaxed);
    }

    pub fn tick(&self) {
        if self.is_inside.load(Relaxed) != 0 {
            add(&self.ticks, 1);
        }
    }

    pub fn count(&self) -> u64 {
        (self.granted.load(Relaxed) - self.remaining.load(Relaxed)).max(0) as u64
    }

    pub fn samples(&self) -> &[Sample] {
        self.own_samples().map_or(&[], |own| &own.taken[..own.length.load(Acquire)])
    }

    pub fn clear(&self) {
        [&self.remaining, &self.granted].iter().for_each(|field| field.store(0, Relaxed));
        for field in [&self.is_inside, &self.failures, &self.ticks] {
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
    fn take(&self, address: usize, rest: u64) -> i64 {
        let length = self.length.load(Relaxed).min(MAX_SAMPLES - 1);
        self.taken[length].set(address, rest);
        self.length.store(length + 1, Release);
        if length + 1 == MAX_SAMPLES {
            self.halve();
        }
        // An even gap would keep step with the program's own loops.
        let mean_gap = 1_u64 << self.halvings.load(Relaxed);
        ((u128::from(self.random()) * u128::from(2 * mean_gap - 1)) >> 64) as i64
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

    fn run(runs: usize) -> &'static Counter {
        let counter = system::map::<Counter>().unwrap();
        system::map::<Owner>().unwrap().adopt(counter);
        for run in 0..runs {
            counter.spend(1);
            if counter.remaining.load(Relaxed) < 0 {
                counter.refill(run + 1, run % 4 == 0);
            }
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
