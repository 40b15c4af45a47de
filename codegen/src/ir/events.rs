//! The one way out of a pass for its diagnostics and decisions.

use atomcc_rules::model::{Event, Location, Severity};
use atomcc_rules::rules::Ruling;
use inkwell::values::{FunctionValue, InstructionValue};

use super::metadata;
use super::trace::Trace;
use crate::llvm::{self, BlockProfile, Frame, InstructionExt, Metadata};

/// The code that an event is about.
#[derive(Clone)]
pub struct Code<'ctx> {
    pub function: FunctionValue<'ctx>,
    /// `None` if the optimiser has removed it.
    pub instruction: Option<InstructionValue<'ctx>>,
    /// Its `!dbg`.
    pub position: Option<Metadata<'ctx>>,
    /// From `!atomcc.location`, or else from `position`.
    pub location: Option<Location>,
    /// How often it runs, where that is not as often as the instruction's block.
    pub profile: Option<BlockProfile>,
}

impl<'ctx> Code<'ctx> {
    pub fn of(instruction: InstructionValue<'ctx>) -> Self {
        Self {
            function: instruction.function(),
            instruction: Some(instruction),
            position: llvm::position(instruction),
            location: metadata::location(instruction),
            profile: None,
        }
    }

    /// Its place, and then that of each call that it was inlined through.
    pub fn frames(&self) -> Vec<Frame<'ctx>> {
        let context = self.function.get_type().get_context();
        let mut frames = self.position.map_or(Vec::new(), |at| llvm::frames(context, at));
        // The position may be from a scratch copy of the function.
        frames
            .last_mut()
            .into_iter()
            .for_each(|own| own.subprogram = llvm::subprogram(self.function));
        frames
    }
}

/// Receives the events of one run of one pass. The listener caches block frequencies, so a pass
/// reports all its decisions before it changes any function's blocks. Only `combine` is exempt.
pub trait Listener<'ctx> {
    fn notify(&self, at: Code<'ctx>, event: Event<Ruling>);

    /// The pass starts on a function. An internal error is located there.
    fn enter(&self, function: FunctionValue<'ctx>);

    /// Whether anyone reads decisions. If not, a pass may skip the work of reporting them.
    fn wants_decisions(&self) -> bool;

    /// Whether anyone reads what other options would do.
    fn wants_advice(&self) -> bool;

    /// Where an instruction comes from. It is empty unless the module is profiled.
    fn trace(&self, at: InstructionValue<'ctx>) -> Trace<'ctx>;

    /// The update, which may be erased by now, has become this code.
    fn expanded(
        &self,
        update: InstructionValue<'ctx>,
        code: &dyn Fn() -> Vec<InstructionValue<'ctx>>,
    );

    fn decided(&self, at: InstructionValue<'ctx>, event: Event<Ruling>) {
        if self.wants_decisions() {
            self.notify(Code::of(at), event);
        }
    }

    fn diagnose(&self, severity: Severity, at: InstructionValue<'ctx>, message: &str) {
        self.notify(Code::of(at), Event::Diagnostic(severity, message));
    }

    fn error(&self, at: InstructionValue<'ctx>, message: &str) {
        self.diagnose(Severity::Error, at, message);
    }
}
