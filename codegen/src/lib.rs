//! atomcc's middle-end. docs/architecture.md is its map.
//!
//! A compile drives it through a [`Compilation`], a program through a [`Unit`], and `opt` and lld
//! through the pass plugin's entry point. Its plain data and its rules are in [`atomcc_rules`].

#![deny(missing_docs)]

// The layers. Each imports only those before it, and `atomcc_rules`.
mod llvm;

mod ir;

mod emit;

mod passes;

mod report;

mod host;

pub use self::host::clang::Compilation;
pub use self::host::nesting::refusal as nesting_refusal;
pub use self::host::panic::contain_panic;
pub use self::host::run::Settings;
pub use self::host::standalone::{
    InputError, Retarget, Unit, find_processor as processor, known_cpus, known_features,
};
pub use self::ir::operator_mark::OperatorMark;
pub use self::ir::probe;
pub use self::ir::processor::UnknownName;
pub use self::ir::source::{
    AtomicSyntax, DataPath, FrontEnd, FunctionKind, HintedData, NameHints, Promised, Receiver,
    SiteKind, SourceSite, offloaded_from,
};
pub use self::llvm::PassBuilder;
pub use self::passes::attach::{MARK_FUNCTION, SiteUsage, Unreached, marked_functions};
pub use self::report::record;
