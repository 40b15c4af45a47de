//! What belongs to one thread.

use core::ffi::c_void;

use super::libc::{self, Destructor, Int};

/// A pointer for each thread, which is null at first.
#[derive(Clone, Copy)]
pub struct ThreadKey(u32);

impl ThreadKey {
    /// A thread that ends gives its pointer to `at_exit`, unless that is null.
    pub fn new(at_exit: Option<Destructor>) -> Option<Self> {
        let mut key = 0;
        // SAFETY: it only writes the key.
        (unsafe { libc::pthread_key_create(&mut key, at_exit) } == 0).then_some(Self(key))
    }

    pub fn get(self) -> *mut c_void {
        // SAFETY: the key was made, and is never deleted.
        unsafe { libc::pthread_getspecific(self.0 as Int) }
    }

    /// # Safety
    /// The key's destructor must accept the value.
    pub unsafe fn set(self, value: *mut c_void) {
        // SAFETY: the key was made, and is never deleted.
        unsafe { libc::pthread_setspecific(self.0 as Int, value) };
    }
}

/// Runs what may call the C library, unseen by a program that is about to read `errno`.
pub fn keeping_errno<T>(work: impl FnOnce() -> T) -> T {
    let before = libc::errno();
    let result = work();
    // SAFETY: it is this thread's.
    unsafe { *libc::__errno_location() = before };
    result
}

/// Runs what may open, read or write a file, where a request to cancel the thread would take effect.
pub fn without_cancellation<T>(work: impl FnOnce() -> T) -> T {
    let mut before = 0;
    libc::pthread_setcancelstate(libc::PTHREAD_CANCEL_DISABLE, &mut before);
    let result = work();
    libc::pthread_setcancelstate(before as Int, &mut before);
    result
}
