//! The C library, as it is on all three architectures. An `int` argument is declared as [`Int`].

use core::ffi::{c_char, c_void};

/// RISC-V wants an `int` extended to a whole register, and IR made for another target does not say so.
pub type Int = isize;

pub const EINTR: i32 = 4;
pub const STDERR: Int = 2;
pub const PROT_READ_WRITE: Int = 3;
pub const MAP_PRIVATE_ANONYMOUS_NORESERVE: Int = 0x4022;
pub const MADV_POPULATE_WRITE: Int = 23;
pub const MAP_FAILED: usize = usize::MAX;
pub const RTLD_LAZY_NOLOAD_NODELETE: Int = 0x1005;
pub const PTHREAD_CANCEL_DISABLE: Int = 1;
pub const PT_NOTE: u32 = 4;

/// The start of `struct dl_phdr_info`.
#[repr(C)]
pub struct LoadedObject {
    pub base: usize,
    pub name: *const c_char,
    pub segments: *const Segment,
    pub segment_count: u16,
}

/// `Elf64_Phdr`.
#[repr(C)]
pub struct Segment {
    pub kind: u32,
    pub flags: u32,
    pub offset: usize,
    pub address: usize,
    pub physical_address: usize,
    pub file_size: usize,
    pub memory_size: usize,
    pub alignment: usize,
}

pub type Callback = extern "C" fn();
pub type Destructor = unsafe extern "C" fn(*mut c_void);
pub type Visitor = unsafe extern "C" fn(&LoadedObject, usize, *mut c_void) -> i32;

unsafe extern "C" {
    pub safe fn abort() -> !;
    pub safe fn exit(status: Int) -> !;
    pub safe fn _exit(status: Int) -> !;
    pub safe fn __cxa_atexit(run: extern "C" fn(usize), argument: usize, library: usize) -> i32;
    pub safe fn __errno_location() -> *mut i32;
    pub safe fn getpid() -> i32;
    pub safe fn sched_yield() -> i32;
    pub fn getenv(name: *const c_char) -> *const c_char;
    pub fn write(file: Int, bytes: *const u8, length: usize) -> isize;

    pub fn mmap(at: usize, size: usize, access: Int, flags: Int, file: Int, from: Int) -> usize;
    pub fn madvise(at: usize, size: usize, advice: Int) -> i32;
    pub fn munmap(at: usize, size: usize) -> i32;

    pub safe fn pthread_self() -> usize;
    pub safe fn pthread_setcancelstate(state: Int, old: &mut i32) -> i32;
    pub fn pthread_key_create(key: &mut u32, destructor: Option<Destructor>) -> i32;
    pub fn pthread_getspecific(key: Int) -> *mut c_void;
    pub fn pthread_setspecific(key: Int, value: *mut c_void) -> i32;
    pub safe fn pthread_atfork(
        before: Option<Callback>,
        in_parent: Option<Callback>,
        in_child: Option<Callback>,
    ) -> i32;

    pub fn dl_iterate_phdr(visit: Visitor, context: *mut c_void) -> i32;
    pub fn dlsym(library: *mut c_void, name: *const c_char) -> *mut c_void;
}

pub fn errno() -> i32 {
    // SAFETY: each thread has its own, for as long as it runs.
    unsafe { *__errno_location() }
}
