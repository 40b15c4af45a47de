//! Tells what each CAS loop of the source means, annotated or not, and changes nothing.

use atomcc_rules::model::{Event, SourceLoop, Ty};
use inkwell::module::Module;
use inkwell::values::InstructionValue;

use super::search::{RetryLoop, Search};
use crate::ir::convert::ty_of;
use crate::ir::events::{Code, Listener};
use crate::ir::metadata::Tag;
use crate::ir::source::is_exchange;
use crate::llvm::{self, Access, InstructionExt};

/// Reads the loops around the exchanges that `is_wanted` picks.
pub fn read_meanings<'ctx>(
    module: &Module<'ctx>,
    is_wanted: impl Fn(InstructionValue<'ctx>) -> bool,
    events: &dyn Listener<'ctx>,
) {
    let exchanges: Vec<_> = llvm::module_instructions(module)
        .filter(|&inst| is_exchange(inst) && is_wanted(inst))
        .collect();
    if exchanges.is_empty() {
        return;
    }
    let kind = module.get_context().get_kind_id(Tag::SourceLoop.name());
    let recorded: Vec<_> = exchanges.iter().map(|exchange| exchange.attachment(kind)).collect();

    Search::new(module, &exchanges, &[]).each_function(|search, function| {
        events.enter(function);
        let tell = |RetryLoop { exchanges: copies, plan, .. }: RetryLoop<'ctx>| {
            let update = plan.map(|plan| (plan.update.op, ty_of(plan.update.ty, module)));
            // An exchange may be in a function that the loop calls. Its copy's `!dbg` has those calls.
            for copy in copies {
                let swapped =
                    Access::of(copy).map_or(Ty::Huge, |access| ty_of(access.ty(), module));
                let code = Code { function, instruction: None, ..Code::of(copy) };
                events.notify(code, Event::LoopMeaning(SourceLoop { swapped, update }));
            }
        };
        llvm::with_scratch_copy(function, |copy| _ = search.each_loop(copy, tell));
    });
    exchanges.iter().zip(recorded).for_each(|(exchange, node)| exchange.attach(kind, node));
}
