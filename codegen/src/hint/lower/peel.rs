//! Aligns x86's streaming loops before they are vectorised, by running a few iterations first.
//!
//! The prologue runs an iteration only if it is not the loop's last, so it always ends in the
//! loop, and nothing after the loop changes.

use std::collections::HashMap;
use std::iter;

use inkwell::basic_block::BasicBlock;
use inkwell::module::Module;
use inkwell::values::InstructionValue;

use super::stream::{ALIGNMENT, is_aligned};
use crate::hint::cargo::Hold;
use crate::hint::rules::Action;
use crate::llvm::Opcode::*;
use crate::llvm::{self, Access, AccessKind, Builder, InstructionExt, IntPredicate, Value};
use crate::read::{Machine, Reader};

/// The most instructions that a loop may have to be copied.
const LARGEST: usize = 200;

/// A loop of one block, with a store that will stream.
struct Loop<'ctx> {
    block: BasicBlock<'ctx>,
    entry: BasicBlock<'ctx>,
    phis: Vec<InstructionValue<'ctx>>,
    /// What lies between the phis and the branch.
    body: Vec<InstructionValue<'ctx>>,
    /// The part of the body that computes the store's address and the branch's condition.
    lookahead: Vec<InstructionValue<'ctx>>,
    store: Access<'ctx>,
    condition: Value<'ctx>,
    repeats_if_true: bool,
}

pub fn align_loops(module: &Module, machine: &Machine) {
    let (hold, builder) = (Hold::new(module.get_context()), Builder::new(module));
    let mut reader = Reader::new(module, machine);
    for function in module.get_functions() {
        let Some(environment) = reader.environment(function) else { continue };
        if environment.heat().is_some() || environment.has("optnone") {
            continue;
        }
        let rules = environment.processor.arch.rules().hints;
        let streams = |access: &Access| {
            let bytes = access.ty().bits(module) / 8;
            let can_align = bytes < ALIGNMENT.into() && u64::from(access.alignment()) == bytes;
            let hints =
                || hold.peek(access.instruction()).hints.into_iter().flat_map(|it| it.1.hint());
            access.kind() == AccessKind::Store
                && can_align
                && hints().any(|it| {
                    rules.iter().any(|rule| rule.action == Action::Streaming && rule.is_for(&it))
                })
        };
        for block in function.get_basic_blocks() {
            Loop::of(block, streams).into_iter().for_each(|it| it.peel(&builder, &hold));
        }
    }
}

impl<'ctx> Loop<'ctx> {
    fn of(block: BasicBlock<'ctx>, streams: impl Fn(&Access<'ctx>) -> bool) -> Option<Self> {
        let branch =
            block.get_terminator().filter(|&it| Value::from(it).opcode() == Some(LLVMBr))?;
        let [taken, other] = llvm::successors(branch)[..] else { return None };
        if (taken == block) == (other == block) {
            return None;
        }
        let all = iter::successors(block.get_first_instruction(), |it| it.get_next_instruction());
        let (phis, body): (Vec<_>, Vec<_>) = all
            .filter(|&it| it != branch)
            .partition(|&it| Value::from(it).opcode() == Some(LLVMPHI));
        let store = body.iter().flat_map(|&it| Access::of(it)).find(streams)?;
        let [entry] = llvm::incoming(*phis.first()?)
            .into_iter()
            .map(|it| it.1)
            .filter(|&it| it != block)
            .collect::<Vec<_>>()[..]
        else {
            return None;
        };
        let is_entered_by_branch = Value::from(entry.get_terminator()?).opcode() == Some(LLVMBr);
        if !is_entered_by_branch || body.len() > LARGEST || !body.iter().all(|&it| can_copy(it)) {
            return None;
        }

        let condition = Value::from(branch).operands().next()?;
        let (mut needed, mut lookahead) = (vec![condition, store.pointer()], Vec::new());
        for &instruction in body.iter().rev() {
            if needed.contains(&instruction.into()) {
                needed.extend(Value::from(instruction).operands());
                lookahead.insert(0, instruction);
            }
        }
        let repeats_if_true = taken == block;
        (!lookahead.iter().any(|&it| llvm::touches_memory(it))).then_some(Self {
            block,
            entry,
            phis,
            body,
            lookahead,
            store,
            condition,
            repeats_if_true,
        })
    }

    fn peel(&self, builder: &Builder<'_, 'ctx>, hold: &Hold<'ctx>) {
        let start = llvm::split_edges(&[self.entry], self.block, c".peel");
        builder.move_to_start(start);
        let done = builder.split(c"peel.done");
        let test = builder.new_block_before(done, c"peel.test");
        let step = builder.new_block_before(done, c"peel.step");
        builder.jump(test);

        builder.move_to_end(test);
        let from = |phi, block| {
            let found = llvm::incoming(phi).into_iter().find(|it| it.1 == block);
            found.expect("a phi has a value for each predecessor").0
        };
        let mut copies = HashMap::new();
        for &phi in &self.phis {
            let first = from(phi, done);
            copies.insert(Value::from(phi), builder.phi(first.ty(), &[(first, start)]));
        }
        // An address that does not advance by the store's size may never be aligned.
        let counter = builder.integer_type(32);
        let count = builder.phi(counter, &[(counter.constant(0), start)]);
        let most = counter.constant((ALIGNMENT / self.store.alignment() - 1).into());

        let copy = |instruction: InstructionValue<'ctx>, copies: &mut HashMap<_, _>| {
            let copy = builder.duplicate(instruction);
            for (index, operand) in (0..).zip(Value::from(instruction).operands()) {
                copies.get(&operand).into_iter().for_each(|&it| llvm::set_operand(copy, index, it));
            }
            // So few stores are not worth streaming.
            hold.take(copy);
            copies.insert(instruction.into(), copy.into());
        };
        let now = |value, copies: &HashMap<_, _>| copies.get(&value).copied().unwrap_or(value);
        self.lookahead.iter().for_each(|&it| copy(it, &mut copies));
        let aligned = is_aligned(builder, now(self.store.pointer(), &copies));
        let ends = self.condition.ty().constant((!self.repeats_if_true).into());
        let is_last = builder.compare(IntPredicate::LLVMIntEQ, now(self.condition, &copies), ends);
        let is_enough = builder.compare(IntPredicate::LLVMIntUGE, count, most);
        let stops = builder.binary(LLVMOr, builder.binary(LLVMOr, aligned, is_last), is_enough);
        builder.branch(stops, done, step);

        builder.move_to_end(step);
        let rest = self.body.iter().filter(|it| !self.lookahead.contains(it));
        rest.for_each(|&it| copy(it, &mut copies));
        builder.add_incoming(count, builder.binary(LLVMAdd, count, counter.constant(1)), step);
        builder.jump(test);
        for &phi in &self.phis {
            let peeled = copies[&phi.into()];
            builder.add_incoming(peeled, now(from(phi, self.block), &copies), step);
            let index = llvm::incoming(phi).iter().position(|it| it.1 == done);
            llvm::set_operand(phi, index.expect("the prologue leads to the loop") as u32, peeled);
        }
    }
}

/// Whether a copy means the same, and the instructions after it are sure to run.
fn can_copy(instruction: InstructionValue) -> bool {
    if let Some(access) = Access::of(instruction) {
        return !access.is_volatile() && access.scope().is_none();
    }
    let is_pure_call = || {
        instruction.callee().is_some_and(|it| it.starts_with("llvm."))
            && llvm::call_has(instruction, "speculatable")
    };
    !llvm::touches_memory(instruction) && (!llvm::is_call(instruction) || is_pure_call())
}
