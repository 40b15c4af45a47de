//! Derives loads, stores, fences, compare-exchanges and ordered updates, for
//! tests/matrix/access_witness.py to put to `llc` and `ptxas`.

use std::collections::{BTreeSet, HashSet};

use atomcc_rules::model::{AccessOp, AccessSite, AtomicSite, Op, Order, Scope, Space, Ty};
use atomcc_rules::rules::{
    Arch, Fault, MachineOrdering, Processor, decide, predict, predict_access,
};
use serde_json::{Value, json};

use crate::case;
use crate::matrix::Batches;
use crate::processors::{NamedProcessor, architectures};

/// Each answer that the rules give for an access is checked on the first processor that gets it.
#[test]
fn every_access_and_fence_rule_is_true_of_llc() {
    let mut batches = Batches::default();
    for (arch, processors) in architectures() {
        let (mut seen, mut used) = (HashSet::new(), HashSet::new());
        for on in processors.iter().chain(other_modes(processors)) {
            for (witness, rules) in sites(arch).flat_map(|site| witnesses(&site, &on.processor)) {
                if seen.insert((witness.to_string(), rules.clone())) {
                    batches.add(on, false, witness);
                    used.extend(rules);
                }
            }
        }
        let rules = arch.rules();
        let names = rules.accesses.iter().filter(|rule| rule.kind.is_some()).map(|rule| rule.name);
        for name in names.chain(rules.fences.iter().map(|fence| fence.name)) {
            assert!(used.contains(name), "{arch:?}: {name} has no witness");
        }
    }
    batches.check("access_witness.py").unwrap_or_else(|failures| panic!("{failures}"));
}

#[test]
fn a_false_claim_about_an_access_is_caught() {
    let (_, processors) = architectures().find(|(arch, _)| *arch == Arch::RiscV).unwrap();
    let on = &processors[0];
    let site = AccessSite::fence(Order::SeqCst, Scope::System);
    let mut batches = Batches::default();
    for (field, lie) in [("kind", json!("libcall")), ("fences", json!([]))] {
        let mut claims = witnesses(&site, &on.processor).remove(0).0;
        claims[field] = lie;
        batches.add(on, false, claims);
    }
    let failures = batches.check("access_witness.py").unwrap_err();
    assert!(failures.contains("the code is native"), "{failures}");
    assert!(failures.contains("the code has 1 of fence"), "{failures}");
}

/// The two modes in which an AMDGPU's workgroup has other caches than by default.
fn other_modes(processors: &[NamedProcessor]) -> impl Iterator<Item = &'static NamedProcessor> {
    let triple = processors[0].triple;
    let modes = [("gfx90a", "+tgsplit"), ("gfx942", "+tgsplit"), ("gfx1100", "+cumode")];
    modes.into_iter().filter(move |_| triple.starts_with("amdgcn")).map(move |(cpu, features)| {
        let processor = atomcc_codegen::processor(triple, cpu, features).unwrap();
        let (cpu, features) = (cpu.into(), features.into());
        &*Box::leak(Box::new(NamedProcessor { triple, cpu, features, processor }))
    })
}

/// An `i32` in every space, scope and ordering, and each other size and alignment in a few.
fn sites(arch: Arch) -> impl Iterator<Item = AccessSite> {
    let spaces = [Space::Generic, Space::Global, Space::Shared];
    let mut sites = Vec::new();
    for (&op, &order) in
        AccessOp::ALL.iter().flat_map(|op| Order::ALL.iter().map(move |it| (op, it)))
    {
        let word = AccessSite { order, ..AccessSite::new(op, Ty::I32, Space::Generic) };
        for space in spaces.into_iter().take(if op == AccessOp::Fence { 1 } else { 3 }) {
            sites.extend(Scope::ALL.iter().map(|&scope| AccessSite { space, scope, ..word }));
        }
        if op < AccessOp::Update
            && op != AccessOp::Fence
            && matches!(order, Order::Relaxed | Order::SeqCst)
        {
            sites.extend([Ty::I8, Ty::I64, Ty::I128, Ty::Huge].map(|ty| AccessSite { ty, ..word }));
            sites.extend([Ty::I32, Ty::I128].map(|ty| AccessSite { ty, misaligned: true, ..word }));
            sites.push(AccessSite { space: Space::Private, ..word });
        }
    }
    sites.into_iter().filter(move |site| {
        let is_valid = match site.op {
            AccessOp::Load => !matches!(site.order, Order::Release | Order::AcqRel),
            AccessOp::Store => !matches!(site.order, Order::Acquire | Order::AcqRel),
            AccessOp::Fence => site.order != Order::Relaxed,
            _ => true,
        };
        // LLVM's NVPTX backend crashes on a scope that the processor lacks.
        let is_known = arch != Arch::Nvptx || !matches!(site.scope, Scope::Single | Scope::Cluster);
        is_valid
            && is_known
            && case::address_space(site.space, arch).is_some()
            && case::scope(site.scope, arch).is_some()
    })
}

/// The fields of `Witness` in access_witness.py, and the names of the rules that they come from.
/// An update has two: as LLVM lowers it, and as atomcc does.
fn witnesses(site: &AccessSite, on: &Processor) -> Vec<(Value, Vec<&'static str>)> {
    let witness = |rule, kind: &str, ordering: MachineOrdering, by_atomcc| {
        let named = ordering.fences.iter().map(|it| it.instruction).filter(|it| !it.is_empty());
        let known = on.arch.rules().fences.iter().map(|fence| fence.instruction);
        let fields = json!({
            "op": site.op.name(),
            "bits": site.ty.bits(),
            "misaligned": site.misaligned,
            "space": case::address_space(site.space, on.arch),
            "scope": case::scope(site.scope, on.arch),
            "ordering": case::ordering(site.order),
            "by_atomcc": by_atomcc,
            "kind": kind,
            "machine_scope": ordering.scope.spelling(),
            "fences": named.collect::<Vec<_>>(),
            "known_fences": known.filter(|it| !it.is_empty()).collect::<BTreeSet<_>>(),
        });
        (fields, ordering.fences.iter().map(|fence| fence.name).chain([rule]).collect())
    };
    if site.op != AccessOp::Update {
        let decision = predict_access(site, on).into_iter();
        return decision
            .map(|it| witness(it.rule.name, it.kind.name(), it.ordering, false))
            .collect();
    }
    let AccessSite { ty, space, scope, order, .. } = *site;
    let add = AtomicSite { scope, order, ..AtomicSite::new(Op::Add, ty, space) };
    let verdicts = [(predict(&add, on), false), (decide(&add, on), true)].into_iter();
    let crashes = |fault: &Fault| fault.text.starts_with("crashes");
    verdicts
        .filter_map(|(verdict, by_atomcc)| {
            let decision = verdict.ok().filter(|it| !it.fault.is_some_and(crashes))?;
            let differs = !by_atomcc || decision.has_fault();
            differs.then(|| {
                witness("", decision.kind().name(), decision.ordering(&add, on), by_atomcc)
            })
        })
        .collect()
}
