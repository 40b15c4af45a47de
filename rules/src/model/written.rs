//! Atomics that the source spells as inline assembly or as a call, which no rule can rewrite.

use super::access::AccessOp;
use super::atomic::{Kind, Op, Order, Scope, Ty};
use super::memory::Space;
use crate::model::named::named_enum;

/// What an atomic does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operation {
    Load,
    Store,
    Fence,
    CompareExchange,
    Update(Op),
    /// An update that `atomicrmw` has no name for, such as a negation.
    OtherUpdate,
}

named_enum! {
    /// How an atomic is written, where that is not as one of LLVM's instructions.
    Spelling {
        Assembly = "inline assembly",
        Builtin = "a builtin of the target",
        Library = "a call to the atomic library",
    }
}

/// One atomic in a piece of assembly, or the one that a function's name stands for. A part is
/// `None` where the text does not tell it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct WrittenAtomic {
    pub operation: Operation,
    pub ty: Option<Ty>,
    pub ordering: Option<Order>,
    pub scope: Option<Scope>,
    pub space: Option<Space>,
    /// The number of the assembly's operand, or of the call's argument, that is the address.
    pub address: Option<usize>,
    /// It is made of an exclusive load and a conditional store.
    pub is_exclusive: bool,
    /// The assembly itself branches back to it.
    pub is_retried: bool,
}

/// An atomic that no rule rewrites, as the machine code has it.
#[derive(Clone, Debug)]
pub struct Listed {
    pub operation: Operation,
    pub ty: Option<Ty>,
    pub spelling: Option<Spelling>,
    /// `None` on a target that has no rules, or where LLVM cannot compile it.
    pub code: Option<ListedCode>,
    pub is_error: bool,
    pub reason: String,
}

#[derive(Clone, Copy, Debug)]
pub struct ListedCode {
    pub kind: Kind,
    pub cost: u16,
    pub cost_is_estimate: bool,
    /// `None` where it is chosen at run time.
    pub order: Option<Order>,
    pub scope: Scope,
    /// `None` on a CPU.
    pub space: Option<Space>,
    /// For a compare-exchange with a system-wide fence, its cost without that.
    pub unfenced_cost: Option<u16>,
}

impl From<AccessOp> for Operation {
    fn from(op: AccessOp) -> Self {
        match op {
            AccessOp::Load => Self::Load,
            AccessOp::Store => Self::Store,
            AccessOp::Fence => Self::Fence,
            AccessOp::CompareExchange => Self::CompareExchange,
            AccessOp::Update => Self::OtherUpdate,
        }
    }
}

impl Operation {
    pub fn access(self) -> AccessOp {
        let is_same = |op: &AccessOp| Self::from(*op) == self;
        AccessOp::ALL.iter().copied().find(is_same).unwrap_or(AccessOp::Update)
    }

    /// As a report spells it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Load => "load",
            Self::Store => "store",
            Self::Fence => "fence",
            Self::CompareExchange => "cmpxchg",
            Self::Update(op) => op.name(),
            Self::OtherUpdate => "update",
        }
    }

    pub fn is_update(self) -> bool {
        self.access() == AccessOp::Update
    }

    /// Whether it both reads and writes.
    pub fn modifies(self) -> bool {
        !matches!(self, Self::Load | Self::Store | Self::Fence)
    }
}

impl WrittenAtomic {
    pub fn new(operation: Operation) -> Self {
        Self {
            operation,
            ty: None,
            ordering: None,
            scope: None,
            space: None,
            address: None,
            is_exclusive: false,
            is_retried: false,
        }
    }
}
