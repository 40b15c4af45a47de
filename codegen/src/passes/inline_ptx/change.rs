//! Whether the options have made any difference to what was inline PTX.

use atomcc_pragma::Lowering;
use atomcc_rules::model::{Op, Operation, Order, Space, Ty};
use atomcc_rules::rules::Arch;
use atomcc_rules::rules::assembly::LoneAtom;
use inkwell::values::InstructionValue;

use crate::ir::convert::{op_of, order_of};
use crate::ir::metadata::Tags;
use crate::ir::{hint_node, thread_scope};
use crate::llvm::{Access, InstructionExt};

pub fn is_changed(atomic: InstructionValue, written: &LoneAtom, tags: &Tags) -> bool {
    let is_hinted = atomic.attachment(atomic.context().get_kind_id(hint_node::KIND)).is_some();
    let ordering = Access::of(atomic).map(|access| order_of(access.ordering()));
    let op = Access::update(atomic).map(op_of);
    let is_rewritten = op.map_or(Operation::CompareExchange, Operation::Update)
        != written.operation
        || ordering != Some(written.ordering)
        || thread_scope::of(atomic, Arch::Nvptx.target()) != Some(written.scope);
    if is_rewritten || is_hinted {
        return true;
    }
    let Some(op) = op else { return false };

    let options = tags.options(atomic);
    let may_skip = written.ordering == Order::Relaxed
        && matches!(op, Op::And | Op::Or | Op::Min | Op::Max | Op::UMin | Op::UMax);
    let may_flush = written.ty == Ty::F32 && written.space != Space::Shared;
    options.combine.is_some()
        || options.lowering == Some(Lowering::Cas)
        || options.skip_unchanged == Some(true) && may_skip
        || options.ignore_denormal_mode == Some(false) && may_flush
        || options.packed == Some(true) && matches!(written.ty, Ty::F16 | Ty::BF16)
        // The cheapest lowering has no such loop if it finds the address to be global.
        || tags.is_annotated(atomic) && written.has_loop_for_shared_memory()
}
