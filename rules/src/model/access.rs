//! An atomic load, store, fence or lone compare-exchange, as the rules see it.

use super::atomic::{AtomicSite, Order, Scope, Ty};
use super::memory::Space;
use crate::model::named::named_enum;

named_enum! {
    /// What an atomic access does.
    AccessOp {
        Load = "load",
        Store = "store",
        Fence = "fence",
        CompareExchange = "cmpxchg",
        /// An `atomicrmw`, as far as its ordering goes. [`AtomicSite`] has the rest.
        Update = "update",
    }
}

/// Everything about an atomic access that its code and its cost depend on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct AccessSite {
    pub op: AccessOp,
    /// Only its size counts. A fence's means nothing.
    pub ty: Ty,
    pub space: Space,
    pub scope: Scope,
    pub order: Order,
    /// Aligned to less than its size.
    pub misaligned: bool,
    /// Something waits for the value that it reads.
    pub result_used: bool,
}

impl AccessSite {
    /// A relaxed, aligned access at system scope. One that reads has its result used.
    pub fn new(op: AccessOp, ty: Ty, space: Space) -> Self {
        let result_used = !matches!(op, AccessOp::Store | AccessOp::Fence);
        let (scope, order) = (Scope::System, Order::Relaxed);
        Self { op, ty, space, scope, order, misaligned: false, result_used }
    }

    pub fn fence(order: Order, scope: Scope) -> Self {
        Self { order, scope, ..Self::new(AccessOp::Fence, Ty::I32, Space::Generic) }
    }

    /// An access to the cell of an update, with its ordering and scope.
    pub fn like(op: AccessOp, update: &AtomicSite) -> Self {
        let &AtomicSite { ty, space, scope, order, misaligned, result_used, .. } = update;
        Self { op, ty, space, scope, order, misaligned, result_used }
    }

    /// A store does not, even if it is sequentially consistent.
    pub fn acquires(&self) -> bool {
        self.order.acquires() && self.op != AccessOp::Store
    }

    /// A load does not, even if it is sequentially consistent.
    pub fn releases(&self) -> bool {
        self.order.releases() && self.op != AccessOp::Load
    }
}
