//! Orders x86's streaming stores before whatever could show their data to another thread.

use std::collections::{HashMap, HashSet};
use std::iter;

use inkwell::basic_block::BasicBlock;
use inkwell::values::{FunctionValue, InstructionValue};

use super::copy::Transfer;
use crate::llvm::{self, Access, AccessKind, Builder, Effects, Opcode, Value};

/// Puts an `sfence` on every path from one of the stores to something that may publish: as early
/// as no more streaming lies ahead, so that it stays out of later loops.
pub fn after_streams<'ctx>(
    builder: &Builder<'_, 'ctx>,
    function: FunctionValue<'ctx>,
    stores: &[InstructionValue<'ctx>],
) {
    if stores.is_empty() {
        return;
    }
    let streams: HashSet<_> = stores.iter().copied().collect();
    let next_event = |from: Option<InstructionValue<'ctx>>| {
        let mut rest = iter::successors(from, |inst| inst.get_next_instruction());
        rest.find(|&inst| streams.contains(&inst) || may_publish(inst))
    };
    let streaming_ahead = streaming_ahead(function, |block| {
        next_event(block.get_first_instruction()).map(|inst| streams.contains(&inst))
    });

    let (mut places, mut edges) = (Vec::new(), HashMap::<_, Vec<_>>::new());
    let mut pending: Vec<_> = stores.iter().flat_map(|it| it.get_next_instruction()).collect();
    let mut entered = HashSet::new();
    while let Some(from) = pending.pop() {
        let block = from.get_parent().expect("the instruction is in a block");
        match next_event(Some(from)) {
            Some(event) if streams.contains(&event) => {}
            Some(publisher) => places.push(publisher),
            None => {
                for to in blocks_after(block) {
                    if !streaming_ahead.contains(&to) {
                        edges.entry(to).or_default().push(block);
                    } else if entered.insert(to) {
                        pending.extend(to.get_first_instruction());
                    }
                }
            }
        }
    }

    for to in function.get_basic_blocks() {
        if let Some(mut from) = edges.remove(&to) {
            // A switch may have several edges to one block.
            from.dedup();
            places.extend(llvm::split_edges(&from, to, c".fence").get_terminator());
        }
    }
    for place in places {
        builder.move_before(place);
        builder.call_intrinsic("llvm.x86.sse.sfence", &[], &[]);
    }
}

/// The blocks from whose start a streaming store can be reached with nothing published on the way.
/// `starts_streaming` says which of the two a block does first, if either.
fn streaming_ahead<'ctx>(
    function: FunctionValue<'ctx>,
    starts_streaming: impl Fn(BasicBlock<'ctx>) -> Option<bool>,
) -> HashSet<BasicBlock<'ctx>> {
    let (mut pending, mut quiet_predecessors) = (Vec::new(), HashMap::<_, Vec<_>>::new());
    for block in function.get_basic_block_iter() {
        match starts_streaming(block) {
            Some(true) => pending.push(block),
            Some(false) => {}
            None => {
                for next in blocks_after(block) {
                    quiet_predecessors.entry(next).or_default().push(block);
                }
            }
        }
    }
    let mut found = HashSet::new();
    while let Some(block) = pending.pop() {
        found.insert(block);
        pending.extend(quiet_predecessors.remove(&block).unwrap_or_default());
    }
    found
}

fn blocks_after(block: BasicBlock<'_>) -> Vec<BasicBlock<'_>> {
    block.get_terminator().map(llvm::successors).unwrap_or_default()
}

/// Whether the instruction may tell another thread or a device anything, or leave the function.
fn may_publish(instruction: InstructionValue) -> bool {
    if let Some(access) = Access::of(instruction) {
        let is_special = access.is_volatile() || access.scope().is_some();
        return is_special && access.kind() != AccessKind::Load;
    }
    match Value::from(instruction).opcode() {
        _ if llvm::is_jump(instruction) => false,
        Some(Opcode::LLVMUnreachable) => false,
        Some(Opcode::LLVMCall) => !is_quiet(instruction),
        opcode => opcode == Some(Opcode::LLVMFence) || instruction.is_terminator(),
    }
}

/// Whether a call comes back, and synchronises with nothing meanwhile.
fn is_quiet(call: InstructionValue) -> bool {
    let has = |attribute| llvm::call_has(call, attribute);
    let is_unsynchronised =
        has("nosync") || Effects::of(call).writes_only_errno || Transfer::is_plain(call);
    has("nounwind") && has("willreturn") && is_unsynchronised && !llvm::is_must_tail(call)
}
