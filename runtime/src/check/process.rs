//! The state that a process's threads and libraries share, from its start to its exit.

use core::ffi::c_void;
use core::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use core::sync::atomic::{AtomicPtr, AtomicU64};
use core::{iter, ptr};

use super::filter::Filter;
use super::report::{self, Reports};
use super::table::{Table, index};
use super::thread::Thread;
use crate::system::{self, Shared, Slot, ThreadKey, Zeroed, libc};

static STATE: Shared<State> = Shared::new(
    Slot::Check,
    State { process: AtomicPtr::new(ptr::null_mut()), reports: Reports::new() },
);

pub struct State {
    /// Null if the system had no room for it.
    process: AtomicPtr<Process>,
    pub reports: Reports,
}

pub struct Process {
    key: ThreadKey,
    threads: AtomicPtr<Thread>,
    /// The size of each allocation, by its first word.
    sizes: Table,
    pub filter: Filter,
}

// SAFETY: it has only numbers and pointers.
unsafe impl Zeroed for Process {}

/// Allocations start at multiples of this power of two.
const ALIGNMENT_SHIFT: u32 = 3;

/// Each program and shared library calls this from a constructor.
pub fn join() {
    STATE.join(|state| {
        match system::map::<Process>().zip(ThreadKey::new(Some(at_thread_exit))) {
            Some((process, key)) => {
                process.key = key;
                state.process.store(process, Release);
            }
            None => state.reports.out_of_room(),
        }
        libc::pthread_atfork(None, None, Some(in_child));
        libc::__cxa_atexit(at_exit, 0, 0);
    });
    get().inspect(|process| process.filter.show());
}

#[inline]
pub fn get() -> Option<&'static Process> {
    // SAFETY: it is null, or was mapped for good.
    unsafe { STATE.get()?.process.load(Acquire).as_ref() }
}

/// `None` for code that runs before any constructor.
pub fn reports() -> Option<&'static Reports> {
    Some(&STATE.get()?.reports)
}

#[cold]
pub fn out_of_room() {
    reports().inspect(|reports| reports.out_of_room());
}

impl Process {
    /// `None` for a thread that has run no covered code.
    #[inline]
    pub fn own_thread(&self) -> Option<&'static Thread> {
        // SAFETY: it is null, or what `adopt_thread` set.
        unsafe { self.key.get().cast::<Thread>().as_ref() }
    }

    #[inline]
    pub fn adopt_thread(&self) -> Option<&'static Thread> {
        self.own_thread().or_else(|| system::keeping_errno(|| self.first_adopt_thread()))
    }

    pub fn threads(&self) -> impl Iterator<Item = &'static Thread> {
        // SAFETY: the list holds only threads that were mapped for good.
        let follow = |link: &AtomicPtr<Thread>| unsafe { link.load(Acquire).as_ref() };
        iter::successors(follow(&self.threads), move |thread| follow(&thread.next))
    }

    pub fn remember_size(&self, address: usize, size: usize) {
        let entry = self.sizes.make(index(address, ALIGNMENT_SHIFT));
        entry.inspect(|entry| entry.store(size as u64, Relaxed));
    }

    /// 0 if code without checks allocated it.
    pub fn forget_size(&self, address: usize) -> usize {
        let take = |entry: &AtomicU64| entry.swap(0, Relaxed) as usize;
        self.sizes.find(index(address, ALIGNMENT_SHIFT)).map_or(0, take)
    }

    /// How much of a remembered size to believe. Code without checks may have freed that allocation,
    /// and others may lie there by now.
    pub fn confirm_size(&self, address: usize, size: usize) -> usize {
        let starts_another = |offset: &usize| {
            let entry = self.sizes.find(index(address + offset, ALIGNMENT_SHIFT));
            entry.is_some_and(|size| size.load(Relaxed) != 0)
        };
        (0..size).step_by(1 << ALIGNMENT_SHIFT).find(starts_another).unwrap_or(size).max(1)
    }

    #[cold]
    fn first_adopt_thread(&self) -> Option<&'static Thread> {
        let idle = self.threads().find(|thread| !thread.is_taken.swap(true, Acquire));
        let Some(thread) = idle.or_else(|| self.add_thread()) else {
            out_of_room();
            return None;
        };
        // SAFETY: `at_thread_exit` takes a thread.
        unsafe { self.key.set(ptr::from_ref(thread).cast_mut().cast()) };
        Some(thread)
    }

    fn add_thread(&self) -> Option<&'static Thread> {
        let has_room = !reports()?.lacks_room.load(Relaxed);
        let thread = &*has_room.then(system::map::<Thread>)??;
        thread.is_taken.store(true, Relaxed);
        let _ = self.threads.fetch_update(Release, Relaxed, |first| {
            thread.next.store(first, Relaxed);
            Some(ptr::from_ref(thread).cast_mut())
        });
        Some(thread)
    }
}

fn retire(thread: &Thread) {
    thread.leave(0);
    thread.is_taken.store(false, Release);
}

unsafe extern "C" fn at_thread_exit(thread: *mut c_void) {
    // SAFETY: the key holds only threads.
    retire(unsafe { &*thread.cast() });
}

/// The child has one thread, and answers for its own promises.
extern "C" fn in_child() {
    if let Some(process) = get() {
        let own = process.own_thread().map(ptr::from_ref);
        process.threads().filter(|&thread| own != Some(ptr::from_ref(thread))).for_each(retire);
    }
    reports().inspect(|reports| reports.has_failed.store(false, Relaxed));
}

/// It was registered before the program's own handlers, so it runs after them.
extern "C" fn at_exit(_: usize) {
    let Some(reports) = reports() else { return };
    reports.is_exiting.store(true, Relaxed);
    if reports.has_failed.load(Relaxed) {
        report::fail(0);
    }
}
