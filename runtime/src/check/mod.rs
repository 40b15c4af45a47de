//! `-fatomic-check`: the calls that the `check` pass puts in a program.
//!
//! Every update is made at once, so the program runs as if nothing were promised. Beside that, each
//! [`thread`] keeps the [`claims`] that stand for what `combine` could still have pending, for as long
//! as the loops in its [`frames`] run. [`gather`] adds to them. An access that the
//! [`filter`] cannot clear is judged by
//! [`conflict`]. Nothing here takes a lock, so a signal handler or a `fork` may come at any time.

mod births;
mod claims;
mod conflict;
mod filter;
mod frames;
mod gather;
// Only compiled programs make some of its values.
#[allow(dead_code)]
mod interface;
mod process;
mod report;
mod site;
mod table;
mod thread;

use core::sync::atomic::Ordering::Relaxed;

use self::conflict::Use;
use self::interface::{Promise, Region, Touch};
use self::report::Breach;
use self::site::{Place, Site, Unit};
use self::thread::Thread;

/// Its name has the version of this interface, so an object from another fails to link.
#[unsafe(no_mangle)]
extern "C" fn __atomcc_check_start_1() {
    process::join();
}

/// Gives the depth of the new frame.
#[unsafe(no_mangle)]
extern "C" fn __atomcc_check_enter(key: u64, region: Region, thread: Option<&Thread>) -> usize {
    let Some(thread) = thread else { return usize::MAX };
    let depth = thread.depth();
    thread.enter(key, region).unwrap_or_else(process::out_of_room);
    depth
}

/// Leaves the frames from this depth on, if there are any.
#[unsafe(no_mangle)]
extern "C" fn __atomcc_check_leave(depth: usize, thread: Option<&Thread>) {
    thread.inspect(|thread| thread.leave(depth));
}

/// Comes before `setjmp`.
#[unsafe(no_mangle)]
extern "C" fn __atomcc_check_depth() -> usize {
    own_thread().map_or(0, Thread::depth)
}

/// Follows `setjmp`, with the depth before it.
#[unsafe(no_mangle)]
extern "C" fn __atomcc_check_land(depth: usize, place: Place) {
    let Some((thread, reports)) = own_thread().zip(process::reports()) else { return };
    thread.claims.apply(|site, holder| {
        if holder.depth >= depth && site.promise == Promise::CombineReduction {
            reports.lost(site, place);
        }
        false
    });
    thread.leave(depth);
}

/// Comes before a fence, an atomic, a volatile access, or a call of code that cannot be followed.
#[unsafe(no_mangle)]
extern "C" fn __atomcc_check_synchronise(due: u64) {
    own_thread().inspect(|thread| thread.synchronise(due));
}

/// Comes before a barrier of OpenMP's.
#[unsafe(no_mangle)]
extern "C" fn __atomcc_check_meet(unit: Unit) {
    own_thread().inspect(|thread| thread.claims.apply(|site, _| site.sees(unit)));
}

#[unsafe(no_mangle)]
extern "C" fn __atomcc_check_access(address: usize, size: usize, touch: Touch, place: Place) {
    if let Some(process) = process::get().filter(|it| it.filter.may_hold(address, size, 0)) {
        Use { address, size, touch, place, site: None }.search(process);
    }
}

/// Comes before each atomic that writes, and is never pending.
#[unsafe(no_mangle)]
extern "C" fn __atomcc_check_update(address: usize, site: &'static Site) {
    process::get().inspect(|process| Use::by(site, address).check(process));
}

/// The same for each thread whenever it is called, so LLVM takes it out of loops.
#[unsafe(no_mangle)]
extern "C" fn __atomcc_check_thread() -> Option<&'static Thread> {
    process::get()?.adopt_thread()
}

/// Comes before each of the other updates.
#[unsafe(no_mangle)]
extern "C" fn __atomcc_check_gather(address: usize, site: &'static Site, thread: Option<&Thread>) {
    thread.inspect(|thread| gather::gather(thread, address, site));
}

#[unsafe(no_mangle)]
extern "C" fn __atomcc_check_number(promise: Promise, pragma: Place, place: Place) {
    process::reports().inspect(|reports| reports.broken(promise, pragma, place, Breach::Number));
}

/// Follows the start of a local variable's life.
#[unsafe(no_mangle)]
extern "C" fn __atomcc_check_declare(address: usize, size: usize) {
    own_thread()
        .inspect(|thread| thread.create(address, size).unwrap_or_else(process::out_of_room));
}

/// Follows a call of an allocator.
#[unsafe(no_mangle)]
extern "C" fn __atomcc_check_allocate(address: usize, size: usize) {
    // `mmap` fails with the last address.
    if let Some(process) = process::get().filter(|_| address != 0 && address != usize::MAX) {
        process.remember_size(address, size);
        __atomcc_check_declare(address, size);
    }
}

/// Comes before a call that frees memory. `size` is 0 if the call does not say.
#[unsafe(no_mangle)]
extern "C" fn __atomcc_check_free(address: usize, size: usize, place: Place) {
    if let Some(process) = process::get().filter(|_| address != 0) {
        let remembered = process.forget_size(address);
        if process.threads().any(|thread| !thread.claims.is_empty()) {
            let size = if size == 0 { process.confirm_size(address, remembered) } else { size };
            Use { address, size, touch: Touch::Free, place, site: None }.check(process);
        }
    }
}

/// What to call `_exit` with, which runs no handler.
#[unsafe(no_mangle)]
extern "C" fn __atomcc_check_status(status: isize) -> isize {
    let has_failed = process::reports().is_some_and(|reports| reports.has_failed.load(Relaxed));
    if has_failed { report::STATUS } else { status }
}

#[inline]
fn own_thread() -> Option<&'static Thread> {
    process::get()?.own_thread()
}
