//! Finds the updates whose address stays the same in a loop, and those whose address never does.

use std::iter;

use inkwell::values::InstructionValue;

use super::barriers::Pending;
use super::hazard::Hazard;
use super::object::is_same_object;
use crate::llvm::{Access, Opcode, Ordering, Overlap, Value};

/// The most instructions that an address may take to compute again.
const MAX_STEPS: usize = 16;

/// The instructions in the loop that compute the update's address, operands first, if they give one
/// address from each barrier to the next. LLVM leaves loads there, since for all it knows the update
/// changes what they read.
pub fn invariant<'ctx>(pending: &Pending<'_, 'ctx>) -> Option<Vec<InstructionValue<'ctx>>> {
    let Pending { nest, id, update, .. } = *pending;
    let is_barrier = |inst, hazard: &Hazard| {
        matches!(hazard, Hazard::Barrier(_)) && !pending.trusts(inst, hazard)
    };
    let has_barriers = nest.hazards(id).iter().any(|(inst, hazard)| is_barrier(*inst, hazard));
    // A barrier between a load and the update may change what a second load would read.
    let is_fresh = |load: &InstructionValue<'ctx>| {
        iter::successors(Some(update.instruction()), |inst| inst.get_previous_instruction())
            .take_while(|&inst| !Hazard::of(inst).is_some_and(|hazard| is_barrier(inst, &hazard)))
            .any(|inst| inst == *load)
    };
    let mut steps = Vec::new();
    let is_invariant = is_invariant(pending, update.access.pointer(), &mut steps, 0);
    let mut loads = steps.iter().filter(|&&step| Access::of(step).is_some());
    (is_invariant && (!has_barriers || loads.all(is_fresh))).then_some(steps)
}

/// Whether each trip moves on to a new cell, which no other update of the loop can share.
pub fn never_repeats<'ctx>(pending: &Pending<'_, 'ctx>) -> bool {
    let Pending { nest, id, update, .. } = *pending;
    let pointer = update.access.pointer();
    let may_share = |&(inst, _): &(_, Hazard)| {
        nest.update(inst).is_some_and(|other| {
            inst != update.instruction() && is_same_object(other.access.pointer(), pointer)
        })
    };
    // OpenMP hands out each iteration once.
    let takes_chunks = |outer| {
        nest.hazards(outer).iter().any(|&(inst, ref hazard)| {
            *hazard == Hazard::NextChunk && nest.around(inst).next() == Some(outer)
        })
    };
    // LLVM cannot follow an index from a base that the loop loads again on each trip.
    let operands: Vec<_> =
        pointer.as_instruction().into_iter().flat_map(|_| pointer.operands()).collect();
    let stays = |&operand: &_| is_invariant(pending, operand, &mut vec![], 0);
    let moving = match operands.split_last() {
        Some((&index, rest))
            if pointer.opcode() == Some(Opcode::LLVMGetElementPtr) && rest.iter().all(stays) =>
        {
            index
        }
        _ => pointer,
    };
    let mut loops = nest.within(id, update.instruction());
    loops.any(|inner| nest.is_strided(inner, moving))
        && loops.all(takes_chunks)
        && !nest.hazards(id).iter().any(may_share)
}

fn is_invariant<'ctx>(
    pending: &Pending<'_, 'ctx>,
    value: Value<'ctx>,
    steps: &mut Vec<InstructionValue<'ctx>>,
    depth: usize,
) -> bool {
    use Opcode::*;
    let is_new = |&inst: &_| pending.nest.holds(pending.id, inst) && !steps.contains(&inst);
    let Some(step) = value.as_instruction().filter(is_new) else { return true };
    let invariant = depth + steps.len() < MAX_STEPS
        && matches!(
            value.opcode(),
            Some(LLVMLoad | LLVMGetElementPtr | LLVMAddrSpaceCast)
                | Some(LLVMAdd | LLVMSub | LLVMMul | LLVMShl | LLVMLShr | LLVMAShr)
                | Some(LLVMAnd | LLVMOr | LLVMTrunc | LLVMZExt | LLVMSExt)
        )
        && value.operands().all(|operand| is_invariant(pending, operand, steps, depth + 1))
        && Access::of(step).is_none_or(|load| keeps_its_value(pending, load));
    steps.push(step);
    invariant
}

fn keeps_its_value<'ctx>(pending: &Pending<'_, 'ctx>, load: Access<'ctx>) -> bool {
    let Pending { nest, id, .. } = *pending;
    let runs = nest.any_trips(id);
    let is_promised = |inst| {
        nest.update(inst).is_some_and(|update| {
            nest.covers(id, update)
                && !Pending::new(nest, id, update).breaks_promise(load.instruction())
        })
    };
    let may_change = |&(inst, ref hazard): &(_, Hazard)| {
        let overlaps = || nest.overlap(load, inst, runs) != Overlap::No;
        let may_write = match hazard {
            Hazard::Plain { writes: true } | Hazard::MayAlias(_) => overlaps(),
            Hazard::NextChunk => {
                Value::from(inst).operands().any(|it| is_same_object(it, load.pointer()))
            }
            // Nothing is pending across any other.
            Hazard::Barrier(_) if pending.trusts(inst, hazard) => {
                may_acquire(inst) || Access::load(inst.into()).is_none() && overlaps()
            }
            _ => false,
        };
        may_write && !is_promised(inst)
    };
    Hazard::of(load.instruction()) == Some(Hazard::Plain { writes: false })
        && !nest.hazards(id).iter().any(may_change)
}

/// Whether an atomic may bring in what another thread has written elsewhere.
fn may_acquire(instruction: InstructionValue) -> bool {
    use Ordering::*;
    Access::of(instruction).is_some_and(|access| {
        Access::store(instruction).is_none()
            && !matches!(
                access.ordering(),
                LLVMAtomicOrderingNotAtomic | LLVMAtomicOrderingMonotonic
            )
    })
}
