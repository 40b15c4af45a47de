//! `-fatomic-profile`: counts, times and samples the atomics, and writes a profile at exit.
//!
//! The pass gives each translation unit a table of probes, and each thread a [`Counter`] for every
//! probe. Compiled code counts that down, and calls here only when it runs out. Nothing takes a lock,
//! so an atomic may run in a signal handler or an allocator, and a `fork` may come at any time.

mod destination;
mod list;
mod process;
mod tally;
mod thread;
mod timer;
mod unit;
mod write;

use core::ffi::c_void;
use core::ptr;

use self::process::PROCESS;
use self::tally::Counter;
use self::thread::Thread;
use self::timer::SignalInfo;
use self::unit::Unit;
use crate::system::libc::{self, Int};
use crate::system::{keeping_errno, say};

/// Each translation unit's constructor calls this.
#[unsafe(no_mangle)]
extern "C" fn __atomcc_profile_start() {
    keeping_errno(|| {
        PROCESS.join(|process| {
            process.start(at_thread_exit, at_tick);
            libc::pthread_atfork(None, None, Some(in_child));
            // Handlers run last first, so this follows the program's own and its destructors.
            libc::__cxa_atexit(at_exit, 0, 0);
        });
    });
}

/// A probe is about to count `updates`, and its counter has fewer left. `counters` is the unit's
/// thread-local variable, which first points to spares that are never read. `address` is the atomic's,
/// or 0.
///
/// # Safety
/// The arguments are as the pass makes them.
#[unsafe(no_mangle)]
unsafe extern "C" fn __atomcc_profile_refill(
    unit: &Unit,
    counters: *mut *const Counter,
    probe: usize,
    updates: u64,
    address: usize,
    is_unchanged: usize,
) {
    // SAFETY: the variable is this thread's, and points to a counter for each of the unit's probes.
    unsafe {
        if ptr::eq(*counters, unit.spares) {
            let Some(own) = keeping_errno(|| PROCESS.get()?.counters(unit)) else { return };
            *counters = own.as_ptr();
        }
        (*(*counters).add(probe)).refill(updates, address, is_unchanged != 0);
    }
}

unsafe extern "C" fn at_thread_exit(thread: *mut c_void) {
    // SAFETY: the key holds nothing else, and no `Thread` is ever freed.
    unsafe { &*thread.cast::<Thread>() }.end();
}

extern "C" fn at_tick(signal: Int, info: &SignalInfo, context: usize) {
    PROCESS.get().inspect(|process| process.tick(signal, info, context));
}

extern "C" fn in_child() {
    keeping_errno(|| PROCESS.get().inspect(|process| process.restart_in_child()));
}

extern "C" fn at_exit(_: usize) {
    let Some(process) = PROCESS.get() else { return };
    let written =
        process.destination.lock().write(process.is_child(), |to| write::all(process, to));
    if let Err(failure) = written {
        say(format_args!("warning: {failure}"));
    }
}
