//! What can be said of a compile's records only when all are in.

use std::collections::{HashMap, HashSet};
use std::mem;

use super::record::{Atomic, Compile, Finding, Lowering, Place};

const ORDER_DEPENDENT: &str =
    "a floating-point sum depends on the order of the threads, so it can change from run to run";

const NARROW_SCOPE: &str = "it is atomic only among the threads of one block, but every block can \
    reach global memory; unless each block has cells of its own, use device scope";

pub fn settle(compile: &mut Compile) {
    share_totals(&mut compile.atomics);
    join_findings(&mut compile.atomics);
    drop_attempts(compile);
    for entries in [&mut compile.atomics, &mut compile.accesses] {
        join_orderings(entries);
        entries.iter_mut().for_each(add_findings);
    }
}

/// Updates that share a total are applied by copies of the first.
fn share_totals(atomics: &mut [Atomic]) {
    let mut first: Option<&Atomic> = None;
    for atomic in atomics.iter_mut().filter(|atomic| atomic.lowering == Lowering::Combined) {
        if atomic.applied_as.is_some() {
            first = Some(atomic);
        } else if let Some(first) = first.filter(|first| first.ty == atomic.ty) {
            atomic.applied_as = first.applied_as;
            atomic.rests_on.clone_from(&first.rests_on);
            (atomic.ordering, atomic.scope) = (first.ordering.clone(), first.scope.clone());
            atomic.space.clone_from(&first.space);
            atomic.symbols.clone_from(&first.symbols);
            if let (Some(ir), Some(shared)) = (&mut atomic.ir, &first.ir) {
                ir.after.clone_from(&shared.after);
            }
        }
    }
}

/// A miscompile is recorded before the optimiser runs. It goes to the later records of that atomic,
/// if there are any.
fn join_findings(atomics: &mut Vec<Atomic>) {
    let is_early = |atomic: &mut Atomic| {
        atomic.symbols.is_empty()
            && !atomic.findings.is_empty()
            && atomic.lowering != Lowering::Plain
    };
    let early: Vec<_> = atomics.extract_if(.., is_early).collect();
    let known = atomics.len();
    for found in early {
        let is_same = |atomic: &&mut Atomic| {
            found.lowering != Lowering::Deleted
                && trail(&atomic.place).last() == trail(&found.place).last()
                && atomic.ty == found.ty
        };
        let mut later = atomics[..known].iter_mut().filter(is_same).peekable();
        if later.peek().is_none() {
            atomics.push(found);
        } else {
            later.for_each(|atomic| atomic.findings.extend_from_slice(&found.findings));
        }
    }
}

/// Every compare-exchange is listed. Those that are a loop's attempts go, and with them the first
/// attempts that the optimiser has moved in front of their loops.
fn drop_attempts(compile: &mut Compile) {
    let loops = compile.atomics.iter().filter(|atomic| atomic.lowering == Lowering::SourceLoop);
    let trails: HashSet<_> = loops.map(|atomic| trail(&atomic.place)).collect();
    let starts: HashSet<_> = trails.iter().flat_map(|trail| starts_of(trail)).collect();
    compile.accesses.retain(|access| {
        let own = trail(&access.place);
        access.op != "cmpxchg"
            || !(starts.contains(&own[..]) || starts_of(&own).any(|start| trails.contains(start)))
    });
}

/// The places from the atomic out to the user's line.
fn trail(place: &Place) -> Vec<(String, u32, u32)> {
    let chain =
        place.chain.iter().rev().map(|callee| (callee.file.clone(), callee.line, callee.column));
    chain.chain([(place.file.clone(), place.line, place.column)]).collect()
}

fn starts_of<T>(trail: &[T]) -> impl Iterator<Item = &[T]> {
    (1..=trail.len()).map(|count| &trail[..count])
}

/// An ordering that is chosen at run time has an atomic for each choice. The costliest stands for all.
fn join_orderings(entries: &mut Vec<Atomic>) {
    let mut indices = HashMap::new();
    for entry in mem::take(entries) {
        let key = (
            entry.place.clone(),
            entry.op.clone(),
            entry.ty.clone(),
            entry.lowering,
            entry.symbols.clone(),
        );
        let index = match entry.ordering {
            None => *indices.entry(key).or_insert(entries.len()),
            Some(_) => entries.len(),
        };
        match entries.get_mut(index) {
            Some(kept) if kept.cost < entry.cost => *kept = entry,
            Some(_) => {}
            None => entries.push(entry),
        }
    }
}

fn add_findings(atomic: &mut Atomic) {
    let is_narrow = matches!(atomic.scope.as_deref(), Some("block" | "warp"));
    let is_global = matches!(atomic.space.as_deref(), Some("global" | "buffer"));
    let is_sum = matches!(atomic.op.as_str(), "fadd" | "fsub")
        && !matches!(atomic.lowering, Lowering::Plain | Lowering::Deleted);
    let all = [
        (is_narrow && is_global, "narrow-scope", NARROW_SCOPE),
        (is_sum, "order-dependent", ORDER_DEPENDENT),
    ];
    let found = all.into_iter().filter(|&(holds, ..)| holds);
    atomic
        .findings
        .extend(found.map(|(_, name, text)| Finding { name: name.into(), message: text.into() }));
}
