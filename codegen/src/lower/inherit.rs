//! The metadata that the accesses of a lowering take over from the atomic that they replace.

use inkwell::context::ContextRef;
use inkwell::values::InstructionValue;

use crate::llvm::{Access, AccessKind, InstructionExt};
use crate::metadata::Tag;
use crate::site::Op;

/// Which accesses a kind of metadata stays true of.
#[derive(Clone, Copy)]
enum Heirs {
    All,
    /// Those that touch the same bytes.
    SameBytes,
    /// An `atomicrmw` or a `cmpxchg`.
    Writes,
    Updates,
    FloatUpdates,
}

/// The kinds of metadata to copy. What is not listed is dropped, which is always safe.
pub struct Heritage(Vec<(u32, Heirs)>);

impl Heritage {
    pub fn of(context: ContextRef) -> Self {
        let llvm = [
            ("mmra", Heirs::All),
            ("noalias.addrspace", Heirs::All),
            ("llvm.access.group", Heirs::All),
            ("nosanitize", Heirs::All),
            ("pcsections", Heirs::All),
            ("tbaa", Heirs::SameBytes),
            ("alias.scope", Heirs::SameBytes),
            ("noalias", Heirs::SameBytes),
        ];
        let tags = [
            (Tag::AmdgpuNoRemoteMemory, Heirs::Writes),
            (Tag::AmdgpuNoFineGrainedMemory, Heirs::Writes),
            (Tag::AmdgpuIgnoreDenormalMode, Heirs::FloatUpdates),
            (Tag::IgnoreDenormalMode, Heirs::FloatUpdates),
            (Tag::KeepDenormals, Heirs::FloatUpdates),
            (Tag::Lowering, Heirs::Updates),
            (Tag::Location, Heirs::Updates),
        ];
        let kinds = llvm.into_iter().chain(tags.map(|(tag, heirs)| (tag.name(), heirs)));
        Self(kinds.map(|(name, heirs)| (context.get_kind_id(name), heirs)).collect())
    }

    pub fn pass_on<'ctx>(
        &self,
        from: InstructionValue<'ctx>,
        to: InstructionValue<'ctx>,
        wider: bool,
    ) {
        let (true, Some(access)) = (from.has_metadata(), Access::of(to)) else { return };
        let is_update = access.kind() == AccessKind::Update;
        for &(kind, heirs) in &self.0 {
            let inherits = match heirs {
                Heirs::All => true,
                Heirs::SameBytes => !wider,
                Heirs::Writes => is_update || access.kind() == AccessKind::CompareExchange,
                Heirs::Updates => is_update,
                Heirs::FloatUpdates => is_update && Op::from(access.operation()).is_float(),
            };
            if inherits && let Some(node) = from.attachment(kind) {
                to.attach(kind, Some(node));
            }
        }
    }
}
