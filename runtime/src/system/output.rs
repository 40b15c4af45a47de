//! Text to a file descriptor, past the program's own buffers.

use core::fmt::{self, Write};

use super::libc::{self, Int};

/// Buffers what is written until it is full or finished.
pub struct Output {
    file: Int,
    buffer: [u8; 1024],
    length: usize,
    /// The `errno` of the first write that failed.
    failure: Option<i32>,
}

/// Prints `atomcc: MESSAGE` and a newline on standard error, in one write if it is short.
pub fn say(message: fmt::Arguments) {
    let mut output = Output::new(libc::STDERR);
    let _ = writeln!(output, "atomcc: {message}");
    let _ = output.finish();
}

impl Output {
    pub fn new(file: Int) -> Self {
        Self { file, buffer: [0; 1024], length: 0, failure: None }
    }

    pub fn write_bytes(&mut self, bytes: &[u8]) {
        for &byte in bytes {
            if self.length == self.buffer.len() {
                self.flush();
            }
            self.buffer[self.length] = byte;
            self.length += 1;
        }
    }

    /// Gives `errno` if anything was lost.
    pub fn finish(mut self) -> Result<(), i32> {
        self.flush();
        self.failure.map_or(Ok(()), Err)
    }

    fn flush(&mut self) {
        let mut rest = &self.buffer[..self.length];
        while !rest.is_empty() && self.failure.is_none() {
            // SAFETY: the bytes are ours.
            match usize::try_from(unsafe { libc::write(self.file, rest.as_ptr(), rest.len()) }) {
                Ok(written) => rest = &rest[written..],
                Err(_) => self.failure = Some(libc::errno()).filter(|&code| code != libc::EINTR),
            }
        }
        self.length = 0;
    }
}

impl Write for Output {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.write_bytes(text.as_bytes());
        Ok(())
    }
}
