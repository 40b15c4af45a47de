//! From a site to its lowering, by the rules and their costs. Everything here is pure.

use atomcc_pragma::Lowering;

use super::decision::Decision;
use super::processor::Processor;
use super::rule::{Pattern, Rule, RuleKind, Strategy};
use crate::model::{
    AccessRequest, AtomicSite, Cost, Kind, MemoryOp, Op, Order, Promise, Scope, Ty,
};

/// Why an atomic cannot be compiled.
#[derive(Clone, Debug)]
pub enum Refusal {
    /// The target cannot do it at all.
    Invalid(&'static str),
    /// It is under `lowering(native)`, and this is the best there is.
    NotNative(Decision),
}

/// What the rules were asked about an atomic, and their answer.
#[derive(Clone, Copy)]
pub struct Ruling<'a> {
    pub site: &'a AtomicSite,
    pub processor: &'a Processor,
    pub verdict: &'a Result<Decision, Refusal>,
    pub lowered_by: LoweredBy,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum LoweredBy {
    ThisPass,
    /// atomcc, when the link runs it again.
    Link,
    /// LLVM, and the verdict is what LLVM will do.
    Backend,
}

/// The share of updates under `skip_unchanged` that are taken to write: one in this many.
const WRITES_ONE_IN: u16 = 8;

/// The share of a contended loop's time that is taken to go with `backoff`: one part in this many.
const WAITING_SAVES_ONE_IN: u16 = 2;

/// The cheapest lowering that is right and keeps the site's restriction.
pub fn decide(site: &AtomicSite, processor: &Processor) -> Result<Decision, Refusal> {
    check(site, processor)?;
    cheapest(site, processor).map(|best| best.with_fences(site, processor)).ok_or_else(|| {
        let free = cheapest(&AtomicSite { lowering: Lowering::Auto, ..*site }, processor);
        free.map_or(Refusal::Invalid(NO_RULE), Refusal::NotNative)
    })
}

/// What LLVM's backend does with the atomic as it stands, faults and all.
pub fn predict(site: &AtomicSite, processor: &Processor) -> Result<Decision, Refusal> {
    check(site, processor)?;
    let decision =
        if site.spelled_out { assembled(site, processor) } else { left_alone(site, processor) };
    decision.map(|it| it.with_fences(site, processor)).ok_or(Refusal::Invalid(NO_RULE))
}

fn left_alone(site: &AtomicSite, processor: &Processor) -> Option<Decision> {
    backend(site, processor, |next| left_alone(next, processor))
}

/// The backend has no say in an instruction that the source names, but an assembler may.
fn assembled(site: &AtomicSite, processor: &Processor) -> Option<Decision> {
    static AS_WRITTEN: Rule = Rule {
        name: "AsWritten",
        kind: RuleKind::Backend,
        strategy: Strategy::Native,
        complexity: 0,
        defer: false,
        reason: "the source names the instruction",
        cost: Cost { throughput: 0, latency: 0, size: 0 },
        pattern: Pattern {
            ops: 0,
            types: 0,
            spaces: 0,
            predicates: |_, _| false,
            reads_site: false,
        },
    };
    let instruction = |site: AtomicSite| {
        let rules = matching(RuleKind::Backend, &site, processor);
        let rules = rules.filter(|rule| Strategy::INSTRUCTIONS.contains(&rule.strategy));
        rules.max_by_key(|rule| rule.complexity)
    };
    let like = processor.arch.target().assembled_like(site.ty);
    let (rule, cost) = match like.and_then(|ty| instruction(AtomicSite { ty, ..*site })) {
        Some(rule) => (rule, rule.cost),
        None => {
            // It costs as an add does, or as any instruction where the rules know of no add.
            let add = instruction(AtomicSite::new(Op::Add, Ty::I32, site.space));
            let mut rules = processor.arch.rules().rules.iter();
            (&AS_WRITTEN, add.or_else(|| rules.find(|it| it.strategy == Strategy::Native))?.cost)
        }
    };
    Some(Decision { rule, then: None, cost, fault: None })
}

/// The fewest further promises that rid the atomic of its retry loop. Empty if none do.
pub fn suggest(site: &AtomicSite, processor: &Processor) -> Vec<Promise> {
    let mut subsets: Vec<_> = Promise::subsets(site).collect();
    subsets.sort_by_key(Vec::len);
    let is_enough = |promises: &Vec<Promise>| {
        let native = AtomicSite { lowering: Lowering::Native, ..*site };
        let promised = promises.iter().fold(native, |site, promise| promise.made(site));
        cheapest(&promised, processor).is_some()
    };
    subsets.into_iter().find(is_enough).unwrap_or_default()
}

/// The rule-set check shows that this is never needed.
const NO_RULE: &str = "no rule matches it";

/// Refuses an atomic that the target cannot do at all.
pub fn check(site: &AtomicSite, processor: &Processor) -> Result<(), Refusal> {
    let request = AccessRequest {
        op: MemoryOp::Update,
        bits: site.ty.bits(),
        misaligned: site.misaligned,
        quad_arithmetic: site.op.is_float() && site.ty == Ty::F128,
        atomic: true,
        system_scope: site.scope == Scope::System,
    };
    let spaces = processor.arch.target();
    spaces.check_access(site.space, &request, &processor.features).map_err(Refusal::Invalid)
}

fn cheapest(site: &AtomicSite, processor: &Processor) -> Option<Decision> {
    candidates(site, processor).into_iter().min_by_key(|choice| choice.rank(site))
}

/// Every lowering that is right and keeps the site's restriction.
pub fn candidates(site: &AtomicSite, processor: &Processor) -> Vec<Decision> {
    let next = |site: &AtomicSite| cheapest(site, processor);
    let backend = backend(site, processor, next);
    let fault = backend.as_ref().and_then(|choice| choice.fault);
    let baseline = backend
        .filter(|choice| choice.fault.is_none())
        .filter(|choice| site.lowering != Lowering::Cas || choice.kind() == Kind::Plain)
        .or_else(|| follow(most_complex(RuleKind::Fallback, site, processor)?, site, next));
    let rewrites =
        matching(RuleKind::Rewrite, site, processor).filter_map(|rule| follow(rule, site, next));
    (baseline.into_iter().chain(rewrites))
        .filter(|choice| choice.keeps(site.lowering))
        .map(|choice| Decision { fault, ..choice })
        .collect()
}

fn backend(
    site: &AtomicSite,
    processor: &Processor,
    next: impl Fn(&AtomicSite) -> Option<Decision>,
) -> Option<Decision> {
    let rule = most_complex(RuleKind::Backend, site, processor)?;
    let fault = processor.arch.rules().faults.iter().find(|fault| {
        fault.strategies.contains(&rule.strategy) && fault.pattern.matches(site, processor.answers)
    });
    Some(Decision { fault, ..follow(rule, site, next)? })
}

fn matching(
    kind: RuleKind,
    site: &AtomicSite,
    processor: &Processor,
) -> impl Iterator<Item = &'static Rule> {
    let rules = processor.arch.rules().rules.iter();
    rules.filter(move |rule| rule.kind == kind && rule.pattern.matches(site, processor.answers))
}

fn most_complex(kind: RuleKind, site: &AtomicSite, processor: &Processor) -> Option<&'static Rule> {
    matching(kind, site, processor).max_by_key(|rule| rule.complexity)
}

/// Applies a rule, and asks `next` about the atomic that it leads to.
fn follow(
    rule: &'static Rule,
    site: &AtomicSite,
    next: impl Fn(&AtomicSite) -> Option<Decision>,
) -> Option<Decision> {
    let Some(derived) = derive(rule.strategy, site) else {
        return Some(Decision { rule, then: None, cost: rule.cost, fault: None });
    };
    if derived == *site {
        return None;
    }
    let then = next(&derived)?;
    let Cost { throughput, latency, size } = then.cost;
    let rest = match rule.strategy {
        Strategy::Skip => {
            Cost { throughput: throughput / WRITES_ONE_IN, latency: latency / WRITES_ONE_IN, size }
        }
        Strategy::Negate | Strategy::Assembly | Strategy::Pack | Strategy::Halve
            if !then.uses(Strategy::INSTRUCTIONS) =>
        {
            return None;
        }
        Strategy::Halve => then.cost + Cost { latency: 0, ..then.cost },
        Strategy::Backoff if !then.has_loop_in_ir() => return None,
        Strategy::Backoff => {
            let rest = |time| time - time / WAITING_SAVES_ONE_IN;
            Cost { throughput: rest(throughput), latency: rest(latency), size }
        }
        // It always waits for the old value, to see whether that was a NaN.
        Strategy::IntegerMinMax => Cost { throughput: latency, latency, size },
        _ => then.cost,
    };
    Some(Decision { rule, then: Some(Box::new(then)), cost: rule.cost + rest, fault: None })
}

/// The atomic that a strategy leads to.
fn derive(strategy: Strategy, site: &AtomicSite) -> Option<AtomicSite> {
    // Waiting comes first in a chain, and applies to whichever loop ends it.
    let eager = AtomicSite { backoff: false, ..*site };
    // The backend will not see the patterns that the original's operand and result made.
    let site = AtomicSite {
        skip_unchanged: false,
        zero_operand: false,
        bit_test: false,
        flag_test: false,
        sign_operand: false,
        ..eager
    };
    let [free, native] =
        [Lowering::Auto, Lowering::Native].map(|lowering| AtomicSite { lowering, ..site });
    Some(match strategy {
        Strategy::Backoff => eager,
        Strategy::Skip => site,
        Strategy::AsInteger => {
            AtomicSite { ty: Ty::integer(site.ty.bits()), pointer: false, ..site }
        }
        Strategy::Widen => AtomicSite { ty: Ty::I32, misaligned: false, ..site },
        Strategy::Negate if site.op == Op::Sub => AtomicSite { op: Op::Add, ..free },
        // The backend keeps a subtraction's denormals even where it would flush an addition's.
        Strategy::Negate => {
            AtomicSite { op: Op::FAdd, keep_denormals: !site.ignore_denormal_mode, ..free }
        }
        // Every target treats the four integer operations alike.
        Strategy::IntegerMinMax => {
            AtomicSite { op: Op::Max, ty: Ty::integer(site.ty.bits()), result_used: true, ..native }
        }
        Strategy::BySign => AtomicSite { op: Op::Max, ty: Ty::integer(site.ty.bits()), ..native },
        Strategy::Pack if site.ty == Ty::F16 => AtomicSite { ty: Ty::V2F16, ..site },
        Strategy::Pack => AtomicSite { ty: Ty::V2BF16, ..site },
        Strategy::Halve => AtomicSite { ty: half_of(&site), ..site },
        // ptxas treats a packed or vector add as it does that of an f32, but flushes no 16-bit float.
        Strategy::Assembly if site.ty >= Ty::V2F16 => AtomicSite {
            ty: Ty::F32,
            keep_denormals: site.keep_denormals && site.ty >= Ty::Vec64 && site.element == Ty::F32,
            order: Order::Relaxed,
            scope: Scope::Device,
            ..free
        },
        Strategy::Assembly => AtomicSite { order: Order::Relaxed, scope: Scope::Device, ..free },
        _ => return None,
    })
}

/// The type of half a vector's elements, or of all if there is only one.
fn half_of(site: &AtomicSite) -> Ty {
    match (site.ty, site.element) {
        (Ty::Vec128, Ty::F64) => Ty::F64,
        (Ty::Vec128, _) => Ty::Vec64,
        (Ty::Vec64, Ty::F32) => Ty::F32,
        (Ty::Vec64, Ty::F16) => Ty::V2F16,
        (Ty::Vec64, Ty::BF16) => Ty::V2BF16,
        (whole, _) => whole,
    }
}
