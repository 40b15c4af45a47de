//! What the pass records of each atomic that writes.

use core::ffi::{CStr, c_char};

use super::interface::{Promise, Touch};

/// `FILE:LINE`, as a constant of the program.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Place(*const c_char);

/// Tells one translation unit from another. It is 0 in code that any of several may have supplied.
pub type Unit = usize;

#[repr(C)]
pub struct Site {
    pub place: Place,
    pub pragma: Place,
    pub unit: Unit,
    pub touch: Touch,
    pub promise: Promise,
    /// The keys of the loops that cover it.
    pub keys: [u64; 2],
    /// Below 255, and never 0. Updates commute if it is equal.
    pub kind: u64,
    /// In bytes.
    pub size: usize,
}

impl Place {
    pub fn text(self) -> Option<&'static str> {
        // SAFETY: the pass gives null or a C string, of code that is running.
        (!self.0.is_null()).then(|| unsafe { CStr::from_ptr(self.0) })?.to_str().ok()
    }
}

impl Site {
    /// Whether a claim of either does for both.
    #[inline]
    pub fn is_like(&self, other: &Self) -> bool {
        let traits = |site: &Self| (site.kind, site.promise, site.keys);
        traits(self) == traits(other)
    }

    /// Whether nothing applies this update that does not apply the other.
    pub fn outlasts(&self, other: &Self) -> bool {
        self.promise == Promise::CombineReduction || other.promise == Promise::CombineOn
    }

    /// Whether the compiler saw code of that unit when it compiled this update.
    pub fn sees(&self, unit: Unit) -> bool {
        unit == 0 || self.unit == 0 || unit == self.unit
    }
}
