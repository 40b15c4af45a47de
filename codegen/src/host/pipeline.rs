//! The middle-end's passes, in the order that every host runs them.

use std::collections::HashSet;
use std::ffi::CStr;

use atomcc_pragma::hint::HintFormat;
use atomcc_pragma::{AtomicOptions, LowerMode};
use atomcc_rules::model::{Diagnostic, Severity};
use inkwell::module::Module;

use self::Stage::*;
use super::panic::contain_panic;
use crate::ir::events::Listener;
use crate::ir::reader::Machine;
use crate::ir::source::{FrontEnd, FunctionKind, MarkedExchange};
use crate::ir::{hint_manifest, option_carriers, processor, runtime};
use crate::llvm::ExtensionPoint::{self, End, Midway, Start};
use crate::llvm::{self, Invocation};
use crate::passes::attach::SiteUsage;
use crate::passes::hint::Goal;
use crate::passes::inline_ptx::{self, Converted};
use crate::passes::lower::{Options, Selection};
use crate::passes::{attach, check, combine, hint, lower, profile, raise, repair, survey, verify};
use crate::report::listener::Report;

/// What a host asks of the middle-end.
#[derive(Clone, Copy, Debug)]
pub struct Settings {
    /// Which atomics to lower.
    pub lower: LowerMode,
    /// The options of `-fatomic=`, for the atomics that no site covers.
    pub command_line: Option<AtomicOptions>,
    /// The format of cache hints, in a module that does not declare one.
    pub hint_format: HintFormat,
    /// The output is IR text, for a reader rather than a backend.
    pub prints_ir: bool,
    /// This is the compile step of `-flto`.
    pub pre_link: bool,
    /// Some sanitizer is on. Not every one shows in the IR.
    pub sanitizes: bool,
    /// `-fatomic-profile`.
    pub profiles: bool,
    /// `-fatomic-check`.
    pub checks: bool,
}

/// Where a pass stands in a compile.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Stage {
    /// On the IR as the front end wrote it.
    Source,
    /// At one of the places in LLVM's pipelines.
    At(ExtensionPoint),
}

/// The names by which `opt -passes=` runs some of the list.
pub const VERIFY: &CStr = c"atomcc-verify";
pub const RAISE: &CStr = c"atomcc-raise";
pub const COMBINE: &CStr = c"atomcc-combine";
pub const LOWER: &CStr = c"atomcc-lower";

struct Pass {
    name: &'static str,
    stage: Stage,
    /// The names under which it runs with no optimiser around it.
    alone: &'static [&'static CStr],
    /// Returns whether it may have changed the module.
    run: for<'ctx> fn(&mut Run<'_, 'ctx>, &dyn Listener<'ctx>) -> bool,
}

#[rustfmt::skip]
const PASSES: &[Pass] = &[
    Pass { name: "operators",    stage: Source,     alone: &[],               run: repair_operators },
    Pass { name: "assembly",     stage: Source,     alone: &[],               run: repair_assembly },
    Pass { name: "read-ptx",     stage: Source,     alone: &[],               run: convert_ptx },
    Pass { name: "functions",    stage: Source,     alone: &[],               run: note_functions },
    Pass { name: "attach",       stage: Source,     alone: &[],               run: attach_options },
    Pass { name: "raise",        stage: Source,     alone: &[RAISE],          run: raise_loops },
    Pass { name: "annotate",     stage: Source,     alone: &[],               run: annotate_rest },
    Pass { name: "settle-ptx",   stage: Source,     alone: &[],               run: settle_ptx },
    Pass { name: "check",        stage: Source,     alone: &[],               run: add_checks },
    Pass { name: "read-loops",   stage: At(Start),  alone: &[],               run: read_loops },
    Pass { name: "backoff",      stage: At(Start),  alone: &[],               run: back_off },
    Pass { name: "verify",       stage: At(Start),  alone: &[VERIFY],         run: verify_module },
    Pass { name: "keep-options", stage: At(Start),  alone: &[],               run: preserve_options },
    Pass { name: "split-copies", stage: At(Start),  alone: &[],               run: split_hinted_copies },
    Pass { name: "keep-hints",   stage: At(Start),  alone: &[COMBINE, LOWER], run: preserve_hints },
    Pass { name: "trim-checks",  stage: At(Midway), alone: &[],               run: trim_checks },
    Pass { name: "prune-ptx",    stage: At(Midway), alone: &[],               run: prune_ptx },
    Pass { name: "advise",       stage: At(Midway), alone: &[],               run: advise_combining },
    Pass { name: "history",      stage: At(Midway), alone: &[],               run: note_history },
    Pass { name: "combine",      stage: At(Midway), alone: &[COMBINE],        run: combine_updates },
    Pass { name: "renew-hints",  stage: At(Midway), alone: &[],               run: preserve_hints },
    Pass { name: "align",        stage: At(Midway), alone: &[],               run: align_loops },
    Pass { name: "survey",       stage: At(End),    alone: &[LOWER],          run: survey_atomics },
    Pass { name: "profile",      stage: At(End),    alone: &[],               run: add_probes },
    Pass { name: "lower",        stage: At(End),    alone: &[LOWER],          run: lower_atomics },
    Pass { name: "failures",     stage: At(End),    alone: &[],               run: count_failures },
    Pass { name: "hint",         stage: At(End),    alone: &[COMBINE, LOWER], run: lower_hints },
    Pass { name: "hand-over",    stage: At(End),    alone: &[],               run: preserve_for_later },
];

/// Which of the list to run.
#[derive(Clone, Copy)]
pub enum Part<'a> {
    Stage(Stage),
    Named(&'a [&'a CStr]),
}

/// One run of a part of the list over one module.
pub struct Run<'a, 'ctx> {
    module: &'a Module<'ctx>,
    part: Part<'a>,
    settings: Settings,
    pub machine: Machine,
    pub front_end: Option<&'a dyn FrontEnd>,
    /// No earlier compile has lowered anything, so a CAS loop is one that somebody wrote.
    pub is_first_compile: bool,
    /// Takes the place of the format that the module declares, for the verifier.
    pub forced_hint_format: Option<HintFormat>,
    merges_functions: bool,
    /// What `attach` found, for the front end and for `raise`.
    pub usage: SiteUsage,
    exchanges: Vec<MarkedExchange<'ctx>>,
    /// For `check`, from before any is copied or inlined.
    functions: check::Functions,
    /// The inline PTX that is out of the module while options are attached.
    converted: Vec<Converted<'ctx>>,
    /// The atomics that have probes, from before they are lowered until after.
    probed: Vec<profile::Region<'ctx>>,
}

impl Settings {
    /// The settings of a host whose only flag is which atomics to lower.
    pub(super) fn lowering(lower: LowerMode) -> Self {
        Self {
            lower,
            command_line: None,
            hint_format: HintFormat::default(),
            prints_ir: false,
            pre_link: false,
            sanitizes: false,
            profiles: false,
            checks: false,
        }
    }
}

impl<'a, 'ctx> Run<'a, 'ctx> {
    pub fn new(module: &'a Module<'ctx>, part: Part<'a>, settings: Settings) -> Self {
        Self {
            module,
            part,
            settings,
            machine: Machine::default(),
            front_end: None,
            is_first_compile: false,
            forced_hint_format: None,
            merges_functions: false,
            usage: SiteUsage::default(),
            exchanges: Vec::new(),
            functions: check::Functions::default(),
            converted: Vec::new(),
            probed: Vec::new(),
        }
    }

    /// A run that one of LLVM's pipelines asks for.
    pub fn invoked(by: &Invocation<'a, 'ctx>, part: Part<'a>, settings: Settings) -> Self {
        let (cpu, features, unoptimized) = (by.cpu.clone(), by.features.clone(), by.unoptimized);
        let settings = Settings { pre_link: settings.pre_link || by.pre_link, ..settings };
        Self {
            machine: Machine { cpu, features, unoptimized },
            merges_functions: by.merges_functions,
            ..Self::new(by.module, part, settings)
        }
    }

    /// Runs the passes, and then gives `show` their diagnostics, if there are any. Returns whether
    /// the module may have changed.
    pub fn execute(&mut self, report: &Report, show: &dyn Fn(&[Diagnostic])) -> bool {
        let (part, mut changed) = (self.part, false);
        let mut diagnostics = Vec::from_iter(self.forgo_runtime());
        let is_wanted = |pass: &&Pass| match part {
            Part::Stage(stage) => pass.stage == stage,
            Part::Named(names) => pass.alone.iter().any(|name| names.contains(name)),
        };
        for pass in PASSES.iter().filter(is_wanted) {
            let listener = report.listen(self.module);
            let fail = |message: &str| show(&[listener.error_here(message)]);
            changed |= contain_panic(pass.name, fail, || (pass.run)(self, &listener));
            diagnostics.append(&mut listener.diagnostics.take());
        }
        if !diagnostics.is_empty() {
            show(&diagnostics);
        }
        if let (Part::Stage(At(End)), Some(recorder)) = (part, &report.recorder) {
            recorder.finish(self.module, &self.machine);
        }
        changed
    }

    /// Leaves code for a target with no runtime uninstrumented, and says so at the first stage.
    fn forgo_runtime(&mut self) -> Option<Diagnostic> {
        let Settings { profiles, checks, .. } = self.settings;
        if !(profiles || checks) || runtime::exists_for(self.module) {
            return None;
        }
        (self.settings.profiles, self.settings.checks) = (false, false);
        let flag = if profiles { "-fatomic-profile" } else { "-fatomic-check" };
        let message = format!(
            "'{flag}' leaves the code for '{}' as it is: it is for x86-64, AArch64 and RISC-V on Linux",
            llvm::triple(self.module)
        );
        let (severity, function) = (Severity::Remark, String::new());
        matches!(self.part, Part::Stage(Source)).then_some(Diagnostic {
            severity,
            message,
            function,
            location: None,
        })
    }

    /// Whether the passes run with no optimiser around them, and with no say in the backend.
    fn is_alone(&self) -> bool {
        matches!(self.part, Part::Named(_))
    }
}

fn repair_operators<'ctx>(run: &mut Run<'_, 'ctx>, events: &dyn Listener<'ctx>) -> bool {
    let marks = attach::mark_function(run.module);
    marks.map(|marks| repair::operator::run(run.module, marks, events)).is_some()
}

fn repair_assembly<'ctx>(run: &mut Run<'_, 'ctx>, events: &dyn Listener<'ctx>) -> bool {
    let flags_ask = run.settings.command_line.is_some() || run.settings.lower == LowerMode::All;
    if run.front_end.map_or(flags_ask, FrontEnd::repairs) {
        return repair::assembly::repair(run.module);
    }
    run.front_end.inspect(|&front_end| repair::assembly::diagnose(run.module, front_end, events));
    false
}

fn convert_ptx(run: &mut Run, _: &dyn Listener) -> bool {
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

fn settle_ptx<'ctx>(run: &mut Run<'_, 'ctx>, events: &dyn Listener<'ctx>) -> bool {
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

fn prune_ptx(run: &mut Run, _: &dyn Listener) -> bool {
    run.settings.lower != LowerMode::None && inline_ptx::drop_unreachable(run.module)
}

fn attach_options<'ctx>(run: &mut Run<'_, 'ctx>, events: &dyn Listener<'ctx>) -> bool {
    let Some(front_end) = run.front_end else { return false };
    (run.usage, run.exchanges) =
        attach::run(run.module, front_end, run.settings.command_line, events);
    true
}

fn raise_loops<'ctx>(run: &mut Run<'_, 'ctx>, events: &dyn Listener<'ctx>) -> bool {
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

fn annotate_rest<'ctx>(run: &mut Run<'_, 'ctx>, events: &dyn Listener<'ctx>) -> bool {
    let Some(options) = run.settings.command_line else { return false };
    attach::annotate_rest(run.module, options, run.front_end, events);
    true
}

fn note_functions(run: &mut Run, _: &dyn Listener) -> bool {
    if let Some(front_end) = run.front_end.filter(|_| run.settings.checks) {
        run.functions = check::Functions::of(run.module, front_end);
    }
    false
}

fn add_checks<'ctx>(run: &mut Run<'_, 'ctx>, events: &dyn Listener<'ctx>) -> bool {
    run.settings.checks && check::run(run.module, run.front_end, &run.functions, events)
}

fn trim_checks(run: &mut Run, _: &dyn Listener) -> bool {
    run.settings.checks && !run.machine.unoptimized && check::trim(run.module)
}

fn read_loops<'ctx>(run: &mut Run<'_, 'ctx>, events: &dyn Listener<'ctx>) -> bool {
    if run.is_first_compile && (events.wants_decisions() || events.wants_advice()) {
        raise::read_meanings(run.module, |_| true, events);
    }
    false
}

fn back_off<'ctx>(run: &mut Run<'_, 'ctx>, events: &dyn Listener<'ctx>) -> bool {
    raise::back_off(run.module, &run.machine, events)
}

/// If an optimiser follows, accesses are not verified here: code that it removes need not be valid.
/// The lowering pass checks the access of each atomic that it lowers.
fn verify_module<'ctx>(run: &mut Run<'_, 'ctx>, events: &dyn Listener<'ctx>) -> bool {
    if run.is_alone() {
        verify::atomic::everything(run.module, &run.machine, events);
    } else {
        verify::atomic::own_metadata(run.module, events);
    }
    verify::hint::run(run.module, run.forced_hint_format, run.settings.hint_format, events);
    false
}

fn preserve_options(run: &mut Run, _: &dyn Listener) -> bool {
    (run.merges_functions && option_carriers::tell_functions_apart(run.module))
        | option_carriers::preserve(run.module)
}

fn split_hinted_copies(run: &mut Run, _: &dyn Listener) -> bool {
    let lowers = run.settings.lower != LowerMode::None;
    lowers && !run.machine.unoptimized && hint::split_copies(run.module, run.settings.hint_format)
}

fn preserve_hints(run: &mut Run, _: &dyn Listener) -> bool {
    hint_manifest::preserve(run.module, run.settings.hint_format, run.settings.sanitizes)
}

fn advise_combining<'ctx>(run: &mut Run<'_, 'ctx>, events: &dyn Listener<'ctx>) -> bool {
    if events.wants_advice() && !run.machine.unoptimized {
        combine::advise(run.module, &run.machine, events);
    }
    false
}

fn combine_updates<'ctx>(run: &mut Run<'_, 'ctx>, events: &dyn Listener<'ctx>) -> bool {
    run.settings.lower != LowerMode::None && combine::run(run.module, &run.machine, events)
}

fn align_loops<'ctx>(run: &mut Run<'_, 'ctx>, events: &dyn Listener<'ctx>) -> bool {
    let lowers = run.settings.lower != LowerMode::None && !run.settings.pre_link;
    lowers && !run.machine.unoptimized && hint::align_loops(run.module, &run.machine, events)
}

fn survey_atomics<'ctx>(run: &mut Run<'_, 'ctx>, events: &dyn Listener<'ctx>) -> bool {
    let changed = option_carriers::restore(run.module);
    survey::run(run.module, &run.machine, run.is_first_compile, events);
    changed
}

fn lower_atomics<'ctx>(run: &mut Run<'_, 'ctx>, events: &dyn Listener<'ctx>) -> bool {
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

fn note_history(run: &mut Run, _: &dyn Listener) -> bool {
    run.settings.profiles.then(|| profile::prepare(run.module)).is_some()
}

fn add_probes<'ctx>(run: &mut Run<'_, 'ctx>, events: &dyn Listener<'ctx>) -> bool {
    if run.settings.profiles {
        run.probed = profile::run(run.module, &run.machine, events);
    }
    run.settings.profiles
}

fn count_failures(run: &mut Run, _: &dyn Listener) -> bool {
    let has_probes = !run.probed.is_empty();
    has_probes.then(|| profile::count_failures(run.module, &run.machine, &run.probed)).is_some()
}

fn lower_hints<'ctx>(run: &mut Run<'_, 'ctx>, events: &dyn Listener<'ctx>) -> bool {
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
fn preserve_for_later(run: &mut Run, _: &dyn Listener) -> bool {
    let pre_link = run.settings.pre_link;
    ((run.merges_functions || pre_link) && option_carriers::tell_functions_apart(run.module))
        | (pre_link && option_carriers::preserve(run.module))
}
