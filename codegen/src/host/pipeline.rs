//! The middle-end's passes, in the order that every host runs them.

use std::ffi::CStr;

use atomcc_rules::model::{Diagnostic, Severity};

use super::panic::contain_panic;
use super::run::Stage::{self, At, Source};
use super::run::{COMBINE, LOWER, Part, RAISE, Run, Settings, VERIFY};
use super::steps::*;
use crate::ir::events::Listener;
use crate::ir::runtime;
use crate::llvm;
use crate::llvm::ExtensionPoint::{End, Midway, Start};
use crate::report::listener::Report;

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

impl Run<'_, '_> {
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
}
