//! One command can run Clang's front end many times: for the host, and for each GPU. They share a
//! file in memory, in which the plugin lists its warnings so as to give each once.

use std::os::fd::{AsRawFd, OwnedFd};
use std::process::Command;

use atomcc_pragma::WARNING_LOG;
use rustix::fs::{MemfdFlags, memfd_create};

/// Without the log, warnings are only repeated.
pub fn offer(clang: &mut Command) -> Option<OwnedFd> {
    let log = memfd_create(WARNING_LOG, MemfdFlags::empty()).ok()?;
    clang.env(WARNING_LOG, log.as_raw_fd().to_string());
    Some(log)
}
