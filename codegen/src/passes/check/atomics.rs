//! Describes to the runtime each atomic that writes.

use std::collections::HashSet;

use atomcc_pragma::Combine;
use atomcc_rules::model::Op;
use inkwell::values::InstructionValue;

use super::calls;
use super::frames::{Frames, key};
use super::interface::{NO_KEY, Promise, Touch};
use super::places::Places;
use super::promises::Promises;
use crate::ir::convert::op_of;
use crate::ir::early_exit::EarlyExit;
use crate::ir::exchange;
use crate::ir::loop_mark::Mark;
use crate::ir::pointer::roots;
use crate::llvm::{
    self, Access, AccessKind, InstructionExt, Opcode, Ordering, PointerOrigin, Shape, Value,
};

/// The operations that can be gathered. Those of one row commute.
const FAMILIES: [&[Op]; 13] = [
    &[Op::Add, Op::Sub],
    &[Op::And],
    &[Op::Or],
    &[Op::Xor],
    &[Op::Max],
    &[Op::Min],
    &[Op::UMax],
    &[Op::UMin],
    &[Op::FAdd, Op::FSub],
    &[Op::FMax],
    &[Op::FMin],
    &[Op::FMaximum],
    &[Op::FMinimum],
];

/// The kind of whatever cannot be gathered.
const OTHER_KIND: u64 = 254;

pub fn writes(access: Access) -> bool {
    access.scope().is_some() && access.kind() != AccessKind::Load
}

/// The loads that a compare-and-exchange takes its expected value from, and those that `raise` has
/// left of such a loop, to test whether an update is needed.
pub fn guesses<'ctx>(code: &[InstructionValue<'ctx>]) -> HashSet<InstructionValue<'ctx>> {
    let accesses = code.iter().copied().filter_map(Access::of);
    let exchanges = accesses.filter(|access| access.kind() == AccessKind::CompareExchange);
    let tests = code.iter().filter_map(|&instruction| first_test(instruction));
    let mut pending: Vec<_> = exchanges.map(Access::value).chain(tests).collect();
    let mut loads = HashSet::new();
    while let Some(value) = pending.pop() {
        for load in exchange::sources([value]).into_iter().filter_map(Access::load) {
            // Such loops often keep their values in volatile variables.
            if loads.insert(load.instruction()) && load.pointer().is_alloca() {
                let users = load.pointer().users().filter_map(Value::as_instruction);
                pending.extend(users.filter_map(Access::store).map(Access::value));
            }
        }
    }
    loads
}

/// The condition on which a raised minimum or maximum is made at all.
fn first_test(update: InstructionValue<'_>) -> Option<Value<'_>> {
    let exit = Access::update(update).and_then(|_| EarlyExit::of(update));
    let block = update.get_parent().filter(|_| matches!(exit, Some(EarlyExit::Tested { .. })))?;
    llvm::predecessors(block).find_map(|before| llvm::tested_value(before.get_terminator()?))
}

/// The promise under which an update can be pending.
pub fn pending_under(access: Access, promises: &Promises) -> Option<Combine> {
    let combine = promises.combine(access.instruction())?;
    let is_relaxed = access.ordering() == Ordering::LLVMAtomicOrderingMonotonic;
    let is_free = Value::from(access.instruction()).is_unused() && !access.is_volatile();
    (is_free && (is_relaxed || combine.is_reduction())).then_some(combine)
}

pub fn instrument<'ctx>(
    access: Access<'ctx>,
    promises: &Promises,
    frames: &Frames<'ctx>,
    places: &Places<'_, 'ctx>,
) {
    let (runtime, atomic) = (places.runtime, access.instruction());
    let Some(size) = access.ty().stored_bytes(runtime.builder.module()) else { return };
    let kind = kind(access, size);
    let combine = pending_under(access, promises).filter(|_| kind.is_some());
    let marks = combine.into_iter().flat_map(|combine| Mark::bounding(combine.cover()));
    let marks = marks.filter(|&mark| frames.may_cover(atomic, mark));
    let mut keys =
        marks.filter(|&mark| !may_be_new(access, frames, mark)).map(|it| key(runtime, it));
    let keys = [(); 2].map(|()| keys.next().unwrap_or(NO_KEY));
    let promise = match combine.filter(|_| keys[0] != NO_KEY) {
        Some(Combine::Reduction(_)) => Promise::CombineReduction,
        Some(_) => Promise::CombineOn,
        None => Promise::Nothing,
    };
    let pragma = combine.and_then(|_| promises.pragma(atomic, "combine"));
    let (unit, touch) = (runtime.unit_of(atomic.function()), touch(access) as u64);
    let numbers = [unit, touch, promise as u64, keys[0], keys[1], kind.unwrap_or(OTHER_KIND), size];
    let site = runtime.site([Some(&places.text(atomic)), pragma.as_deref()], &numbers);
    match promise {
        Promise::Nothing => runtime.call("update", &[access.pointer(), site]),
        _ => runtime.call_in_thread("gather", &[access.pointer(), site]),
    };
}

/// The same for updates that commute, and never 0. `None` for one that cannot be gathered.
fn kind(access: Access, size: u64) -> Option<u64> {
    let op = op_of(Access::update(access.instruction())?);
    let family = FAMILIES.iter().position(|family| family.contains(&op))? as u64;
    let width = match access.ty().shape() {
        Shape::BFloat => 4,
        Shape::Vector(_) => return None,
        _ => [1, 2, 4, 8].iter().position(|&known| known == size)? as u64,
    };
    Some(1 + family * 5 + width)
}

fn touch(access: Access) -> Touch {
    match access.kind() {
        AccessKind::Store => Touch::Write,
        AccessKind::CompareExchange if access.value().as_integer().is_none() => Touch::Retry,
        AccessKind::Update if is_at_most_returned(access.instruction().into()) => Touch::Update,
        _ => Touch::UsedUpdate,
    }
}

/// A caller that is out of sight may well drop what is returned.
fn is_at_most_returned(result: Value) -> bool {
    let (mut pending, mut met) = (vec![result], HashSet::new());
    while let Some(value) = pending.pop() {
        for user in value.users().filter(|&user| met.insert(user)) {
            let computes = user.as_instruction().is_some_and(llvm::is_pure);
            match user.opcode() {
                Some(Opcode::LLVMRet) => {}
                Some(opcode) if computes || opcode == Opcode::LLVMPHI => pending.push(user),
                _ => return false,
            }
        }
    }
    true
}

/// Whether the object may be newer than the loop, in a way that the runtime is not told of.
fn may_be_new<'ctx>(update: Access<'ctx>, frames: &Frames<'ctx>, mark: Mark) -> bool {
    let is_new = |object: Value<'ctx>| match object.as_instruction() {
        Some(maker) => calls::may_allocate_unseen(maker) && frames.may_cover(maker, mark),
        None => matches!(object.origin(), PointerOrigin::Argument { by_value: true, .. }),
    };
    roots(update.pointer(), |_| false).into_iter().any(is_new)
}
