//! The timers' signal, which belongs to the program too.

use core::{mem, ptr};

use crate::system::libc::Int;

/// `SIGURG`. Debuggers pass it on, other profilers leave it alone, and by default it does nothing.
pub const SIGNAL: Int = 23;
/// `SIGSTKFLT`. Linux never sends it, so only a thread that blocks everything blocks it.
const UNUSED_SIGNAL: Int = 16;

const SA_SIGINFO: i32 = 4;
const SA_ONSTACK_RESTART: i32 = 0x1800_0000;
const SIG_IGN: usize = 1;
const SIG_UNBLOCK: Int = 1;
const SI_TIMER: i32 = -2;
const POLL_IN: i32 = 1;

type Set = [u64; 16];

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
    pub handler: usize,
    mask: Set,
    flags: i32,
    restorer: usize,
}

unsafe extern "C" {
    fn sigaction(signal: Int, new: *const Action, old: &mut Action) -> i32;
    fn pthread_sigmask(how: Int, set: *const Set, old: &mut Set) -> i32;
}

/// Lets the signal reach this thread. It does not if the thread has blocked it by name, and so may
/// mean to wait for it.
pub fn admit() -> bool {
    let (bit, mut blocked, mut own) = (|signal: Int| 1 << (signal - 1), [0; 16], [0; 16]);
    own[0] = bit(SIGNAL);
    // SAFETY: with no set it only reads.
    unsafe { pthread_sigmask(SIG_UNBLOCK, ptr::null(), &mut blocked) };
    match [SIGNAL, UNUSED_SIGNAL].map(|signal| blocked[0] & bit(signal) != 0) {
        // SAFETY: both sets are whole.
        [true, true] => unsafe { pthread_sigmask(SIG_UNBLOCK, &own, &mut blocked) == 0 },
        [is_blocked, _] => !is_blocked,
    }
}

/// Runs `work` with a signal ignored.
pub fn ignoring<T>(signal: Int, work: impl FnOnce() -> T) -> T {
    let before = Action::exchange(signal, &Action { handler: SIG_IGN, ..Action::DEFAULT });
    let result = work();
    Action::exchange(signal, &before);
    result
}

/// Whether it is a function, and not one of the system's own actions.
pub fn is_function(handler: usize) -> bool {
    handler > SIG_IGN
}

/// Hands a signal to what [`Action::handler`] once held.
pub fn forward(handler: usize, signal: Int, info: &SignalInfo, context: usize) {
    if is_function(handler) {
        // SAFETY: it is a handler, and one that takes only the signal ignores the rest.
        let handler: Handler = unsafe { mem::transmute(handler) };
        handler(signal, info, context);
    }
}

impl SignalInfo {
    /// A socket's own `SIGURG` has another code.
    pub fn is_from_event(&self) -> bool {
        self.code == POLL_IN
    }

    /// The value of the timer that sent the signal, if a timer did.
    pub fn timer_value(&self) -> Option<usize> {
        (self.code == SI_TIMER).then_some(self.value)
    }
}

impl Action {
    const DEFAULT: Self = Self { handler: 0, mask: [0; 16], flags: 0, restorer: 0 };

    /// Gives the action that was there before. Other signals wait for the handler, or a profiler whose
    /// signal comes at the same tick would find every thread in ours.
    pub fn install(handler: usize) -> Self {
        let (mask, flags) = ([u64::MAX; 16], SA_SIGINFO | SA_ONSTACK_RESTART);
        Self::exchange(SIGNAL, &Self { handler, mask, flags, restorer: 0 })
    }

    pub fn installed() -> Self {
        Self::exchange(SIGNAL, ptr::null())
    }

    fn exchange(signal: Int, new: *const Self) -> Self {
        let mut old = Self::DEFAULT;
        // SAFETY: `new` is null or a whole action.
        unsafe { sigaction(signal, new, &mut old) };
        old
    }
}
