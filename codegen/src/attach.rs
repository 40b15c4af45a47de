//! Turns the front end's marks into metadata, before any pass has seen the IR.
//!
//! The front end brackets the code of each site with `mark(site, 0)` and `mark(site, 1)`. No jump
//! can enter an expression, so whatever lies on a path from the one to the other is that site's,
//! however control enters or leaves the blocks around it.

use std::collections::HashSet;

use atomcc_pragma::AtomicOptions;
use inkwell::basic_block::BasicBlock;
use inkwell::module::Module;
use inkwell::values::InstructionValue;

use crate::llvm::{self, Access, AccessKind, Value};
use crate::metadata::{self, Tags};
use crate::raise::{self, Exchange};
use crate::{Diagnostic, Location, Scope};

/// The name of the function that a mark calls.
pub const MARK_FUNCTION: &str = "atomcc.mark";

/// What the front end knows about an atomic in the source, and Clang's IR does not say.
#[derive(Clone, Debug)]
pub struct MarkedSite {
    pub form: Form,
    /// `None` if neither a pragma nor `-fatomic=` applies.
    pub options: Option<AtomicOptions>,
    pub location: Option<Location>,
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

/// Tags the atomics of each site, removes every mark, and returns the errors.
pub fn resolve_marks<'a>(module: &Module, site: impl Fn(u32) -> &'a MarkedSite) -> Vec<Diagnostic> {
    // Where symbols get a prefix, Clang escapes a name that must not.
    let named = |prefix| module.get_function(&format!("{prefix}{MARK_FUNCTION}"));
    let Some(function) = named("").or_else(|| named("\x01")) else { return vec![] };
    let marks = Marks(function.into());
    let mut calls: Vec<_> = marks.0.users().filter_map(Value::as_instruction).collect();
    calls.reverse();

    let mut exchanges = vec![];
    for &call in &calls {
        if let Some(Mark { site: number, ends: true }) = marks.read(call) {
            for instruction in marks.inside(call, number) {
                match Access::of(instruction).map(Access::kind) {
                    Some(AccessKind::Update) => tag(instruction, site(number)),
                    _ if raise::is_exchange(instruction) => {
                        exchanges.push(Exchange { instruction, site: site(number).clone() });
                    }
                    _ => {}
                }
            }
        }
    }
    calls.into_iter().for_each(InstructionValue::erase_from_basic_block);
    llvm::erase_unused(function);
    raise::run(module, exchanges)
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

pub(crate) fn tag(atomic: InstructionValue, site: &MarkedSite) {
    match site.form {
        Form::Builtin(Some(scope)) => metadata::restore_scope(atomic, scope),
        Form::NvvmBuiltin => metadata::mark_nvvm_builtin(atomic),
        Form::Builtin(None) | Form::Operator => {}
    }
    if let Some(options) = &site.options {
        metadata::apply(atomic, options);
    }
    if let Some(location) = &site.location {
        metadata::set_location(atomic, location);
    }
}

/// The calls to the mark function.
struct Marks<'ctx>(Value<'ctx>);

struct Mark {
    site: u32,
    ends: bool,
}

impl<'ctx> Marks<'ctx> {
    fn read(&self, instruction: InstructionValue<'ctx>) -> Option<Mark> {
        let mut operands = Value::from(instruction).operands();
        let (site, ends) = (operands.next()?, operands.next()?);
        if operands.last()? != self.0 {
            return None;
        }
        Some(Mark { site: site.as_integer()?.try_into().ok()?, ends: ends.as_integer()? != 0 })
    }

    /// The instructions that lead from a site's first mark to `end`, less those of sites within.
    fn inside(&self, end: InstructionValue<'ctx>, site: u32) -> Vec<InstructionValue<'ctx>> {
        let (mut found, mut followed) = (vec![], HashSet::new());
        // Each is a place to walk back from, and the inner site that it lies in.
        let mut paths = vec![(end, None)];
        'paths: while let Some((mut at, mut inner)) = paths.pop() {
            while let Some(previous) = at.get_previous_instruction() {
                at = previous;
                match self.read(at) {
                    Some(Mark { site: it, ends: false }) if it == site => continue 'paths,
                    Some(Mark { site: it, ends: false }) if inner == Some(it) => inner = None,
                    Some(Mark { site: it, ends: true }) => inner = inner.or(Some(it)),
                    None if inner.is_none() => found.push(at),
                    _ => {}
                }
            }
            let branches = at.get_parent().into_iter().flat_map(branches_to);
            paths.extend(branches.filter(|it| followed.insert(*it)).map(|it| (it, inner)));
        }
        found
    }
}

fn branches_to(block: BasicBlock<'_>) -> impl Iterator<Item = InstructionValue<'_>> {
    Value::from(block).users().filter_map(Value::as_instruction).filter(|it| it.is_terminator())
}
