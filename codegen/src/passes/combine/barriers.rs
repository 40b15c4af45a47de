//! Which of a loop's hazards must find an update applied, by what the user has promised.
//!
//! Under `combine(on)` that is whatever could tell. Under `combine(reduction)` the user's own code
//! has promised not to look, so there only a team's barrier and a few safeguards remain.

use atomcc_rules::model::{Barrier, Obstacle};
use inkwell::values::InstructionValue;

use super::candidate::Candidate;
use super::hazard::{Hazard, used_update};
use super::lifetime::is_short_lived;
use super::nest::{LoopId, Nest};
use super::object::{base, is_same_object, runs_to};
use crate::llvm::{
    self, Access, AccessKind, Address, Effects, MemIntrinsic, Opcode, Overlap, PointerOrigin, Runs,
    Value,
};

/// One update, pending throughout one loop.
pub struct Pending<'a, 'ctx> {
    pub nest: &'a Nest<'a, 'ctx>,
    pub id: LoopId,
    pub update: &'a Candidate<'ctx>,
    trust: Trust,
}

/// The part of a loop that the promise of `reduction` speaks for.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Trust {
    /// The object may not last through the loop, so not even the promise of `on` is meant for it.
    ShortLived,
    /// The update is under `on`.
    Nothing,
    /// The loop is a library's, and the promise is for the lambda that it calls.
    UsersCode,
    Everything,
}

impl<'a, 'ctx> Pending<'a, 'ctx> {
    pub fn new(nest: &'a Nest<'a, 'ctx>, id: LoopId, update: &'a Candidate<'ctx>) -> Self {
        let trust = match () {
            _ if !update.combine.is_reduction() => Trust::Nothing,
            _ if is_short_lived(nest, id, update.access.pointer()) => Trust::ShortLived,
            _ if nest.is_in_source_loop(id, update) => Trust::Everything,
            _ => Trust::UsersCode,
        };
        Self { nest, id, update, trust }
    }

    /// Refuses a loop that may be waiting for a thread which needs the update.
    pub fn check(&self) -> Result<(), Obstacle> {
        let may_be_awaited = |&(read, ref hazard): &(_, Hazard)| {
            *hazard == Hazard::Barrier(Barrier::AtomicRead)
                && !self.trusts(read, hazard)
                && self.nest.within(self.id, read).any(|id| self.nest.is_open_ended(id))
        };
        if self.nest.hazards(self.id).iter().any(may_be_awaited) {
            return Err(self.blame(Obstacle::MayWait));
        }
        Ok(())
    }

    /// What to tell the user of an obstacle that the promise of `reduction` is there to remove.
    pub fn blame(&self, obstacle: Obstacle) -> Obstacle {
        if self.trust == Trust::ShortLived { Obstacle::ShortLived } else { obstacle }
    }

    /// The instructions in the loop before which the update must be applied.
    pub fn barriers(&self) -> Vec<(InstructionValue<'ctx>, Barrier)> {
        let barrier = |&(inst, ref hazard): &(_, Hazard)| {
            let is_trusted = self.trusts(inst, hazard);
            Some((
                inst,
                if is_trusted { self.safeguard(inst) } else { self.barrier(inst, hazard) }?,
            ))
        };
        self.nest.hazards(self.id).iter().filter_map(barrier).collect()
    }

    /// Whether the user has promised that the instruction needs no pending update.
    pub fn trusts(&self, inst: InstructionValue<'ctx>, hazard: &Hazard) -> bool {
        let is_promised = match self.trust {
            Trust::ShortLived | Trust::Nothing => false,
            Trust::UsersCode => self.nest.is_users(inst),
            Trust::Everything => true,
        };
        let may_be_local = || {
            let origin = base(self.update.access.pointer()).origin();
            matches!(origin, PointerOrigin::Stack | PointerOrigin::Derived(_))
        };
        is_promised
            && match hazard {
                Hazard::Barrier(Barrier::Team) => false,
                Hazard::MayAlias(Barrier::Lifetime) => !may_be_local(),
                // An exception would take no exit.
                _ => {
                    Value::from(inst).opcode() == Some(Opcode::LLVMInvoke)
                        || !Effects::of(inst).unwinds
                }
            }
    }

    /// Whether an ordinary access looks like one to what the update changes. Next to the update that
    /// takes proof, since data and counters often share a struct. Further out it takes less: a loop
    /// over rounds commonly reads or resets the last round's results.
    pub fn breaks_promise(&self, access: InstructionValue<'ctx>) -> bool {
        let own_loop = self.nest.around(self.update.instruction()).next();
        let own = self.update.access.pointer();
        let is_to_object = |address| is_same_object(address, own);
        match self.trust {
            Trust::ShortLived => true,
            _ if own_loop.is_some_and(|id| self.nest.holds(id, access)) => {
                self.certainly_overlaps(access)
            }
            Trust::Nothing => Value::from(access).operands().any(is_to_object),
            _ => match Access::of(access) {
                Some(other) => {
                    (is_to_object(other.pointer()) || runs_to(other.pointer(), own))
                        && !self.is_other_member(other)
                }
                None => Value::from(access).operands().any(is_to_object),
            },
        }
    }

    /// Whether an access to the update's object has another type, or lies before its array.
    fn is_other_member(&self, other: Access<'ctx>) -> bool {
        let [own, found] = [self.update.access, other]
            .map(|access| Address::of(access.pointer(), self.nest.module));
        let lies_before = found.base == own.base
            && found.strides.is_empty()
            && found.offset.cast_signed() < own.offset.cast_signed();
        // Clang reads an atomic floating-point number as an integer.
        other.is_simple() && other.ty() != self.update.access.ty() || lies_before
    }

    fn barrier(&self, inst: InstructionValue<'ctx>, hazard: &Hazard) -> Option<Barrier> {
        let commutes = || self.nest.update(inst).is_some_and(|rmw| rmw.commutes_with(self.update));
        match hazard {
            Hazard::Barrier(why) => Some(why.clone()),
            Hazard::MayAlias(Barrier::OtherAtomic)
                if self.trust == Trust::UsersCode && self.nest.update(inst).is_none() =>
            {
                Some(Barrier::LibrarysAtomic)
            }
            Hazard::MayAlias(why) if !commutes() && self.may_overlap(inst) => Some(why.clone()),
            Hazard::Plain { .. } if self.breaks_promise(inst) && self.may_overlap(inst) => {
                Some(Barrier::PlainAccess)
            }
            _ => None,
        }
    }

    /// What trusted code still finds applied: a promise is easily broken by oversight.
    fn safeguard(&self, inst: InstructionValue<'ctx>) -> Option<Barrier> {
        let own = self.update.access.ty();
        if let Some(other) = used_update(inst) {
            // An exchange has the type of the bits, whatever they stand for.
            let swaps = other.kind() == AccessKind::CompareExchange || other.operation() == "xchg";
            let may_be_same = other.ty() == own
                || swaps && other.ty().bits(self.nest.module) == own.bits(self.nest.module);
            let is_exchange = other.kind() == AccessKind::CompareExchange;
            return (may_be_same && self.may_overlap(inst) || self.certainly_overlaps(inst))
                .then_some(if is_exchange { Barrier::Exchange } else { Barrier::UsedUpdate });
        }
        if Access::update(inst).is_some() {
            let commutes = self.nest.update(inst).is_some_and(|rmw| rmw.commutes_with(self.update));
            return (!commutes && self.certainly_overlaps(inst)).then_some(Barrier::OtherAtomic);
        }
        if Access::of(inst).is_some() || MemIntrinsic::of(inst).is_some() {
            return (self.breaks_promise(inst) && self.may_overlap(inst))
                .then_some(Barrier::PlainAccess);
        }
        let (callee, callees) = (llvm::called_function(inst)?, self.nest.callees);
        if callees.with_team_barrier.contains(&callee) {
            return Some(Barrier::Team);
        }
        let has_update = callees.with_used_update.get(&own)?.contains(&callee);
        (has_update && self.may_overlap(inst))
            .then(|| Barrier::CalleesUpdate(llvm::name_of(callee)))
    }

    fn may_overlap(&self, inst: InstructionValue<'ctx>) -> bool {
        self.nest.overlap(self.update.access, inst, self.nest.any_trips(self.id)) != Overlap::No
    }

    fn certainly_overlaps(&self, inst: InstructionValue<'ctx>) -> bool {
        self.nest.overlap(self.update.access, inst, Runs::SameTrip) == Overlap::Certain
    }
}
