//! The instructions that may write to a local variable, or to a parameter's object.

use std::collections::{HashMap, HashSet};
use std::iter;

use inkwell::module::Module;
use inkwell::values::InstructionValue;

use super::place::Offset;
use crate::llvm::{self, Access, Opcode, Value, calls_any};

/// An instruction that is given an address in the object.
#[derive(Clone, Copy)]
pub struct Write<'ctx> {
    pub instruction: InstructionValue<'ctx>,
    pub operand: usize,
    pub offset: Offset,
}

/// Follows `object` through address arithmetic, pointer variables and calls. `returned` tells where in
/// one of its arguments the result of a call may point.
pub fn to<'ctx>(
    object: Value<'ctx>,
    module: &Module<'ctx>,
    returned: impl Fn(InstructionValue<'ctx>, usize) -> Vec<Offset>,
) -> Vec<Write<'ctx>> {
    use Opcode::*;
    let (mut writes, mut pending) = (vec![], vec![(object, Offset::default())]);
    let mut seen = HashMap::new();
    while let Some((address, mut offset)) = pending.pop() {
        // An address that a loop advances is met again, further on.
        match seen.insert(address, offset) {
            Some(earlier) if earlier == offset || earlier == Offset::ANY => {
                seen.insert(address, earlier);
                continue;
            }
            Some(_) => {
                offset = Offset::ANY;
                seen.insert(address, offset);
            }
            None => {}
        }
        for user in address.users() {
            let Some(instruction) = user.as_instruction() else { continue };
            let operands = user.operands().enumerate().filter(|&(_, used)| used == address);
            for (operand, _) in operands {
                match user.opcode() {
                    Some(LLVMGetElementPtr) => {
                        pending.push((user, offset + Offset::added_by(user, module)))
                    }
                    Some(LLVMAddrSpaceCast | LLVMPHI | LLVMSelect) => pending.push((user, offset)),
                    Some(LLVMStore) if operand == 0 => {
                        pending.extend(reloads(instruction).map(|load| (load, offset)));
                    }
                    Some(LLVMStore | LLVMAtomicRMW | LLVMAtomicCmpXchg) => {
                        writes.push(Write { instruction, operand, offset });
                    }
                    _ if llvm::is_call(instruction)
                        && !calls_any(instruction, &["llvm.lifetime."]) =>
                    {
                        writes.push(Write { instruction, operand, offset });
                        let results = returned(instruction, operand).into_iter();
                        pending.extend(results.map(|further| (user, offset + further)));
                    }
                    _ => {}
                }
            }
        }
    }
    writes
}

/// The loads of the local variable that a store sets, if it sets one.
fn reloads(store: InstructionValue<'_>) -> impl Iterator<Item = Value<'_>> {
    let is_variable = |address: &Value| {
        // AMDGPU reaches a local variable through a cast.
        address.is_alloca()
            || address.opcode() == Some(Opcode::LLVMAddrSpaceCast)
                && address.operands().any(Value::is_alloca)
    };
    let variable = Access::store(store).map(Access::pointer).filter(is_variable);
    variable.into_iter().flat_map(Value::users).filter(|&user| Access::load(user).is_some())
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
