//! The CAS loop around a compare-exchange, in whatever shape the optimiser has left it.

use std::collections::HashSet;

use inkwell::basic_block::BasicBlock;
use inkwell::types::AnyTypeEnum;
use inkwell::values::InstructionValue;

use crate::llvm::{self, Access, AccessKind, InstructionExt, Loop, Opcode, Value};

/// How many values one search looks at.
const BUDGET: usize = 64;

/// Whether a loop ends by the outcome of the exchange, and so is there to retry it.
pub fn is_retried_by<'ctx>(exchange: InstructionValue<'ctx>, body: &Loop<'ctx>) -> bool {
    let branches = body.blocks().iter().copied().filter_map(BasicBlock::get_terminator);
    let leaves = |&branch: &_| llvm::successors(branch).iter().any(|&to| !body.has_block(to));
    let tests = branches.filter(leaves).filter_map(llvm::tested_value);
    sources(tests).contains(&exchange.into())
}

/// The loads of the cell that an attempt starts from. Where threads contend, they take the miss.
pub fn first_loads(exchange: Access<'_>) -> Vec<InstructionValue<'_>> {
    let loads = sources([exchange.value()]).into_iter().filter_map(Access::load);
    loads.filter(|load| load.pointer() == exchange.pointer()).map(Access::instruction).collect()
}

/// Whether what the exchange found goes anywhere but into another attempt.
pub fn is_result_used(exchange: Access) -> bool {
    let starts = first_loads(exchange).into_iter().chain([exchange.instruction()]);
    let mut pending: Vec<_> = starts.map(Value::from).collect();
    let mut found: HashSet<_> = pending.iter().copied().collect();
    let mut comparisons = vec![];
    while let Some(value) = pending.pop() {
        for user in value.users().filter_map(Value::as_instruction) {
            let (result, access) = (Value::from(user), Access::of(user));
            let is_attempt = access.is_some_and(|other| {
                other.kind() == AccessKind::CompareExchange && other.pointer() == exchange.pointer()
            });
            match result.opcode() {
                Some(Opcode::LLVMExtractValue) if is_flag(user) => {}
                Some(Opcode::LLVMICmp) => comparisons.push(user),
                _ if found.len() > BUDGET => return true,
                Some(opcode) if is_attempt || opcode == Opcode::LLVMPHI || llvm::is_pure(user) => {
                    pending.extend(found.insert(result).then_some(result));
                }
                _ => return true,
            }
        }
    }
    // An attempt may compare what it found with what it expected.
    comparisons.iter().any(|test| (0..2).any(|side| !found.contains(&test.operand(side))))
}

fn is_flag(field: InstructionValue) -> bool {
    matches!(field.get_type(), AnyTypeEnum::IntType(ty) if ty.get_bit_width() == 1)
}

/// Some values, and those that they are computed from without a look at memory. In a fixed order.
pub fn sources<'ctx>(values: impl IntoIterator<Item = Value<'ctx>>) -> Vec<Value<'ctx>> {
    let (mut found, mut next): (Vec<_>, _) = (values.into_iter().collect(), 0);
    while let Some(&value) = found.get(next).filter(|_| next < BUDGET) {
        let is_phi = value.opcode() == Some(Opcode::LLVMPHI);
        if is_phi || value.as_instruction().is_some_and(llvm::is_pure) {
            let new: Vec<_> = value.operands().filter(|operand| !found.contains(operand)).collect();
            found.extend(new);
        }
        next += 1;
    }
    found
}
