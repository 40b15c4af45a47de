//! x86's atomics, in either syntax.

use super::statement::{self, Statement};
use crate::model::{Op, Operation, Order, Ty, WrittenAtomic};

pub fn read(statement: &Statement) -> Option<WrittenAtomic> {
    let Statement { mnemonic, operands, is_locked, .. } = *statement;
    let sized = |operation, ty| {
        Some(WrittenAtomic { ty, ordering: Some(Order::SeqCst), ..WrittenAtomic::new(operation) })
    };
    let is_on_stack = ["(%rsp)", "[rsp"].iter().any(|top| operands.contains(top));
    if mnemonic == "mfence" || is_locked && is_on_stack {
        return sized(Operation::Fence, None);
    }
    // Two registers may be exchanged too, but that is written to save one that has a name.
    let has_memory = operands.contains(['(', '[']) || !operands.contains('%');
    if !(is_locked || mnemonic.starts_with("xchg") && has_memory) {
        return None;
    }
    let named = |word: &str| match word {
        "xadd" | "inc" | "adc" => Some(Operation::Update(Op::Add)),
        "dec" | "sbb" => Some(Operation::Update(Op::Sub)),
        "bts" => Some(Operation::Update(Op::Or)),
        "btr" => Some(Operation::Update(Op::And)),
        "btc" | "not" => Some(Operation::Update(Op::Xor)),
        "neg" => Some(Operation::OtherUpdate),
        _ => statement::operation(word, false, false),
    };
    let suffixes = [("16b", 128), ("8b", 64), ("b", 8), ("w", 16), ("l", 32), ("q", 64)];
    let with_suffix = suffixes.iter().find_map(|&(suffix, bits)| {
        sized(named(mnemonic.strip_suffix(suffix)?)?, Some(Ty::integer(bits)))
    });
    with_suffix.or_else(|| sized(named(mnemonic).unwrap_or(Operation::OtherUpdate), None))
}

/// Whether raw bytes hold the `lock` prefix or the opcode of `xchg`, or are not plain numbers.
pub fn may_encode_lock(directive: &Statement) -> bool {
    directive.mnemonic != ".byte"
        || directive.operands.split(',').map(str::trim).any(|text| {
            let byte =
                text.strip_prefix("0x").map_or(text.parse(), |hex| u8::from_str_radix(hex, 16));
            matches!(byte, Ok(0xf0 | 0x86 | 0x87) | Err(_))
        })
}
