//! The middle-end in a compile.

use std::rc::Rc;

use atomcc_pragma::flags::Flags;
use atomcc_rules::model::Diagnostic;
use inkwell::module::Module;

use super::link_notice;
use super::pass_manager::{add_stages, claim};
use super::run::{Part, Run, Settings, Stage};
use crate::ir::source::FrontEnd;
use crate::llvm::{ExtensionPoint, PassBuilder};
use crate::passes::attach::{self, SiteUsage};
use crate::report::listener::Report;
use crate::report::record::{Compile, Setting};
use crate::report::recorder::Recorder;

/// The middle-end's state for one translation unit.
pub struct Compilation {
    settings: Settings,
    report: Report,
}

impl Compilation {
    /// A compilation that keeps no records.
    pub fn new(settings: Settings) -> Self {
        Self { settings, report: Report::default().tracing(settings.profiles) }
    }

    /// A compilation that hands its records to `deliver` when it has decided everything.
    pub fn recording(
        settings: Settings,
        flags: &Flags,
        deliver: impl Fn(&Compile) + 'static,
    ) -> Self {
        let report = Report::new(Some(Recorder::new(flags, Box::new(deliver))), false);
        Self { settings, report: report.tracing(settings.profiles) }
    }

    /// Keeps an atomic's options for its record, and gives the answer to [`FrontEnd::origins`].
    pub fn add_origins(&self, settings: Vec<Setting>) -> Option<u32> {
        Some(self.report.recorder.as_ref()?.add_origins(settings))
    }

    /// Turns the front end's marks into metadata and applies the command line, before any other
    /// pass. IR input has no front end.
    pub fn annotate(
        &self,
        module: &Module,
        front_end: Option<&dyn FrontEnd>,
        show: impl Fn(&[Diagnostic]),
    ) -> SiteUsage {
        if let Some(front_end) = front_end {
            let with_pragmas = || attach::functions_with_pragmas(module, front_end);
            self.report.learn_functions(module, front_end, with_pragmas);
        }
        let mut run = Run::new(module, Part::Stage(Stage::Source), self.settings);
        run.front_end = front_end;
        run.execute(&self.report, &show);
        run.usage
    }

    /// Adds the other passes to the compile's pipeline, at any optimisation level.
    pub fn install(self: Rc<Self>, builder: PassBuilder, show: impl Fn(&[Diagnostic]) + 'static) {
        claim(builder);
        let show = Rc::new(show);
        add_stages(builder, move |invocation, stage| {
            let mut run = Run::invoked(invocation, Part::Stage(stage), self.settings);
            run.is_first_compile = true;
            let changed = run.execute(&self.report, &*show);
            if stage == Stage::At(ExtensionPoint::End) && invocation.pre_link {
                link_notice::give(invocation.module);
            }
            changed
        });
    }
}
