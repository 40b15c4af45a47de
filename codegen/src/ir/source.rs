//! What the front end knows of the source, and how that becomes an atomic's metadata.

use std::ops::Range;

use atomcc_pragma::cache_hint::Direction;
use atomcc_pragma::hint::{Hint, HintFormat};
use atomcc_pragma::{AtomicOptions, InForce};
use atomcc_rules::model::{Location, Scope};
use atomcc_rules::rules::Arch;
use inkwell::values::InstructionValue;

use super::{metadata, processor, thread_scope};
use crate::llvm::{self, Access, AccessKind, Call, InstructionExt, Ordering};

/// What the front end knows, and Clang's IR does not say.
pub trait FrontEnd {
    /// Whether the source or the command line asks for anything. If not, nothing is marked.
    fn has_options(&self) -> bool;
    /// The site that marks with this number stand for.
    fn site(&self, number: u32) -> &SourceSite;
    /// What the function with this name in the IR is.
    fn function_kind(&self, name: &str) -> FunctionKind;
    /// Whether the function is an instance of a template for a lambda's type or a local class.
    fn takes_local_type(&self, name: &str) -> bool;
    /// Whether the function is written in the block of a hinted name, as a lambda may be.
    fn is_in_block_of(&self, name: &str, site: u32) -> bool;
    /// Whether the function is inline or a template, and is in another file than the site.
    fn is_from_other_header(&self, name: &str, site: u32) -> bool;
    /// Whether the source says `noinline`, which the IR says of every function at -O0.
    fn is_no_inline(&self, name: &str) -> bool;
    /// What the function's `this` is.
    fn receiver(&self, name: &str) -> Receiver;
    /// The site that stands for the function's unmarked code, if a block with a restriction lies in
    /// the function or around it. It has the restrictions of all those blocks.
    fn site_around(&self, name: &str) -> Option<u32>;
    /// Whether the source has a body with an atomic for a function that the IR only declares.
    fn hides_atomics(&self, name: &str) -> bool;
    /// The options of `-fatomic=`, with the promises that a device library does not get.
    fn flag_options(&self) -> AtomicOptions;
    /// Whether atomics that are not annotated will be lowered too.
    fn lowers_all(&self) -> bool;
    /// Whether to repair what Clang miscompiles.
    fn repairs(&self) -> bool;
    /// Where `caller` makes one of its `count` calls of `callee`, or of inline assembly if that is
    /// empty. If the source has another number of them, this is the place of `caller`.
    fn locate_call(
        &self,
        caller: &str,
        callee: &str,
        index: usize,
        count: usize,
    ) -> Option<Location>;
    /// The format to write cache hints in.
    fn hint_format(&self) -> HintFormat;
    /// For a report: records where a site's options were set, and numbers that record. `call` is
    /// the user's call, and `options` those that the atomic ends up with.
    fn origins(&self, site: u32, call: Option<u32>, options: Option<AtomicOptions>) -> Option<u32>;
    /// For `-fatomic-check`: where such a record says that an option is set, if it has it.
    fn promised_at(&self, origins: u32, option: &str) -> Option<Promised>;
}

/// Where an option is set.
pub enum Promised {
    /// In this file and line.
    At(String, u32),
    /// On the command line.
    ByFlag,
    /// In a function between the user's call and the atomic.
    OnTheWay,
}

/// Who wrote a function, and so which of a caller's options go into it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FunctionKind {
    /// An atomic wrapper.
    Wrapper,
    /// Any other function of the source.
    Helper,
    /// Clang made it from part of another function, such as an OpenMP region.
    Outlined,
    /// It has no source here, like those of a GPU's device library.
    Library,
}

/// A marked piece of source.
#[derive(Clone, Debug)]
pub struct SourceSite {
    /// What it is.
    pub kind: SiteKind,
    /// The options around it.
    pub in_force: InForce,
    /// Tells the innermost block with a pragma from any other.
    pub block: u32,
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
    /// Code that may or may not be in a block, such as a default argument or a destructor's call.
    Unmarked,
    /// The way into a loop that `combine` covers.
    Loop,
    /// An expression that uses hinted names, up to the accesses made through them.
    Expression,
    /// One use of a variable, or of `this`, that hinted names start at.
    Variable {
        /// The sites of those names.
        names: Vec<u32>,
    },
    /// One name at such a use.
    Name(HintedData),
    /// The address of a struct whose floats `packed` may add together. Its type has this alignment,
    /// which the IR does not show.
    Aligned(u64),
}

impl SiteKind {
    /// The sites of the names that start at a variable; none for any other site.
    pub fn names(&self) -> &[u32] {
        match self {
            Self::Variable { names } => names,
            _ => &[],
        }
    }
}

/// The memory that a name stands for, with its hints.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct HintedData {
    /// The way there from the variable.
    pub path: DataPath,
    /// The variable is the object that the block's own function was called on.
    pub starts_at_this: bool,
    /// The hints of each pragma that names it, outermost first.
    pub hints: Vec<NameHints>,
}

/// The way from an address to some data. If `p` is 8 bytes into `a`, the path of `a.p` loads at 8.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct DataPath {
    /// The offset of each pointer to load, from the pointer before.
    pub loads: Vec<i64>,
    /// The data's offsets from the last pointer, if it is only a member array of what is there.
    pub array: Option<Range<i64>>,
}

/// One pragma's hints for a name.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct NameHints {
    /// Whether they are for loads or for stores.
    pub direction: Direction,
    /// Each key once.
    pub hints: Vec<Hint>,
    /// They follow the name into any function, and not just into wrappers.
    pub reach_calls: bool,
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

/// What a function is called on.
#[repr(u8)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Receiver {
    /// Nothing: it has no `this`.
    None,
    /// An object of a class.
    Object,
    /// A lambda.
    Closure,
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
    /// It is an exchange in a wrapper's loop, which keeps its ordering and its scope until that
    /// is known to be an update.
    pub is_withheld: bool,
}

/// A compare-and-exchange of a marked site.
pub struct MarkedExchange<'ctx> {
    pub instruction: InstructionValue<'ctx>,
    pub site: MarkedSite,
}

impl MarkedSite {
    /// Gives an `atomicrmw` what its site says.
    pub fn tag(&self, atomic: InstructionValue) {
        if let Some(update) = Access::update(atomic) {
            if self.means_no_ordering(atomic) {
                update.set_ordering(Ordering::LLVMAtomicOrderingMonotonic);
            }
            self.lost_scope(atomic).into_iter().for_each(|scope| atomic.set_sync_scope(scope));
        }
        if let Some(options) = &self.options {
            metadata::apply(atomic, options);
            thread_scope::apply(atomic, options.scope);
        }
        if let Some(location) = &self.location {
            metadata::set_location(atomic, location);
        }
        set_origins(atomic, self.origins);
    }

    /// Gives an exchange the ordering and the scope of its options.
    pub fn weaken(&self, exchange: InstructionValue) {
        let options = self.options.unwrap_or_default();
        thread_scope::apply(exchange, options.scope);
        metadata::apply_ordering(exchange, &options);
    }

    /// CUDA's atomics are relaxed and device-scoped. Clang writes them as sequentially consistent
    /// and system-scoped, which would cost a fence.
    pub fn means_no_ordering(&self, atomic: InstructionValue) -> bool {
        self.syntax == AtomicSyntax::NvvmBuiltin
            && processor::arch(&atomic.triple()) == Some(Arch::Nvptx)
    }

    /// The number of the scope that the source means, on a target where Clang drops it.
    pub fn lost_scope(&self, atomic: InstructionValue) -> Option<u32> {
        let scope = match self.syntax {
            AtomicSyntax::Builtin(scope) => scope,
            _ => self.means_no_ordering(atomic).then_some(Scope::Device),
        };
        thread_scope::if_lost(atomic, scope?)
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

/// The symbol of the function that an OpenMP target region is written in, given the region's own:
/// `__omp_offloading_DEVICE_FILE_FUNCTION_lLINE`.
pub fn offloaded_from(region: &str) -> Option<&str> {
    let rest = region.strip_prefix("__omp_offloading_")?.splitn(3, '_').nth(2)?;
    Some(rest.rsplit_once("_l")?.0)
}

/// Whether an instruction is a `cmpxchg` or the library call for one.
pub fn is_exchange(instruction: InstructionValue) -> bool {
    match Access::of(instruction) {
        Some(access) => access.kind() == AccessKind::CompareExchange,
        None => instruction.callee().unwrap_or_default().starts_with("__atomic_compare_exchange"),
    }
}

/// Where a call is written, in IR that nothing has changed. The front end knows it by its rank
/// among its function's calls of one callee.
pub fn locate_call(site: InstructionValue, front_end: &dyn FrontEnd) -> Option<Location> {
    let callee = llvm::called_function(site);
    let is_alike = |&other: &InstructionValue| match callee {
        Some(_) => llvm::called_function(other) == callee,
        None => Call::of(other).and_then(Call::assembly).is_some(),
    };
    let alike: Vec<_> = llvm::instructions(site.function()).filter(is_alike).collect();
    let index = alike.iter().position(|&other| other == site)?;
    let callee = callee.map(llvm::name_of).unwrap_or_default();
    front_end.locate_call(&llvm::name_of(site.function()), &callee, index, alike.len())
}
