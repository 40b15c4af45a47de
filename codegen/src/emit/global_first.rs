//! An update on a generic address that tests for global memory first, as the PTX did that it came from.
//!
//! On a global address an update whose result is unused is a `RED`, which no thread waits for. On a
//! generic one it is an `ATOM`.

use atomcc_rules::model::Space;
use atomcc_rules::rules::Arch;

use crate::ir::metadata::Tag;
use crate::ir::processor;
use crate::llvm::{self, Access, Builder, InstructionExt, Opcode, Value};

/// If the update is tagged so, leaves it to other memory, and gives a copy of it for global memory.
pub fn split<'ctx>(builder: &Builder<'_, 'ctx>, update: Access<'ctx>) -> Option<Access<'ctx>> {
    let (atomic, pointer) = (update.instruction(), update.pointer());
    let is_ptx = atomic.has_metadata() && processor::arch(&atomic.triple()) == Some(Arch::Nvptx);
    let global = Arch::Nvptx.target().address_space(Space::Global).filter(|_| is_ptx)?;
    atomic.attachment(builder.context().get_kind_id(Tag::GlobalFirst.name()))?;

    builder.move_before(atomic);
    let is_global = builder.call_intrinsic("llvm.nvvm.isspacep.global", &[], &[pointer]);
    let done = builder.split(c"atomic.done");
    let arms =
        [c"atomic.global", c"atomic.generic"].map(|name| builder.new_block_before(done, name));
    builder.branch(is_global, arms[0], arms[1]);

    builder.move_to_end(arms[0]);
    let narrow = builder.cast(Opcode::LLVMAddrSpaceCast, pointer, builder.pointer_type(global));
    let copy = Access::update(builder.clone_instruction(atomic))?;
    copy.set_pointer(narrow);
    builder.jump(done);
    builder.move_to_end(arms[1]);
    llvm::move_instruction(atomic, builder.jump(done));

    if !Value::from(atomic).is_unused() {
        builder.move_to_start(done);
        let old = builder.phi(update.ty(), &[(copy.instruction().into(), arms[0])]);
        atomic.replace_uses_with(old);
        builder.add_incoming(old, atomic.into(), arms[1]);
    }
    Some(copy)
}
