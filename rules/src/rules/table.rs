//! A processor's decision table.

use super::decide::decide;
use super::processor::Processor;
use super::reason;
use crate::model::{AtomicSite, Cost, Kind, Op, Promise, Scope, Space, Ty};

/// The lowering of some relaxed, aligned updates in warm code.
#[derive(Clone, Debug, PartialEq)]
pub struct Row {
    pub space: Space,
    pub types: Vec<Ty>,
    pub ops: Vec<Op>,
    /// Empty for the row that holds when no later one for the same update does.
    pub conditions: Vec<&'static str>,
    pub outcome: Outcome,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Outcome {
    /// `None` for an error.
    pub kind: Option<Kind>,
    pub cost: Cost,
    /// The rules applied, outermost first.
    pub rules: Vec<&'static str>,
    pub reason: String,
}

type Change = fn(AtomicSite) -> AtomicSite;
type Condition = (&'static str, Change);

const CONDITIONS: [Condition; 8] = [
    ("device scope", |site| AtomicSite { scope: Scope::Device, ..site }),
    ("result unused", |site| AtomicSite { result_used: false, ..site }),
    ("no_remote_memory(on)", |site| Promise::NoRemoteMemory.made(site)),
    ("no_fine_grained_memory(on)", |site| Promise::NoFineGrainedMemory.made(site)),
    ("ignore_denormal_mode(on)", |site| Promise::IgnoreDenormalMode.made(site)),
    ("ignore_denormal_mode(off)", |site| AtomicSite { keep_denormals: true, ..site }),
    ("skip_unchanged(on)", |site| AtomicSite { skip_unchanged: true, ..site }),
    ("backoff(on)", |site| AtomicSite { backoff: true, ..site }),
];

/// The conditions that are tried only on the updates that they bear on.
const PARTICULAR: [(Promise, Change); 2] = [
    (Promise::IgnoreNans, |site| Promise::IgnoreNans.made(site)),
    (Promise::Packed, |site| Promise::Packed.made(site)),
];

/// Every operation and type in each of the processor's spaces, with like rows joined.
pub fn rows(processor: &Processor) -> Vec<Row> {
    let target = processor.arch.target();
    let has = |&space: &Space| space == Space::Generic || target.address_space(space).is_some();
    let mut rows = Vec::new();
    for space in Space::ALL.iter().copied().filter(has) {
        let by_type = Ty::ALL.iter().flat_map(|&ty| {
            let ops = Op::ALL.iter().filter(|op| op.applies_to(ty));
            let by_op =
                group(ops.map(|&op| (op, cases(AtomicSite::new(op, ty, space), processor))));
            by_op.into_iter().map(move |alike| (ty, alike))
        });
        for (types, (ops, cases)) in group(by_type) {
            rows.extend(cases.into_iter().map(|(conditions, outcome)| Row {
                space,
                types: types.clone(),
                ops: ops.clone(),
                conditions,
                outcome,
            }));
        }
    }
    rows
}

/// The site's outcome, then each other one with every least set of conditions that gives it.
fn cases(site: AtomicSite, processor: &Processor) -> Vec<(Vec<&'static str>, Outcome)> {
    let particular = PARTICULAR.into_iter().filter(|(promise, _)| promise.bears_on(&site));
    let conditions: Vec<Condition> = CONDITIONS
        .into_iter()
        .chain(particular.map(|(promise, change)| (promise.name(), change)))
        .collect();
    let chosen = |set: u32| {
        (0..).zip(conditions.iter().copied()).filter(move |(bit, _)| set >> bit & 1 == 1)
    };
    let mut sets: Vec<u32> = (0..1 << conditions.len()).collect();
    sets.sort_by_key(|set| set.count_ones());
    let mut found: Vec<(u32, Outcome)> = Vec::new();
    for set in sets {
        let site = chosen(set).fold(site, |site, (_, (_, change))| change(site));
        if site.keep_denormals && site.ignore_denormal_mode {
            continue;
        }
        let outcome = outcome(&site, processor);
        if !found.iter().any(|(smaller, same)| smaller & !set == 0 && *same == outcome) {
            found.push((set, outcome));
        }
    }
    let names = |set| chosen(set).map(|(_, (name, _))| name).collect();
    found.into_iter().map(|(set, outcome)| (names(set), outcome)).collect()
}

fn outcome(site: &AtomicSite, processor: &Processor) -> Outcome {
    match decide(site, processor) {
        Ok(decision) => Outcome {
            kind: Some(decision.kind()),
            cost: decision.cost,
            rules: decision.chain().map(|step| step.rule.name).collect(),
            reason: reason::reasons(site, &decision).join("; "),
        },
        Err(refusal) => Outcome {
            kind: None,
            cost: Cost::default(),
            rules: Vec::new(),
            reason: reason::why_refused(site, &refusal, processor),
        },
    }
}

/// The keys of each distinct value, in order of first appearance.
fn group<K, V: PartialEq>(pairs: impl Iterator<Item = (K, V)>) -> Vec<(Vec<K>, V)> {
    let mut groups: Vec<(Vec<K>, V)> = Vec::new();
    for (key, value) in pairs {
        match groups.iter_mut().find(|(_, same)| *same == value) {
            Some((keys, _)) => keys.push(key),
            None => groups.push((vec![key], value)),
        }
    }
    groups
}
