//! Derives a case for each rule of a GPU with every promise made, for
//! tests/matrix/promise_witness.py to compile with and without each.

use std::collections::HashSet;

use atomcc_rules::model::{AtomicSite, Promise, Scope};
use atomcc_rules::rules::{Decision, LoweredBy, Processor, Ruling, advice, decide, predict};
use serde_json::{Value, json};

use crate::case;
use crate::matrix::Batches;
use crate::processors::architectures;
use crate::sites::updates;

/// Each answer for each chain of rules is checked on the first case and processor that get it.
#[test]
fn an_atomic_rests_on_the_promises_that_change_its_code() {
    let mut batches = Batches::default();
    for (arch, processors) in architectures().filter(|(arch, _)| arch.target().is_gpu()) {
        let mut seen = HashSet::new();
        let sites = updates().flat_map(|it| [it, AtomicSite { scope: Scope::Device, ..it }]);
        let sites: Vec<_> = sites.filter(|site| case::exists(site, arch)).collect();
        // NVPTX's backend reads no promise.
        let makers = &[LoweredBy::ThisPass, LoweredBy::Backend];
        let makers = &makers[..1 + usize::from(arch.target().has_promise_tags())];
        for on in processors {
            for (site, &by) in sites.iter().flat_map(|it| makers.iter().map(move |by| (it, by))) {
                let Some((rules, rests_on)) = claim(site, &on.processor, by) else { continue };
                if seen.insert((rules, rests_on.clone(), by == LoweredBy::Backend)) {
                    batches.add(on, false, witness(site, &on.processor, by, &rests_on));
                }
            }
        }
    }
    batches.check("promise_witness.py").unwrap_or_else(|failures| panic!("{failures}"));
}

/// The rules for the site with every promise made, and the promises that it then rests on.
fn claim(
    site: &AtomicSite,
    processor: &Processor,
    lowered_by: LoweredBy,
) -> Option<(Vec<&'static str>, Vec<&'static str>)> {
    let site = &promising(site, Promise::ALL, processor);
    let is_ours = lowered_by != LoweredBy::Backend;
    let verdict = &if is_ours { decide(site, processor) } else { predict(site, processor) };
    let decision = verdict.as_ref().ok().filter(|it| is_ours || !it.has_fault())?;
    let rests_on = advice::rests_on(Ruling { site, processor, verdict, lowered_by }, decision);
    let name = |step: &Decision| step.rule.name;
    Some((decision.chain().map(name).collect(), rests_on.iter().map(|it| it.option).collect()))
}

/// The site with these promises, and not even those that the target assumes.
fn promising(site: &AtomicSite, promises: &[Promise], on: &Processor) -> AtomicSite {
    let keep_denormals = on.arch.target().assumes(Promise::IgnoreDenormalMode);
    promises.iter().fold(AtomicSite { keep_denormals, ..*site }, |site, it| it.made(site))
}

fn witness(site: &AtomicSite, on: &Processor, by: LoweredBy, rests_on: &[&str]) -> Value {
    let variant = |made: Vec<Promise>| {
        let names: Vec<_> = made.iter().map(|promise| promise.name()).collect();
        json!({ "promises": names, "case": case::fields(&promising(site, &made, on), on.arch) })
    };
    json!({
        "by_atomcc": by != LoweredBy::Backend,
        "rests_on": rests_on,
        "variants": Promise::subsets(site).map(variant).collect::<Value>(),
    })
}
