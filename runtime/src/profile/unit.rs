//! A translation unit's probes.

use core::slice;

use super::list::List;
use super::tally::Counter;
use crate::system::{self, Zeroed};

/// The constant that the pass emits.
#[repr(C)]
pub struct Unit {
    /// Of the description. A library that is loaded again goes on with its old counters.
    pub digest: u64,
    pub probes: usize,
    pub spares: *const Counter,
    description: *const u8,
    description_length: usize,
}

/// What the profile says of a unit. It is a copy, since a library may be unloaded first.
pub struct Description {
    pub digest: u64,
    json: Option<&'static [u8]>,
}

// SAFETY: zeros are a number and `None`.
unsafe impl Zeroed for Description {}

impl Unit {
    /// Two threads may both add it. The profile has the first in the list.
    pub fn describe_in(&self, known: &List<Description>) -> Option<()> {
        if known.iter().any(|other| other.digest == self.digest) {
            return Some(());
        }
        let copy = system::map_slice(self.description_length)?;
        // SAFETY: the pass gives the bytes with their length.
        copy.copy_from_slice(unsafe { slice::from_raw_parts(self.description, copy.len()) });
        let description = Description { digest: self.digest, json: Some(copy) };
        known.add(|new| *new = description).map(drop)
    }
}

impl Description {
    pub fn json(&self) -> &[u8] {
        self.json.unwrap_or_default()
    }
}
