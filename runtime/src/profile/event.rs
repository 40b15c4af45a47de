//! A signal at even steps of a thread's CPU time, from the kernel's software `perf` clock.
//!
//! All processors take the scheduler's tick together. A thread that takes it a moment late has had
//! the cache line to itself, so samples at the tick miss much of the contention. These fall between.

use core::ffi::CStr;

use super::signal::SIGNAL;
use super::timer::Clock;
use crate::system::libc::{self, Int};
use crate::system::without_cancellation;

const PR_GET_SECCOMP: Int = 21;
const PERF_TYPE_SOFTWARE: u32 = 1;
const PERF_COUNT_SW_TASK_CLOCK: u64 = 1;
/// It needs no privilege then, and never interrupts a system call.
const EXCLUDE_KERNEL_AND_HYPERVISOR: u64 = 0x60;
const PERF_FLAG_FD_CLOEXEC: Int = 8;
const F_SETFL: Int = 4;
const F_SETSIG: Int = 10;
const F_SETOWN_EX: Int = 15;
const F_OWNER_TID: i32 = 0;
const O_ASYNC: Int = 0x2000;
const PROT_READ: Int = 1;
const MAP_SHARED: Int = 1;

/// The address of its page. That keeps it going, and the program may close any descriptor.
pub struct Event(pub usize);

/// The first version of `struct perf_event_attr`.
#[repr(C)]
#[derive(Default)]
struct Attributes {
    kind: u32,
    size: u32,
    config: u64,
    period: u64,
    _formats: [u64; 2],
    flags: u64,
    _rest: [u64; 2],
}

unsafe extern "C" {
    safe fn uname(names: &mut [[u8; 65]; 6]) -> i32;
    fn close(file: Int) -> i32;
    fn prctl(option: Int, ...) -> i32;
    fn syscall(number: Int, ...) -> Int;
    fn fcntl(file: Int, command: Int, ...) -> i32;
}

impl Event {
    /// For this thread, every `period` nanoseconds. Many systems refuse.
    pub fn start(period: u64) -> Option<Self> {
        let attributes = Attributes {
            kind: PERF_TYPE_SOFTWARE,
            size: size_of::<Attributes>() as u32,
            config: PERF_COUNT_SW_TASK_CLOCK,
            period,
            flags: EXCLUDE_KERNEL_AND_HYPERVISOR,
            ..Attributes::default()
        };
        let owner = [F_OWNER_TID, Clock::of_this_thread().thread()];
        let (this_thread, any, none): (Int, Int, Int) = (0, -1, -1);
        // SAFETY: each call has the arguments that its manual lists, and the file is ours.
        unsafe {
            // A filter may answer the request by ending the program.
            let open = number_of_open().filter(|_| prctl(PR_GET_SECCOMP) == 0)?;
            let file = syscall(open, &attributes, this_thread, any, none, PERF_FLAG_FD_CLOEXEC);
            let file = Some(file).filter(|&file| file >= 0)?;
            let signals = fcntl(file, F_SETSIG, SIGNAL) == 0
                && fcntl(file, F_SETOWN_EX, &owner) == 0
                && fcntl(file, F_SETFL, O_ASYNC) == 0;
            let page = signals.then(|| libc::mmap(0, 1, PROT_READ, MAP_SHARED, file, 0));
            without_cancellation(|| close(file));
            page.filter(|&page| page != libc::MAP_FAILED).map(Self)
        }
    }

    pub fn stop(self) {
        // SAFETY: `start` mapped it, and nothing reads it.
        unsafe { libc::munmap(self.0, 1) };
    }
}

/// The C library has no `perf_event_open`.
fn number_of_open() -> Option<Int> {
    let mut names = [[0; 65]; 6];
    uname(&mut names);
    match CStr::from_bytes_until_nul(&names[4]).ok()?.to_bytes() {
        b"x86_64" => Some(298),
        b"aarch64" | b"riscv64" => Some(241),
        _ => None,
    }
}
