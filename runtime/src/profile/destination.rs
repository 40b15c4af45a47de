//! The profile's file: its name, and writing it whole or not at all.

use core::ffi::{CStr, c_char};
use core::fmt::{self, Write};

use super::timer::Clock;
use crate::system::Output;
use crate::system::libc::{self, Int};

const DEFAULT_NAME: &[u8] = b"atomcc-%p.profile";
const RANK_VARIABLES: [&CStr; 3] = [c"PMIX_RANK", c"PMI_RANK", c"OMPI_COMM_WORLD_RANK"];
pub const PATH_MAX: usize = 4096;

const ENAMETOOLONG: i32 = 36;
const O_WRONLY_CLOEXEC: Int = 0x8_0001;
const O_CREAT_EXCL: Int = 0xc0;
const AT_FDCWD: Int = -100;
const AT_SYMLINK_NOFOLLOW: Int = 0x100;
const STATX_TYPE: Int = 1;
/// Where `struct statx` has the mode, in units of its size.
const MODE_INDEX: usize = 14;
const S_IFMT: u16 = 0o170_000;
const S_IFREG: u16 = 0o100_000;

unsafe extern "C" {
    fn secure_getenv(name: *const c_char) -> *const c_char;
    fn getcwd(to: *mut u8, size: usize) -> *const u8;
    fn gethostname(to: *mut u8, size: usize) -> i32;
    fn realpath(path: *const u8, to: *mut u8) -> *const u8;
    fn statx(folder: Int, path: *const u8, flags: Int, wanted: Int, to: &mut [u16; 128]) -> i32;
    fn open(path: *const u8, flags: Int, ...) -> i32;
    fn close(file: Int) -> i32;
    fn rename(from: *const u8, to: *const u8) -> i32;
    fn unlink(path: *const u8) -> i32;
    fn strerror(code: Int) -> *const c_char;
}

/// It is chosen at the start, since a program may change its folder and its environment.
pub struct Destination {
    folder: Path,
    /// `ATOMCC_PROFILE`, or else empty.
    pattern: Path,
    /// An MPI launcher started this process, and not as the first.
    is_later_rank: bool,
    /// These are here because `exit` may be called on a small stack.
    path: Path,
    scratch: Path,
}

pub struct Failure<'a> {
    path: &'a Path,
    errno: i32,
}

/// Zeros end it. It is too long if it fills the array.
struct Path([u8; PATH_MAX]);

impl Destination {
    pub const UNKNOWN: Self = Self {
        folder: Path::EMPTY,
        pattern: Path::EMPTY,
        is_later_rank: false,
        path: Path::EMPTY,
        scratch: Path::EMPTY,
    };

    pub fn choose(&mut self) {
        // SAFETY: the buffer comes with its size, and a variable's value is a C string.
        unsafe {
            if !getcwd(self.folder.0.as_mut_ptr(), PATH_MAX).is_null() {
                self.folder.push(b"/");
            }
            let named = secure_getenv(c"ATOMCC_PROFILE".as_ptr());
            if !named.is_null() {
                self.pattern.push(CStr::from_ptr(named).to_bytes());
            }
            let mut ranks = RANK_VARIABLES.iter().map(|name| secure_getenv(name.as_ptr()));
            self.is_later_rank = ranks.any(|rank| !rank.is_null() && CStr::from_ptr(rank) != c"0");
        }
    }

    pub fn write(
        &mut self,
        is_child: bool,
        fill: impl FnOnce(&mut Output),
    ) -> Result<(), Failure<'_>> {
        self.expand();
        let Self { path, scratch, pattern, .. } = self;
        let is_named = !pattern.bytes().is_empty();
        let written = if is_named && path.leads_to_stream(scratch) {
            write_to(path, O_WRONLY_CLOEXEC, fill)
        } else {
            // A child must not replace its parent's, nor one rank another's.
            let is_other = is_child || self.is_later_rank;
            if is_named && is_other && !pattern.bytes().windows(2).any(|pair| pair == b"%p") {
                let _ = write!(path, ".{}", libc::getpid());
            }
            replace(path, scratch, fill)
        };
        written.map_err(|errno| Failure { path, errno })
    }

    fn expand(&mut self) {
        let Self { path, folder, pattern, .. } = self;
        let mut rest = if pattern.bytes().is_empty() { DEFAULT_NAME } else { pattern.bytes() };
        path.set(if rest.starts_with(b"/") { b"" } else { folder.bytes() });
        loop {
            rest = match rest {
                [] => return,
                [b'%', b'p', after @ ..] => {
                    write!(path, "{}", libc::getpid()).map_or(&[], |()| after)
                }
                [b'%', b'h', after @ ..] => {
                    let mut host = [0; 256];
                    // SAFETY: the buffer comes with its size.
                    unsafe { gethostname(host.as_mut_ptr(), host.len()) };
                    path.push(&host);
                    after
                }
                [byte, after @ ..] => {
                    path.push(&[*byte]);
                    after
                }
            };
        }
    }
}

/// Renames a finished draft into place.
fn replace(path: &Path, draft: &mut Path, fill: impl FnOnce(&mut Output)) -> Result<(), i32> {
    draft.set(path.bytes());
    // Processes on two machines may share a folder and an id.
    let _ = write!(draft, ".{}-{:x}.draft", libc::getpid(), Clock::WALL.read().unwrap_or(0));
    let (from, to) = (draft.as_ptr()?, path.as_ptr()?);
    let written = write_to(draft, O_WRONLY_CLOEXEC | O_CREAT_EXCL, fill);
    // SAFETY: both are C strings.
    unsafe {
        written.and_then(|()| check(rename(from, to))).map(drop).inspect_err(|_| _ = unlink(from))
    }
}

fn write_to(path: &Path, flags: Int, fill: impl FnOnce(&mut Output)) -> Result<(), i32> {
    // SAFETY: it is a C string.
    let file = check(unsafe { open(path.as_ptr()?, flags, 0o666 as Int) })?;
    let mut output = Output::new(file);
    fill(&mut output);
    // SAFETY: the file is ours.
    output.finish().and(check(unsafe { close(file) }).map(drop))
}

fn check(result: i32) -> Result<Int, i32> {
    if result < 0 { Err(libc::errno()) } else { Ok(result as Int) }
}

impl Path {
    const EMPTY: Self = Self([0; PATH_MAX]);

    /// Follows links, and tells whether it is then a device or a pipe, which is never replaced.
    fn leads_to_stream(&mut self, real: &mut Self) -> bool {
        let mut status = [0; 128];
        // SAFETY: the paths are C strings, and the buffers are as large as C requires.
        unsafe {
            if self.as_ptr().is_ok_and(|own| !realpath(own, real.0.as_mut_ptr()).is_null()) {
                self.set(real.bytes());
            }
            let ask = |own| statx(AT_FDCWD, own, AT_SYMLINK_NOFOLLOW, STATX_TYPE, &mut status);
            self.as_ptr().map(ask) == Ok(0) && status[MODE_INDEX] & S_IFMT != S_IFREG
        }
    }

    fn bytes(&self) -> &[u8] {
        self.0.split(|&byte| byte == 0).next().unwrap_or_default()
    }

    fn set(&mut self, bytes: &[u8]) {
        self.0.fill(0);
        self.push(bytes);
    }

    fn push(&mut self, bytes: &[u8]) {
        let end = self.bytes().len();
        self.0[end..].iter_mut().zip(bytes).for_each(|(to, &byte)| *to = byte);
    }

    fn as_ptr(&self) -> Result<*const u8, i32> {
        if self.bytes().len() < PATH_MAX { Ok(self.0.as_ptr()) } else { Err(ENAMETOOLONG) }
    }
}

impl Write for Path {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.push(text.as_bytes());
        Ok(())
    }
}

impl fmt::Display for Failure<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("cannot write the profile '")?;
        self.path.bytes().utf8_chunks().try_for_each(|chunk| f.write_str(chunk.valid()))?;
        // SAFETY: it always gives a C string.
        let reason = unsafe { CStr::from_ptr(strerror(self.errno as Int)) };
        write!(f, "': {}; ATOMCC_PROFILE names another file", reason.to_str().unwrap_or_default())
    }
}
