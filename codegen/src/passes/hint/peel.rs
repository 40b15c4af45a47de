//! Aligns x86's streaming loops before they are vectorised, by running a few iterations first.
//!
//! The prologue runs an iteration only if it is not the loop's last, so it always ends in the
//! loop, and nothing after the loop changes.

use atomcc_rules::rules::HintAction;
use inkwell::basic_block::BasicBlock;
use inkwell::module::Module;
use inkwell::values::InstructionValue;

use super::stream::is_aligned;
use crate::ir::events::Listener;
use crate::ir::hint_carriers::HintCarriers;
use crate::ir::hint_node;
use crate::ir::reader::{Machine, Reader};
use crate::llvm::Opcode::*;
use crate::llvm::{
    self, Access, AccessKind, Builder, Clones, Effects, InstructionExt, IntPredicate, Value,
    version,
};

/// The most instructions that a loop may have to be copied.
const MAX_INSTRUCTIONS: usize = 200;

/// A loop of one block, with a store that will stream.
struct StreamingLoop<'ctx> {
    block: BasicBlock<'ctx>,
    entry: BasicBlock<'ctx>,
    phis: Vec<Value<'ctx>>,
    /// What lies between the phis and the branch.
    body: Vec<InstructionValue<'ctx>>,
    /// The part of the body that computes the store's address and the branch's condition.
    lookahead: Vec<InstructionValue<'ctx>>,
    store: Access<'ctx>,
    branch: InstructionValue<'ctx>,
    condition: Value<'ctx>,
    repeats_if_true: bool,
}

/// Returns whether the module may have hints.
pub fn align_loops<'ctx>(
    module: &Module<'ctx>,
    machine: &Machine,
    events: &dyn Listener<'ctx>,
) -> bool {
    if hint_node::registered_kind(module).is_none() {
        return false;
    }
    let (carriers, builder) = (HintCarriers::new(module.get_context()), Builder::new(module));
    let mut reader = Reader::new(module, machine);
    for function in module.get_functions() {
        let Some(environment) = reader.environment(function) else { continue };
        let Some(alignment) = environment.processor.arch.target().streaming_alignment() else {
            continue;
        };
        if environment.heat().is_some() || environment.has("optnone") {
            continue;
        }
        events.enter(function);
        let rules = environment.processor.arch.rules().hints;
        let streaming = || rules.iter().filter(|rule| rule.action == HintAction::Streaming);
        let is_streaming = |hint| streaming().any(|rule| rule.is_for(&hint));
        let streams = |access: &Access| {
            let bytes = access.ty().bits(module) / 8;
            let can_align = bytes < alignment.into() && u64::from(access.alignment()) == bytes;
            let pairs = || carriers.read(access.instruction()).hints.into_iter();
            access.kind() == AccessKind::Store
                && can_align
                && pairs().flat_map(|(_, pair)| pair.hint()).any(is_streaming)
        };
        for block in function.get_basic_blocks() {
            StreamingLoop::of(block, streams)
                .into_iter()
                .for_each(|found| found.peel(&builder, &carriers, alignment));
        }
    }
    true
}

impl<'ctx> StreamingLoop<'ctx> {
    fn of(block: BasicBlock<'ctx>, streams: impl Fn(&Access<'ctx>) -> bool) -> Option<Self> {
        let branch = block.get_terminator().filter(|&last| version::is_branch(last))?;
        let [taken, other] = llvm::successors(branch)[..] else { return None };
        if (taken == block) == (other == block) {
            return None;
        }
        let phis: Vec<_> = llvm::phis(block).collect();
        let body: Vec<_> = llvm::block_instructions(block)
            .skip(phis.len())
            .filter(|&inst| inst != branch)
            .collect();
        let store = body.iter().copied().flat_map(Access::of).find(streams)?;
        let predecessors = llvm::phi_inputs(*phis.first()?).into_iter().map(|(_, from)| from);
        let [entry] = Vec::from_iter(predecessors.filter(|&from| from != block))[..] else {
            return None;
        };
        let is_entered_by_branch = version::is_branch(entry.get_terminator()?);
        if !is_entered_by_branch
            || body.len() > MAX_INSTRUCTIONS
            || !body.iter().copied().all(can_copy)
        {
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
        (!lookahead.iter().any(|&inst| Effects::of(inst).touches_memory())).then_some(Self {
            block,
            entry,
            phis,
            body,
            lookahead,
            store,
            branch,
            condition,
            repeats_if_true,
        })
    }

    fn peel(&self, builder: &Builder<'_, 'ctx>, carriers: &HintCarriers<'ctx>, alignment: u32) {
        let start = llvm::split_edges(&[self.entry], self.block, c".peel");
        builder.move_to_start(start);
        let done = builder.split(c"peel.done");
        // The clone loops to itself. Its lookahead stays in `test`, and the rest moves behind that.
        let clones = Clones::of(&[self.block], c".peel.test");
        let (test, branch) = (clones.block(self.block), clones.instruction(self.branch));
        test.move_before(done).expect("both are in the function");
        builder.jump(test);
        builder.move_before(branch);
        let step = builder.split(c"peel.step");
        for &original in &self.body {
            // So few stores are not worth streaming.
            carriers.detach(clones.instruction(original));
            if !self.lookahead.contains(&original) {
                llvm::move_instruction(clones.instruction(original), branch);
            }
        }
        for &phi in &self.phis {
            let inputs = llvm::phi_inputs(phi);
            let index = inputs
                .iter()
                .position(|input| input.1 == done)
                .expect("the prologue leads to the loop");
            builder.add_incoming(clones.value(phi), inputs[index].0, start);
            phi.set_operand(index, clones.value(phi));
        }

        // An address that does not advance by the store's size may never be aligned.
        let counter = builder.integer_type(32);
        let most = counter.constant((alignment / self.store.alignment() - 1).into());
        builder.move_to_end(test);
        llvm::block_instructions(test)
            .nth(self.phis.len())
            .inspect(|&next| builder.move_before(next));
        let count = builder.phi(counter, &[(counter.constant(0), start)]);
        builder.move_before(branch);
        builder.add_incoming(count, builder.binary(LLVMAdd, count, counter.constant(1)), step);
        builder.jump(test);
        branch.erase_from_basic_block();

        builder.move_to_end(test);
        let aligned = is_aligned(builder, clones.value(self.store.pointer()), alignment);
        let ends = self.condition.ty().constant((!self.repeats_if_true).into());
        let is_last = builder.compare(IntPredicate::LLVMIntEQ, clones.value(self.condition), ends);
        let is_enough = builder.compare(IntPredicate::LLVMIntUGE, count, most);
        let stops = builder.binary(LLVMOr, builder.binary(LLVMOr, aligned, is_last), is_enough);
        builder.branch(stops, done, step);
    }
}

/// Whether a copy means the same, and the instructions after it are sure to run.
fn can_copy(instruction: InstructionValue) -> bool {
    if let Some(access) = Access::of(instruction) {
        return !access.is_volatile() && access.scope().is_none();
    }
    let is_pure_call = || {
        instruction.callee().is_some_and(|name| name.starts_with("llvm."))
            && llvm::call_has(instruction, "speculatable")
    };
    !Effects::of(instruction).touches_memory() && (!llvm::is_call(instruction) || is_pure_call())
}
