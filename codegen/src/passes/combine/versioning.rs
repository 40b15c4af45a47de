//! Gives a small loop a second version, which runs while its table is shut.
//!
//! The more instructions lie between two atomics, the fewer cache misses the processor overlaps. The
//! second version has the table's tests decided, so it folds to the user's loop and a count.
//! A trip may run in either: each version's header hands its phis to the other's.
//!
//! Where the table starts with the loop, one more such version runs first. Its count is known, and a
//! short loop ends in it before anything is set up for the others.

use std::collections::HashSet;

use atomcc_rules::model::AccumulatorKind;
use inkwell::basic_block::BasicBlock;
use inkwell::values::{FunctionValue, InstructionValue};

use super::accumulator::Group;
use super::table::Gate;
use crate::llvm::{self, Builder, Clones, InstructionExt, Loop, LoopInfo, Odds, Opcode, Value};

/// The most instructions to copy. Most are the table's, and fold away.
const MAX_INSTRUCTIONS: usize = 600;

pub fn add<'ctx>(
    builder: &Builder<'_, 'ctx>,
    function: FunctionValue<'ctx>,
    groups: &[Group<'_, 'ctx>],
    gates: &[Gate<'ctx>],
) {
    if gates.is_empty() {
        return;
    }
    // Only the phis of its exits then use a loop's values.
    llvm::run_function_passes(function, c"lcssa");
    let nest = LoopInfo::of(function);
    for body in nest.loops() {
        let gates: Vec<_> = gates.iter().filter(|gate| body.defines(gate.is_shut)).collect();
        // No gate may be in an inner loop. A trip then passes each at most once, and no two copied
        // loops overlap.
        let is_own = |gate: &&Gate<'ctx>| {
            let around = gate.is_shut.as_instruction().and_then(|test| nest.around(test));
            gate.shares_table(gates[0]) && around.map(Loop::header) == Some(body.header())
        };
        if !gates.is_empty()
            && gates.iter().all(is_own)
            && body.instructions().nth(MAX_INSTRUCTIONS).is_none()
            && body.instructions().all(may_copy)
        {
            let tables = groups.iter().filter(|group| group.kind == AccumulatorKind::Table);
            let mut starts = tables.map(|group| group.start);
            let start = starts.find(|&branch| llvm::successors(branch) == [body.header()]);
            add_versions(builder, body, &gates, start);
        }
    }
}

/// Some calls must stay unique, and next to any that does real work a test costs nothing.
fn may_copy(instruction: InstructionValue) -> bool {
    match Value::from(instruction).opcode() {
        Some(Opcode::LLVMCall) => llvm::is_pure(instruction),
        _ => llvm::is_jump(instruction) || !instruction.is_terminator(),
    }
}

fn add_versions<'ctx>(
    builder: &Builder<'_, 'ctx>,
    body: &Loop<'ctx>,
    gates: &[&Gate<'ctx>],
    start: Option<InstructionValue<'ctx>>,
) {
    let header = body.header();
    builder.move_before(llvm::first_non_phi(header));
    let stays_shut = gates[0].stays_shut(builder, gates.len());
    let trip = builder.split(c"trip");
    builder.jump(trip);

    let blocks = [body.blocks(), &[trip]].concat();
    let version = || version_while_shut(builder, &blocks, gates);
    let fork = |from: BasicBlock<'ctx>, test, odds, arms| {
        let jump = from.get_terminator().expect("the block is complete");
        builder.move_before(jump);
        builder.branch_with_odds(test, odds, arms);
        jump.erase_from_basic_block();
    };
    let later = version();

    if let Some(start) = start {
        let early = version();
        builder.move_before(start);
        let (before, preheader) = (builder.block(), builder.split(c"preheader"));
        builder.jump(early.block(header));
        for phi in llvm::phis(header) {
            for (index, (value, from)) in llvm::phi_inputs(phi).into_iter().enumerate() {
                if from == preheader {
                    builder.add_incoming(early.value(phi), value, before);
                    phi.set_operand(index, early.value(phi));
                }
            }
        }
        fork(
            early.block(header),
            early.value(stays_shut),
            Odds::Even,
            [early.block(trip), preheader],
        );
    }

    for phi in llvm::phis(header) {
        builder.add_incoming(later.value(phi), phi, header);
        builder.add_incoming(phi, later.value(phi), later.block(header));
    }
    // An open table tests this on every trip, and should fall through.
    fork(header, stays_shut, Odds::Rarely, [later.block(header), trip]);
    fork(later.block(header), later.value(stays_shut), Odds::Even, [later.block(trip), header]);
}

/// Clones a loop with the table's tests decided. It leaves by the same exits, and has no way in yet.
fn version_while_shut<'ctx>(
    builder: &Builder<'_, 'ctx>,
    blocks: &[BasicBlock<'ctx>],
    gates: &[&Gate<'ctx>],
) -> Clones<'ctx> {
    let clones = Clones::of(blocks, c".shut");
    for (test, answer) in gates.iter().flat_map(|gate| gate.while_shut()) {
        clones.instruction(test).replace_uses_with(answer);
    }
    let mut exits = HashSet::new();
    let successors =
        blocks.iter().filter_map(|block| block.get_terminator()).flat_map(llvm::successors);
    for phi in
        successors.filter(|next| !blocks.contains(next) && exits.insert(*next)).flat_map(llvm::phis)
    {
        for (value, from) in
            llvm::phi_inputs(phi).into_iter().filter(|(_, from)| blocks.contains(from))
        {
            builder.add_incoming(phi, clones.value(value), clones.block(from));
        }
    }
    clones
}
