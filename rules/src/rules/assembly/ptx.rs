//! PTX's atomics.

use super::statement::{self, Statement};
use crate::model::{Operation, Order, Scope, Space, Ty, WrittenAtomic};

pub fn read(statement: &Statement) -> Option<WrittenAtomic> {
    let words: Vec<_> = statement.mnemonic.split('.').collect();
    let has = |word| words.contains(&word);
    let ordering = words.iter().find_map(|&word| match word {
        "sc" => Some(Order::SeqCst),
        _ => Order::ALL.iter().copied().find(|ordering| ordering.name() == word),
    });
    let (operation, usual_ordering) = match words[..] {
        ["atom" | "red", ..] | ["multimem", "red", ..] | ["cp", "reduce", ..] | ["sured", ..] => {
            let is_float = words.iter().any(|word| word.starts_with('f') || word.starts_with("bf"));
            let is_unsigned = has("u16") || has("u32") || has("u64");
            let named =
                words.iter().find_map(|word| statement::operation(word, is_float, is_unsigned));
            (named.unwrap_or(Operation::OtherUpdate), Order::Relaxed)
        }
        ["ld", ..] => (Operation::Load, ordering?),
        ["st", ..] => (Operation::Store, ordering?),
        // These order a copy engine's or a barrier's accesses, not other threads'.
        _ if has("proxy") || has("mbarrier_init") => return None,
        ["fence", ..] => (Operation::Fence, Order::AcqRel),
        ["membar", ..] => (Operation::Fence, Order::SeqCst),
        _ => return None,
    };
    let scope = words.iter().find_map(|&word| match word {
        "cta" => Some(Scope::Workgroup),
        "cluster" => Some(Scope::Cluster),
        "sys" => Some(Scope::System),
        _ => None,
    });
    let space = words.iter().find_map(|&word| match word {
        "global" => Some(Space::Global),
        "shared" | "shared::cta" => Some(Space::Shared),
        "shared::cluster" => Some(Space::ClusterShared),
        _ => None,
    });
    Some(WrittenAtomic {
        ty: ty(&words),
        ordering: Some(ordering.unwrap_or(usual_ordering)),
        scope: Some(scope.unwrap_or(Scope::Device)),
        space,
        address: statement.address(),
        ..WrittenAtomic::new(operation)
    })
}

fn ty(words: &[&str]) -> Option<Ty> {
    let lane = words.iter().find_map(|&word| match word {
        "f16x2" => Some(Ty::V2F16),
        "bf16x2" => Some(Ty::V2BF16),
        "f16" => Some(Ty::F16),
        "bf16" => Some(Ty::BF16),
        "f32" => Some(Ty::F32),
        "f64" => Some(Ty::F64),
        _ => Some(Ty::integer(word.strip_prefix(['b', 's', 'u'])?.parse().ok()?)),
    })?;
    let lanes = words.iter().find_map(|word| word.strip_prefix('v')?.parse::<u8>().ok());
    Some(match lanes.map(|count| u64::from(count) * lane.bits()) {
        None => lane,
        Some(32) => Ty::Vec32,
        Some(64) => Ty::Vec64,
        Some(_) => Ty::Vec128,
    })
}

/// Libraries test the address's space, and have one atomic for global memory and one for the
/// rest. Only one of them runs, and the generic one describes both.
pub fn join_alternatives(statements: &[Statement], atomics: &mut Vec<WrittenAtomic>) {
    if let [global, generic] = atomics[..]
        && statements.iter().any(|statement| statement.mnemonic == "isspacep.global")
        && global == (WrittenAtomic { space: Some(Space::Global), ..generic })
    {
        atomics.remove(0);
    }
}
