//! How long a thread has waited for a processor, which tells a busy machine from an idle program.

use core::fmt::{self, Write};

use super::timer::Clock;
use crate::system::keeping_errno;
use crate::system::libc::Int;

const O_RDONLY_CLOEXEC: Int = 0x8_0000;

unsafe extern "C" {
    fn open(path: *const u8, flags: Int, ...) -> i32;
    fn read(file: Int, to: *mut u8, size: usize) -> isize;
    fn close(file: Int) -> i32;
}

/// Its last byte stays 0.
struct Text([u8; 80], usize);

/// In nanoseconds. `None` without `/proc`, or if the kernel keeps no such figure.
pub fn waited(thread: Clock) -> Option<u64> {
    let (mut path, mut figures) = (Text([0; 80], 0), [0; 80]);
    write!(path, "/proc/self/task/{}/schedstat", thread.thread()).ok()?;
    // SAFETY: the path is a C string, the buffer comes with its size, and the file is ours.
    keeping_errno(|| unsafe {
        if let file @ 0.. = open(path.0.as_ptr(), O_RDONLY_CLOEXEC) as Int {
            read(file, figures.as_mut_ptr(), figures.len());
            close(file);
        }
    });
    // The time that it ran comes first.
    str::from_utf8(figures.split(|&byte| byte == b' ').nth(1)?).ok()?.parse().ok()
}

impl Write for Text {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        let room = self.0.get_mut(self.1..=self.1 + text.len()).ok_or(fmt::Error)?;
        room.iter_mut().zip(text.bytes()).for_each(|(to, byte)| *to = byte);
        self.1 += text.len();
        Ok(())
    }
}
