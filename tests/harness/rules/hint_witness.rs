//! Derives accesses for each cache hint's rule, for tests/matrix/hint_witness.py to put to `llc`.

use std::ptr;

use atomcc_pragma::hint::{Hint, HintValue};
use atomcc_rules::model::{HintSite, MemoryOp, Space};
use atomcc_rules::rules::{HintRule, Processor, decide_hints};
use serde_json::{Value, json};

use crate::case::address_space;
use crate::matrix::Batches;
use crate::processors::architectures;

const OPS: [MemoryOp; 3] = [MemoryOp::Load, MemoryOp::Store, MemoryOp::Update];

/// A rule is witnessed on the first processor that has it, by each kind of access that it takes.
#[test]
fn every_hint_rule_is_true_of_llc() {
    let mut batches = Batches::default();
    for (arch, processors) in architectures() {
        for rule in arch.rules().hints {
            let found = processors.iter().find_map(|named| {
                let on = &named.processor;
                let first = |op| accesses(op).find(|site| wins(rule, site, on));
                let sites: Vec<_> = OPS.into_iter().filter_map(first).collect();
                (!sites.is_empty()).then_some((named, sites))
            });
            let (on, sites) = found.unwrap_or_else(|| panic!("{arch:?}: no witness for {rule:?}"));
            for site in sites {
                batches.add(on, false, witness(rule, &site, &on.processor));
            }
        }
    }
    batches.check("hint_witness.py").unwrap_or_else(|failures| panic!("{failures}"));
}

/// Accesses to an `i32`, an `i64` or a vector of `i64`, which may be scalable.
fn accesses(op: MemoryOp) -> impl Iterator<Item = HintSite> {
    let is_update = op == MemoryOp::Update;
    let sizes = [4, 8, 16, 32].into_iter().filter(move |&bytes| bytes <= 8 || !is_update);
    let aligned = sizes.flat_map(|bytes| [(bytes, bytes), (bytes, bytes.min(8))]);
    aligned.flat_map(move |(bytes, alignment)| {
        let site = HintSite {
            op,
            space: Space::Generic,
            flat: true,
            volatile: false,
            atomic: is_update,
            bytes: bytes.into(),
            alignment,
            scalar_integer: bytes <= 8,
            scalar_float: false,
            zero_vector: false,
            predicated: false,
            masked: false,
            scalable_lane_bytes: 0,
            big_endian: false,
            native: is_update,
            dependent: false,
            fenceable: true,
            uniform: false,
            unoptimized: false,
            memory_sanitized: false,
        };
        let global = HintSite { space: Space::Global, flat: false, ..site };
        let zeros = HintSite { zero_vector: op == MemoryOp::Store && bytes > 8, ..site };
        let scalable = HintSite { bytes: 0, scalable_lane_bytes: 8, scalar_integer: false, ..site };
        let dependent = |site| HintSite { dependent: true, ..site };
        [site, global, zeros, dependent(site), scalable, dependent(scalable)]
    })
}

fn wins(rule: &'static HintRule, site: &HintSite, on: &Processor) -> bool {
    let value = match rule.value {
        "" => HintValue::Integer(1),
        word => HintValue::Word(word.into()),
    };
    let hint = Hint { key: rule.key.into(), value };
    address_space(site.space, on.arch).is_some()
        && decide_hints(&[(rule.key, Some(hint))], site, on)[0].is_ok_and(|it| ptr::eq(it, rule))
}

/// The fields of `Witness` in hint_witness.py.
fn witness(rule: &HintRule, site: &HintSite, on: &Processor) -> Value {
    json!({
        "key": rule.key,
        "value": rule.value,
        "action": format!("{:?}", rule.action),
        "spelling": rule.spelling,
        "effect": rule.effect,
        "op": format!("{:?}", site.op),
        "space": address_space(site.space, on.arch),
        "bytes": site.bytes,
        "alignment": site.alignment,
        "dependent": site.dependent,
        "zeros": site.zero_vector,
    })
}
