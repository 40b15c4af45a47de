//! `-fatomic-profile`: counts, times and samples the atomics, and writes a profile at exit.
//!
//! The pass gives each translation unit a table of probes, and each thread a [`Counter`] for every
//! probe. Compiled code counts that down, and calls here only when it runs out. Nothing takes a lock,
//! so an atomic may run in a signal handler or an allocator, and a `fork` may come at any time.

mod destination;
mod event;
mod list;
mod process;
mod queue;
mod sampler;
mod signal;
mod tally;
mod thread;
mod timer;
mod unit;
mod write;

use core::ffi::c_void;
use core::ptr;

use self::process::PROCESS;
use self::signal::SignalInfo;
use self::tally::Counter;
use self::thread::Thread;
use self::unit::Unit;
use crate::system::libc::{self, Int};
use crate::system::{keeping_errno, say, without_cancellation};

const SIGPIPE: Int = 13;
const SIGXFSZ: Int = 25;

/// Each translation unit's constructor calls this.
#[unsafe(no_mangle)]
extern "C" fn __atomcc_profile_start() {
    keeping_errno(|| {
        PROCESS.join(|process| {
            process.start(at_thread_exit, at_tick);
            libc::pthread_atfork(None, None, Some(in_child));
        });
    });
}

/// A probe has counted `updates`, and its counter has run out. `counters` is the unit's thread-local
/// variable, which first points to spares that are never read. `address` is the atomic's, or 0. Gives
/// the counter to go on with.
///
/// # Safety
/// The arguments are as the pass makes them.
#[unsafe(no_mangle)]
unsafe extern "C" fn __atomcc_profile_refill(
    unit: &Unit,
    counters: *mut *const Counter,
    counter: &'static Counter,
    updates: i64,
    address: usize,
    is_unchanged: usize,
) -> &'static Counter {
    let probe =
        ptr::from_ref(counter).addr().wrapping_sub(unit.spares.addr()) / size_of::<Counter>();
    let mut counter = counter;
    if probe < unit.probes {
        let Some(own) = keeping_errno(|| PROCESS.get()?.counters(unit)) else { return counter };
        // SAFETY: the variable is this thread's.
        unsafe { *counters = own.as_ptr() };
        counter = &own[probe];
        counter.spend(updates);
    }
    counter.refill(address, is_unchanged != 0);
    counter
}

/// Follows each call that may block, ignore or handle the timers' signal.
#[unsafe(no_mangle)]
extern "C" fn __atomcc_profile_follow_signal() {
    keeping_errno(|| PROCESS.get().inspect(|process| process.follow_signal()));
}

/// A handler that is added during `exit` runs next, and so after every library's destructors.
#[used]
#[unsafe(link_section = ".fini_array")]
static AT_UNLOAD: extern "C" fn() = {
    extern "C" fn at_unload() {
        if PROCESS.get().is_some_and(|process| process.is_handled_by(at_tick)) {
            libc::__cxa_atexit(at_exit, 0, 0);
        }
    }
    at_unload
};

unsafe extern "C" fn at_thread_exit(thread: *mut c_void) {
    // SAFETY: the key holds nothing else, and no `Thread` is ever freed.
    let thread = unsafe { &*thread.cast::<Thread>() };
    without_cancellation(|| thread.end());
}

extern "C" fn at_tick(signal: Int, info: &SignalInfo, context: usize) {
    PROCESS.get().inspect(|process| process.tick(signal, info, context));
}

extern "C" fn in_child() {
    keeping_errno(|| PROCESS.get().inspect(|process| process.restart_in_child()));
}

extern "C" fn at_exit(_: usize) {
    let Some(process) = PROCESS.get() else { return };
    let save = || {
        let mut destination = process.destination.lock();
        if let Err(failure) = destination.write(process.is_child(), |to| write::all(process, to)) {
            say(format_args!("warning: {failure}"));
        }
    };
    // A write that fails must not end the program.
    without_cancellation(|| signal::ignoring(SIGPIPE, || signal::ignoring(SIGXFSZ, save)));
}
