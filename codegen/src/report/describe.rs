//! Turns events into records. The caller adds their places in the source.

use atomcc_rules::model::{
    AtomicSite, CombineDecision, Event, Kind, Listed, Miscompile, Miscompiled, NotRaised,
    Operation, Promise, SourceLoop, Space, Ty,
};
use atomcc_rules::rules::advice::{self, Advice, Assumption};
use atomcc_rules::rules::{LoweredBy, MachineOrdering, Processor, Ruling, reason};
use inkwell::values::{AnyValue, InstructionValue};

use super::record::{Atomic, Finding, Lowering, Origin, PromiseMade, Setting, Suggested};
use super::remark::left_to_llvm;
use crate::ir::metadata::{Tag, Tags};
use crate::ir::processor::target_of;
use crate::ir::thread_scope;
use crate::llvm::InstructionExt;

/// The record of an event about an atomic, whose `written` options are those that somebody wrote.
/// `None` for an event that has none of its own.
pub fn atomic(event: &Event<Ruling>, written: Vec<Setting>) -> Option<Atomic> {
    let new = |op: &str, ty: Ty, lowering, reason| Atomic {
        op: op.into(),
        ty: ty.name().into(),
        lowering,
        reason,
        options: written.clone(),
        ..Atomic::default()
    };
    Some(match *event {
        Event::Update(ruling) => ruled(
            ruling,
            new(ruling.site.op.name(), ruling.site.ty, Lowering::Error, String::new()),
        ),
        Event::NoRules { op, ty, why } => {
            new(op.name(), ty, Lowering::Unknown, left_to_llvm(op, why))
        }
        Event::Listed(listed) => Atomic { options: written, ..self::listed(listed) },
        Event::SourceLoop(found, ruling) => {
            let (op, ty) =
                found.update.map_or(("cmpxchg", found.swapped), |(op, ty)| (op.name(), ty));
            ruling
                .into_iter()
                .fold(new(op, ty, Lowering::SourceLoop, found.reason()), |atomic, ruling| {
                    priced_loop(found, ruling, atomic)
                })
        }
        Event::Miscompiled(found @ Miscompiled { how, op, ty }) => {
            let lowering = match how {
                Miscompile::Deleted => Lowering::Deleted,
                Miscompile::Hoisted => Lowering::Native,
                Miscompile::NotAtomic => Lowering::Plain,
                _ => Lowering::Unknown,
            };
            Atomic {
                findings: vec![Finding { name: "miscompiled".into(), message: found.message() }],
                ..new(op, ty, lowering, "no pragma or flag asks atomcc to change it".into())
            }
        }
        Event::Combine(decision) => Atomic {
            cost: decision.outcome.as_ref().ok()?.accumulator.cost(),
            cost_is_estimate: true,
            rests_on: vec![promise_of(decision).into()],
            ..new(decision.op.name(), decision.ty, Lowering::Combined, decision.reason())
        },
        _ => return None,
    })
}

fn listed(listed: &Listed) -> Atomic {
    let untyped = if listed.operation == Operation::Fence { "" } else { "unknown" };
    let atomic = Atomic {
        op: listed.operation.name().into(),
        ty: listed.ty.map_or(untyped, Ty::name).into(),
        lowering: if listed.is_error { Lowering::Error } else { Lowering::Unknown },
        reason: listed.reason.clone(),
        ..Atomic::default()
    };
    let Some(code) = listed.code else { return atomic };
    let advice = code.unfenced_cost.map(|cost| advice::unfence(code.kind, cost));
    Atomic {
        ordering: code.order.map(|order| order.name().into()),
        scope: Some(code.scope.spelling().into()),
        space: code.space.map(|space| space.name().into()),
        lowering: code.kind.into(),
        cost: code.cost,
        cost_is_estimate: code.cost_is_estimate,
        ..with_advice(atomic, advice)
    }
}

fn ruled(ruling: Ruling, mut atomic: Atomic) -> Atomic {
    let Ruling { site, processor, verdict, lowered_by } = ruling;
    add_defaults(&mut atomic.options, site, processor);
    let decision = match verdict {
        Ok(decision) => decision,
        Err(refusal) => {
            return Atomic { reason: reason::why_refused(site, refusal, processor), ..atomic };
        }
    };
    let (cost, is_ours) = (decision.cost.time(site.result_used), lowered_by != LoweredBy::Backend);
    let ordering = decision.ordering(site, processor);
    let advice = decision.has_loop().then(|| advice::advise(site, cost, is_ours, processor));
    Atomic {
        lowering: decision.kind().into(),
        retries_library_call: decision.loops_around_call(site)
            || decision.kind() == Kind::Cas && reason::call_in_loop(site, processor).is_some(),
        reason: reason::notes(site, decision, processor).join("; "),
        rests_on: advice::rests_on(ruling, decision).into_iter().map(Into::into).collect(),
        cost,
        cost_is_estimate: decision.cost_is_estimate(processor),
        ..with_advice(with_ordering(atomic, &ordering, site.space, processor), advice.flatten())
    }
}

/// The record with the ordering, the scope and the memory space that the machine code has.
fn with_ordering(
    atomic: Atomic,
    ordering: &MachineOrdering,
    space: Space,
    processor: &Processor,
) -> Atomic {
    Atomic {
        ordering: Some(ordering.order.name().into()),
        scope: Some(ordering.scope.spelling().into()),
        space: processor.arch.target().is_gpu().then(|| space.name().into()),
        ..atomic
    }
}

/// Adds the promises by which the atomic has less of an ordering or a scope than it was written with,
/// or is no longer a loop.
pub fn with_relaxation(at: InstructionValue, mut atomic: Atomic) -> Atomic {
    let promise = |(tag, _)| match tag {
        Tag::Relaxed => Some(advice::RELAXED),
        Tag::Narrowed => thread_scope::of(at, target_of(at)?).map(advice::narrowed_to),
        Tag::Compared => Some(advice::assumption(Promise::IgnoreNans)),
        _ => None,
    };
    let tags = Tags::of(at.context());
    if tags.on(at).any(|(tag, _)| tag == Tag::Elementwise) {
        atomic.rests_on.retain(|known| known.option != Promise::Packed.name());
    }
    for promise in tags.on(at).filter_map(promise) {
        if atomic.rests_on.iter().all(|known| known.option != promise.option) {
            atomic.rests_on.push(promise.into());
        }
    }
    atomic
}

/// A source loop costs what a loop of ours would.
fn priced_loop(
    found: SourceLoop,
    Ruling { site, processor, verdict, .. }: Ruling,
    atomic: Atomic,
) -> Atomic {
    let Ok(decision) = verdict else { return atomic };
    let (cost, ordering) = (decision.cost.time(true), decision.ordering(site, processor));
    let advice =
        found.update.map_or_else(NotRaised::update_without_nans, Some).and_then(|(op, ty)| {
            // A raised loop has only the permissions that the user wrote.
            let keep_denormals = processor.arch.target().assumes(Promise::IgnoreDenormalMode);
            let written = Promise::ALL.iter().filter(|&&promise| is_on(&atomic.options, promise));
            let raised = written
                .fold(AtomicSite { op, ty, keep_denormals, ..*site }, |site, promise| {
                    promise.made(site)
                });
            match found.update {
                Ok(_) => advice::advise(&raised, cost, false, processor),
                Err(_) => advice::advise_without_nans(&raised, cost, processor),
            }
        });
    let call = reason::call_in_loop(site, processor);
    let retries_library_call = call.is_some();
    let cost_is_estimate = retries_library_call || decision.cost_is_estimate(processor);
    let is_asked = atomic.options.iter().any(|it| it.spelling() == "ordering(relaxed)");
    let cure = ordering.cure(processor).map(|cure| match is_asked {
        true => "it keeps that, since a wrapper's loop may be a lock".into(),
        false => cure,
    });
    let notes = [Some(found.reason()), ordering.note(processor), cure, call];
    Atomic {
        reason: notes.into_iter().flatten().collect::<Vec<_>>().join("; "),
        retries_library_call,
        cost,
        cost_is_estimate,
        ..with_advice(with_ordering(atomic, &ordering, site.space, processor), advice)
    }
}

/// Completes the suggestion for an atomic that lies in a helper, which a pragma does not reach
/// unless it says so.
pub fn advise_reach(atomic: &mut Atomic) {
    let is_reached = atomic.options.iter().any(|option| option.origin == Origin::Pragma);
    if let Some(options) = atomic.suggestion.as_mut().filter(|_| !is_reached) {
        *options += " reach(calls)";
    }
}

/// Suggests `combine` for an update that has no other suggestion.
pub fn advise_combining(atomic: &mut Atomic, decision: &CombineDecision) {
    let Ok(combined) = &decision.outcome else { return };
    let (promise, cost) = (promise_of(decision), combined.accumulator.cost());
    if atomic.suggestion.is_none() && cost < atomic.cost {
        atomic.suggestion = Some(promise.option.into());
        atomic.suggested =
            Some(Suggested { lowering: Lowering::Combined, cost, promises: vec![promise.into()] });
    }
}

fn promise_of(decision: &CombineDecision) -> Assumption {
    if decision.is_reduction { advice::REDUCTION } else { advice::COMBINE }
}

fn with_advice(atomic: Atomic, advice: Option<Advice>) -> Atomic {
    let Some(Advice { options, kind, cost, promises }) = advice else { return atomic };
    let promises = promises.into_iter().map(Into::into).collect();
    let suggested = Some(Suggested { lowering: kind.into(), cost, promises });
    Atomic { suggestion: Some(options), suggested, ..atomic }
}

/// Adds the promises that the site has and nobody wrote.
fn add_defaults(settings: &mut Vec<Setting>, site: &AtomicSite, processor: &Processor) {
    for promise in advice::promises_made(site, processor) {
        if !is_on(settings, promise) {
            let (name, is_default) =
                (promise.name().trim_end_matches("(on)"), processor.arch.target().assumes(promise));
            settings.retain(|setting| setting.name != name);
            let origin = if is_default { Origin::TargetDefault } else { Origin::Metadata };
            settings.push(Setting::new(name, "on", origin));
        }
    }
}

fn is_on(settings: &[Setting], promise: Promise) -> bool {
    settings.iter().any(|setting| setting.spelling() == promise.name())
}

/// Instructions as text, with their labels, and of their metadata only the options' names.
pub fn listing(code: &[InstructionValue]) -> String {
    let mut lines = Vec::new();
    for (index, instruction) in code.iter().enumerate() {
        let block = instruction.get_parent();
        if let Some(block) = block.filter(|_| index > 0 && code[index - 1].get_parent() != block) {
            lines.push(format!("{}:", block.get_name().to_string_lossy()));
        }
        let text = instruction.print_to_string();
        let text = text.to_string_lossy();
        let mut parts = text.split(", !");
        let mut line = parts.next().unwrap_or_default().to_owned();
        for name in parts.filter_map(|part| part.split(' ').next()) {
            let tag = Tag::ALL.into_iter().find(|tag| tag.name() == name);
            if tag.is_some_and(|tag| !matches!(tag, Tag::Location | Tag::Annotated)) {
                line += &format!(", !{name}");
            }
        }
        lines.push(line);
    }
    lines.join("\n")
}

impl From<Kind> for Lowering {
    fn from(kind: Kind) -> Self {
        match kind {
            Kind::Native => Self::Native,
            Kind::LoadLinked => Self::Llsc,
            Kind::Cas => Self::Cas,
            Kind::Libcall => Self::Libcall,
            Kind::Plain => Self::Plain,
        }
    }
}

impl From<Assumption> for PromiseMade {
    fn from(Assumption { option, meaning }: Assumption) -> Self {
        Self { option: option.into(), meaning: meaning.into() }
    }
}
