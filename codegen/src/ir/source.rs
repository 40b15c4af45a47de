//! What the front end knows of the source, and how that becomes an atomic's metadata.

use atomcc_pragma::cache_hint::Direction;
use atomcc_pragma::hint::{Hint, HintFormat};
use atomcc_pragma::{AtomicOptions, InForce};
use atomcc_rules::model::{Location, Scope};
use atomcc_rules::rules::Arch;
use inkwell::values::InstructionValue;

use super::{metadata, processor};
use crate::llvm::{Access, AccessKind, InstructionExt, Ordering};

/// What the front end knows, and Clang's IR does not say.
pub trait FrontEnd {
    /// The site that marks with this number stand for.
    fn site(&self, number: u32) -> &SourceSite;
    /// Whether the function with this name in the IR is an atomic wrapper.
    fn is_wrapper(&self, name: &str) -> bool;
    /// Whether atomics that are not annotated will be lowered too.
    fn lowers_all(&self) -> bool;
    /// The format to write cache hints in.
    fn hint_format(&self) -> HintFormat;
    /// For a report: records where a site's options were set, and numbers that record. `call` is
    /// the user's call, with the options that came from there.
    fn origins(&self, site: u32, call: Option<(u32, AtomicOptions)>) -> Option<u32>;
}

/// A marked piece of source.
#[derive(Clone, Debug)]
pub struct SourceSite {
    /// What it is.
    pub kind: SiteKind,
    /// The options around it.
    pub in_force: InForce,
    /// Where it is written.
    pub location: Option<Location>,
}

/// What a marked piece of source is.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum SiteKind {
    /// An atomic operation.
    Atomic {
        /// How it was written.
        syntax: AtomicSyntax,
        /// The IR of `__nvvm_atom_cta_max_*` does not say this.
        is_unsigned: bool,
    },
    /// A call in a pragma's block, or inline assembly.
    Call,
    /// The way into a loop that `combine` covers.
    Loop,
    /// An expression that uses hinted names, up to the accesses made through them.
    Expression,
    /// One use of a hinted name.
    Name {
        /// What the name is.
        holder: Holder,
        /// The hints of each pragma that names it, outermost first.
        hints: Vec<(Direction, Vec<Hint>)>,
    },
}

/// How an atomic was written.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum AtomicSyntax {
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
    /// A pointer variable.
    Pointer,
    /// An array, which is the memory itself.
    Array,
    /// An object that holds a pointer, such as a `std::span`.
    View,
}

/// An atomic's site, with what its caller passed.
#[derive(Clone, Debug)]
pub struct MarkedSite {
    pub syntax: AtomicSyntax,
    /// `None` if neither a pragma nor `-fatomic=` applies.
    pub options: Option<AtomicOptions>,
    /// The user's line, not a wrapper's.
    pub location: Option<Location>,
    /// See [`FrontEnd::origins`].
    pub origins: Option<u32>,
}

/// A compare-and-exchange of a marked site.
pub struct MarkedExchange<'ctx> {
    pub instruction: InstructionValue<'ctx>,
    pub site: MarkedSite,
}

impl MarkedSite {
    /// Gives an `atomicrmw` what its site says.
    pub fn tag(&self, atomic: InstructionValue) {
        match (self.syntax, Access::update(atomic)) {
            (AtomicSyntax::Builtin(Some(scope)), _) => metadata::restore_scope(atomic, scope),
            // It means relaxed and device-scoped. Clang writes it as sequentially consistent and
            // system-scoped, which would cost a fence.
            (AtomicSyntax::NvvmBuiltin, Some(update))
                if processor::arch(&atomic.triple()) == Some(Arch::Nvptx) =>
            {
                update.set_ordering(Ordering::LLVMAtomicOrderingMonotonic);
                metadata::restore_scope(atomic, Scope::Device);
            }
            _ => {}
        }
        if let Some(options) = &self.options {
            metadata::apply(atomic, options);
        }
        if let Some(location) = &self.location {
            metadata::set_location(atomic, location);
        }
        set_origins(atomic, self.origins);
    }
}

/// While a report is recorded, an atomic has this metadata: its number from [`FrontEnd::origins`].
/// The optimiser ignores it.
pub const ORIGINS: &str = "atomcc-report.origins";

pub fn set_origins(atomic: InstructionValue, number: Option<u32>) {
    if let Some(number) = number {
        atomic.attach_integer(ORIGINS, number);
    }
}

/// Whether an instruction is a `cmpxchg` or the library call for one.
pub fn is_exchange(instruction: InstructionValue) -> bool {
    match Access::of(instruction) {
        Some(access) => access.kind() == AccessKind::CompareExchange,
        None => instruction.callee().unwrap_or_default().starts_with("__atomic_compare_exchange"),
    }
}
