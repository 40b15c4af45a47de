//! The instructions that may write to a local variable, or to a parameter's object.

use std::collections::{HashMap, HashSet};
use std::iter;

use inkwell::module::Module;
use inkwell::values::InstructionValue;

use super::place::Offset;
use crate::llvm::{self, Access, Address, InstructionExt, MemIntrinsic, Opcode, Value, calls_any};

/// How a pointer leads into an object.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Way {
    /// It points to a holder, such as a closure, which has the address so many bytes further on.
    pub held_at: Option<i64>,
    /// Where in the object the address is.
    pub offset: Offset,
}

/// An instruction that is given a way into the object. A store of the address itself lets it escape.
#[derive(Clone, Copy)]
pub struct Write<'ctx> {
    pub instruction: InstructionValue<'ctx>,
    pub operand: usize,
    pub way: Way,
}

/// Follows `start` through address arithmetic, local variables and calls. `returned` tells where in
/// one of its arguments the result of a call may point.
pub fn to<'ctx>(
    start: Value<'ctx>,
    held_at: Option<i64>,
    module: &Module<'ctx>,
    returned: impl Fn(InstructionValue<'ctx>, usize) -> Vec<Offset>,
) -> Vec<Write<'ctx>> {
    use Opcode::*;
    let (mut writes, mut pending) = (vec![], vec![(start, Way { held_at, ..Way::default() })]);
    let mut seen = HashMap::new();
    while let Some((pointer, mut way)) = pending.pop() {
        // An address that a loop advances is met again, further on.
        match seen.get(&(pointer, way.held_at)) {
            Some(&earlier) if earlier == way.offset || earlier == Offset::ANY => continue,
            Some(_) => way.offset = Offset::ANY,
            None => {}
        }
        seen.insert((pointer, way.held_at), way.offset);
        for user in pointer.users() {
            let Some(instruction) = user.as_instruction() else { continue };
            let operands = user.operands().enumerate().filter(|&(_, used)| used == pointer);
            for (operand, _) in operands {
                let write = Write { instruction, operand, way };
                let moved = |by| Some((user, way.moved(by)?));
                match (user.opcode(), way.held_at) {
                    (Some(LLVMGetElementPtr), _) => {
                        pending.extend(moved(Offset::added_by(user, module)))
                    }
                    (Some(LLVMAddrSpaceCast | LLVMPHI | LLVMSelect), _) => {
                        pending.push((user, way))
                    }
                    (Some(LLVMLoad), Some(0)) => pending.push((user, Way { held_at: None, ..way })),
                    (Some(LLVMStore), None) if operand == 0 => {
                        let target = instruction.operand(1);
                        pending.extend(way.held_in(target, 0, module));
                        let base = Address::of(target, module).base;
                        writes.extend(base.global_name().map(|_| write));
                    }
                    (Some(LLVMStore), Some(_)) if operand == 0 => {
                        pending.extend(reloads(instruction).map(|load| (load, way)));
                    }
                    (Some(LLVMStore | LLVMAtomicRMW | LLVMAtomicCmpXchg), None) => {
                        writes.push(write)
                    }
                    (_, Some(ahead)) if MemIntrinsic::of(instruction).is_some() => {
                        let length = instruction.operand(2).as_integer();
                        if operand == 1 && length.is_none_or(|length| (ahead as u64) < length) {
                            pending.extend(way.held_in(instruction.operand(0), ahead, module));
                        }
                    }
                    _ if llvm::is_call(instruction)
                        && !calls_any(instruction, &["llvm.lifetime."]) =>
                    {
                        writes.push(write);
                        pending
                            .extend(returned(instruction, operand).into_iter().filter_map(moved));
                    }
                    _ => {}
                }
            }
        }
    }
    writes
}

impl Way {
    /// `None` for a pointer to some other part of a holder.
    fn moved(self, by: Offset) -> Option<Self> {
        match self.held_at {
            None => Some(Self { offset: self.offset + by, ..self }),
            Some(ahead) => (!by.varies && (0..=ahead).contains(&by.bytes))
                .then(|| Self { held_at: Some(ahead - by.bytes), ..self }),
        }
    }

    /// The local variable, and the way from it, that has the address at `ahead` bytes from `target`.
    fn held_in<'ctx>(
        self,
        target: Value<'ctx>,
        ahead: i64,
        module: &Module,
    ) -> Option<(Value<'ctx>, Self)> {
        let Address { base, offset, strides, .. } = Address::of(target, module);
        let held_at = Some(ahead.checked_add(offset as i64).filter(|&at| at >= 0)?);
        Some((variable(base).filter(|_| strides.is_empty())?, Self { held_at, ..self }))
    }
}

impl Write<'_> {
    pub fn escapes(&self) -> bool {
        self.operand == 0 && Access::store(self.instruction).is_some()
    }
}

/// The local variable whose address a pointer is. AMDGPU reaches one through a cast.
fn variable(pointer: Value<'_>) -> Option<Value<'_>> {
    let is_cast = pointer.opcode() == Some(Opcode::LLVMAddrSpaceCast);
    pointer.operands().next().filter(|_| is_cast).or(Some(pointer)).filter(|it| it.is_alloca())
}

/// The loads of the local variable that a store sets, if it sets one.
fn reloads(store: InstructionValue<'_>) -> impl Iterator<Item = Value<'_>> {
    let address = Some(store.operand(1)).filter(|&address| variable(address).is_some());
    address.into_iter().flat_map(Value::users).filter(|&user| Access::load(user).is_some())
}

/// Those of some writes, each to a whole variable, that can be the last before `load`.
pub fn reaching<'ctx>(writes: &[Write<'ctx>], load: InstructionValue<'ctx>) -> Vec<Write<'ctx>> {
    let by_instruction: HashMap<_, _> =
        writes.iter().map(|write| (write.instruction, write)).collect();
    let blocks: HashSet<_> = writes.iter().map(|write| write.instruction.get_parent()).collect();
    let (mut found, mut pending, mut seen) = (vec![], vec![load], HashSet::new());
    while let Some(end) = pending.pop() {
        let start = Some(end).filter(|_| blocks.contains(&end.get_parent()));
        let mut earlier = iter::successors(start, |later| later.get_previous_instruction());
        match earlier.find_map(|instruction| by_instruction.get(&instruction)) {
            Some(&&write) => found.push(write),
            None => {
                let before = end.get_parent().into_iter().flat_map(llvm::predecessors);
                pending.extend(
                    before
                        .filter(|&block| seen.insert(block))
                        .filter_map(|block| block.get_terminator()),
                );
            }
        }
    }
    found
}
