//! How an update is ordered, and for whom, if it is to stand for a loop's exchange and loads.

use atomcc_rules::model::NotRaised;

use super::values::is_ordered;
use crate::ir::source::MarkedSite;
use crate::llvm::Ordering::{self, LLVMAtomicOrderingMonotonic};
use crate::llvm::{self, Access, InstructionExt, join};

#[derive(Clone, Copy)]
pub struct Meaning {
    pub ordering: Ordering,
    pub scope: u32,
    /// The part of the ordering that loads ask for.
    pub of_loads: Ordering,
}

impl Meaning {
    /// What the source asks of an exchange, which on NVPTX is often less than Clang writes.
    pub fn of(exchange: Access, site: Option<&MarkedSite>) -> Self {
        let instruction = exchange.instruction();
        let ordering = match site.is_some_and(|site| site.means_no_ordering(instruction)) {
            true => LLVMAtomicOrderingMonotonic,
            false => join(exchange.ordering(), exchange.ordering_on_failure()),
        };
        // Where Clang drops scopes, any but the system's is the `scope` option's.
        let written = exchange.mem_operand().scope;
        let lost = site.filter(|_| written == system(exchange));
        let scope = lost.and_then(|site| site.lost_scope(instruction)).unwrap_or(written);
        Self { ordering, scope, of_loads: LLVMAtomicOrderingMonotonic }
    }

    /// The weakest that also covers a load of the cell.
    pub fn with(self, load: Access) -> Result<Self, NotRaised> {
        let scope = load.scope().filter(|_| is_ordered(load)).unwrap_or(self.scope);
        let of_loads = join(self.of_loads, load.ordering());
        match scope == self.scope || scope == system(load) {
            true => Ok(Self { ordering: join(self.ordering, of_loads), scope, of_loads }),
            false => Err(NotRaised::OtherAtomic),
        }
    }

    pub fn covers(self, load: Access) -> bool {
        join(self.ordering, load.ordering()) == self.ordering && load.scope() == Some(self.scope)
    }
}

fn system(access: Access) -> u32 {
    llvm::sync_scope_id(access.instruction().context(), "")
}
