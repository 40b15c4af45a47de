//! Counts the compare-exchanges that fail, once the atomics are lowered.

use std::iter;

use atomcc_rules::rules::{decide, predict};
use inkwell::module::Module;
use inkwell::values::InstructionValue;

use super::counters::Region;
use crate::emit::copy_metadata::MetadataCopier;
use crate::emit::emitter::Emitter;
use crate::ir::reader::{Machine, Reader};
use crate::llvm::{self, Access, AccessKind, Builder, InstructionExt, Opcode};

pub fn count<'ctx>(module: &Module<'ctx>, machine: &Machine, regions: &[Region<'ctx>]) {
    let (builder, mut reader) = (Builder::new(module), Reader::new(module, machine));
    let metadata = MetadataCopier::of(module.get_context());
    for region in regions {
        for update in accesses(region, AccessKind::Update) {
            build_backends_loop(update, &builder, &metadata, &mut reader);
        }
        for attempt in accesses(region, AccessKind::CompareExchange) {
            let exchange = attempt.instruction();
            builder.move_before(exchange.get_next_instruction().expect("it is no terminator"));
            let has_succeeded = builder.field(exchange.into(), 1);
            let yes = has_succeeded.ty().constant(1);
            region.add_failure(&builder, builder.binary(Opcode::LLVMXor, has_succeeded, yes));
        }
    }
}

/// The attempts of a CAS loop that the backend would build cannot be counted, so it is built here.
fn build_backends_loop<'ctx>(
    update: Access<'ctx>,
    builder: &Builder<'_, 'ctx>,
    metadata: &MetadataCopier,
    reader: &mut Reader<'_, 'ctx>,
) {
    let Some(environment) = reader.environment(update.instruction().function()) else { return };
    let Ok(site) = reader.site(update, &environment, |_| true) else { return };
    let processor = &environment.processor;
    if predict(&site, processor).is_ok_and(|backends| backends.has_loop_in_ir())
        && let Ok(decision) = decide(&site, processor)
        && decision.has_loop_in_ir()
        && decision.needs_building(true)
    {
        let emitter = Emitter::new(builder, metadata, &environment, true, true);
        emitter.replace(update, site.scope, &decision);
    }
}

/// In the order of the function, so that the output is the same each time.
fn accesses<'ctx>(region: &Region<'ctx>, kind: AccessKind) -> Vec<Access<'ctx>> {
    let inside = llvm::reachable([region.entry], |at| at == region.exit);
    let blocks = iter::successors(region.entry.get_parent(), |at| at.get_next_basic_block());
    let code = blocks.flat_map(llvm::block_instructions);
    let found = code.filter(|at: &InstructionValue| inside.contains(at)).take(inside.len());
    found.filter_map(Access::of).filter(|access| access.kind() == kind).collect()
}
