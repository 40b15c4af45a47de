//! The bounds on the work that one file can cause.

/// The largest file that is read, in MiB.
pub const SIZE_LIMIT_MIB: u64 = 16;

/// The most trees that are built of one file.
pub const TREE_LIMIT: usize = 32;

/// How long it may take to build and walk them all: some nonsense takes quadratic time.
pub const PARSE_LIMIT_SECONDS: u64 = 30;
