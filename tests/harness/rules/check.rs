//! Checks that the rule sets are consistent. That every rule wins somewhere, `witness` shows.
//!
//! Among the rules of one kind the most complex wins, or for rewrites breaks a tie in cost. So a
//! case has exactly one winner if some rule matches it, and no two of one kind and complexity do.

use atomcc_rules::model::AtomicSite;
use atomcc_rules::rules::{FeatureTest, Rule, RuleKind, Strategy, check};

use crate::processors::{NamedProcessor, TRIPLES, arch_of, architectures};
use crate::sites::{covers, updates, variations};

#[test]
fn some_rule_matches_every_valid_case() {
    for (arch, processors) in architectures() {
        for NamedProcessor { cpu, features, processor, .. } in processors {
            let always = |kind, site: &AtomicSite| {
                let rules = arch.rules().rules.iter().filter(|rule| !rule.pattern.reads_site);
                let mut matching = rules.filter(|it| it.pattern.matches(site, processor.answers));
                matching.any(|rule| rule.kind == kind || rule.strategy == Strategy::Plain)
            };
            for site in updates().filter(|site| check(site, processor).is_ok()) {
                let covered = always(RuleKind::Backend, &site) && always(RuleKind::Fallback, &site);
                assert!(covered, "{arch:?} {cpu} {features}: no rule for {site:?}");
            }
        }
    }
}

#[test]
fn no_two_rules_tie() {
    for (arch, processors) in architectures() {
        let rules = arch.rules().rules;
        for (index, one) in rules.iter().enumerate() {
            for other in &rules[index + 1..] {
                if let Some(site) = tie(one, other, processors) {
                    panic!("{arch:?}: {} ties with {} on {site:?}", one.name, other.name);
                }
            }
        }
    }
}

#[test]
fn a_rule_ties_with_itself() {
    for (arch, processors) in architectures() {
        let rule = &arch.rules().rules[0];
        assert!(tie(rule, rule, processors).is_some());
    }
}

#[test]
fn llvm_knows_every_feature() {
    for triple in TRIPLES {
        let known = atomcc_codegen::known_features(triple);
        for test in arch_of(triple).rules().feature_tests {
            assert!(known.iter().any(|name| asks_about(test, name)), "{triple}: {test:?}");
        }
    }
}

fn asks_about(test: &FeatureTest, feature: &str) -> bool {
    match *test {
        FeatureTest::Has(name) => name == feature,
        FeatureTest::AtLeast(prefix, least) => feature == format!("{prefix}{least}"),
    }
}

/// A case that two rules match with nothing to choose between them.
fn tie(one: &Rule, other: &Rule, processors: &[NamedProcessor]) -> Option<AtomicSite> {
    if (one.kind, one.complexity) != (other.kind, other.complexity) {
        return None;
    }
    let (one, other) = (&one.pattern, &other.pattern);
    // Predicates do not read the operation, type or space, so one common update stands for all.
    let update = updates().find(|site| covers(one, site) && covers(other, site))?;
    variations(update, one.reads_site || other.reads_site).find(|site| {
        let mut answers = processors.iter().map(|named| named.processor.answers);
        answers.any(|answers| one.matches(site, answers) && other.matches(site, answers))
    })
}
