//! AArch64's atomics.

use super::statement::{self, Statement};
use crate::model::{Operation, Order, Ty, WrittenAtomic};

/// Loads and stores, each with its ordering and whether it is exclusive.
#[rustfmt::skip]
const ACCESSES: &[(&str, Operation, Order, bool)] = &[
    ("ldar",   Operation::Load,  Order::Acquire, false),
    ("ldapr",  Operation::Load,  Order::Acquire, false),
    ("ldapur", Operation::Load,  Order::Acquire, false),
    ("stlr",   Operation::Store, Order::Release, false),
    ("stlur",  Operation::Store, Order::Release, false),
    ("ldx",    Operation::Load,  Order::Relaxed, true),
    ("ldax",   Operation::Load,  Order::Acquire, true),
    ("stx",    Operation::Store, Order::Relaxed, true),
    ("stlx",   Operation::Store, Order::Release, true),
];

/// What follows `ld` or `st` in an update's mnemonic.
const UPDATES: &[&str] =
    &["add", "clr", "eor", "set", "smax", "smin", "umax", "umin", "fadd", "fmax", "fmin"];

pub fn read(statement: &Statement) -> Option<WrittenAtomic> {
    let Statement { mnemonic, operands, .. } = *statement;
    let atomic = |operation, ordering, size: &str| WrittenAtomic {
        ty: ty(size, operands).filter(|_| operation != Operation::Fence),
        ordering: Some(ordering),
        address: statement.address(),
        ..WrittenAtomic::new(operation)
    };
    if mnemonic == "dmb" || mnemonic == "dsb" {
        let ordering = match operands {
            _ if operands.ends_with("ld") => Order::Acquire,
            _ if operands.ends_with("st") => Order::Release,
            _ => Order::SeqCst,
        };
        return Some(atomic(Operation::Fence, ordering, ""));
    }
    for &(start, operation, ordering, is_exclusive) in ACCESSES {
        if let Some(size) = mnemonic.strip_prefix(start) {
            return Some(WrittenAtomic { is_exclusive, ..atomic(operation, ordering, size) });
        }
    }
    let (words, rest) = match mnemonic.strip_prefix("ld").or(mnemonic.strip_prefix("st")) {
        Some(rest) => (UPDATES, rest),
        None => (&["cas", "swp"][..], mnemonic),
    };
    let (word, suffix) = words.iter().find_map(|word| Some((word, rest.strip_prefix(word)?)))?;
    let ordering = Order::of(suffix.contains('a'), suffix.contains('l'));
    Some(atomic(statement::operation(word, false, false)?, ordering, suffix))
}

/// By the mnemonic's last letters, or else by the register before the address.
fn ty(suffix: &str, operands: &str) -> Option<Ty> {
    let register =
        operands.split('[').next()?.trim_end_matches([' ', ',']).rsplit(',').next()?.trim();
    let is =
        |class: char| register.starts_with(class) || register.ends_with(&format!(":{class}}}"));
    let bits = match () {
        _ if suffix.ends_with('b') => 8,
        _ if suffix.ends_with('h') => 16,
        _ if is('w') => 32,
        _ if is('x') => 64,
        _ => return None,
    };
    Some(Ty::integer(if suffix.contains('p') { 2 * bits } else { bits }))
}
