//! How an update is ordered, and for whom, if it is to stand for a loop's exchange and loads.

use atomcc_rules::model::NotRaised;

use super::values::is_ordered;
use crate::ir::source::MarkedSite;
use crate::llvm::Ordering::{self, *};
use crate::llvm::{self, Access, InstructionExt};

#[derive(Clone, Copy)]
pub struct Meaning {
    pub ordering: Ordering,
    pub scope: u32,
}

impl Meaning {
    /// What the source asks of an exchange, which on NVPTX is often less than Clang writes.
    pub fn of(exchange: Access, site: Option<&MarkedSite>) -> Self {
        let instruction = exchange.instruction();
        let ordering = match site.is_some_and(|site| site.means_no_ordering(instruction)) {
            true => LLVMAtomicOrderingMonotonic,
            false => join(exchange.ordering(), exchange.ordering_on_failure()),
        };
        let lost = site.and_then(|site| site.lost_scope(instruction));
        Self { ordering, scope: lost.unwrap_or(exchange.mem_operand().scope) }
    }

    /// The weakest that also covers a load of the cell.
    pub fn with(self, load: Access) -> Result<Self, NotRaised> {
        let system = llvm::sync_scope_id(load.instruction().context(), "");
        let scope = load.scope().filter(|_| is_ordered(load)).unwrap_or(self.scope);
        match scope == self.scope || scope == system {
            true => Ok(Self { ordering: join(self.ordering, load.ordering()), scope }),
            false => Err(NotRaised::OtherAtomic),
        }
    }

    pub fn covers(self, load: Access) -> bool {
        join(self.ordering, load.ordering()) == self.ordering && load.scope() == Some(self.scope)
    }
}

/// The weakest atomic ordering that is as strong as both.
pub fn join(one: Ordering, other: Ordering) -> Ordering {
    let either = |wanted| one == wanted || other == wanted;
    let both = either(LLVMAtomicOrderingAcquireRelease);
    match (both || either(LLVMAtomicOrderingAcquire), both || either(LLVMAtomicOrderingRelease)) {
        _ if either(LLVMAtomicOrderingSequentiallyConsistent) => {
            LLVMAtomicOrderingSequentiallyConsistent
        }
        (true, true) => LLVMAtomicOrderingAcquireRelease,
        (true, false) => LLVMAtomicOrderingAcquire,
        (false, true) => LLVMAtomicOrderingRelease,
        (false, false) => LLVMAtomicOrderingMonotonic,
    }
}
