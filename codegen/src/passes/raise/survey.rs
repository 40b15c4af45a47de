//! Tells of the CAS loops that the source still has, annotated or not, and changes nothing.

use atomcc_pragma::Lowering;
use atomcc_rules::model::{AtomicSite, Event, Op, SourceLoop, Space, Ty};
use atomcc_rules::rules::{LoweredBy, Ruling, decide};
use inkwell::module::Module;

use super::search::{RetryLoop, Search};
use crate::ir::convert::ty_of;
use crate::ir::events::{Code, Listener};
use crate::ir::metadata::Tag;
use crate::ir::reader::{Machine, Reader};
use crate::ir::source::is_exchange;
use crate::llvm::{self, Access, InstructionExt};

pub fn survey<'ctx>(module: &Module<'ctx>, machine: &Machine, events: &dyn Listener<'ctx>) {
    let exchanges: Vec<_> =
        llvm::module_instructions(module).filter(|&inst| is_exchange(inst)).collect();
    if exchanges.is_empty() {
        return;
    }
    let kind = module.get_context().get_kind_id(Tag::SourceLoop.name());
    let recorded: Vec<_> = exchanges.iter().map(|exchange| exchange.attachment(kind)).collect();

    let (mut search, mut loops) = (Search::new(module, &exchanges), Vec::new());
    for function in search.exposer.functions_with_loops() {
        events.enter(function);
        llvm::with_scratch_copy(function, |copy| {
            let (mut entries, mut found) = (Vec::new(), Vec::new());
            _ = search.each_loop(copy, |RetryLoop { body, exchanges: copies, numbers, plan }| {
                entries.push(
                    body.lead_in()
                        .next()
                        .and_then(|last| last.get_parent())
                        .unwrap_or(body.header()),
                );
                // The exchange may be in a function that the loop calls. Its copy's `!dbg` has those calls.
                let code = Code {
                    function,
                    position: llvm::position(copies[0]),
                    ..Code::of(exchanges[numbers[0]])
                };
                found
                    .push((code, plan.map(|plan| (plan.update.op, ty_of(plan.update.ty, module)))));
            });
            for ((code, update), profile) in found.into_iter().zip(llvm::block_profiles(&entries)) {
                loops.push((Code { profile: Some(profile), ..code }, update));
            }
        });
    }
    exchanges.iter().zip(recorded).for_each(|(exchange, node)| exchange.attach(kind, node));

    let mut reader = Reader::new(module, machine);
    for (code, update) in loops {
        let exchange = code.instruction.and_then(Access::of);
        let swapped = exchange.map_or(Ty::Huge, |exchange| ty_of(exchange.ty(), module));
        let found = SourceLoop { swapped, update };
        let Some(environment) = &reader.environment(code.function) else {
            events.notify(code, Event::SourceLoop(found, None));
            continue;
        };
        let processor = &environment.processor;
        let mut site = AtomicSite::new(Op::Nand, Ty::integer(swapped.bits()), Space::Generic);
        if let Some(Ok(it)) = code.instruction.and_then(|it| reader.access_site(it, environment)) {
            (site.space, site.scope) = (it.space, it.scope);
            (site.order, site.misaligned) = (it.order, it.misaligned);
        }
        let verdict = &decide(&AtomicSite { lowering: Lowering::Cas, ..site }, processor);
        let ruling = Ruling { site: &site, processor, verdict, lowered_by: LoweredBy::Backend };
        events.notify(code, Event::SourceLoop(found, Some(ruling)));
    }
}
