//! Turns the front end's marks into metadata, before any pass has seen the IR.
//!
//! [`marks`] finds each site's instructions, [`plan`] follows options and hints from there into
//! wrappers, and [`edit`] changes the IR.

mod edit;
mod marks;
pub(crate) mod nvvm;
mod plan;
mod provenance;

use std::collections::HashSet;

use atomcc_pragma::cache_hint::Direction;
use atomcc_pragma::hint::{Hint, HintFormat};
use atomcc_pragma::{AtomicOptions, InForce};
pub(crate) use edit::tag;
use inkwell::module::Module;
pub use marks::MARK_FUNCTION;

use crate::llvm::{self, Access};
use crate::metadata::{self, Tags};
use crate::{Diagnostic, Location, Scope};

/// What the front end knows, and Clang's IR does not say.
pub trait FrontEnd {
    /// The site that marks with this number stand for.
    fn site(&self, number: u32) -> &Site;
    /// Whether the function with this name in the IR is an atomic wrapper.
    fn is_wrapper(&self, name: &str) -> bool;
    /// Whether atomics that are not annotated will be lowered too.
    fn lowers_all(&self) -> bool;
    fn hint_format(&self) -> HintFormat;
    /// For a report: the number under which the origins of a site's options are filed. `call` is the
    /// user's call, with the options that came from there.
    fn origins(&self, site: u32, call: Option<(u32, AtomicOptions)>) -> Option<u32>;
}

/// A marked piece of source.
#[derive(Clone, Debug)]
pub struct Site {
    pub kind: SiteKind,
    pub in_force: InForce,
    pub location: Option<Location>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum SiteKind {
    /// An atomic operation. The IR of `__nvvm_atom_cta_max_*` does not say whether it is unsigned.
    Atomic { form: Form, is_unsigned: bool },
    /// A call in a pragma's block, or inline assembly.
    Call,
    /// The way into a loop that `combine` covers.
    Loop,
    /// An expression that uses hinted names, up to the accesses made through them.
    Expression,
    /// One use of a hinted name, with the hints of each pragma that names it, outermost first.
    Name { holder: Holder, hints: Vec<(Direction, Vec<Hint>)> },
}

/// How an atomic was written.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Form {
    /// A builtin, with the memory scope that it names.
    Builtin(Option<Scope>),
    /// A `__nvvm_atom_*` builtin.
    NvvmBuiltin,
    /// An update for which Clang may write a CAS loop of its own, such as `*=`.
    Operator,
}

/// What a hinted name is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Holder {
    Pointer,
    Array,
    View,
}

/// An atomic's site, with what its caller passed.
#[derive(Clone, Debug)]
pub struct MarkedSite {
    pub form: Form,
    /// `None` if neither a pragma nor `-fatomic=` applies.
    pub options: Option<AtomicOptions>,
    /// The user's line, not a wrapper's.
    pub location: Option<Location>,
    /// See [`FrontEnd::origins`].
    pub origins: Option<u32>,
}

/// What became of the sites.
#[derive(Default)]
pub struct Outcome {
    pub diagnostics: Vec<Diagnostic>,
    /// Those that Clang generated code for.
    pub emitted: HashSet<u32>,
    /// The atomics and calls whose options came to an atomic instruction.
    pub reached: HashSet<u32>,
    /// The names that an access was made through.
    pub accessed: HashSet<(u32, Direction)>,
}

/// Tags the atomics and accesses of each site, and removes every mark.
pub fn resolve_marks(module: &Module, front_end: &dyn FrontEnd) -> Outcome {
    let Some(marked) = marks::take(module, front_end) else { return Outcome::default() };
    let mut outcome = Outcome { emitted: marked.emitted.clone(), ..Outcome::default() };
    let plans = plan::plan(module, front_end, &marked);
    edit::apply(module, front_end, &plans, &mut outcome);
    outcome
}

/// Gives `options` to every atomic that is not annotated yet.
pub fn annotate_rest(module: &Module, options: AtomicOptions) {
    let tags = Tags::of(module.get_context());
    for instruction in module.get_functions().flat_map(llvm::instructions) {
        if Access::update(instruction).is_some() && !tags.is_annotated(instruction) {
            metadata::apply(instruction, &options);
        }
    }
}
