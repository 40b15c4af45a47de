//! What keeps a block from being rewritten.

use std::ops::Range;

/// Why a block is left, and the piece of source that is the reason.
#[derive(Clone)]
pub struct Obstacle {
    pub at: Range<usize>,
    pub reason: String,
}
