//! Decisions as records, less their places.

use atomcc_pragma::Lowering as Restriction;
use inkwell::values::{AnyValue, InstructionValue};

use super::advice;
use super::record::{Atomic, Lowering, Origin, Setting};
use crate::decide::{Promise, decide};
use crate::llvm::{Access, InstructionExt};
use crate::lower::{Remark, Ruling};
use crate::origin::real_space;
use crate::processor::Processor;
use crate::raise::SourceLoop;
use crate::read::Reader;
use crate::remark;
use crate::site::{Op, Site, Space, Ty};
use crate::target::Arch;

/// An atomic that the lowering pass met. `written` is the options that somebody wrote for it.
pub fn update(remark: &Remark, ty: Ty, written: Vec<Setting>) -> Atomic {
    match remark.ruling {
        Some(ruling) => ruled(ruling, written),
        None => Atomic {
            op: Access::update(remark.atomic)
                .map_or("", |it| Op::from(it.operation()).name())
                .into(),
            ty: ty.name().into(),
            reason: remark.text.into(),
            options: written,
            ..Atomic::default()
        },
    }
}

pub fn ruled(
    Ruling { site, processor, verdict, is_left }: Ruling,
    written: Vec<Setting>,
) -> Atomic {
    let atomic = Atomic {
        op: site.op.name().into(),
        ty: site.ty.name().into(),
        options: with_defaults(written, site, processor),
        ..Atomic::default()
    };
    let decision = match verdict {
        Ok(decision) => decision,
        Err(refusal) => {
            let reason = remark::why_refused(site, refusal, processor);
            return Atomic { lowering: Lowering::Error, reason, ..atomic };
        }
    };
    let cost = decision.cost.time(site.result_used);
    let advice =
        advice::has_loop(decision).then(|| advice::suggest(site, cost, !is_left, processor));
    let (suggestion, suggested) = advice.flatten().unzip();
    Atomic {
        lowering: decision.kind().into(),
        reason: remark::notes(site, decision, processor).join("; "),
        rests_on: advice::rests_on(site, decision, processor),
        suggestion,
        suggested,
        cost,
        ..atomic
    }
}

pub fn source_loop<'ctx>(
    found: &SourceLoop<'ctx>,
    reader: &mut Reader<'_, 'ctx>,
    written: Vec<Setting>,
) -> Atomic {
    let exchange = Access::of(found.exchange);
    let swapped = exchange.map_or(Ty::Huge, |it| Ty::of(it.ty(), reader.module));
    let mut atomic = Atomic {
        op: found.update.map_or("cmpxchg", |it| it.0.name()).into(),
        ty: found.update.map_or(swapped, |it| it.1).name().into(),
        lowering: Lowering::SourceLoop,
        reason: found.reason.clone(),
        ..Atomic::default()
    };
    let is_on = |promise: Promise| written.iter().any(|it| it.spelling() == promise.name());
    if let Some(environment) = reader.environment(found.function) {
        let (processor, target) = (&environment.processor, environment.processor.arch.target());
        let mut site = Site::new(Op::Nand, Ty::integer(swapped.bits()), Space::Generic);
        if let Some(exchange) = exchange {
            site.space = real_space(exchange.pointer(), found.exchange.function(), target);
            site.scope =
                reader.scope(exchange.scope().unwrap_or_default(), target).unwrap_or(site.scope);
        }
        // It costs what a loop of ours would.
        let own = decide(&Site { lowering: Restriction::Cas, ..site }, processor);
        atomic.cost = own.map_or(0, |it| it.cost.time(true));
        if let Some((op, ty)) = found.update {
            // A raised loop has only the permissions that the user wrote.
            let raised =
                Site { op, ty, keep_denormals: target.ignores_denormals_by_default(), ..site };
            let given = Promise::ALL.iter().filter(|&&it| is_on(it));
            let raised = given.fold(raised, |site, it| it.made(site));
            (atomic.suggestion, atomic.suggested) =
                advice::suggest(&raised, atomic.cost, false, processor).unzip();
        }
    }
    Atomic { options: written, ..atomic }
}

/// Adds the promises that the site has and nobody wrote.
fn with_defaults(mut settings: Vec<Setting>, site: &Site, processor: &Processor) -> Vec<Setting> {
    for promise in advice::promises_made(site, processor) {
        let name = promise.name().trim_end_matches("(on)");
        let is_default = match promise {
            Promise::IgnoreDenormalMode => processor.arch.target().ignores_denormals_by_default(),
            Promise::NoRemoteMemory | Promise::NoFineGrainedMemory => {
                processor.arch == Arch::Amdgpu
            }
        };
        if !settings.iter().any(|it| it.spelling() == promise.name()) {
            settings.retain(|it| it.name != name);
            let origin = if is_default { Origin::TargetDefault } else { Origin::Metadata };
            settings.push(Setting::new(name, "on", origin));
        }
    }
    settings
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
        for name in parts.filter_map(|it| it.split(' ').next()) {
            let is_option = name.starts_with("amdgpu.") || name.starts_with("atomcc.");
            if is_option && !["atomcc.location", "atomcc.annotated"].contains(&name) {
                line += &format!(", !{name}");
            }
        }
        lines.push(line);
    }
    lines.join("\n")
}
