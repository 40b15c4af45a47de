//! Gives a small loop a second version, which runs while its table is shut.
//!
//! Each instruction beside an atomic leaves room for fewer cache misses at a time. The second
//! version is the first with the table's tests decided, so it folds to the user's loop and a count.
//! A trip may run in either: each version's header hands its phis to the other's.
//!
//! Where the table starts with the loop, one more such version runs first. Its count is known, and a
//! short loop ends in it before anything is set up for the others.

use std::collections::HashMap;

use inkwell::basic_block::BasicBlock;
use inkwell::values::{FunctionValue, InstructionValue};

use super::decision::Form;
use super::plan::Group;
use super::table::Gate;
use crate::llvm::{self, Builder, LoopNest, NaturalLoop, Odds, Opcode, Value};

/// The most instructions to copy. Most are the table's, and fold away.
const MOST_INSTRUCTIONS: usize = 600;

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
    let nest = LoopNest::of(function);
    for body in nest.loops() {
        let gates: Vec<_> = gates.iter().filter(|it| body.defines(it.is_shut)).collect();
        // So a trip passes each gate at most once, and no two copied loops overlap.
        let is_own = |gate: &&Gate<'ctx>| {
            let around = gate.is_shut.as_instruction().and_then(|it| nest.around(it));
            gate.shares_table(gates[0]) && around.is_some_and(|it| it.header() == body.header())
        };
        if !gates.is_empty()
            && gates.iter().all(is_own)
            && body.instructions().nth(MOST_INSTRUCTIONS).is_none()
            && body.instructions().all(may_copy)
        {
            let mut starts = groups.iter().filter(|it| it.form == Form::Table).map(|it| it.start);
            let start = starts.find(|&it| llvm::destinations(it) == [body.header()]);
            add_versions(builder, body, &gates, start);
        }
    }
}

/// Some calls must stay unique, and beside any that does real work a test costs nothing.
fn may_copy(instruction: InstructionValue) -> bool {
    match Value::from(instruction).opcode() {
        Some(Opcode::LLVMCall) => llvm::is_pure(instruction),
        Some(Opcode::LLVMBr | Opcode::LLVMSwitch) => true,
        _ => !instruction.is_terminator(),
    }
}

fn add_versions<'ctx>(
    builder: &Builder<'_, 'ctx>,
    body: &NaturalLoop<'ctx>,
    gates: &[&Gate<'ctx>],
    start: Option<InstructionValue<'ctx>>,
) {
    let header = body.header();
    let first = llvm::block_instructions(header).find(|&it| !is_phi(it));
    builder.move_before(first.expect("the block has a terminator"));
    let stays_shut = gates[0].stays_shut(builder, gates.len());
    let trip = builder.split(c"trip");
    builder.jump(trip);

    let blocks = [body.blocks(), &[trip]].concat();
    let twin = || Twin::build(builder, &blocks, gates.iter().flat_map(|it| it.while_shut()));
    let fork = |from: BasicBlock<'ctx>, test, odds, arms| {
        let jump = from.get_terminator().expect("the block is complete");
        builder.move_before(jump);
        builder.branch_with_odds(test, odds, arms);
        jump.erase_from_basic_block();
    };
    let later = twin();

    if let Some(start) = start {
        let early = twin();
        builder.move_before(start);
        let (before, door) = (builder.block(), builder.split(c"door"));
        builder.jump(early.blocks[&header]);
        for phi in phis(header) {
            for (index, (value, from)) in llvm::phi_inputs(phi).into_iter().enumerate() {
                if from == door {
                    builder.add_incoming(early.of(phi), value, before);
                    phi.replace_operand(index, early.of(phi));
                }
            }
        }
        fork(early.blocks[&header], early.of(stays_shut), Odds::Even, [early.blocks[&trip], door]);
    }

    for phi in phis(header) {
        builder.add_incoming(later.of(phi), phi, header);
        builder.add_incoming(phi, later.of(phi), later.blocks[&header]);
    }
    // An open table tests this on every trip, and should fall through.
    fork(header, stays_shut, Odds::Rarely, [later.blocks[&header], trip]);
    fork(later.blocks[&header], later.of(stays_shut), Odds::Even, [later.blocks[&trip], header]);
}

/// A copy of some blocks, which leaves by the same exits and as yet has no way in.
struct Twin<'ctx> {
    blocks: HashMap<BasicBlock<'ctx>, BasicBlock<'ctx>>,
    values: HashMap<Value<'ctx>, Value<'ctx>>,
}

impl<'ctx> Twin<'ctx> {
    /// The copy uses the second of each pair in `decided` in place of the first.
    fn build(
        builder: &Builder<'_, 'ctx>,
        blocks: &[BasicBlock<'ctx>],
        decided: impl Iterator<Item = (Value<'ctx>, Value<'ctx>)>,
    ) -> Self {
        let mut twin = Self { blocks: HashMap::new(), values: HashMap::new() };
        let (mut copies, mut joins) = (Vec::new(), blocks.to_vec());
        for &block in blocks {
            let new_block = builder.new_block_before(blocks[0], c"shut");
            twin.blocks.insert(block, new_block);
            twin.values.insert(block.into(), new_block.into());
            builder.move_to_end(new_block);
            for instruction in llvm::block_instructions(block) {
                let value = Value::from(instruction);
                if is_phi(instruction) {
                    twin.values.insert(value, builder.phi(value.ty(), &[]));
                    continue;
                }
                let copy = builder.copy(instruction, &value.operands().collect::<Vec<_>>());
                twin.values.insert(value, copy.into());
                copies.push(copy);
                for next in llvm::destinations(instruction) {
                    if !joins.contains(&next) {
                        joins.push(next);
                    }
                }
            }
        }
        twin.values.extend(decided);
        for copy in copies {
            for (index, operand) in (0..).zip(Value::from(copy).operands()) {
                llvm::set_operand(copy, index, twin.of(operand));
            }
        }
        for phi in joins.into_iter().flat_map(phis) {
            for (value, from) in llvm::phi_inputs(phi) {
                if let Some(&from) = twin.blocks.get(&from) {
                    builder.add_incoming(twin.of(phi), twin.of(value), from);
                }
            }
        }
        twin
    }

    /// What is outside the blocks stands for itself.
    fn of(&self, value: Value<'ctx>) -> Value<'ctx> {
        *self.values.get(&value).unwrap_or(&value)
    }
}

fn phis(block: BasicBlock<'_>) -> impl Iterator<Item = Value<'_>> {
    llvm::block_instructions(block).take_while(|&it| is_phi(it)).map(Value::from)
}

fn is_phi(instruction: InstructionValue) -> bool {
    Value::from(instruction).opcode() == Some(Opcode::LLVMPHI)
}
