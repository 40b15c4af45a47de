//! AMDGPU's atomics.

use super::statement::{self, Statement};
use crate::model::{Operation, Order, Space, Ty, WrittenAtomic};

pub fn read(statement: &Statement) -> Option<WrittenAtomic> {
    let words: Vec<_> = statement.mnemonic.split('_').collect();
    let has = |list: &[&str]| words.iter().any(|word| list.contains(word));
    let is_float = has(&["f16", "bf16", "f32", "f64", "fmin", "fmax"]);
    let is_unsigned = has(&["u32", "u64"]);
    let named = words.iter().find_map(|word| statement::operation(word, is_float, is_unsigned));
    let (space, operation) = match words[..] {
        ["ds", ..] => (Some(Space::Shared), named?),
        ["flat", "atomic", ..] => (None, named.unwrap_or(Operation::OtherUpdate)),
        _ if has(&["atomic"]) => (Some(Space::Global), named.unwrap_or(Operation::OtherUpdate)),
        _ => return None,
    };
    let ty = match (is_float, has(&["x2", "b64", "i64", "u64", "f64"])) {
        _ if has(&["f16"]) => Ty::V2F16,
        _ if has(&["bf16"]) => Ty::V2BF16,
        (true, true) => Ty::F64,
        (true, false) => Ty::F32,
        (false, true) => Ty::I64,
        (false, false) => Ty::I32,
    };
    let (ty, ordering) = (Some(ty), Some(Order::Relaxed));
    Some(WrittenAtomic { ty, ordering, space, ..WrittenAtomic::new(operation) })
}
