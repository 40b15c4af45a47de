//! Sends each event where it is wanted: to the host's diagnostics, LLVM's remarks and the records.

use std::cell::{Cell, OnceCell, RefCell};
use std::collections::HashSet;
use std::ffi::CStr;

use atomcc_rules::model::{Diagnostic, Event, Location, Severity};
use atomcc_rules::rules::Ruling;
use inkwell::module::Module;
use inkwell::values::{FunctionValue, InstructionValue};

use super::functions::SourceFunctions;
use super::locate::{Locator, UserLine};
use super::loops::LoopMeanings;
use super::record::Place;
use super::recorder::Recorder;
use super::remark;
use super::trace::Tracer;
use crate::ir::convert::ty_of;
use crate::ir::events::{Code, Listener};
use crate::ir::source::FrontEnd;
use crate::ir::trace::Trace;
use crate::ir::{metadata, routine};
use crate::llvm::{self, Access, AccessKind};

/// The name that `-Rpass=` and `-pass-remarks=` match.
pub const REMARK_PASS: &CStr = c"atomcc";

/// What lasts from one pass to the next.
#[derive(Default)]
pub struct Report {
    pub recorder: Option<Recorder>,
    /// For `-fatomic-profile`.
    tracer: Option<Tracer>,
    /// Remarks go among the diagnostics, as they come, for a host that prints them itself.
    lists_remarks: bool,
    functions: OnceCell<SourceFunctions>,
    loop_meanings: RefCell<LoopMeanings>,
    /// The remarks so far. Unrolling, inlining and run-time orderings would repeat them.
    emitted: RefCell<HashSet<(Place, String)>>,
}

/// Listens to one run of one pass.
pub struct PassListener<'a, 'ctx> {
    report: &'a Report,
    module: &'a Module<'ctx>,
    emits_remarks: bool,
    locator: RefCell<Locator<'a, 'ctx>>,
    current: Cell<Option<FunctionValue<'ctx>>>,
    pub diagnostics: RefCell<Vec<Diagnostic>>,
}

impl Report {
    pub fn new(recorder: Option<Recorder>, lists_remarks: bool) -> Self {
        Self { recorder, lists_remarks, ..Self::default() }
    }

    /// With what [`Listener::trace`] needs, if it is wanted.
    pub fn tracing(self, is_wanted: bool) -> Self {
        Self { tracer: is_wanted.then(Tracer::default), ..self }
    }

    /// Notes what the functions are, in a module that nothing has been inlined in.
    pub fn learn_functions<'ctx>(
        &self,
        module: &Module<'ctx>,
        front_end: &dyn FrontEnd,
        with_pragmas: impl FnOnce() -> HashSet<FunctionValue<'ctx>>,
    ) {
        if self.tracer.is_some() || self.listen(module).wants_decisions() {
            let kind = |name: &str| front_end.function_kind(name);
            self.functions.get_or_init(|| SourceFunctions::of(module, kind, &with_pragmas()));
        }
    }

    pub fn listen<'a, 'ctx>(&'a self, module: &'a Module<'ctx>) -> PassListener<'a, 'ctx> {
        let emits_remarks = llvm::remarks_wanted(module.get_context(), REMARK_PASS);
        let (locator, (current, diagnostics)) = (RefCell::new(self.locator()), Default::default());
        PassListener { report: self, module, emits_remarks, locator, current, diagnostics }
    }

    fn locator<'ctx>(&self) -> Locator<'_, 'ctx> {
        Locator::new(self.functions.get(), self.recorder.is_some())
    }
}

impl<'ctx> PassListener<'_, 'ctx> {
    /// An error at the function that the pass last entered, or else at the module's source file.
    pub fn error_here(&self, message: &str) -> Diagnostic {
        // The pass may have erased that function since.
        let function =
            self.module.get_functions().find(|&function| Some(function) == self.current.get());
        let (mut code, file) =
            (function.into_iter().flat_map(llvm::instructions), self.module.get_source_file_name());
        let whole_file = || Location { file: file.to_string_lossy().into(), line: 0, column: 0 };
        let location = Some(code.find_map(metadata::location).unwrap_or_else(whole_file));
        let function = function.map(llvm::name_of).unwrap_or_default();
        Diagnostic { severity: Severity::Error, message: message.into(), function, location }
    }

    fn list(&self, severity: Severity, at: Code, message: String) {
        let (function, location) = (llvm::name_of(at.function), at.location);
        self.diagnostics.borrow_mut().push(Diagnostic { severity, message, function, location });
    }

    fn remark(&self, lines: &[UserLine], (name, text): (&str, String)) {
        for UserLine { host, position, place, .. } in lines {
            let line = Place { display_name: String::new(), chain: Vec::new(), ..place.clone() };
            if place.column == 0 || self.report.emitted.borrow_mut().insert((line, text.clone())) {
                llvm::remark(*host, *position, REMARK_PASS, name, &text);
            }
        }
    }
}

impl<'ctx> Listener<'ctx> for PassListener<'_, 'ctx> {
    fn notify(&self, at: Code<'ctx>, mut event: Event<Ruling>) {
        match &mut event {
            Event::Diagnostic(severity, message) => {
                return self.list(*severity, at, (*message).into());
            }
            _ if routine::is_routine(at.function) => return,
            Event::LoopMeaning(meaning) => {
                return self.report.loop_meanings.borrow_mut().add(&at, *meaning);
            }
            Event::SourceLoop(found, _) => {
                *found = self.report.loop_meanings.borrow().complete(&at, *found)
            }
            Event::Combinable(decision) => {
                if let Some((tracer, update)) = self.report.tracer.as_ref().zip(at.instruction) {
                    tracer.note_combinable(update, decision);
                }
            }
            // `combine` rewrites each function as it goes, so cached block frequencies are stale.
            Event::Combine(_) => _ = self.locator.replace(self.report.locator()),
            _ => {}
        }
        let remark =
            (self.emits_remarks || self.report.lists_remarks).then(|| remark::of(&event)).flatten();
        if self.report.lists_remarks {
            return remark
                .into_iter()
                .for_each(|(_, text)| self.list(Severity::Remark, at.clone(), text));
        }
        if remark.is_none() && self.report.recorder.is_none() {
            return;
        }
        let lines = self.locator.borrow_mut().uses(&at, matches!(event, Event::SourceLoop(..)));
        if let Some(remark) = remark {
            self.remark(&lines, remark);
        }
        if let Some(recorder) = &self.report.recorder {
            recorder.record(&lines, &at, &event);
        }
    }

    fn enter(&self, function: FunctionValue<'ctx>) {
        self.current.set(Some(function));
    }

    fn wants_decisions(&self) -> bool {
        self.emits_remarks || self.report.lists_remarks || self.report.recorder.is_some()
    }

    fn wants_advice(&self) -> bool {
        self.report.recorder.is_some() || self.report.tracer.is_some()
    }

    fn trace(&self, at: InstructionValue<'ctx>) -> Trace<'ctx> {
        let Some(tracer) = &self.report.tracer else { return Trace::default() };
        let code = Code::of(at);
        let exchange = Access::of(at).filter(|access| access.kind() == AccessKind::CompareExchange);
        let swapped = exchange.map(|exchange| ty_of(exchange.ty(), self.module));
        let retried = swapped.and_then(|ty| self.report.loop_meanings.borrow().find(&code, ty));
        tracer.trace(&code, self.report.functions.get(), retried)
    }

    fn expanded(
        &self,
        update: InstructionValue<'ctx>,
        code: &dyn Fn() -> Vec<InstructionValue<'ctx>>,
    ) {
        if let Some(recorder) = &self.report.recorder {
            recorder.expanded(update, code);
        }
    }
}
