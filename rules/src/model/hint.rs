//! A hinted access as the rules see it, and what became of a hint.

use std::fmt;

use super::memory::{MemoryOp, Space};

#[derive(Clone, Copy, Debug)]
pub struct HintSite {
    pub op: MemoryOp,
    pub space: Space,
    /// The pointer is in address space 0.
    pub flat: bool,
    pub volatile: bool,
    pub atomic: bool,
    /// The size of a scalar or a fixed vector of whole bytes; 0 for anything else.
    pub bytes: u64,
    pub alignment: u32,
    /// The value is an integer or a pointer.
    pub scalar_integer: bool,
    pub scalar_float: bool,
    /// It stores a vector of zeros.
    pub zero_vector: bool,
    /// It is an `llvm.vp.load` or an `llvm.vp.store`.
    pub predicated: bool,
    /// It is an `llvm.masked.load` or an `llvm.masked.store` of a scalable vector.
    pub masked: bool,
    /// The size of a lane, if the value is a scalable vector of whole 128-bit granules; else 0.
    pub scalable_lane_bytes: u64,
    pub big_endian: bool,
    /// It is an update that is one instruction of its own size.
    pub native: bool,
    /// The address may rest on an earlier load that is no acquire, here or in a caller.
    pub dependent: bool,
    /// It runs in a loop or a long copy, and all such loads come before that.
    pub fenceable: bool,
    /// It is a load that the backend may make once for all lanes, which have the same address.
    pub uniform: bool,
    pub unoptimized: bool,
    /// MemorySanitizer instruments the function.
    pub memory_sanitized: bool,
}

/// The fate of one key on one access. It prints as the remark.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct HintDecision {
    pub key: String,
    pub value: String,
    /// The access in words, such as "a load".
    pub access: &'static str,
    pub applied: bool,
    /// What the access became, or why the hint is dropped.
    pub reason: &'static str,
}

impl fmt::Display for HintDecision {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let (key, value) = (self.key.escape_debug(), self.value.escape_debug());
        let fate = if self.applied { "applied" } else { "dropped" };
        write!(f, "cache hint {key}({value}) on {} is {fate}: {}", self.access, self.reason)
    }
}
