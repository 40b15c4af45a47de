//! The middle-end's passes, and their places in LLVM's pipelines.

use std::cell::Cell;
use std::ffi::CStr;
use std::rc::Rc;

use atomcc_pragma::LowerMode;
use atomcc_pragma::hint::HintFormat;
use inkwell::module::Module;

use crate::carrier;
use crate::diagnostic::{Diagnostic, Severity};
use crate::hint::{self, Goal};
pub use crate::llvm::PassBuilder;
use crate::llvm::{self, Invocation, Place};
use crate::lower::{Options, Selection};
use crate::read::Machine;
use crate::report::Channel;
use crate::target::Arch;
use crate::verify::{verify, verify_own_metadata};

/// The name that `-Rpass=` and `-pass-remarks=` match.
pub(crate) const PASS: &CStr = c"atomcc";

/// What a compile asks of the middle-end.
#[derive(Clone, Copy, Debug)]
pub struct Settings {
    pub lower: LowerMode,
    /// The output is IR text, for a reader rather than a backend.
    pub prints_ir: bool,
    /// This is the compile step of `-flto`.
    pub pre_link: bool,
    /// The format of cache hints, in a module that does not declare one.
    pub hint_format: HintFormat,
}

thread_local! {
    /// A compile may load the library as a pass plugin too. Then only `install`'s passes run.
    static INSTALLED: Cell<Option<PassBuilder>> = const { Cell::new(None) };
}

/// Adds the middle-end to a compile's pipeline, at any optimisation level.
pub fn install(
    builder: PassBuilder,
    settings: Settings,
    channel: Rc<Channel>,
    report: Box<dyn Fn(&Diagnostic)>,
) {
    INSTALLED.set(Some(builder));
    let report = Rc::<dyn Fn(&Diagnostic)>::from(report);
    let (report_again, at_start, midway) = (report.clone(), channel.clone(), channel.clone());
    builder.add(Place::Start, PASS, move |run| {
        at_start.source_loops(run.module, &machine(run));
        before_optimiser(run, settings.hint_format, |it| it.iter().for_each(&*report))
    });
    builder.add(Place::Midway, PASS, move |run| {
        let lowers = settings.lower != LowerMode::None && !settings.pre_link;
        (settings.lower != LowerMode::None && midway.watch_combining(run.module, &machine(run)))
            | hint::before_vectorisers(
                run.module,
                settings.hint_format,
                lowers.then(|| machine(run)),
            )
    });
    builder.add(Place::End, PASS, move |run| {
        let changed =
            after_optimiser(run, settings, &channel, |it| it.iter().for_each(&*report_again));
        channel.finish(run.module, &machine(run));
        changed
    });
}

/// Offers the passes by name, and adds the middle-end to the host's default pipelines.
pub(crate) fn register_plugin(builder: PassBuilder) {
    builder.add(Place::Named, c"atomcc-verify", |run| {
        let mut findings = verify(run.module, &machine(run));
        findings.extend(hint::verify(run.module, None, HintFormat::default()));
        report_to_context(run.module, &findings);
        false
    });
    builder.add(Place::Named, c"atomcc-combine", combine);
    builder.add(Place::Named, c"atomcc-lower", |run| {
        let (selection, machine) = (Selection::All, machine(run));
        let options = Options { selection, machine, in_place: true, pre_link: false };
        let channel = &Channel::default();
        hint::carry(run.module, HintFormat::default())
            | lower(run, &options, channel, |it| report_to_context(run.module, it))
            | finish_hints(run, HintFormat::default(), Goal::Lower, channel)
    });

    let is_idle = move || INSTALLED.get() == Some(builder);
    builder.add(Place::Start, PASS, move |run| {
        !is_idle()
            && before_optimiser(run, HintFormat::default(), |it| report_to_context(run.module, it))
    });
    builder.add(Place::Midway, PASS, move |run| {
        let machine = (llvm::lower_mode_option() != "none").then(|| machine(run));
        !is_idle()
            && (machine.is_some() && combine(run))
                | hint::before_vectorisers(run.module, HintFormat::default(), machine)
    });
    builder.add(Place::End, PASS, move |run| {
        let lower = match llvm::lower_mode_option().as_str() {
            _ if is_idle() => return false,
            "" | "annotated" => LowerMode::Annotated,
            "none" => LowerMode::None,
            "all" => LowerMode::All,
            other => {
                let message =
                    format!("-atomcc-lower-mode is none, annotated or all, not '{other}'");
                llvm::diagnose(run.module.get_context(), true, &message);
                return false;
            }
        };
        let settings = Settings {
            lower,
            prints_ir: false,
            pre_link: false,
            hint_format: HintFormat::default(),
        };
        after_optimiser(run, settings, &Channel::default(), |it| report_to_context(run.module, it))
    });
}

/// Accesses are not verified here: code that the optimiser removes need not be valid. Those of the
/// atomics that are lowered are checked as they are decided.
fn before_optimiser(run: &Invocation, format: HintFormat, report: impl Fn(&[Diagnostic])) -> bool {
    report(&[verify_own_metadata(run.module), hint::verify(run.module, None, format)].concat());
    (run.merges_functions && carrier::tell_functions_apart(run.module))
        | carrier::load(run.module)
        | hint::carry(run.module, format)
}

fn combine(run: &Invocation) -> bool {
    Channel::default().watch_combining(run.module, &machine(run))
}

fn after_optimiser(
    run: &Invocation,
    settings: Settings,
    channel: &Channel,
    report: impl Fn(&[Diagnostic]),
) -> bool {
    let pre_link = settings.pre_link || run.pre_link;
    let selection = match settings.lower {
        LowerMode::None if settings.prints_ir && !pre_link => Selection::Nothing,
        LowerMode::None => Selection::Required,
        LowerMode::Annotated => Selection::Annotated,
        LowerMode::All => Selection::All,
    };
    let options = Options { selection, machine: machine(run), in_place: false, pre_link };
    let link_lowers = || {
        let arch = Arch::of(&run.module.get_triple().as_str().to_string_lossy());
        arch.is_none_or(|it| it.target().can_lower_at_link())
    };
    let goal = match settings.lower {
        mode if pre_link && (mode == LowerMode::None || link_lowers()) => Goal::Link,
        LowerMode::None => Goal::Show,
        _ => Goal::Lower,
    };
    carrier::unload(run.module)
        | lower(run, &options, channel, report)
        | finish_hints(run, settings.hint_format, goal, channel)
        | ((run.merges_functions || pre_link) && carrier::tell_functions_apart(run.module))
        // A link optimises again, and may have no plugin to protect the options.
        | (pre_link && carrier::load(run.module))
}

fn finish_hints(run: &Invocation, format: HintFormat, goal: Goal, channel: &Channel) -> bool {
    let decisions = hint::finish(run.module, format, &machine(run), goal);
    decisions.map(|it| channel.hints(run.module, &it)).is_some()
}

fn lower(
    run: &Invocation,
    options: &Options,
    channel: &Channel,
    report: impl Fn(&[Diagnostic]),
) -> bool {
    let mut findings = Vec::new();
    let changed = channel.watch_lowering(run.module, options, &mut |it| findings.push(it));
    report(&findings);
    changed
}

fn machine(run: &Invocation) -> Machine {
    Machine { cpu: run.cpu.clone(), features: run.features.clone(), unoptimized: run.unoptimized }
}

/// `opt` exits at the first error, so all errors go as one, after the warnings.
fn report_to_context(module: &Module, findings: &[Diagnostic]) {
    let texts = |severity| {
        findings.iter().filter(move |it| it.severity == severity).map(Diagnostic::to_string)
    };
    texts(Severity::Warning).for_each(|it| llvm::diagnose(module.get_context(), false, &it));
    let errors: Vec<_> = texts(Severity::Error).collect();
    if !errors.is_empty() {
        llvm::diagnose(module.get_context(), true, &errors.join("\nerror: "));
    }
}
