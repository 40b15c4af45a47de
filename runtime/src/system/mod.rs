//! What the tools need of the system: memory, locks, threads, output, and one state for a process.

pub mod libc;
mod lock;
mod memory;
mod output;
mod shared;
mod thread;

pub use self::lock::{Guard, Lock};
pub use self::memory::{Zeroed, map, map_slice, populate, unmap};
pub use self::output::{Output, say};
pub use self::shared::{Shared, Slot};
pub use self::thread::{ThreadKey, keeping_errno, without_cancellation};
