//! The metadata that the accesses of a lowering take over from the atomic that they replace.

use inkwell::context::ContextRef;
use inkwell::values::InstructionValue;

use crate::ir::convert::op_of;
use crate::ir::metadata::Tag;
use crate::llvm::{Access, AccessKind, InstructionExt};

/// Which accesses a kind of metadata stays true of.
#[derive(Clone, Copy)]
enum ValidOn {
    All,
    /// Those that touch the same bytes.
    SameBytes,
    /// An `atomicrmw` or a `cmpxchg`.
    Writes,
    Updates,
    FloatUpdates,
}

/// The kinds of metadata to copy. What is not listed is dropped, which is always safe.
pub struct MetadataCopier(Vec<(u32, ValidOn)>);

impl MetadataCopier {
    pub fn of(context: ContextRef) -> Self {
        let llvm = [
            ("mmra", ValidOn::All),
            ("noalias.addrspace", ValidOn::All),
            ("llvm.access.group", ValidOn::All),
            ("nosanitize", ValidOn::All),
            ("pcsections", ValidOn::All),
            ("tbaa", ValidOn::SameBytes),
            ("alias.scope", ValidOn::SameBytes),
            ("noalias", ValidOn::SameBytes),
        ];
        let tags = [
            (Tag::AmdgpuNoRemoteMemory, ValidOn::Writes),
            (Tag::AmdgpuNoFineGrainedMemory, ValidOn::Writes),
            (Tag::AmdgpuIgnoreDenormalMode, ValidOn::FloatUpdates),
            (Tag::IgnoreDenormalMode, ValidOn::FloatUpdates),
            (Tag::KeepDenormals, ValidOn::FloatUpdates),
            (Tag::Lowering, ValidOn::Updates),
            (Tag::Location, ValidOn::Updates),
        ];
        let kinds = llvm.into_iter().chain(tags.map(|(tag, valid_on)| (tag.name(), valid_on)));
        Self(kinds.map(|(name, valid_on)| (context.get_kind_id(name), valid_on)).collect())
    }

    pub fn copy<'ctx>(
        &self,
        from: InstructionValue<'ctx>,
        to: InstructionValue<'ctx>,
        wider: bool,
    ) {
        let (true, Some(access)) = (from.has_metadata(), Access::of(to)) else { return };
        let is_update = access.kind() == AccessKind::Update;
        for &(kind, valid_on) in &self.0 {
            let is_valid = match valid_on {
                ValidOn::All => true,
                ValidOn::SameBytes => !wider,
                ValidOn::Writes => is_update || access.kind() == AccessKind::CompareExchange,
                ValidOn::Updates => is_update,
                ValidOn::FloatUpdates => is_update && op_of(access).is_float(),
            };
            if is_valid && let Some(node) = from.attachment(kind) {
                to.attach(kind, Some(node));
            }
        }
    }
}
