//! Where an ordering is not a constant, as in `std::atomic` at `-O0`, Clang writes the atomic once
//! for each ordering and picks one at run time. The user wrote one atomic, and gets one record.

use std::collections::{BTreeSet, HashMap};

use atomcc_rules::model::Order;

use super::record::Atomic;

/// A load or a store has three orderings to pick from, and the others more.
const FEWEST_COPIES: usize = 3;

/// Keeps the strongest of each such set of records.
pub fn keep_strongest(atomics: &mut Vec<Atomic>) {
    let key = |it: &Atomic| (it.place.clone(), it.op.clone(), it.ty.clone());
    let order =
        |it: &Atomic| Order::ALL.iter().find(|order| it.ordering.as_deref() == Some(order.name()));
    let mut orders: HashMap<_, BTreeSet<_>> = HashMap::new();
    for atomic in atomics.iter() {
        orders.entry(key(atomic)).or_default().extend(order(atomic));
    }
    atomics.retain_mut(|atomic| {
        let all = &orders[&key(atomic)];
        if all.len() < FEWEST_COPIES {
            return true;
        }
        atomic.reason += "; its ordering is chosen at run time, and this is the strongest";
        order(atomic) == all.last().copied()
    });
}
