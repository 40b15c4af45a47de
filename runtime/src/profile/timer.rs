//! Clocks, and a signal at each tick of the scheduler that finds a thread running.
//!
//! A timer on a thread's CPU time never wakes a thread that sleeps, and needs no privilege.

use super::signal::SIGNAL;
use crate::system::libc::{self, Int};

/// In nanoseconds.
const SHORTEST_TICK: u64 = 1_000_000;

const SIGEV_THREAD_ID: i32 = 4;

#[derive(Clone, Copy)]
pub struct Clock(pub Int);

pub struct Timer(pub usize);

#[repr(C)]
struct SignalEvent {
    value: usize,
    signal: i32,
    notify: i32,
    thread: i32,
    _rest: [i32; 11],
}

#[repr(C)]
#[derive(Default)]
struct Time {
    seconds: u64,
    nanoseconds: u64,
}

unsafe extern "C" {
    fn pthread_getcpuclockid(thread: usize, clock: &mut i32) -> i32;
    safe fn clock_gettime(clock: Int, time: &mut Time) -> i32;
    safe fn clock_getres(clock: Int, time: &mut Time) -> i32;
    safe fn timer_create(clock: Int, event: &SignalEvent, timer: &mut usize) -> i32;
    fn timer_settime(timer: usize, flags: Int, times: &[Time; 2], old: usize) -> i32;
    fn timer_delete(timer: usize) -> i32;
}

impl Clock {
    pub const CALENDAR: Self = Self(0);
    pub const WALL: Self = Self(1);
    pub const PROCESS: Self = Self(2);
    const COARSE: Self = Self(6);

    /// This thread's CPU time, as any thread may ask for it.
    pub fn of_this_thread() -> Self {
        let mut clock = 0;
        // SAFETY: the thread is alive.
        unsafe { pthread_getcpuclockid(libc::pthread_self(), &mut clock) };
        Self(clock as Int)
    }

    /// The kernel makes a clock's number of its thread's. Before glibc 2.30 there is no `gettid`.
    pub fn thread(self) -> i32 {
        !(self.0 >> 3) as i32
    }

    /// The nanoseconds between two ticks of the scheduler.
    pub fn tick_length() -> u64 {
        let mut time = Time::default();
        clock_getres(Self::COARSE.0, &mut time);
        Some(time.nanoseconds)
            .filter(|&length| length >= SHORTEST_TICK)
            .unwrap_or(10 * SHORTEST_TICK)
    }

    /// In nanoseconds. `None` for a thread that is gone.
    pub fn read(self) -> Option<u64> {
        let mut time = Time::default();
        (clock_gettime(self.0, &mut time) == 0)
            .then(|| time.seconds * 1_000_000_000 + time.nanoseconds)
    }
}

impl Timer {
    /// One that signals this thread with `value`.
    pub fn new(value: usize) -> Option<Self> {
        let clock = Clock::of_this_thread();
        let (signal, notify, thread) = (SIGNAL as i32, SIGEV_THREAD_ID, clock.thread());
        let event = SignalEvent { value, signal, notify, thread, _rest: [0; 11] };
        let mut timer = 0;
        (timer_create(clock.0, &event, &mut timer) == 0).then_some(Self(timer))
    }

    /// It goes off once.
    pub fn set(&self, is_on: bool) {
        let delay = Time { seconds: 0, nanoseconds: if is_on { SHORTEST_TICK / 10 } else { 0 } };
        // SAFETY: no old value is asked for.
        unsafe { timer_settime(self.0, 0, &[Time::default(), delay], 0) };
    }

    pub fn delete(self) {
        // SAFETY: `new` made it.
        unsafe { timer_delete(self.0) };
    }
}
