//! Kinds of memory, and of access to it.

use crate::model::named::named_enum;

named_enum! {
    /// A kind of memory. Each target says which of its address spaces is which.
    Space {
        /// Any memory: all that a CPU has.
        Generic = "generic",
        Global = "global",
        /// Global memory, reached through a buffer descriptor.
        Buffer = "buffer",
        /// Shared by a workgroup.
        Shared = "shared",
        /// The shared memory of any workgroup in a cluster.
        ClusterShared = "cluster-shared",
        /// One thread's own.
        Private = "private",
        Constant = "constant",
        /// AMDGPU's global data share.
        Region = "region",
        /// Reached by intrinsics only, or unknown to the target.
        Opaque = "opaque",
    }
}

/// What an instruction does with memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MemoryOp {
    Load,
    Store,
    Update,
    CompareExchange,
    /// A `memmove` too long to load whole before storing.
    Move,
    /// Any other call.
    Call,
}

/// A memory access, as far as its validity goes.
#[derive(Clone, Copy, Debug)]
pub struct AccessRequest {
    pub op: MemoryOp,
    pub bits: u64,
    /// Aligned to less than its size.
    pub misaligned: bool,
    /// It computes with 128-bit floats.
    pub quad_arithmetic: bool,
    pub atomic: bool,
    /// It is atomic for the whole system.
    pub system_scope: bool,
}
