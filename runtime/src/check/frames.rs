//! The covered loops that one thread is running, outermost first.

use core::cell::Cell;
use core::sync::atomic::Ordering::SeqCst;
use core::sync::atomic::compiler_fence;

use super::interface::Region;

/// An update that lies deeper than this is never pending.
const MAX_DEPTH: usize = 1 << 16;

pub struct Frames {
    depth: Cell<usize>,
    frames: [Cell<Frame>; MAX_DEPTH],
}

#[derive(Clone, Copy)]
pub struct Frame {
    pub key: u64,
    pub region: Region,
    /// The thread's clock when it began.
    pub began: u64,
}

impl Frames {
    pub fn depth(&self) -> usize {
        self.depth.get()
    }

    /// Fails if there is no room.
    pub fn push(&self, frame: Frame) -> Option<()> {
        let depth = self.depth.replace(self.depth() + 1);
        // A signal handler must find the place taken.
        compiler_fence(SeqCst);
        self.frames.get(depth).map(|last| last.set(frame))
    }

    pub fn first_began(&self) -> u64 {
        self.frames[0].get().began
    }

    pub fn truncate(&self, depth: usize) {
        self.depth.set(depth.min(self.depth()));
    }

    /// The depth of the outermost loop that covers an update with this key. A promise is not about an
    /// object that its own loop has made, which `is_newer` tells from the time when that began.
    pub fn covering(&self, key: u64, is_newer: impl Fn(u64) -> bool) -> Option<usize> {
        let frames = self.frames.get(..self.depth())?.iter().map(Cell::get).enumerate().rev();
        let mut found = None;
        for (depth, frame) in frames.filter(|(_, frame)| frame.key == key) {
            if frame.region == Region::Bound || is_newer(frame.began) {
                break;
            }
            found = Some(depth);
            if frame.region == Region::OutermostLoop {
                break;
            }
        }
        found
    }
}
