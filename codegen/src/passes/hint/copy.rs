//! Turns `memcpy`, `memmove` and `memset` into loads and stores that can take hints.

use atomcc_rules::model::{HintSite, MemoryOp};
use atomcc_rules::rules::Target;
use inkwell::values::InstructionValue;

use crate::llvm::Opcode::*;
use crate::llvm::{
    self, Builder, InstructionExt, IntPredicate, MemIntrinsic, MemOperand, Value, common_alignment,
};

/// The most bytes that are moved without a loop.
const UNROLLED: u64 = 128;

/// A memory intrinsic.
pub struct Transfer<'ctx> {
    call: InstructionValue<'ctx>,
    kind: MemIntrinsic,
    /// The size of a chunk, where the length allows.
    widest: u64,
    /// The alignment that the destination must reach, byte by byte, before the loop of chunks.
    loop_start: Option<u32>,
}

/// The stores and the loads that a transfer became: the accesses of its operands 0 and 1.
pub type ChunkAccesses<'ctx> = [Vec<InstructionValue<'ctx>>; 2];

impl<'ctx> Transfer<'ctx> {
    pub fn of(call: InstructionValue<'ctx>, target: &dyn Target) -> Option<Self> {
        let (widest, loop_start) = (target.copy_width(), target.streaming_alignment());
        Some(Self { call, kind: MemIntrinsic::of(call)?, widest, loop_start })
    }

    /// Whether the call is a memory intrinsic that is not volatile.
    pub fn is_plain(call: InstructionValue) -> bool {
        MemIntrinsic::of(call).is_some() && call.operand(3).as_integer() == Some(0)
    }

    /// Whether the call is a memory intrinsic that would become a loop.
    pub fn is_long(call: InstructionValue) -> bool {
        MemIntrinsic::of(call).is_some() && short_length(call).is_none()
    }

    /// The site of the widest chunk at one operand, given that of the call.
    pub fn site(&self, address: u32, call: HintSite) -> HintSite {
        let volatile = !Self::is_plain(self.call);
        let (bytes, alignment) = match short_length(self.call) {
            _ if volatile => return call,
            Some(length) => (1 << length.clamp(1, self.widest).ilog2(), self.alignment(address)),
            None if self.kind == MemIntrinsic::Move => {
                return HintSite { op: MemoryOp::Move, ..call };
            }
            None => (self.widest, self.loop_alignment(address)),
        };
        let op = if address == 0 { MemoryOp::Store } else { MemoryOp::Load };
        let zero_vector = self.kind == MemIntrinsic::Set && self.call.operand(1).is_zero();
        HintSite { op, bytes, alignment, zero_vector, scalar_integer: bytes <= 8, ..call }
    }

    /// Replaces the call.
    pub fn expand(self, builder: &Builder<'_, 'ctx>) -> ChunkAccesses<'ctx> {
        let mut expander = Expander { transfer: &self, builder, chunks: ChunkAccesses::default() };
        builder.move_before(self.call);
        match short_length(self.call) {
            Some(length) => expander.unrolled(length),
            None => expander.looped(),
        }
        self.call.erase_from_basic_block();
        expander.chunks
    }

    fn alignment(&self, address: u32) -> u32 {
        llvm::argument_alignment(self.call, address)
    }

    /// The alignment that single bytes must first be moved up to, if any.
    fn head_alignment(&self) -> Option<u32> {
        self.loop_start.filter(|&wanted| self.alignment(0) < wanted)
    }

    fn loop_alignment(&self, address: u32) -> u32 {
        match (self.head_alignment(), address) {
            (Some(reached), 0) => reached,
            (Some(_), _) => self.alignment(0).min(self.alignment(address)),
            (None, _) => common_alignment(self.alignment(address), self.widest),
        }
    }
}

fn short_length(call: InstructionValue) -> Option<u64> {
    call.operand(2).as_integer().filter(|&length| length <= UNROLLED)
}

struct Expander<'a, 'ctx> {
    transfer: &'a Transfer<'ctx>,
    builder: &'a Builder<'a, 'ctx>,
    chunks: ChunkAccesses<'ctx>,
}

/// Some bytes of a transfer, with the alignments of their destination and their source.
#[derive(Clone, Copy)]
struct Chunk<'ctx> {
    offset: Value<'ctx>,
    bytes: u64,
    alignments: [u32; 2],
}

impl<'ctx> Expander<'_, 'ctx> {
    /// Loads everything first, so the ranges may overlap.
    fn unrolled(&mut self, length: u64) {
        let (transfer, mut done, mut loaded) = (self.transfer, 0, Vec::new());
        while done < length {
            let chunk = Chunk {
                offset: self.builder.integer_type(64).constant(done as i64),
                bytes: 1 << (length - done).min(transfer.widest).ilog2(),
                alignments: [0, 1].map(|side| common_alignment(transfer.alignment(side), done)),
            };
            loaded.push((chunk, self.read(chunk)));
            done += chunk.bytes;
        }
        loaded.into_iter().for_each(|(chunk, value)| self.write(chunk, value));
    }

    /// Bytes up to an aligned address if that is wanted, whole chunks, and the bytes left over.
    fn looped(&mut self) {
        let (builder, transfer) = (self.builder, self.transfer);
        let word = builder.integer_type(64);
        let length = transfer.call.operand(2);
        let resize = if length.ty().bits(builder.module()) < 64 { LLVMZExt } else { LLVMTrunc };
        let length = builder.cast(resize, length, word);
        let mut start = word.constant(0);
        if let Some(alignment) = transfer.head_alignment() {
            let address = builder.cast(LLVMPtrToInt, transfer.call.operand(0), word);
            let mask = word.constant((alignment - 1).into());
            let gap = builder.binary(LLVMAnd, builder.binary(LLVMSub, start, address), mask);
            let head = builder.binary_intrinsic("llvm.umin", gap, length);
            self.repeat(start, head, 1, [1, 1]);
            start = head;
        }
        let rest = builder.binary(LLVMSub, length, start);
        let tail = builder.binary(LLVMAnd, rest, word.constant(transfer.widest as i64 - 1));
        let end = builder.binary(LLVMSub, length, tail);
        self.repeat(start, end, transfer.widest, [0, 1].map(|side| transfer.loop_alignment(side)));
        if tail.as_integer() != Some(0) {
            self.repeat(end, length, 1, [1, 1]);
        }
    }

    /// Moves the bytes from `start` up to `end`, in chunks of one size.
    fn repeat(&mut self, start: Value<'ctx>, end: Value<'ctx>, bytes: u64, alignments: [u32; 2]) {
        let builder = self.builder;
        let is_empty = builder.compare(IntPredicate::LLVMIntEQ, start, end);
        let (before, done) = (builder.block(), builder.split(c"copy.done"));
        let body = builder.new_block_before(done, c"copy.loop");
        builder.branch(is_empty, done, body);

        builder.move_to_end(body);
        let offset = builder.phi(start.ty(), &[(start, before)]);
        let chunk = Chunk { offset, bytes, alignments };
        let value = self.read(chunk);
        self.write(chunk, value);
        let next = builder.binary(LLVMAdd, offset, start.ty().constant(bytes as i64));
        builder.add_incoming(offset, next, body);
        builder.branch(builder.compare(IntPredicate::LLVMIntEQ, next, end), done, body);
        builder.move_before(self.transfer.call);
    }

    fn read(&mut self, chunk: Chunk<'ctx>) -> Value<'ctx> {
        let (builder, transfer) = (self.builder, self.transfer);
        let sides = if transfer.kind == MemIntrinsic::Set { 1 } else { 2 };
        // A backend that must split the chunk then finds lanes that it can access.
        let aligned = chunk.alignments[..sides].iter().min().map_or(1, |&bytes| bytes.into());
        let lane_bytes =
            if transfer.loop_start.is_some() { 8 } else { aligned.min(8) }.min(chunk.bytes);
        let (lane, count) = (builder.integer_type(lane_bytes * 8), chunk.bytes / lane_bytes);
        if transfer.kind == MemIntrinsic::Set {
            let byte = builder.cast(LLVMZExt, transfer.call.operand(1), lane);
            let spread = builder.binary(LLVMMul, byte, lane.constant(0x0101_0101_0101_0101));
            return builder.join_lanes(&vec![spread; count as usize]);
        }
        let load = builder.load(self.place(chunk, 1), lane.lanes(count));
        self.chunks[1].push(load);
        load.into()
    }

    fn write(&mut self, chunk: Chunk<'ctx>, value: Value<'ctx>) {
        let store = self.builder.store(self.place(chunk, 0), value);
        self.chunks[0].push(store);
    }

    fn place(&self, chunk: Chunk<'ctx>, address: u32) -> MemOperand<'ctx> {
        let pointer = self.builder.offset(self.transfer.call.operand(address), chunk.offset);
        MemOperand::plain(pointer, chunk.alignments[address as usize])
    }
}
