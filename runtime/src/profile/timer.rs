//! Clocks, and a signal at each tick of the scheduler that finds a thread running.
//!
//! A timer on a thread's CPU time never wakes a thread that sleeps, and needs no privilege.

use core::{mem, ptr};

use crate::system::libc::{self, Int};

/// `SIGURG`. Debuggers pass it on, other profilers leave it alone, and by default it does nothing.
const SIGNAL: Int = 23;
/// Shorter than any kernel's tick.
const INTERVAL: Time = Time { seconds: 0, nanoseconds: 200_000 };

const SA_SIGINFO: i32 = 4;
const SA_ONSTACK_RESTART: i32 = 0x1800_0000;
const SIG_IGN: usize = 1;
const SIG_UNBLOCK: Int = 1;
const SIGEV_THREAD_ID: i32 = 4;
const SI_TIMER: i32 = -2;

#[derive(Clone, Copy)]
pub struct Clock(pub Int);

pub struct Timer(pub usize);

pub type Handler = extern "C" fn(Int, &SignalInfo, usize);

/// The start of `siginfo_t`, as a timer fills it.
#[repr(C)]
pub struct SignalInfo {
    _signal_and_errno: [i32; 2],
    code: i32,
    _timer: [i32; 3],
    value: usize,
}

/// `struct sigaction`.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Action {
    handler: usize,
    mask: [u64; 16],
    flags: i32,
    restorer: usize,
}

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
    safe fn timer_create(clock: Int, event: &SignalEvent, timer: &mut usize) -> i32;
    fn timer_settime(timer: usize, flags: Int, times: &[Time; 2], old: usize) -> i32;
    fn timer_delete(timer: usize) -> i32;
    fn sigaction(signal: Int, new: *const Action, old: &mut Action) -> i32;
    fn pthread_sigmask(how: Int, set: &[u64; 16], old: usize) -> i32;
}

impl Clock {
    pub const CALENDAR: Self = Self(0);
    pub const WALL: Self = Self(1);
    pub const PROCESS: Self = Self(2);

    /// This thread's CPU time, as any thread may ask for it.
    pub fn of_this_thread() -> Self {
        let mut clock = 0;
        // SAFETY: the thread is alive.
        unsafe { pthread_getcpuclockid(libc::pthread_self(), &mut clock) };
        Self(clock as Int)
    }

    /// In nanoseconds. `None` for a thread that is gone.
    pub fn read(self) -> Option<u64> {
        let mut time = Time::default();
        (clock_gettime(self.0, &mut time) == 0)
            .then(|| time.seconds * 1_000_000_000 + time.nanoseconds)
    }
}

impl Timer {
    /// Signals this thread with `value`, even if it was started with all signals blocked.
    pub fn start(value: usize) -> Option<Self> {
        // The kernel makes a clock's number of the thread's. Before glibc 2.30 there is no `gettid`.
        let Clock(clock) = Clock::of_this_thread();
        let (signal, notify, thread) = (SIGNAL as i32, SIGEV_THREAD_ID, !(clock >> 3) as i32);
        let event = SignalEvent { value, signal, notify, thread, _rest: [0; 11] };
        let (mut timer, mut set) = (0, [0; 16]);
        set[0] = 1 << (SIGNAL - 1);
        // SAFETY: the timer is new, and no old values are asked for.
        (timer_create(clock, &event, &mut timer) == 0).then(|| unsafe {
            pthread_sigmask(SIG_UNBLOCK, &set, 0);
            timer_settime(timer, 0, &[INTERVAL, INTERVAL], 0);
            Self(timer)
        })
    }

    pub fn stop(self) {
        // SAFETY: `start` made it, and it is not used again.
        unsafe { timer_delete(self.0) };
    }
}

impl SignalInfo {
    /// The value of the timer that sent the signal, if a timer did.
    pub fn timer_value(&self) -> Option<usize> {
        (self.code == SI_TIMER).then_some(self.value)
    }
}

impl Action {
    pub const DEFAULT: Self = Self { handler: 0, mask: [0; 16], flags: 0, restorer: 0 };

    /// Gives the action that was there before.
    pub fn install(handler: Handler) -> Self {
        let flags = SA_SIGINFO | SA_ONSTACK_RESTART;
        Self::exchange(&Self { handler: handler as usize, flags, ..Self::DEFAULT })
    }

    pub fn installed_handler() -> usize {
        Self::exchange(ptr::null()).handler
    }

    pub fn run(&self, signal: Int, info: &SignalInfo, context: usize) {
        if self.handler > SIG_IGN {
            // SAFETY: it is a handler, and one that takes only the signal ignores the rest.
            let handler: Handler = unsafe { mem::transmute(self.handler) };
            handler(signal, info, context);
        }
    }

    fn exchange(new: *const Self) -> Self {
        let mut old = Self::DEFAULT;
        // SAFETY: `new` is null or a whole action.
        unsafe { sigaction(SIGNAL, new, &mut old) };
        old
    }
}
