//! Tells the user of each broken promise, once.

use core::fmt::{self, Write};
use core::sync::atomic::Ordering::Relaxed;
use core::sync::atomic::{AtomicBool, AtomicU64};

use super::interface::{Promise, Touch};
use super::site::{Place, Site};
use crate::system::{self, libc};

/// What the program exits with, as under ThreadSanitizer.
pub const STATUS: libc::Int = 66;

/// Promises past this many are not reported.
const MAX_REPORTS: usize = 4096;

pub struct Reports {
    /// A hash of each promise that was reported.
    made: [AtomicU64; MAX_REPORTS],
    pub has_failed: AtomicBool,
    /// The process is past the point at which its status is set.
    pub is_exiting: AtomicBool,
    pub lacks_room: AtomicBool,
}

/// How a promise was broken.
#[derive(Clone, Copy)]
pub enum Breach {
    Touch { touch: Touch, pending: Place, is_own: bool },
    Number,
}

impl Reports {
    pub const fn new() -> Self {
        Self {
            made: [const { AtomicU64::new(0) }; MAX_REPORTS],
            has_failed: AtomicBool::new(false),
            is_exiting: AtomicBool::new(false),
            lacks_room: AtomicBool::new(false),
        }
    }

    #[cold]
    pub fn broken(&self, promise: Promise, pragma: Place, at: Place, breach: Breach) {
        let is_first_failure =
            !self.has_failed.load(Relaxed) && !self.has_failed.swap(true, Relaxed);
        let (pragma, at) = (pragma.text(), at.text().unwrap_or_default());
        // A flag makes one promise for each atomic.
        if self.is_first(promise, pragma.unwrap_or(at)) {
            let report = Report { promise, pragma, at, breach };
            system::keeping_errno(|| system::say(format_args!("{report}")));
        }
        // A handler that is added during `exit` runs next, unless it is too late for any.
        if is_first_failure && self.is_exiting.load(Relaxed) && libc::__cxa_atexit(fail, 0, 0) != 0
        {
            libc::_exit(STATUS);
        }
    }

    /// No promise is broken by this, but a build without checks would give another result.
    #[cold]
    pub fn lost(&self, pending: &Site, landing: Place) {
        let [at, update] = [landing, pending.place].map(|place| place.text().unwrap_or_default());
        if self.is_first(Promise::Nothing, update) {
            let (at, update) = (Shown(at), Shown(update));
            system::keeping_errno(|| {
                system::say(format_args!(
                    "{at}: warning: a longjmp to here would lose what 'combine(reduction)' has \
                     pending\n  {update}: updated here"
                ));
            });
        }
    }

    #[cold]
    pub fn out_of_room(&self) {
        if !self.lacks_room.swap(true, Relaxed) {
            let warning =
                "warning: -fatomic-check is out of room, and leaves some updates unchecked";
            system::keeping_errno(|| system::say(format_args!("{warning}")));
        }
    }

    /// By the text, since each instance of a template has its own copy of that.
    fn is_first(&self, promise: Promise, place: &str) -> bool {
        let mix = |hash: u64, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
        let hash = place.bytes().chain([promise as u8]).fold(0xcbf2_9ce4_8422_2325, mix).max(1);
        for probe in 0..MAX_REPORTS {
            let slot = &self.made[(hash as usize).wrapping_add(probe) % MAX_REPORTS];
            if slot.load(Relaxed) == 0 && slot.compare_exchange(0, hash, Relaxed, Relaxed).is_ok() {
                return true;
            }
            if slot.load(Relaxed) == hash {
                break;
            }
        }
        false
    }
}

/// Sets the status of a process that is exiting. The C library goes on with the remaining handlers and
/// destructors, and flushes its streams without waiting for their locks.
pub extern "C" fn fail(_: usize) {
    libc::exit(STATUS)
}

/// A place with no control characters, since a file's name goes to a terminal.
struct Shown(&'static str);

impl fmt::Display for Shown {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let shown =
            |letter: char| if letter.is_control() { char::REPLACEMENT_CHARACTER } else { letter };
        self.0.chars().map(shown).try_for_each(|letter| f.write_char(letter))
    }
}

struct Report {
    promise: Promise,
    pragma: Option<&'static str>,
    at: &'static str,
    breach: Breach,
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let option = match self.promise {
            Promise::Nothing | Promise::CombineOn => "combine(on)",
            Promise::CombineReduction => "combine(reduction)",
            Promise::IgnoreNans => "ignore_nans(on)",
            Promise::IgnoreDenormalMode => "ignore_denormal_mode(on)",
        };
        write!(f, "{}: broken promise '{option}': ", Shown(self.at))?;
        let pending = match self.breach {
            Breach::Touch { touch, pending, is_own } => {
                let deed = match touch {
                    Touch::Read => "reads",
                    Touch::Write => "writes",
                    Touch::Free => "frees",
                    Touch::UsedUpdate => "uses the result of an update to",
                    Touch::Update | Touch::Retry => "makes an update of another kind or width to",
                };
                let whose = if is_own { "this" } else { "another" };
                write!(f, "this {deed} a location for which {whose} thread has updates pending")?;
                pending.text()
            }
            Breach::Number => {
                let number = if self.promise == Promise::IgnoreNans { "NaN" } else { "denormal" };
                write!(f, "this update finds, brings or leaves a {number}")?;
                None
            }
        };
        match self.pragma.map(Shown) {
            Some(pragma) => write!(f, "\n  {pragma}: promised here")?,
            None => f.write_str("\n  promised on the command line, or in the IR")?,
        }
        pending.map(Shown).map_or(Ok(()), |update| write!(f, "\n  {update}: updated here"))
    }
}
