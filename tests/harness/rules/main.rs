//! Checks the rule sets themselves.
//!
//! Among the rules of one kind the most complex wins, or for rewrites breaks a tie in cost. So a
//! case has exactly one winner if some rule matches it, and no two of one kind and complexity do.

use std::collections::BTreeMap;

use atomcc_pragma::Lowering;

use atomcc_codegen::{known_cpus, known_features, processor};
use atomcc_rules::model::{AtomicSite, Heat, Op, Order, Scope, Space, Ty};
use atomcc_rules::rules::{
    Arch, Decision, FeatureTest, Pattern, Processor, Rule, RuleKind, Strategy, check, decide,
    predict,
};

const TRIPLES: [&str; 6] = ["x86_64", "aarch64", "riscv64", "riscv32", "amdgcn", "nvptx64"];

const FLAGS: [fn(&mut AtomicSite) -> &mut bool; 15] = [
    |site| &mut site.skip_unchanged,
    |site| &mut site.backoff,
    |site| &mut site.mergeable,
    |site| &mut site.no_fine_grained_memory,
    |site| &mut site.ignore_denormal_mode,
    |site| &mut site.keep_denormals,
    |site| &mut site.result_used,
    |site| &mut site.misaligned,
    |site| &mut site.pointer,
    |site| &mut site.zero_operand,
    |site| &mut site.bit_test,
    |site| &mut site.no_remote_memory,
    |site| &mut site.volatile,
    |site| &mut site.flushes_denormals,
    |site| &mut site.unoptimized,
];

#[test]
fn some_rule_matches_every_valid_case() {
    for (arch, processors) in architectures() {
        for processor in &processors {
            let always = |kind, site: &AtomicSite| {
                let rules = arch.rules().rules.iter().filter(|it| !it.pattern.reads_site);
                let mut matching = rules.filter(|it| it.pattern.matches(site, processor.answers));
                matching.any(|it| it.kind == kind || it.strategy == Strategy::Plain)
            };
            for site in updates().filter(|site| check(site, processor).is_ok()) {
                let covered = always(RuleKind::Backend, &site) && always(RuleKind::Fallback, &site);
                assert!(covered, "{arch:?} {:b}: no rule for {site:?}", processor.answers);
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
                let site = tie(one, other, &processors);
                assert!(
                    site.is_none(),
                    "{arch:?}: {} ties with {} on {site:?}",
                    one.name,
                    other.name
                );
            }
        }
    }
}

#[test]
fn a_rule_ties_with_itself() {
    for (arch, processors) in architectures() {
        let rule = &arch.rules().rules[0];
        assert!(tie(rule, rule, &processors).is_some());
    }
}

#[test]
fn every_rule_wins_somewhere() {
    for (arch, processors) in architectures() {
        for rule in arch.rules().rules {
            let wins = somewhere(&rule.pattern, &processors, |decision| decision.rule == rule);
            assert!(wins, "{arch:?}: {} never wins", rule.name);
        }
        for fault in arch.rules().faults {
            let is_found = |it: &Decision| it.fault.is_some_and(|it| it.name == fault.name);
            assert!(
                somewhere(&fault.pattern, &processors, is_found),
                "{} never applies",
                fault.name
            );
        }
    }
}

#[test]
fn llvm_knows_every_feature() {
    for triple in TRIPLES {
        let known = known_features(triple);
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
fn tie(one: &Rule, other: &Rule, processors: &[Processor]) -> Option<AtomicSite> {
    if (one.kind, one.complexity) != (other.kind, other.complexity) {
        return None;
    }
    let (one, other) = (&one.pattern, &other.pattern);
    // Predicates do not read the operation, type or space, so one common update stands for all.
    let update = updates().find(|it| covers(one, it) && covers(other, it))?;
    let flags = if one.reads_site || other.reads_site { FLAGS.len() as u32 } else { 0 };
    variations(update, flags).find(|site| {
        processors.iter().any(|it| one.matches(site, it.answers) && other.matches(site, it.answers))
    })
}

/// Whether some case that the pattern matches gets a decision that passes the test.
fn somewhere(
    pattern: &Pattern,
    processors: &[Processor],
    test: impl Fn(&Decision) -> bool,
) -> bool {
    let passes = |site: AtomicSite, processor| {
        let asked = [Lowering::Auto, Lowering::Cas].map(|lowering| AtomicSite {
            lowering,
            heat: Heat::Hot,
            ..site
        });
        let decisions = asked.iter().flat_map(|it| [decide(it, processor), predict(it, processor)]);
        decisions.flatten().any(|it| test(&it))
    };
    (0..=3).any(|flags| {
        let mut sites =
            updates().filter(|it| covers(pattern, it)).flat_map(|it| variations(it, flags));
        sites.any(|site| {
            processors.iter().any(|it| pattern.matches(&site, it.answers) && passes(site, it))
        })
    })
}

fn covers(pattern: &Pattern, site: &AtomicSite) -> bool {
    Pattern { predicates: |_, _| true, ..*pattern }.matches(site, 0)
}

/// Every operation, type and space that a rule can name.
fn updates() -> impl Iterator<Item = AtomicSite> {
    let pairs = Op::ALL.iter().flat_map(|&op| Ty::ALL.iter().map(move |&ty| (op, ty)));
    pairs.filter(|(op, ty)| op.applies_to(*ty)).flat_map(|(op, ty)| {
        let spaces = Space::ALL.iter().take_while(|&&it| it <= Space::Private);
        spaces.map(move |&space| AtomicSite::new(op, ty, space))
    })
}

/// The site in every scope and order, with every set of at most `most` flags turned over.
fn variations(site: AtomicSite, most: u32) -> impl Iterator<Item = AtomicSite> {
    (0..1u32 << FLAGS.len()).filter(move |set| set.count_ones() <= most).flat_map(move |set| {
        let mut site = site;
        (0..).zip(FLAGS).for_each(|(bit, flag)| *flag(&mut site) ^= set >> bit & 1 == 1);
        let orders =
            move |&scope| Order::ALL.iter().map(move |&order| AtomicSite { scope, order, ..site });
        Scope::ALL.iter().flat_map(orders)
    })
}

/// Each architecture, with one processor for each way to answer its rules' questions: all that
/// LLVM names and, where users pick features freely, every choice of those that the rules ask about.
fn architectures() -> impl Iterator<Item = (Arch, Vec<Processor>)> {
    let same_arch = |one: &&str, other: &&str| arch_of(one) == arch_of(other);
    TRIPLES.chunk_by(same_arch).map(|triples| {
        let arch = arch_of(triples[0]);
        let names = arch.rules().feature_tests.iter().filter_map(|test| match test {
            FeatureTest::Has(name) if arch != Arch::Amdgpu && *name != "64bit" => Some(name),
            _ => None,
        });
        let choices = names.fold(vec![String::new()], |choices, name| {
            choices
                .iter()
                .flat_map(|it| [format!("{it},+{name}"), format!("{it},-{name}")])
                .collect()
        });
        let mut distinct = BTreeMap::new();
        for triple in triples {
            let cpus = known_cpus(triple);
            let named = cpus.iter().map(|cpu| (cpu.as_str(), ""));
            for (cpu, features) in named.chain(choices.iter().map(|it| ("", it.as_str()))) {
                let processor = processor(triple, cpu, features).unwrap();
                let widest =
                    check(&AtomicSite::new(Op::Xchg, Ty::I128, Space::Generic), &processor);
                distinct.insert((processor.answers, widest.is_ok()), processor);
            }
        }
        (arch, distinct.into_values().collect())
    })
}

fn arch_of(triple: &str) -> Arch {
    processor(triple, "", "").unwrap().arch
}
