//! Whether each pass of the list runs under a run's settings, and with what.

use std::collections::HashSet;

use atomcc_pragma::{AtomicOptions, LowerMode};

use super::run::{LOWER, Part, Run, Settings};
use crate::ir::events::Listener;
use crate::ir::source::{FrontEnd, FunctionKind};
use crate::ir::{hint_manifest, option_carriers, processor};
use crate::llvm;
use crate::passes::hint::Goal;
use crate::passes::lower::{Options, Selection};
use crate::passes::{
    attach, check, combine, hint, inline_ptx, lower, profile, raise, repair, survey, verify,
};

pub fn repair_operators<'ctx>(run: &mut Run<'_, 'ctx>, events: &dyn Listener<'ctx>) -> bool {
    let marks = attach::mark_function(run.module);
    marks.map(|marks| repair::operator::run(run.module, marks, events)).is_some()
}

pub fn repair_assembly<'ctx>(run: &mut Run<'_, 'ctx>, events: &dyn Listener<'ctx>) -> bool {
    let flags_ask = run.settings.command_line.is_some() || run.settings.lower == LowerMode::All;
    if run.front_end.map_or(flags_ask, FrontEnd::repairs) {
        return repair::assembly::repair(run.module);
    }
    run.front_end.inspect(|&front_end| repair::assembly::diagnose(run.module, front_end, events));
    false
}

pub fn convert_ptx(run: &mut Run, _: &dyn Listener) -> bool {
    let (module, flag_asks) = (run.module, run.settings.command_line.is_some());
    if !inline_ptx::applies_to(module) || !run.front_end.map_or(flag_asks, FrontEnd::has_options) {
        return false;
    }
    let dispatching = run.front_end.map_or_else(HashSet::new, |front_end| {
        let with_pragmas = attach::functions_with_pragmas(module, front_end);
        inline_ptx::flatten(module, (!flag_asks).then(|| with_pragmas.clone()), |function| {
            front_end.function_kind(&llvm::name_of(function)) == FunctionKind::Wrapper
                && !with_pragmas.contains(&function)
        })
    });
    run.converted = inline_ptx::convert(module, &dispatching);
    true
}

pub fn settle_ptx<'ctx>(run: &mut Run<'_, 'ctx>, events: &dyn Listener<'ctx>) -> bool {
    let converted = std::mem::take(&mut run.converted);
    if converted.is_empty() {
        return false;
    }
    if events.wants_decisions() {
        raise::read_meanings(run.module, inline_ptx::is_judged(run.module), events);
    }
    inline_ptx::settle(run.module, &converted);
    true
}

pub fn prune_ptx(run: &mut Run, _: &dyn Listener) -> bool {
    run.settings.lower != LowerMode::None && inline_ptx::drop_unreachable(run.module)
}

pub fn attach_options<'ctx>(run: &mut Run<'_, 'ctx>, events: &dyn Listener<'ctx>) -> bool {
    let Some(front_end) = run.front_end else { return false };
    (run.usage, run.exchanges) =
        attach::run(run.module, front_end, run.settings.command_line, events);
    true
}

pub fn raise_loops<'ctx>(run: &mut Run<'_, 'ctx>, events: &dyn Listener<'ctx>) -> bool {
    let mut exchanges = std::mem::take(&mut run.exchanges);
    // The front end has marked each exchange that `-fatomic=` covers, but for those in PTX.
    let options = run.settings.command_line.or(run.is_alone().then(AtomicOptions::default));
    if let Some(options) = options.filter(|_| run.front_end.is_none() || !run.converted.is_empty())
    {
        exchanges.retain(|marked| marked.site.options.is_some());
        let marked: HashSet<_> = exchanges.iter().map(|marked| marked.instruction).collect();
        exchanges.extend(raise::mark_exchanges(run.module, |exchange| {
            let is_ptx = crate::ir::inline_ptx::number(exchange).is_some();
            (run.front_end.is_none() || is_ptx && !marked.contains(&exchange))
                .then(|| attach::flag_options(exchange, options, run.front_end))
        }));
    }
    let remaining = raise::run(run.module, exchanges, events);
    repair::exchange::fence(run.module, &run.machine, &remaining);
    true
}

pub fn annotate_rest<'ctx>(run: &mut Run<'_, 'ctx>, events: &dyn Listener<'ctx>) -> bool {
    let Some(options) = run.settings.command_line else { return false };
    attach::annotate_rest(run.module, options, run.front_end, events);
    true
}

pub fn note_functions(run: &mut Run, _: &dyn Listener) -> bool {
    if let Some(front_end) = run.front_end.filter(|_| run.settings.checks) {
        run.functions = check::Functions::of(run.module, front_end);
    }
    false
}

pub fn add_checks<'ctx>(run: &mut Run<'_, 'ctx>, events: &dyn Listener<'ctx>) -> bool {
    run.settings.checks && check::run(run.module, run.front_end, &run.functions, events)
}

pub fn trim_checks(run: &mut Run, _: &dyn Listener) -> bool {
    run.settings.checks && !run.machine.unoptimized && check::trim(run.module)
}

pub fn read_loops<'ctx>(run: &mut Run<'_, 'ctx>, events: &dyn Listener<'ctx>) -> bool {
    if run.is_first_compile && (events.wants_decisions() || events.wants_advice()) {
        raise::read_meanings(run.module, |_| true, events);
    }
    false
}

pub fn back_off<'ctx>(run: &mut Run<'_, 'ctx>, events: &dyn Listener<'ctx>) -> bool {
    raise::back_off(run.module, &run.machine, events)
}

/// If an optimiser follows, accesses are not verified here: code that it removes need not be valid.
/// The lowering pass checks the access of each atomic that it lowers.
pub fn verify_module<'ctx>(run: &mut Run<'_, 'ctx>, events: &dyn Listener<'ctx>) -> bool {
    if run.is_alone() {
        verify::atomic::everything(run.module, &run.machine, events);
    } else {
        verify::atomic::own_metadata(run.module, events);
    }
    verify::hint::run(run.module, run.forced_hint_format, run.settings.hint_format, events);
    false
}

pub fn preserve_options(run: &mut Run, _: &dyn Listener) -> bool {
    (run.merges_functions && option_carriers::tell_functions_apart(run.module))
        | option_carriers::preserve(run.module)
}

pub fn split_hinted_copies(run: &mut Run, _: &dyn Listener) -> bool {
    let lowers = run.settings.lower != LowerMode::None;
    lowers && !run.machine.unoptimized && hint::split_copies(run.module, run.settings.hint_format)
}

pub fn preserve_hints(run: &mut Run, _: &dyn Listener) -> bool {
    hint_manifest::preserve(run.module, run.settings.hint_format, run.settings.sanitizes)
}

pub fn advise_combining<'ctx>(run: &mut Run<'_, 'ctx>, events: &dyn Listener<'ctx>) -> bool {
    if events.wants_advice() && !run.machine.unoptimized {
        combine::advise(run.module, &run.machine, events);
    }
    false
}

pub fn combine_updates<'ctx>(run: &mut Run<'_, 'ctx>, events: &dyn Listener<'ctx>) -> bool {
    run.settings.lower != LowerMode::None && combine::run(run.module, &run.machine, events)
}

pub fn align_loops<'ctx>(run: &mut Run<'_, 'ctx>, events: &dyn Listener<'ctx>) -> bool {
    let lowers = run.settings.lower != LowerMode::None && !run.settings.pre_link;
    lowers && !run.machine.unoptimized && hint::align_loops(run.module, &run.machine, events)
}

pub fn survey_atomics<'ctx>(run: &mut Run<'_, 'ctx>, events: &dyn Listener<'ctx>) -> bool {
    let changed = option_carriers::restore(run.module);
    survey::run(run.module, &run.machine, run.is_first_compile, events);
    changed
}

pub fn lower_atomics<'ctx>(run: &mut Run<'_, 'ctx>, events: &dyn Listener<'ctx>) -> bool {
    let Settings { lower, prints_ir, pre_link, .. } = run.settings;
    let selection = match lower {
        LowerMode::None if prints_ir && !pre_link => Selection::Nothing,
        LowerMode::None => Selection::Required,
        LowerMode::Annotated => Selection::Annotated,
        LowerMode::All => Selection::All,
    };
    let options = Options { selection, in_place: run.is_alone(), pre_link };
    lower::run(run.module, &run.machine, options, events)
}

pub fn note_history(run: &mut Run, _: &dyn Listener) -> bool {
    run.settings.profiles.then(|| profile::prepare(run.module)).is_some()
}

pub fn add_probes<'ctx>(run: &mut Run<'_, 'ctx>, events: &dyn Listener<'ctx>) -> bool {
    if run.settings.profiles {
        run.probed = profile::run(run.module, &run.machine, events);
    }
    run.settings.profiles
}

pub fn count_failures(run: &mut Run, _: &dyn Listener) -> bool {
    let has_probes = !run.probed.is_empty();
    has_probes.then(|| profile::count_failures(run.module, &run.machine, &run.probed)).is_some()
}

pub fn lower_hints<'ctx>(run: &mut Run<'_, 'ctx>, events: &dyn Listener<'ctx>) -> bool {
    let Settings { lower, hint_format, pre_link, .. } = run.settings;
    let arch = processor::arch(&llvm::triple(run.module));
    let link_lowers = arch.is_none_or(|arch| arch.target().can_lower_at_link());
    let goal = match lower {
        _ if matches!(run.part, Part::Named(names) if !names.contains(&LOWER)) => Goal::Show,
        _ if pre_link && (lower == LowerMode::None || link_lowers) => Goal::Link,
        LowerMode::None => Goal::Show,
        _ => Goal::Lower,
    };
    hint::run(run.module, &run.machine, hint_format, goal, events)
}

/// Function merging follows this stage. A link optimises again, and may have no plugin to protect
/// the options.
pub fn preserve_for_later(run: &mut Run, _: &dyn Listener) -> bool {
    let pre_link = run.settings.pre_link;
    ((run.merges_functions || pre_link) && option_carriers::tell_functions_apart(run.module))
        | (pre_link && option_carriers::preserve(run.module))
}
