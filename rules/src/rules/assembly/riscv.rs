//! RISC-V's atomics.

use super::statement::{self, Statement};
use crate::model::{Operation, Order, Ty, WrittenAtomic};

pub fn read(statement: &Statement) -> Option<WrittenAtomic> {
    let words: Vec<_> = statement.mnemonic.split('.').collect();
    let operation = match words[..] {
        ["fence"] | ["fence", "tso"] => return Some(fence(statement)),
        ["lr", _, ..] => Operation::Load,
        ["sc", _, ..] => Operation::Store,
        [first, _, ..] => statement::operation(first.strip_prefix("amo")?, false, false)?,
        _ => return None,
    };
    let bits = ["b", "h", "w", "d", "q"].iter().position(|&size| size == words[1]);
    let order = words.get(2).unwrap_or(&"");
    Some(WrittenAtomic {
        ty: bits.map(|log| Ty::integer(8 << log)),
        ordering: Some(Order::of(order.contains("aq"), order.contains("rl"))),
        address: statement.address(),
        is_exclusive: !operation.modifies(),
        ..WrittenAtomic::new(operation)
    })
}

fn fence(statement: &Statement) -> WrittenAtomic {
    let (before, after) = statement.operands.split_once(',').unwrap_or(("rw", "rw"));
    let ordering = match (before.contains('w'), after.contains('r')) {
        _ if statement.mnemonic == "fence.tso" => Order::AcqRel,
        (true, true) => Order::SeqCst,
        (true, false) => Order::Release,
        (false, _) => Order::Acquire,
    };
    WrittenAtomic { ordering: Some(ordering), ..WrittenAtomic::new(Operation::Fence) }
}
