//! Derives concrete cases for each rule and fault, for tests/matrix/witness.py to put to `llc`.
//!
//! A rule's first witness is the plainest case where it applies. The others are that case with each
//! operation, type and space of the rule, in each ordering, and a pair on either side of each fact
//! that its predicates read.

use std::collections::HashSet;
use std::ptr;
use std::sync::LazyLock;

use atomcc_rules::model::{AtomicSite, Op, Order, Space, Ty};
use atomcc_rules::rules::{
    Arch, Decision, Fault, Pattern, Processor, Rule, RuleKind, Strategy, decide, predict,
};
use serde_json::{Value, json};

use crate::case;
use crate::matrix::Batches;
use crate::processors::{NamedProcessor, architectures};
use crate::sites::{Change, covers, updates};

/// How many facts of a witness may differ from those of `AtomicSite::new`.
const MOST_CHANGES: usize = 3;

#[test]
fn every_rule_and_fault_is_true_of_llc() {
    let mut batches = Batches::default();
    for (arch, processors) in architectures() {
        let rules = arch.rules().rules.iter().map(Subject::Rule);
        let subjects = rules.chain(arch.rules().faults.iter().map(Subject::Fault));
        let goals = subjects.flat_map(|subject| {
            let found = subject.goals(arch, processors);
            found.unwrap_or_else(|| panic!("{arch:?}: {} has no witness", subject.name()))
        });
        for (on, sites) in on_few_processors(goals.collect(), processors) {
            for site in sites {
                batches.add(on, site.unoptimized, witness(&site, &on.processor));
            }
        }
    }
    batches.check("witness.py").unwrap_or_else(|failures| panic!("{failures}"));
}

#[test]
fn a_rule_that_never_wins_has_no_witness() {
    let (arch, processors) = architectures().find(|(arch, _)| *arch == Arch::X86).unwrap();
    let rule = arch.rules().rules.iter().find(|rule| rule.name == "Exchange").unwrap();
    let pattern = Pattern { types: 1 << Ty::I32 as u32, ..rule.pattern };
    let not_in_the_set = Box::leak(Box::new(Rule { pattern, ..*rule }));
    assert!(Subject::Rule(rule).goals(arch, processors).is_some());
    assert!(Subject::Rule(not_in_the_set).goals(arch, processors).is_none());
}

#[test]
fn a_false_claim_is_caught() {
    let (_, processors) = architectures().find(|(arch, _)| *arch == Arch::X86).unwrap();
    let on = &processors[0];
    let lies = [
        ("/backend/kind", json!("cas"), "says cas, and llc makes native"),
        ("/backend/masked", json!(true), "whether the access is masked"),
        ("/backend/fault", json!(["Crash", "crashes on it"]), "llc does not show Crash"),
        ("/backend/fault", json!(["Novel", "is wrong"]), "no oracle for Novel"),
        ("/ours/kind", json!("llsc"), "says llsc, and atomcc makes native"),
        ("/ours/reasons", json!(["another reason"]), "the remark is not that of"),
    ];
    let mut batches = Batches::default();
    for (field, lie, _) in &lies {
        let mut claims = witness(&AtomicSite::new(Op::Add, Ty::I32, Space::Generic), &on.processor);
        *claims.pointer_mut(field).unwrap() = lie.clone();
        batches.add(on, false, claims);
    }
    let failures = batches.check("witness.py").unwrap_err();
    for (_, _, failure) in lies {
        assert!(failures.contains(failure), "no '{failure}' in\n{failures}");
    }
}

#[derive(Clone, Copy)]
enum Subject {
    Rule(&'static Rule),
    Fault(&'static Fault),
}

/// Something to witness: each processor that can do so, with the sites that it would compile.
type Goal = Vec<(&'static NamedProcessor, Vec<AtomicSite>)>;

impl Subject {
    /// `None` if it applies nowhere.
    fn goals(self, arch: Arch, processors: &'static [NamedProcessor]) -> Option<Vec<Goal>> {
        let covered = |site: &AtomicSite| covers(self.pattern(), site) && case::exists(site, arch);
        let updates: Vec<_> = updates().filter(covered).collect();
        let mut plainest = FACTS.iter().map(|facts| {
            on_each(processors, |on| {
                let facts = facts.iter().filter(|facts| self.holds(facts, on));
                let mut sites = facts.flat_map(|&facts| with_each(&updates, facts));
                Some(self.relatives(sites.find(|site| self.applies(site, on))?, &updates, on))
            })
        });
        let first = plainest.find(|goal| !goal.is_empty())?;
        let sides = Change::all().map(|change| self.sides(change, &first[0].1, processors));
        let sides: Vec<_> = sides.filter(|goal| !goal.is_empty()).collect();
        Some([vec![first], sides].concat())
    }

    /// The site, and others like it that between them have each type and space of the subject. A
    /// rule also gets each operation and ordering; a fault's cases are too slow to check for that.
    fn relatives(
        self,
        site: AtomicSite,
        updates: &[AtomicSite],
        on: &Processor,
    ) -> Vec<AtomicSite> {
        let is_rule = matches!(self, Self::Rule(_));
        let mut found = vec![site];
        for other in with_each(updates, site) {
            let is_new = found.iter().all(|it| it.ty != other.ty)
                || found.iter().all(|it| it.space != other.space)
                || is_rule && found.iter().all(|it| it.op != other.op);
            if is_new && self.applies(&other, on) {
                found.push(other);
            }
        }
        let ordered = Order::ALL.iter().map(|&order| AtomicSite { order, ..site });
        found.extend(ordered.filter(|it| is_rule && is_valid(it, on)));
        found
    }

    /// A site where the subject applies, and the one that `change` makes of it, where its
    /// predicates fail. Best is a pair whose code differs, since that shows that the fact matters.
    fn sides(
        self,
        change: Change,
        updates: &[AtomicSite],
        processors: &'static [NamedProcessor],
    ) -> Goal {
        let flips = |facts: &AtomicSite, on: &Processor| {
            self.holds(facts, on) && !self.holds(&change.apply(*facts), on)
        };
        let flips_any = |level: &Vec<AtomicSite>| {
            processors.iter().any(|named| level.iter().any(|facts| flips(facts, &named.processor)))
        };
        let levels = if self.pattern().reads_site { &FACTS[..MOST_CHANGES] } else { &[] };
        let Some(least) = levels.iter().position(flips_any) else { return Goal::new() };
        // One change more may be what lets the difference show, as a promise does on AMDGPU.
        let tries = [(least, true), (least + 1, true), (least, false), (least + 1, false)];
        let mut goals = tries.into_iter().map(|(level, must_show)| {
            on_each(processors, |on| {
                let facts = FACTS[level].iter().filter(|facts| flips(facts, on));
                facts.flat_map(|&facts| with_each(updates, facts)).find_map(|site| {
                    let other = change.apply(site);
                    let is_pair = is_valid(&other, on) && self.applies(&site, on);
                    let shows = || outward(&site, on) != outward(&other, on);
                    (is_pair && (!must_show || shows())).then(|| vec![site, other])
                })
            })
        });
        goals.find(|goal| !goal.is_empty()).unwrap_or_default()
    }

    fn holds(self, facts: &AtomicSite, on: &Processor) -> bool {
        (self.pattern().predicates)(facts, on.answers)
    }

    /// Faults have their own witnesses, so a rule's have none unless it is a rewrite, which may
    /// win only where there is one.
    fn applies(self, site: &AtomicSite, on: &Processor) -> bool {
        let (Ok(theirs), Ok(ours)) = (predict(site, on), decide(site, on)) else { return false };
        let applies = match self {
            Self::Rule(rule) => match rule.kind {
                RuleKind::Backend => theirs.rule == rule && fault(&theirs).is_none(),
                RuleKind::Fallback => ours.rule == rule && fault(&theirs).is_none(),
                RuleKind::Rewrite => ours.rule == rule,
            },
            Self::Fault(fault) => theirs.fault.is_some_and(|found| ptr::eq(found, fault)),
        };
        applies && case::exists(site, on.arch)
    }

    fn name(self) -> &'static str {
        match self {
            Self::Rule(rule) => rule.name,
            Self::Fault(fault) => fault.name,
        }
    }

    fn pattern(self) -> &'static Pattern {
        match self {
            Self::Rule(rule) => &rule.pattern,
            Self::Fault(fault) => &fault.pattern,
        }
    }
}

/// Entry `n` has the sites that are `n` changes from the plainest. Their update means nothing.
static FACTS: LazyLock<Vec<Vec<AtomicSite>>> = LazyLock::new(|| {
    let plainest = AtomicSite::new(Op::Add, Ty::I32, Space::Generic);
    let (mut seen, mut levels) = (HashSet::from([plainest]), vec![vec![plainest]]);
    for level in 0..MOST_CHANGES {
        let next =
            levels[level].iter().flat_map(|&site| Change::all().map(move |it| it.apply(site)));
        levels.push(next.filter(|&site| seen.insert(site)).collect());
    }
    levels
});

fn on_each(
    processors: &'static [NamedProcessor],
    sites: impl Fn(&Processor) -> Option<Vec<AtomicSite>>,
) -> Goal {
    processors.iter().filter_map(|named| Some((named, sites(&named.processor)?))).collect()
}

fn with_each(updates: &[AtomicSite], facts: AtomicSite) -> impl Iterator<Item = AtomicSite> {
    updates.iter().map(move |&AtomicSite { op, ty, space, .. }| AtomicSite {
        op,
        ty,
        space,
        ..facts
    })
}

fn is_valid(site: &AtomicSite, on: &Processor) -> bool {
    case::exists(site, on.arch) && decide(site, on).is_ok()
}

fn fault(decision: &Decision) -> Option<&'static Fault> {
    decision.chain().find_map(|step| step.fault)
}

/// What the rules say of a site that can be seen in its code.
fn outward(site: &AtomicSite, on: &Processor) -> impl PartialEq + use<> {
    [predict(site, on), decide(site, on)].map(|verdict| {
        let decision = verdict.ok()?;
        let strategies: Vec<_> = decision.chain().map(|step| step.rule.strategy).collect();
        Some((strategies, fault(&decision).map(|fault| fault.name)))
    })
}

/// Each run of `llc` costs more than its cases, so this takes the processor that meets the most
/// goals, until all are met.
fn on_few_processors(mut goals: Vec<Goal>, processors: &'static [NamedProcessor]) -> Goal {
    let mut chosen = Vec::new();
    while !goals.is_empty() {
        let sites =
            |goal: &Goal, named| Some(goal.iter().find(|it| ptr::eq(it.0, named))?.1.clone());
        let met = |named: &&_| goals.iter().filter_map(|goal| sites(goal, *named)).count();
        // Of equals the first wins, so that a processor with a name goes before a set of features.
        let best = processors.iter().rev().max_by_key(met).unwrap();
        chosen.push((best, goals.iter().filter_map(|goal| sites(goal, best)).flatten().collect()));
        goals.retain(|goal| sites(goal, best).is_none());
    }
    chosen
}

/// The fields of `Witness` in witness.py.
fn witness(site: &AtomicSite, on: &Processor) -> Value {
    let claim = |decision: Decision| {
        let rules = || decision.chain().map(|step| step.rule);
        json!({
            "rules": rules().map(|rule| rule.name).collect::<Value>(),
            "reasons": rules().map(|rule| rule.reason).filter(|it| !it.is_empty()).collect::<Value>(),
            "kind": decision.kind().name(),
            "masked": decision.uses(Strategy::MASKED),
            "fault": fault(&decision).map(|fault| [fault.name, fault.text]),
        })
    };
    json!({
        "case": case::fields(site, on.arch),
        "backend": claim(predict(site, on).unwrap()),
        "ours": claim(decide(site, on).unwrap()),
    })
}
