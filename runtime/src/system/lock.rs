//! A lock for what is seldom done. It needs no setting up, and all zeros is an open one.

use core::cell::UnsafeCell;
use core::ops::{Deref, DerefMut};
use core::sync::atomic::AtomicBool;
use core::sync::atomic::Ordering::{Acquire, Release};

use super::libc;

pub struct Lock<T> {
    is_held: AtomicBool,
    value: UnsafeCell<T>,
}

pub struct Guard<'a, T>(&'a Lock<T>);

// SAFETY: only the holder reaches the value.
unsafe impl<T: Send> Sync for Lock<T> {}

impl<T> Lock<T> {
    pub const fn new(value: T) -> Self {
        Self { is_held: AtomicBool::new(false), value: UnsafeCell::new(value) }
    }

    pub fn lock(&self) -> Guard<'_, T> {
        while self.is_held.swap(true, Acquire) {
            libc::sched_yield();
        }
        Guard(self)
    }

    /// Opens a lock whose guard was forgotten, as across a `fork`.
    ///
    /// # Safety
    /// No guard of it may be in use.
    pub unsafe fn force_open(&self) {
        self.is_held.store(false, Release);
    }
}

impl<T> Deref for Guard<'_, T> {
    type Target = T;

    fn deref(&self) -> &T {
        // SAFETY: the lock is held.
        unsafe { &*self.0.value.get() }
    }
}

impl<T> DerefMut for Guard<'_, T> {
    fn deref_mut(&mut self) -> &mut T {
        // SAFETY: the lock is held, by this guard alone.
        unsafe { &mut *self.0.value.get() }
    }
}

impl<T> Drop for Guard<'_, T> {
    fn drop(&mut self) {
        self.0.is_held.store(false, Release);
    }
}
