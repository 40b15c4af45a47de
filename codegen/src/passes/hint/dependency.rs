//! Keeps a non-temporal load in order after the loads that its address comes from.
//!
//! Any load may have read a pointer or an index that another thread published, and so may a caller
//! or a callee. One acquire fence between them and the loop stands in for the address dependency.

use std::collections::HashSet;
use std::iter;

use inkwell::basic_block::BasicBlock;
use inkwell::values::{FunctionValue, InstructionValue};

use super::copy::Transfer;
use crate::ir::hint_site::{Side, sides};
use crate::llvm::{
    self, Access, Builder, Effects, InstructionExt, Loop, LoopInfo, Opcode, Ordering,
    PointerOrigin, Value,
};

/// How many values one search looks at, which keeps a pass over a function linear.
const BUDGET: usize = 256;

/// What an access needs to stay in order.
#[derive(Clone, PartialEq)]
pub enum Dependency<'ctx> {
    /// Nothing: its address rests on no load.
    None,
    /// A fence on the way into a loop.
    Loop(Entry<'ctx>),
    /// A fence just before it, a copy that becomes a loop.
    Copy,
    /// A fence each time that it runs.
    Immediate,
}

/// The edges into a loop. Their jumps outlive the splitting of blocks.
#[derive(Clone, PartialEq)]
pub struct Entry<'ctx> {
    header: BasicBlock<'ctx>,
    jumps: Vec<InstructionValue<'ctx>>,
}

impl<'ctx> Dependency<'ctx> {
    fn of(access: InstructionValue<'ctx>, loops: &LoopInfo<'ctx>) -> Self {
        let Some((_, address)) = sides(access).into_iter().find(|side| side.0 == Side::Read) else {
            return Self::None;
        };
        let sources = sources(access.operand(address));
        if sources.as_ref().is_some_and(Vec::is_empty) {
            return Self::None;
        }
        let follows_all = |body: &&Loop<'ctx>| {
            sources.as_ref().is_some_and(|all| !all.iter().any(|&source| body.defines(source)))
        };
        let nest = iter::successors(loops.around(access), |it| Some(&loops.loops()[it.parent?]));
        match nest.take_while(follows_all).filter_map(Entry::of).last() {
            Some(entry) => Self::Loop(entry),
            None if Transfer::is_long(access) => Self::Copy,
            None => Self::Immediate,
        }
    }

    /// For each access, on a function that has not changed meanwhile.
    pub fn of_each(
        function: FunctionValue<'ctx>,
        accesses: impl Iterator<Item = InstructionValue<'ctx>>,
    ) -> Vec<Self> {
        let loops = LoopInfo::of(function);
        accesses.map(|access| Self::of(access, &loops)).collect()
    }

    /// Builds the fence for `access`, unless its loop is among those already `fenced`.
    pub fn fence(
        &self,
        builder: &Builder<'_, 'ctx>,
        access: InstructionValue<'ctx>,
        fenced: &mut HashSet<BasicBlock<'ctx>>,
    ) {
        match self {
            Self::Loop(Entry { header, .. }) if !fenced.insert(*header) => return,
            Self::Loop(Entry { header, jumps }) => {
                let from: Vec<_> = jumps.iter().filter_map(|jump| jump.get_parent()).collect();
                builder.move_to_start(llvm::split_edges(&from, *header, c".ordered"));
            }
            _ => builder.move_before(access),
        }
        let system = llvm::sync_scope_id(builder.context(), "");
        builder.fence(Ordering::LLVMAtomicOrderingAcquire, system);
    }
}

impl<'ctx> Entry<'ctx> {
    /// `None` if an edge cannot be split.
    fn of(body: &Loop<'ctx>) -> Option<Self> {
        let mut seen = HashSet::new();
        let outside = llvm::predecessors(body.header())
            .filter(|&block| !body.has_block(block) && seen.insert(block));
        let jumps: Vec<_> = outside.filter_map(BasicBlock::get_terminator).collect();
        jumps.iter().all(|&jump| llvm::is_jump(jump)).then(|| Self { header: body.header(), jumps })
    }
}

/// The values behind an address that may have been read with no acquire. `None` if there are too
/// many to look at.
fn sources(address: Value<'_>) -> Option<Vec<Value<'_>>> {
    let (mut seen, mut pending, mut found) = (HashSet::from([address]), vec![address], Vec::new());
    while let Some(value) = pending.pop() {
        match value.as_instruction() {
            None if matches!(value.origin(), PointerOrigin::Argument { .. }) => found.push(value),
            None => {}
            Some(_) if Access::load(value).is_some_and(is_acquire) => {}
            Some(instruction) if only_computes(instruction) => {
                pending.extend(value.operands().filter(|&operand| seen.insert(operand)));
            }
            Some(_) => found.push(value),
        }
        if seen.len() > BUDGET {
            return None;
        }
    }
    Some(found)
}

fn is_acquire(load: Access) -> bool {
    use Ordering::{LLVMAtomicOrderingAcquire, LLVMAtomicOrderingSequentiallyConsistent};
    matches!(load.ordering(), LLVMAtomicOrderingAcquire | LLVMAtomicOrderingSequentiallyConsistent)
}

/// Whether the result rests on the operands alone. A `const` function may still read a table.
fn only_computes(instruction: InstructionValue) -> bool {
    let is_opaque = llvm::is_call(instruction) && !llvm::calls_any(instruction, &["llvm."]);
    !is_opaque
        && Value::from(instruction).opcode() != Some(Opcode::LLVMLandingPad)
        && !Effects::of(instruction).touches_memory()
}
