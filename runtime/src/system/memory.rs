//! Memory straight from the system. A page costs nothing until it is touched.

use core::slice;
use core::sync::atomic::{AtomicBool, AtomicPtr, AtomicU32, AtomicU64, AtomicUsize};

use super::libc;

/// A type that needs no constructor.
///
/// # Safety
/// All zeros must be a value of it.
pub unsafe trait Zeroed {}

macro_rules! zeroed {
    ($($name:ty),*) => {$(
        // SAFETY: these are numbers.
        unsafe impl Zeroed for $name {}
    )*};
}
zeroed!(u8, u32, u64, usize, AtomicBool, AtomicU32, AtomicU64, AtomicUsize);

// SAFETY: it is the null pointer.
unsafe impl<T> Zeroed for AtomicPtr<T> {}
// SAFETY: each element is.
unsafe impl<T: Zeroed, const N: usize> Zeroed for [T; N] {}

/// `None` if the system has no more.
pub fn map<T: Zeroed>() -> Option<&'static mut T> {
    map_slice(1)?.first_mut()
}

pub fn map_slice<T: Zeroed>(length: usize) -> Option<&'static mut [T]> {
    let size = length.checked_mul(size_of::<T>())?;
    let (access, flags) = (libc::PROT_READ_WRITE, libc::MAP_PRIVATE_ANONYMOUS_NORESERVE);
    // SAFETY: the mapping is new, zero-filled and aligned to a page.
    unsafe {
        let start = libc::mmap(0, size, access, flags, -1, 0);
        (start != libc::MAP_FAILED).then(|| slice::from_raw_parts_mut(start as *mut T, length))
    }
}

/// Asks for all the pages of a mapping now. A kernel before 5.14 refuses, which does no harm.
pub fn populate<T>(mapped: &mut T) {
    // SAFETY: it changes no byte.
    unsafe { libc::madvise((&raw mut *mapped).addr(), size_of::<T>(), libc::MADV_POPULATE_WRITE) };
}

/// # Safety
/// It must be all that [`map`] or [`map_slice`] gave, and nothing may use it again.
pub unsafe fn unmap<T: ?Sized>(mapped: *mut T) {
    // SAFETY: the caller's promise.
    unsafe { libc::munmap(mapped.addr(), size_of_val(&*mapped)) };
}
