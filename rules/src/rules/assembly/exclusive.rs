//! An exclusive load and its conditional store, as the one atomic that they make.

use super::statement::{self, Statement};
use crate::model::{Op, Operation, Order, WrittenAtomic};

/// Takes each atomic with the index of its statement.
pub fn join_pairs(
    statements: &[Statement],
    found: Vec<(usize, WrittenAtomic)>,
) -> Vec<WrittenAtomic> {
    let is_half = |atomic: &WrittenAtomic, half| atomic.is_exclusive && atomic.operation == half;
    let (mut atomics, mut found) = (Vec::new(), found.into_iter().peekable());
    while let Some((start, atomic)) = found.next() {
        let is_pair = |(_, next): &(_, _)| {
            is_half(&atomic, Operation::Load) && is_half(next, Operation::Store)
        };
        atomics.push(match found.next_if(is_pair) {
            Some((end, store)) => join(atomic, &statements[start + 1..end], store),
            None => atomic,
        });
    }
    atomics
}

fn join(load: WrittenAtomic, between: &[Statement], store: WrittenAtomic) -> WrittenAtomic {
    let operation = match between {
        _ if between.iter().any(Statement::is_branch) => Operation::CompareExchange,
        [] => Operation::Update(Op::Xchg),
        [only] => {
            let word = only.mnemonic.trim_end_matches(['i', 'w', 's']);
            statement::operation(word, false, false).unwrap_or(Operation::OtherUpdate)
        }
        _ => Operation::OtherUpdate,
    };
    let is_ordered = |half: WrittenAtomic| half.ordering != Some(Order::Relaxed);
    let ordering = Some(Order::of(is_ordered(load), is_ordered(store)));
    // The branch back only repeats a store that failed for no reason.
    WrittenAtomic { operation, ordering, is_retried: false, ..load }
}
