//! Turns `memcpy`, `memmove` and `memset` into loads and stores that can take hints.

use inkwell::values::InstructionValue;

use super::{alignment_at, stream};
use crate::hint::site::{Form, Site, operand};
use crate::llvm::Opcode::*;
use crate::llvm::{self, Builder, InstructionExt, IntPredicate, Ordered, Ordering, Value};
use crate::target::Arch;

/// The most bytes that are moved without a loop.
const UNROLLED: u64 = 128;

/// A memory intrinsic.
pub struct Transfer<'ctx> {
    call: InstructionValue<'ctx>,
    kind: Kind,
    /// The size of a piece, where the length allows.
    widest: u64,
    /// Its loop starts at an aligned destination.
    aligns: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Copy,
    Move,
    Fill,
}

/// The stores and the loads that a transfer became: the accesses of its operands 0 and 1.
pub type Pieces<'ctx> = [Vec<InstructionValue<'ctx>>; 2];

impl<'ctx> Transfer<'ctx> {
    pub fn of(call: InstructionValue<'ctx>, arch: Arch) -> Option<Self> {
        let widest = if arch == Arch::AArch64 { 32 } else { 16 };
        Some(Self { call, kind: kind(call)?, widest, aligns: arch == Arch::X86 })
    }

    /// Whether the call is a memory intrinsic that is not volatile.
    pub fn is_plain(call: InstructionValue) -> bool {
        kind(call).is_some() && operand(call, 3).as_integer() == Some(0)
    }

    /// The site of the widest piece at one operand, given that of the call.
    pub fn site(&self, address: u32, call: Site) -> Site {
        let volatile = !Self::is_plain(self.call);
        let (bytes, alignment) = match self.short_length() {
            _ if volatile => return call,
            Some(length) => (1 << length.clamp(1, self.widest).ilog2(), self.alignment(address)),
            None if self.kind == Kind::Move => return Site { form: Form::Move, ..call },
            None => (self.widest, self.loop_alignment(address)),
        };
        let form = if address == 0 { Form::Store } else { Form::Load };
        let zero_vector = self.kind == Kind::Fill && operand(self.call, 1).is_zero();
        Site { form, bytes, alignment, zero_vector, ..call }
    }

    /// Replaces the call.
    pub fn expand(self, builder: &Builder<'_, 'ctx>) -> Pieces<'ctx> {
        let mut expansion = Expansion { transfer: &self, builder, pieces: Pieces::default() };
        builder.move_before(self.call);
        match self.short_length() {
            Some(length) => expansion.unrolled(length),
            None => expansion.looped(),
        }
        self.call.erase_from_basic_block();
        expansion.pieces
    }

    fn short_length(&self) -> Option<u64> {
        operand(self.call, 2).as_integer().filter(|&it| it <= UNROLLED)
    }

    fn alignment(&self, address: u32) -> u32 {
        llvm::argument_alignment(self.call, address)
    }

    fn has_head(&self) -> bool {
        self.aligns && self.alignment(0) < stream::ALIGNMENT
    }

    fn loop_alignment(&self, address: u32) -> u32 {
        match (self.has_head(), address) {
            (true, 0) => stream::ALIGNMENT,
            (true, _) => self.alignment(0).min(self.alignment(address)),
            (false, _) => alignment_at(self.alignment(address), self.widest),
        }
    }
}

fn kind(call: InstructionValue) -> Option<Kind> {
    match call.callee()?.split('.').collect::<Vec<_>>()[..] {
        [_, _, "element", ..] => None,
        ["llvm", "memcpy", ..] => Some(Kind::Copy),
        ["llvm", "memmove", ..] => Some(Kind::Move),
        ["llvm", "memset", ..] => Some(Kind::Fill),
        _ => None,
    }
}

struct Expansion<'a, 'ctx> {
    transfer: &'a Transfer<'ctx>,
    builder: &'a Builder<'a, 'ctx>,
    pieces: Pieces<'ctx>,
}

/// Some bytes of a transfer, with the alignments of their destination and their source.
#[derive(Clone, Copy)]
struct Piece<'ctx> {
    offset: Value<'ctx>,
    bytes: u64,
    alignments: [u32; 2],
}

impl<'ctx> Expansion<'_, 'ctx> {
    /// Loads everything first, so the ranges may overlap.
    fn unrolled(&mut self, length: u64) {
        let (transfer, mut done, mut loaded) = (self.transfer, 0, Vec::new());
        while done < length {
            let piece = Piece {
                offset: self.builder.integer_type(64).constant(done as i64),
                bytes: 1 << (length - done).min(transfer.widest).ilog2(),
                alignments: [0, 1].map(|it| alignment_at(transfer.alignment(it), done)),
            };
            loaded.push((piece, self.read(piece)));
            done += piece.bytes;
        }
        loaded.into_iter().for_each(|(piece, value)| self.write(piece, value));
    }

    /// Bytes up to an aligned address if that is wanted, whole pieces, and the bytes left over.
    fn looped(&mut self) {
        let (builder, transfer) = (self.builder, self.transfer);
        let word = builder.integer_type(64);
        let length = operand(transfer.call, 2);
        let resize = if length.ty().bits(builder.module()) < 64 { LLVMZExt } else { LLVMTrunc };
        let length = builder.cast(resize, length, word);
        let mut start = word.constant(0);
        if transfer.has_head() {
            let address = builder.cast(LLVMPtrToInt, operand(transfer.call, 0), word);
            let mask = word.constant((stream::ALIGNMENT - 1).into());
            let gap = builder.binary(LLVMAnd, builder.binary(LLVMSub, start, address), mask);
            let head = builder.intrinsic("llvm.umin", gap, length);
            self.repeat(start, head, 1, [1, 1]);
            start = head;
        }
        let rest = builder.binary(LLVMSub, length, start);
        let tail = builder.binary(LLVMAnd, rest, word.constant(transfer.widest as i64 - 1));
        let end = builder.binary(LLVMSub, length, tail);
        self.repeat(start, end, transfer.widest, [0, 1].map(|it| transfer.loop_alignment(it)));
        if tail.as_integer() != Some(0) {
            self.repeat(end, length, 1, [1, 1]);
        }
    }

    /// Moves the bytes from `start` up to `end`, in pieces of one size.
    fn repeat(&mut self, start: Value<'ctx>, end: Value<'ctx>, bytes: u64, alignments: [u32; 2]) {
        let builder = self.builder;
        let is_empty = builder.compare(IntPredicate::LLVMIntEQ, start, end);
        let (before, done) = (builder.block(), builder.split(c"copy.done"));
        let body = builder.new_block_before(done, c"copy.loop");
        builder.branch(is_empty, done, body);

        builder.move_to_end(body);
        let offset = builder.phi(start.ty(), &[(start, before)]);
        let piece = Piece { offset, bytes, alignments };
        let value = self.read(piece);
        self.write(piece, value);
        let next = builder.binary(LLVMAdd, offset, start.ty().constant(bytes as i64));
        builder.add_incoming(offset, next, body);
        builder.branch(builder.compare(IntPredicate::LLVMIntEQ, next, end), done, body);
        builder.move_before(self.transfer.call);
    }

    fn read(&mut self, piece: Piece<'ctx>) -> Value<'ctx> {
        let (builder, transfer) = (self.builder, self.transfer);
        let sides = if transfer.kind == Kind::Fill { 1 } else { 2 };
        // A backend that must split the piece then finds lanes that it can access.
        let aligned = piece.alignments[..sides].iter().min().map_or(1, |&it| it.into());
        let lane_bytes = if transfer.aligns { 8 } else { aligned.min(8) }.min(piece.bytes);
        let (lane, count) = (builder.integer_type(lane_bytes * 8), piece.bytes / lane_bytes);
        if transfer.kind == Kind::Fill {
            let byte = builder.cast(LLVMZExt, operand(transfer.call, 1), lane);
            let spread = builder.binary(LLVMMul, byte, lane.constant(0x0101_0101_0101_0101));
            return builder.join_lanes(&vec![spread; count as usize]);
        }
        let load = builder.load(self.place(piece, 1), lane.lanes(count));
        self.pieces[1].push(load);
        load.into()
    }

    fn write(&mut self, piece: Piece<'ctx>, value: Value<'ctx>) {
        let store = self.builder.store(self.place(piece, 0), value);
        self.pieces[0].push(store);
    }

    fn place(&self, piece: Piece<'ctx>, address: u32) -> Ordered<'ctx> {
        Ordered {
            pointer: self.builder.offset(operand(self.transfer.call, address), piece.offset),
            alignment: piece.alignments[address as usize],
            ordering: Ordering::LLVMAtomicOrderingNotAtomic,
            scope: 0,
            volatile: false,
        }
    }
}
