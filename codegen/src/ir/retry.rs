//! Tells a CAS loop from a loop that merely holds a compare-exchange, by what the exchange's outcome
//! decides.

use std::collections::HashSet;

use inkwell::IntPredicate;
use inkwell::basic_block::BasicBlock;
use inkwell::values::InstructionValue;

use super::cycle::{Cycle, is_same, successors};
use super::pointer::roots;
use super::written::Exchange;
use crate::llvm::{self, Access, Call, MemIntrinsic, Opcode, Value};

const MAX_CONDITION_DEPTH: u32 = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Retry {
    No,
    /// The loop tries again with what it found in the cell.
    Updates,
    /// It tries again with the same values, or on another cell, as a lock or a search does.
    Waits,
    Doubtful(&'static str),
}

/// How far an exchange's outcome is followed.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Reach {
    Registers,
    /// Through memory and calls too.
    Memory,
    /// And into later trips.
    Trips,
}

/// All in a cycle that depends on an exchange's outcome.
struct Dependents<'a, 'ctx> {
    cycle: &'a Cycle<'ctx>,
    reach: Reach,
    values: HashSet<Value<'ctx>>,
    /// Pointers to the memory that holds such a value.
    places: Vec<Value<'ctx>>,
    /// The blocks that come after a branch on such a value.
    chosen: HashSet<BasicBlock<'ctx>>,
}

/// `cycle` is the innermost around the exchange, and `is_nested` says that another is around that.
pub fn judge<'ctx>(exchange: &Exchange<'ctx>, cycle: &Cycle<'ctx>, is_nested: bool) -> Retry {
    let keeps_cell = exchange.address.is_none_or(|address| cycle.is_invariant(address));
    let retried =
        || if keeps_cell && rereads(exchange, cycle) { Retry::Updates } else { Retry::Waits };
    let mut gives_up = false;
    for reach in [Reach::Registers, Reach::Memory, Reach::Trips] {
        for branch in Dependents::of(exchange, cycle, reach).branches() {
            let ways = llvm::successors(branch);
            let is_exit = ways.iter().any(|&to| !cycle.has(to));
            match reach {
                _ if is_exit && on_failure(exchange, branch).is_some_and(|to| !cycle.has(to)) => {
                    gives_up = true;
                }
                Reach::Registers if is_exit => return retried(),
                _ if keeps_cell && (is_exit || only_some_can_leave(cycle, &ways)) => {
                    return retried();
                }
                Reach::Memory if is_exit => {
                    return Retry::Doubtful(
                        "its outcome may end the loop, by way of memory or a call",
                    );
                }
                _ => {}
            }
        }
    }
    match gives_up && is_nested {
        true => {
            Retry::Doubtful("its failure ends one loop, and the loop around that may try again")
        }
        false => Retry::No,
    }
}

/// Whether the cycle is certain to try the exchange again.
pub fn is_retried<'ctx>(exchange: InstructionValue<'ctx>, cycle: &Cycle<'ctx>) -> bool {
    let retry = Exchange::of(exchange).map(|exchange| judge(&exchange, cycle, false));
    matches!(retry, Some(Retry::Updates | Retry::Waits))
}

fn only_some_can_leave<'ctx>(cycle: &Cycle<'ctx>, ways: &[BasicBlock<'ctx>]) -> bool {
    let can_leave = |to: &BasicBlock<'ctx>| {
        !cycle.entries.contains(to)
            && cycle.rest_of_trip(*to).iter().any(|&block| !cycle.has(block))
    };
    ways.iter().any(can_leave) && !ways.iter().all(can_leave)
}

/// Where a branch is certain to go when the exchange fails.
fn on_failure<'ctx>(
    exchange: &Exchange<'ctx>,
    branch: InstructionValue<'ctx>,
) -> Option<BasicBlock<'ctx>> {
    let is_plain = Access::of(exchange.instruction).is_some() && llvm::version::is_branch(branch);
    let holds = holds_on_failure(
        exchange,
        llvm::tested_value(branch).filter(|_| is_plain)?,
        MAX_CONDITION_DEPTH,
    )?;
    Some(llvm::successors(branch)[usize::from(!holds)])
}

fn holds_on_failure<'ctx>(
    exchange: &Exchange<'ctx>,
    condition: Value<'ctx>,
    depth: u32,
) -> Option<bool> {
    if let Some(constant) = condition.as_integer() {
        return Some(constant != 0);
    }
    let is_result = |part: Value<'ctx>| {
        part.opcode() == Some(Opcode::LLVMExtractValue)
            && part.operands().eq([exchange.instruction.into()])
    };
    let operands: Vec<_> = condition.operands().collect();
    let holds = |index: usize| holds_on_failure(exchange, operands[index], depth.checked_sub(1)?);
    let either_is = |known| (holds(0) == Some(known) || holds(1) == Some(known)).then_some(known);
    match condition.opcode()? {
        _ if is_result(condition) => Some(false),
        Opcode::LLVMICmp
            if operands.iter().any(|&one| is_result(one))
                && operands.contains(&exchange.inputs[0]) =>
        {
            match condition.as_instruction()?.get_icmp_predicate()? {
                IntPredicate::EQ => Some(false),
                IntPredicate::NE => Some(true),
                _ => None,
            }
        }
        Opcode::LLVMAnd => either_is(false),
        Opcode::LLVMOr => either_is(true),
        Opcode::LLVMXor => Some(holds(0)? != holds(1)?),
        Opcode::LLVMSelect => match holds(0) {
            Some(first) => holds(if first { 1 } else { 2 }),
            None => holds(1).filter(|&one| holds(2) == Some(one)),
        },
        _ => None,
    }
}

/// Whether what the exchange expects comes from the cell: from its own result, or from a load.
pub fn rereads<'ctx>(exchange: &Exchange<'ctx>, cycle: &Cycle<'ctx>) -> bool {
    let dependents = Dependents::of(exchange, cycle, Reach::Trips);
    let is_cell = |value| exchange.address.is_some_and(|address| is_same(address, value));
    let stores: Vec<_> = cycle.instructions().filter_map(Access::store).collect();
    let stored_in = |pointer| stores.iter().filter(move |store| overlap(store.pointer(), pointer));
    let (mut pending, mut met) = (Vec::new(), HashSet::new());
    for &input in &exchange.inputs {
        // The library writes what it found over what was expected, unless the loop resets that.
        if is_local(input) && stored_in(input).all(|store| store.value().as_integer().is_none()) {
            return true;
        }
        pending.push(input);
    }
    while let Some(value) = pending.pop() {
        if !cycle.defines(value) || !met.insert(value) {
            continue;
        }
        if dependents.values.contains(&value) || value.operands().any(is_cell) {
            return true;
        }
        pending.extend(value.operands());
        let read = Access::load(value).into_iter().flat_map(|load| stored_in(load.pointer()));
        pending.extend(read.map(|store| store.value()));
    }
    false
}

impl<'a, 'ctx> Dependents<'a, 'ctx> {
    fn of(exchange: &Exchange<'ctx>, cycle: &'a Cycle<'ctx>, reach: Reach) -> Self {
        let (values, chosen) = (HashSet::from([exchange.instruction.into()]), HashSet::new());
        let places = exchange.inputs.iter().copied().filter(|&input| is_local(input)).collect();
        let mut this = Self { cycle, reach, values, places, chosen };
        // A loop may ignore the result, and read the cell again.
        this.places.extend(exchange.address.filter(|&address| cycle.is_invariant(address)));
        while cycle.instructions().filter(|&instruction| this.add(instruction)).count() > 0 {}
        this
    }

    fn branches(&self) -> Vec<InstructionValue<'ctx>> {
        let ends = self.cycle.blocks.iter().filter_map(|block| block.get_terminator());
        ends.filter(|&end| llvm::is_jump(end) && self.values.contains(&end.into())).collect()
    }

    /// Returns whether the instruction is newly found to depend on the outcome.
    fn add(&mut self, instruction: InstructionValue<'ctx>) -> bool {
        let value = Value::from(instruction);
        if self.values.contains(&value) || !self.depends(instruction) {
            return false;
        }
        self.values.insert(value);
        if let Some(store) = Access::store(instruction) {
            self.places.push(store.pointer());
        } else if let Some(call) = Call::of(instruction) {
            self.places.extend(call.arguments().into_iter().filter(|&argument| is_local(argument)));
        } else if let Some(block) = instruction.get_parent().filter(|&block| {
            llvm::is_jump(instruction)
                && successors(block).into_iter().filter(|&to| self.cycle.has(to)).count() > 1
        }) {
            self.chosen.extend(self.cycle.rest_of_trip(block));
            self.chosen.extend(successors(block));
        }
        true
    }

    fn depends(&self, instruction: InstructionValue<'ctx>) -> bool {
        let value = Value::from(instruction);
        let is_held = |pointer| self.places.iter().any(|&place| overlap(place, pointer));
        let has_dependent = value.operands().any(|operand| self.values.contains(&operand));
        // `&&`, and a flag that is set under an `if`, pass a branch's outcome on as constants.
        let sets_flag = instruction.get_parent().is_some_and(|block| self.chosen.contains(&block))
            && value.operands().any(|operand| operand.as_integer().is_some());
        match value.opcode() {
            _ if self.cycle.carries(value) => {
                self.reach == Reach::Trips && (has_dependent || sets_flag)
            }
            Some(Opcode::LLVMPHI) => has_dependent || sets_flag,
            Some(Opcode::LLVMStore) => self.reach >= Reach::Memory && (has_dependent || sets_flag),
            Some(Opcode::LLVMLoad) => {
                self.reach >= Reach::Memory && (has_dependent || value.operands().any(is_held))
            }
            _ if llvm::calls_any(instruction, &["llvm.lifetime."]) => false,
            _ if llvm::is_call(instruction)
                && (MemIntrinsic::of(instruction).is_some() || !llvm::is_pure(instruction)) =>
            {
                self.reach >= Reach::Memory && (has_dependent || value.operands().any(is_held))
            }
            _ => has_dependent,
        }
    }
}

fn is_local(value: Value) -> bool {
    value.ty().address_space().is_some()
        && roots(value, |_| false).iter().any(|root| root.is_alloca())
}

/// Whether two pointers are into one local variable, or else are the same.
fn overlap<'ctx>(one: Value<'ctx>, other: Value<'ctx>) -> bool {
    let others = roots(other, |_| false);
    is_same(one, other)
        || roots(one, |_| false).iter().any(|root| root.is_alloca() && others.contains(root))
}
