//! Gives a small loop a version for each of its accumulators' fast paths, in which the other paths
//! take no registers and no tests.
//!
//! - A paused version is the user's loop and a count. It runs while every accumulator is paused.
//! - Where they start with the loop, a short loop runs in one more such version, before anything is
//!   set up for the others. If its length shows at the start, it needs no count.
//! - In the array version, an update that misses leaves for the general version.
//! - The general version finishes that trip, and runs the queue. Its header picks the next version.

use std::collections::{HashMap, HashSet};

use inkwell::basic_block::BasicBlock;
use inkwell::values::{FunctionValue, InstructionValue};

use super::trips::Induction;
use super::unroll;
use crate::llvm::{
    self, Builder, Clones, Effects, InstructionExt, IntPredicate, Loop, LoopInfo, Odds, Opcode,
    Value, Variable,
};

/// The most instructions to copy. Most are the accumulators', and fold away.
const MAX_INSTRUCTIONS: usize = 800;

/// A loop that is known to make fewer updates than this would gain nothing by gathering them.
const TOO_FEW_UPDATES: usize = 1280;

/// The tests at one update. While `pause` is positive, the update may be a plain atomic, as it is
/// when they all hold.
pub struct Gate<'ctx> {
    /// The branch that the accumulator is set up before.
    pub start: InstructionValue<'ctx>,
    pub pause: Variable<'ctx>,
    /// The size of the array, or zero.
    pub bytes: Variable<'ctx>,
    pub is_paused: Value<'ctx>,
    /// Only the next instruction uses it, which is a branch.
    pub misses_array: Option<Value<'ctx>>,
}

pub fn add<'ctx>(builder: &Builder<'_, 'ctx>, function: FunctionValue<'ctx>, gates: &[Gate<'ctx>]) {
    if gates.is_empty() {
        return;
    }
    let gates_in = |body: &Loop<'ctx>| -> Vec<_> {
        gates.iter().filter(|gate| body.defines(gate.is_paused)).collect()
    };
    let nest = LoopInfo::of(function);
    let suitable = nest.loops().iter().filter(|body| is_suitable(&nest, body, &gates_in(body)));
    let test_length = |body: &Loop<'ctx>| {
        let gates = gates_in(body);
        let is_short = common_start(body, &gates).and_then(|start| {
            builder.move_before(start);
            let limit = TOO_FEW_UPDATES / busiest(&gates);
            let induction = Induction::of(builder, body).filter(Induction::has_fixed_bound)?;
            Some(induction.has_fewer_trips(builder, limit))
        });
        (body.header(), is_short)
    };
    let is_short: HashMap<_, _> = suitable.map(test_length).collect();
    if is_short.is_empty() {
        return;
    }
    demote_values(function);
    for body in LoopInfo::of(function).loops() {
        if let Some(&is_short) = is_short.get(&body.header()) {
            add_versions(builder, body, &gates_in(body), is_short);
        }
    }
}

/// With no value live between blocks, control may pass from any version to any other.
fn demote_values<'ctx>(function: FunctionValue<'ctx>) {
    llvm::run_function_passes(function, c"reg2mem");
    // That splits back edges, and leaves `!llvm.loop` on both halves. SimplifyCFG would then not
    // join them again, and the loops would be rotated a second time rather than unrolled.
    let kind = function.get_type().get_context().get_kind_id("llvm.loop");
    let continues = |&next: &BasicBlock<'ctx>, own| {
        let jump = next.get_terminator().filter(|&jump| llvm::successors(jump).len() == 1);
        jump.and_then(|jump| jump.attachment(kind)) == Some(own)
            && llvm::predecessors(next).count() == 1
    };
    for branch in function.get_basic_block_iter().filter_map(BasicBlock::get_terminator) {
        if let Some(own) = branch.attachment(kind)
            && llvm::successors(branch).iter().any(|next| continues(next, own))
        {
            branch.attach(kind, None);
        }
    }
}

/// The branch into the loop, if all its accumulators start there.
fn common_start<'ctx>(body: &Loop<'ctx>, gates: &[&Gate<'ctx>]) -> Option<InstructionValue<'ctx>> {
    let starts_here = |gate: &&Gate<'ctx>| llvm::successors(gate.start) == [body.header()];
    gates.iter().all(starts_here).then_some(gates[0].start)
}

/// How many of the gates are one accumulator's.
fn count_like<'ctx>(gates: &[&Gate<'ctx>], pause: Variable<'ctx>) -> usize {
    gates.iter().filter(|gate| gate.pause.address == pause.address).count()
}

fn busiest<'ctx>(gates: &[&Gate<'ctx>]) -> usize {
    gates.iter().map(|gate| count_like(gates, gate.pause)).max().unwrap_or(1)
}

/// No gate may be in an inner loop. A trip then passes each at most once, and no two copied loops
/// overlap.
fn is_suitable<'ctx>(nest: &LoopInfo<'ctx>, body: &Loop<'ctx>, gates: &[&Gate<'ctx>]) -> bool {
    let is_own = |gate: &&Gate<'ctx>| {
        let around = gate.is_paused.as_instruction().and_then(|test| nest.around(test));
        around.map(Loop::header) == Some(body.header())
    };
    !gates.is_empty()
        && gates.iter().all(is_own)
        && body.instructions().nth(MAX_INSTRUCTIONS).is_none()
        && body.instructions().all(may_copy)
}

fn may_copy(instruction: InstructionValue) -> bool {
    match Value::from(instruction).opcode() {
        Some(Opcode::LLVMCall | Opcode::LLVMInvoke) => {
            let Effects { convergent, returns_twice, .. } = Effects::of(instruction);
            !(convergent || returns_twice || llvm::call_has(instruction, "noduplicate"))
        }
        Some(Opcode::LLVMAlloca) => false,
        _ => llvm::is_jump(instruction) || !instruction.is_terminator(),
    }
}

fn add_versions<'ctx>(
    builder: &Builder<'_, 'ctx>,
    body: &Loop<'ctx>,
    gates: &[&Gate<'ctx>],
    is_short: Option<Value<'ctx>>,
) {
    let header = body.header();
    builder.move_to_start(header);
    let trip = builder.split(c"trip");
    builder.jump(trip);
    let blocks = [body.blocks(), &[trip]].concat();

    // Replaces a jump with a branch. Without a test, it takes the first arm while paused.
    let fork = |jump: InstructionValue<'ctx>, test: Option<_>, odds, arms| {
        builder.move_before(jump);
        builder.branch_with_odds(test.unwrap_or_else(|| stay_paused(builder, gates)), odds, arms);
        jump.erase_from_basic_block();
    };
    let jump = header.get_terminator().expect("the block is complete");
    let plain_version = || {
        let clones = Clones::of(&blocks, c".plain");
        let tests = gates.iter().flat_map(|gate| [Some(gate.is_paused), gate.misses_array]);
        for test in tests.flatten() {
            clones.instruction(test).replace_uses_with(test.ty().constant(1));
        }
        clones
    };
    let paused_version = || {
        let clones = plain_version();
        fork(clones.instruction(jump), None, Odds::Even, [clones.block(trip), header]);
        clones
    };
    match (common_start(body, gates), is_short) {
        (Some(start), Some(_)) => {
            fork(start, is_short, Odds::Even, [plain_version().block(header), header])
        }
        (Some(start), None) => redirect(start, header, paused_version().block(header)),
        (None, _) => {}
    }
    let paused = paused_version();
    unroll::mark(body, &paused);
    let array = array_version(&blocks, gates);
    array.as_ref().and_then(|clones| unroll::mark(body, clones));
    // Entering the unrolled version only to leave it at once would halve the queue's speed.
    let gathering = array.map_or(trip, |clones| {
        let choice = builder.new_block_before(trip, c"choose");
        builder.move_to_end(choice);
        let either = |one, other| builder.binary(Opcode::LLVMOr, one, other);
        let sizes = gates.iter().map(|gate| builder.get(gate.bytes));
        let bytes = sizes.reduce(either).expect("the loop has a gate");
        let has_array = builder.compare(IntPredicate::LLVMIntNE, bytes, bytes.ty().null());
        builder.branch(has_array, clones.block(header), trip);
        choice
    });
    fork(jump, None, Odds::Rarely, [paused.block(header), gathering]);
}

/// Builds the test that each pause outlasts a trip. A flush on the way starts a longer one.
fn stay_paused<'ctx>(builder: &Builder<'_, 'ctx>, gates: &[&Gate<'ctx>]) -> Value<'ctx> {
    let mut seen = HashSet::new();
    let pauses = gates.iter().map(|gate| gate.pause).filter(|pause| seen.insert(pause.address));
    let tests = pauses.map(|pause| {
        let needed = pause.ty.constant(count_like(gates, pause) as i64);
        builder.compare(IntPredicate::LLVMIntSGE, builder.get(pause), needed)
    });
    let both = |one, other| builder.binary(Opcode::LLVMAnd, one, other);
    tests.reduce(both).expect("the loop has a gate")
}

/// Clones a loop, with each miss of the array leading back to the original's code for it.
fn array_version<'ctx>(blocks: &[BasicBlock<'ctx>], gates: &[&Gate<'ctx>]) -> Option<Clones<'ctx>> {
    let branch = |gate: &&Gate<'ctx>| gate.misses_array?.as_instruction()?.get_next_instruction();
    let branches: Vec<_> = gates.iter().map(branch).collect::<Option<_>>()?;
    let clones = Clones::of(blocks, c".array");
    for branch in branches {
        let miss = llvm::successors(branch)[0];
        redirect(clones.instruction(branch), clones.block(miss), miss);
    }
    Some(clones)
}

fn redirect<'ctx>(branch: InstructionValue<'ctx>, from: BasicBlock<'ctx>, to: BasicBlock<'ctx>) {
    let index = Value::from(branch).operands().position(|operand| operand == from.into());
    Value::from(branch).set_operand(index.expect("the branch leads there"), to.into());
}
