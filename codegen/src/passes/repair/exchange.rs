//! Before sm_70 an `atom` carries no ordering, and LLVM leaves out a `cmpxchg`'s fences.

use atomcc_rules::rules::Carries;
use inkwell::module::Module;

use crate::emit::emitter::Fences;
use crate::ir::reader::{Machine, Reader};
use crate::ir::source::MarkedExchange;
use crate::llvm::{Access, Builder, InstructionExt, join};

pub fn fence<'ctx>(module: &Module<'ctx>, machine: &Machine, exchanges: &[MarkedExchange<'ctx>]) {
    let (mut reader, builder) = (Reader::new(module, machine), Builder::new(module));
    let ordered = exchanges.iter().filter(|it| !it.site.means_no_ordering(it.instruction));
    for exchange in ordered.filter_map(|marked| Access::of(marked.instruction)) {
        let instruction = exchange.instruction();
        let Some(environment) = reader.environment(instruction.function()) else { continue };
        let processor = &environment.processor;
        if processor.arch.target().carries(&processor.features) != Carries::Nothing {
            continue;
        }
        let ordering = join(exchange.ordering(), exchange.ordering_on_failure());
        let fences = Fences::of(ordering, Carries::Nothing);
        for (fence, before) in
            [(fences.before, Some(instruction)), (fences.after, instruction.get_next_instruction())]
        {
            if let Some((fence, before)) = fence.zip(before) {
                builder.move_before(before);
                builder.fence(fence, exchange.mem_operand().scope);
            }
        }
        exchange.relax();
    }
}
