//! Turns a stack overflow, which deeply nested input causes in LLVM, into a message.

use std::ffi::{c_int, c_void};
use std::mem::{self, MaybeUninit};
use std::ops::Range;
use std::ptr;
use std::sync::OnceLock;

/// How far from the stack's end the access that overflows it may be.
const SLACK: usize = 1 << 20;

/// The addresses at which a fault is an overflow, and what to say then.
static WATCH: OnceLock<(Range<usize>, String)> = OnceLock::new();

/// Makes an overflow of this thread's stack print `message` and exit with 1. The first call counts.
pub fn exit_on_stack_overflow(message: String) {
    let Some(end) = stack_end() else { return };
    if WATCH.set((end.saturating_sub(SLACK)..end + SLACK, message)).is_ok() {
        // SAFETY: zeroes are a valid action, and the handler has the type that SA_SIGINFO asks for.
        // It runs on the second stack that Rust's runtime gives each thread.
        unsafe {
            let mut action: libc::sigaction = mem::zeroed();
            action.sa_sigaction = on_fault as *const () as usize;
            action.sa_flags = libc::SA_SIGINFO | libc::SA_ONSTACK | libc::SA_RESETHAND;
            libc::sigaction(libc::SIGSEGV, &action, ptr::null_mut());
        }
    }
}

/// Any other fault happens again on return, and then has its usual effect.
extern "C" fn on_fault(_: c_int, info: *mut libc::siginfo_t, _: *mut c_void) {
    let Some((addresses, message)) = WATCH.get() else { return };
    // SAFETY: the kernel passes the fault's description, and a handler may make both calls.
    unsafe {
        if addresses.contains(&(*info).si_addr().addr()) {
            libc::write(libc::STDERR_FILENO, message.as_ptr().cast(), message.len());
            libc::_exit(1);
        }
    }
}

/// The lowest address to which this thread's stack can grow.
fn stack_end() -> Option<usize> {
    let (mut attributes, mut end, mut size) = (MaybeUninit::uninit(), ptr::null_mut(), 0);
    // SAFETY: the attributes are read and destroyed only once they have been filled in.
    unsafe {
        (libc::pthread_getattr_np(libc::pthread_self(), attributes.as_mut_ptr()) == 0).then(|| {
            libc::pthread_attr_getstack(attributes.as_ptr(), &mut end, &mut size);
            libc::pthread_attr_destroy(attributes.as_mut_ptr());
            end.addr()
        })
    }
}
