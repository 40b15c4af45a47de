//! Sees where the lanes of a warp have nothing to share. A wrong answer costs only speed.
//!
//! It takes a warp to be a row of threads, which differ only in `threadIdx.x`.

use std::collections::HashSet;

use inkwell::IntPredicate;
use inkwell::basic_block::BasicBlock;

use crate::ir::reader::Environment;
use crate::llvm::Opcode::*;
use crate::llvm::{self, InstructionExt, Value};

/// How many steps of a value's computation are followed.
const MAX_DEPTH: usize = 10;

/// The bits that number a warp's lanes.
const LANE_BITS: u64 = 31;

pub struct Lanes<'a, 'ctx>(pub &'a Environment<'ctx>);

impl<'ctx> Lanes<'_, 'ctx> {
    /// Whether no two lanes have the same value.
    pub fn all_differ(&self, value: Value<'ctx>) -> bool {
        self.differs(value, MAX_DEPTH)
    }

    /// Whether every way to the block passes a test such as `threadIdx.x == 0`.
    pub fn only_one_reaches(&self, block: BasicBlock<'ctx>) -> bool {
        let (mut seen, mut pending) = (HashSet::from([block]), vec![block]);
        while let Some(to) = pending.pop() {
            let is_open = |&from: &_| !self.only_one_passes(from, to) && seen.insert(from);
            pending.extend(llvm::predecessors(to).filter(is_open));
        }
        self.0.function.get_first_basic_block().is_some_and(|entry| !seen.contains(&entry))
    }

    fn only_one_passes(&self, from: BasicBlock<'ctx>, to: BasicBlock<'ctx>) -> bool {
        let Some(branch) = from.get_terminator() else { return false };
        match (llvm::tested_value(branch), &llvm::successors(branch)[..]) {
            (Some(test), &[if_true, if_false]) if if_true != if_false => {
                self.only_one_finds(test, to == if_true, MAX_DEPTH / 2)
            }
            _ => false,
        }
    }

    /// Whether the test has this outcome in at most one lane.
    fn only_one_finds(&self, test: Value<'ctx>, outcome: bool, depth: usize) -> bool {
        let Some(instruction) = test.as_instruction().filter(|_| depth > 0) else { return false };
        let either = |parts: [Value<'ctx>; 2]| {
            parts.into_iter().any(|part| self.only_one_finds(part, outcome, depth - 1))
        };
        let equality = if outcome { IntPredicate::EQ } else { IntPredicate::NE };
        match (test.opcode(), &test.operands().collect::<Vec<_>>()[..]) {
            (Some(LLVMICmp), sides) if instruction.get_icmp_predicate() == Some(equality) => {
                // LLVM makes `a | b` of an `a + b` that is compared with 0.
                let is_sum = sides[0].opcode() == Some(LLVMOr) && sides[1].is_zero();
                self.one_differs(sides, MAX_DEPTH)
                    || is_sum && sides[0].operands().any(|part| self.all_differ(part))
            }
            (Some(LLVMAnd), &[one, other]) if outcome => either([one, other]),
            (Some(LLVMOr), &[one, other]) if !outcome => either([one, other]),
            // `&&` and `||`.
            (Some(LLVMSelect), &[one, other, no]) if outcome && no.as_integer() == Some(0) => {
                either([one, other])
            }
            (Some(LLVMSelect), &[one, yes, other]) if !outcome && yes.as_integer() == Some(1) => {
                either([one, other])
            }
            _ => false,
        }
    }

    fn differs(&self, value: Value<'ctx>, depth: usize) -> bool {
        let Some(opcode) = value.opcode().filter(|_| depth > 0) else { return false };
        let operands: Vec<_> = value.operands().collect();
        let constant = |of: Value| of.operands().nth(1).and_then(Value::as_integer);
        match opcode {
            LLVMCall => self.axis(value) == Some('x'),
            LLVMZExt | LLVMSExt | LLVMAddrSpaceCast | LLVMFreeze => {
                self.differs(operands[0], depth - 1)
            }
            LLVMAdd | LLVMSub | LLVMMul | LLVMGetElementPtr => self.one_differs(&operands, depth),
            LLVMOr if value.is_disjoint() => self.one_differs(&operands, depth),
            LLVMShl if constant(value).is_some() => self.differs(operands[0], depth - 1),
            // This is how LLVM extends the sign of a wide variable's lower half.
            LLVMAShr if operands[0].opcode() == Some(LLVMShl) => {
                constant(value).is_some_and(|bits| Some(bits) <= constant(operands[0]))
                    && self.differs(operands[0], depth - 1)
            }
            LLVMAnd => {
                constant(value).is_some_and(|mask| mask & LANE_BITS == LANE_BITS)
                    && self.counts_lanes(operands[0], depth - 1)
            }
            // The counter of a grid-stride loop.
            LLVMPHI => {
                let is_step = |next: &Value<'ctx>| {
                    matches!(next.opcode(), Some(LLVMAdd | LLVMGetElementPtr))
                        && next.operands().any(|part| part == value)
                        && next.operands().all(|part| part == value || self.is_same(part, depth))
                };
                let starts: Vec<_> = operands.into_iter().filter(|next| !is_step(next)).collect();
                matches!(starts[..], [start] if self.differs(start, depth - 1))
            }
            _ => false,
        }
    }

    /// Whether the value is `threadIdx.x` plus what all lanes share, as a thread's rank is.
    fn counts_lanes(&self, value: Value<'ctx>, depth: usize) -> bool {
        let is_x = |part| self.axis(part) == Some('x');
        is_x(value)
            || value.opcode() == Some(LLVMAdd)
                && self.only_varying(value.operands(), depth).is_some_and(is_x)
    }

    /// Whether one of the values differs in all lanes, and the rest in none.
    fn one_differs(&self, values: &[Value<'ctx>], depth: usize) -> bool {
        let only = self.only_varying(values.iter().copied(), depth);
        only.is_some_and(|only| self.differs(only, depth - 1))
    }

    fn only_varying(
        &self,
        values: impl Iterator<Item = Value<'ctx>>,
        depth: usize,
    ) -> Option<Value<'ctx>> {
        let mut varying = values.filter(|&value| !self.is_same(value, depth));
        varying.next().filter(|_| varying.next().is_none())
    }

    fn is_same(&self, value: Value<'ctx>, depth: usize) -> bool {
        let is_arithmetic = matches!(
            value.opcode(),
            Some(LLVMAdd | LLVMSub | LLVMMul | LLVMShl | LLVMOr)
                | Some(LLVMZExt | LLVMSExt | LLVMGetElementPtr)
        );
        self.0.is_uniform(value)
            || self.axis(value).is_some_and(|axis| axis != 'x')
            || is_arithmetic
                && depth > 0
                && value.operands().all(|operand| self.is_same(operand, depth - 1))
    }

    fn axis(&self, value: Value<'ctx>) -> Option<char> {
        self.0.processor.arch.target().thread_axis(&value.as_instruction()?.callee()?)
    }
}
