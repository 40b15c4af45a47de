//! What every way of building an update shares: its operands, its fences and its metadata.

use atomcc_rules::model::{Op, Scope};
use atomcc_rules::rules::{Carries, Features, Pause, Target};
use inkwell::values::InstructionValue;

use super::copy_metadata::MetadataCopier;
use crate::ir::metadata::Tag;
use crate::ir::reader::Environment;
use crate::ir::source::is_exchange;
use crate::llvm::Ordering::*;
use crate::llvm::{self, Builder, InstructionExt, MemOperand, Metadata, Ordering, Value};

/// Rewrites the atomics of one function. Each method builds before the builder's place, returns
/// the old value, and leaves the builder before the same instruction.
pub struct Emitter<'a, 'ctx> {
    pub builder: &'a Builder<'a, 'ctx>,
    pub target: &'static dyn Target,
    /// No sanitizer or optimiser follows that would object to an access past an object's end.
    pub may_widen: bool,
    pub pause: Pause,
    pub features: &'a Features,
    metadata: &'a MetadataCopier,
    /// Build even the loops that the backend would build at least as well.
    pub in_place: bool,
}

/// An update that is yet to be built.
#[derive(Clone, Copy)]
pub struct Rmw<'ctx> {
    pub op: Op,
    pub at: MemOperand<'ctx>,
    pub scope: Scope,
    pub operand: Value<'ctx>,
    /// The `atomicrmw` that it stands for.
    pub original: InstructionValue<'ctx>,
    /// Something reads the old value.
    pub is_read: bool,
    /// It touches more bytes than the original.
    pub wider: bool,
    /// Its CAS loop waits after a failed attempt.
    pub waits: bool,
}

/// As much of an ordering as an instruction can carry, and the fences that make up the rest.
pub struct Fences {
    pub before: Option<Ordering>,
    pub ordering: Ordering,
    pub after: Option<Ordering>,
}

impl Fences {
    pub fn of(asked: Ordering, carries: Carries) -> Self {
        let (acquire, release) = (LLVMAtomicOrderingAcquire, LLVMAtomicOrderingRelease);
        let (relaxed, total) =
            (LLVMAtomicOrderingMonotonic, LLVMAtomicOrderingSequentiallyConsistent);
        let (before, ordering, after) = match carries {
            Carries::AcquireAndRelease if asked == total => (Some(total), acquire, None),
            Carries::Nothing if asked == total => (Some(total), relaxed, Some(acquire)),
            Carries::Nothing if asked != relaxed => (
                (asked != acquire).then_some(release),
                relaxed,
                (asked != release).then_some(acquire),
            ),
            _ => (None, asked, None),
        };
        Self { before, ordering, after }
    }
}

impl<'a, 'ctx> Emitter<'a, 'ctx> {
    pub fn new(
        builder: &'a Builder<'a, 'ctx>,
        metadata: &'a MetadataCopier,
        environment: &'a Environment<'ctx>,
        in_place: bool,
        pre_link: bool,
    ) -> Self {
        builder.set_strict_fp(environment.has("strictfp"));
        Self {
            builder,
            target: environment.processor.arch.target(),
            may_widen: !pre_link && !llvm::is_sanitized(environment.function),
            pause: environment.processor.arch.target().pause(),
            features: &environment.processor.features,
            metadata,
            in_place,
        }
    }

    /// Runs `build` between the [`Fences`] of its ordering.
    pub fn fenced<T>(&self, update: Rmw<'ctx>, build: impl FnOnce(Rmw<'ctx>) -> T) -> T {
        let update = self.with_known_scope(update);
        let Fences { before, ordering, after } =
            Fences::of(update.at.ordering, self.target.carries(self.features));
        let fence = |kind: Option<_>| kind.map(|kind| self.builder.fence(kind, update.at.scope));
        fence(before);
        let result = build(Rmw { at: MemOperand { ordering, ..update.at }, ..update });
        fence(after);
        result
    }

    pub fn with_known_scope(&self, mut update: Rmw<'ctx>) -> Rmw<'ctx> {
        if let Some(name) = self.target.substitute_scope(update.scope, self.features) {
            update.at.scope = llvm::sync_scope_id(self.builder.context(), name);
            update.scope = self.target.scope(name).unwrap_or(Scope::System);
        }
        update
    }

    /// Gives a new access the original's metadata, and returns its result.
    pub fn inherit(&self, update: Rmw<'ctx>, access: InstructionValue<'ctx>) -> Value<'ctx> {
        self.metadata.copy(update.original, access, update.wider);
        if is_exchange(access) {
            // A restriction may have asked for this loop, so no later compile may raise it.
            Tag::Lowered.switch(access, true);
            // Nor does a later flag's `lowering` overrule the atomic's own.
            let lowering = self.builder.context().get_kind_id(Tag::Lowering.name());
            Tag::Annotated.switch(access, update.original.attachment(lowering).is_some());
        }
        access.into()
    }

    /// Says which way a branch usually goes.
    pub fn expect(&self, branch: InstructionValue<'ctx>, taken: bool) {
        let context = self.builder.context();
        let weight = |likely| Metadata::integer(context, if likely { 2000 } else { 1 });
        let name = Metadata::string(context, "branch_weights");
        branch.attach_node("prof", &[name, weight(taken), weight(!taken)]);
    }
}
