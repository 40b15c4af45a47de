//! The middle-end's passes, and their places in LLVM's pipelines.

use atomcc_pragma::LowerMode;

use crate::diagnostic::Diagnostic;
pub use crate::llvm::PassBuilder;

/// What a compile asks of the middle-end.
#[derive(Clone, Copy, Debug)]
pub struct Settings {
    pub lower: LowerMode,
    /// This is the compile step of `-flto`.
    pub pre_link: bool,
}

/// Adds the middle-end to a compile's pipeline, at any optimisation level.
pub fn install(_builder: PassBuilder, _settings: Settings, _report: Box<dyn Fn(&Diagnostic)>) {}

pub(crate) fn register_plugin(_builder: PassBuilder) {}
