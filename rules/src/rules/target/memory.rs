//! Memory spaces, after those of MLIR's `ptr` dialect: what is valid where.

use crate::model::{AccessRequest, MemoryOp, Space};
use crate::rules::features::Features;

/// A target's address spaces. The defaults describe a CPU: one memory, where the atomic library
/// does whatever the hardware cannot.
pub trait MemorySpaces {
    /// The kind of memory that an address space is.
    fn space(&self, _address_space: u32) -> Space {
        Space::Generic
    }

    /// The address space that a generic pointer into `space` can be cast to.
    fn address_space(&self, _space: Space) -> Option<u32> {
        None
    }

    /// Where a function's local variables are.
    fn stack(&self) -> Space {
        Space::Generic
    }

    /// Whether the access is valid; if not, why.
    fn check_access(&self, _: Space, _: &AccessRequest, _: &Features) -> Result<(), &'static str> {
        Ok(())
    }

    fn can_cast(&self, _from: Space, _to: Space) -> bool {
        true
    }

    /// Whether pointers into the two spaces can reach the same byte.
    fn may_alias(&self, _one: Space, _other: Space) -> bool {
        true
    }
}

/// What no GPU allows. `widest` is the size of its widest atomic, in bits.
pub(super) fn check_gpu_access(
    space: Space,
    request: &AccessRequest,
    widest: u64,
) -> Result<(), &'static str> {
    match space {
        Space::Constant if request.op != MemoryOp::Load => Err("constant memory is read-only"),
        _ if !request.atomic => Ok(()),
        _ if request.quad_arithmetic => Err("the processor has no 128-bit floating point"),
        // Nobody else sees private memory, so plain accesses do for any size and alignment.
        Space::Private if request.op == MemoryOp::Update => Ok(()),
        Space::Opaque => Err("the target has no atomics in this address space"),
        _ if request.bits > widest => Err("the processor has no atomic of this size"),
        _ if request.misaligned => Err("a GPU atomic must be aligned to its size"),
        _ => Ok(()),
    }
}
