// The numbers that the `check` pass hands to the runtime. Both include this file.

/// What a use of memory means for an update that is pending there.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u64)]
pub enum Touch {
    Read,
    Write,
    Free,
    /// An update whose result is unused, as far as can be seen.
    Update,
    UsedUpdate,
    /// A part of a CAS loop, which may be an update of any kind.
    Retry,
}

/// An option that can be broken.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u64)]
pub enum Promise {
    /// An atomic that is never pending has this.
    Nothing,
    CombineOn,
    CombineReduction,
    IgnoreNans,
    IgnoreDenormalMode,
}

/// What a frame stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u64)]
pub enum Region {
    /// A covered loop, which another may be around.
    InnerLoop,
    OutermostLoop,
    /// A call that no loop outside it covers.
    Bound,
}

/// The key of the loops that call a lambda. Each source loop has a greater one.
pub const CALLERS: u64 = 1;

/// In place of a key.
pub const NO_KEY: u64 = 0;

/// Bits that say which updates are due: those under `combine(on)`, and those over a library's loop.
pub const DUE_UNDER_ON: u64 = 1;
pub const DUE_IN_LIBRARY: u64 = 2;

/// Each byte of the filter stands for this many of the program's, as a power of two.
pub const WORD_SHIFT: u32 = 3;
