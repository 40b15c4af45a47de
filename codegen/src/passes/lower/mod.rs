//! The lowering pass: decides each `atomicrmw`, tells of it, and rewrites it.

mod dead;
mod merge;
mod plan;

use std::iter;

use atomcc_rules::model::{Kind, Space};
use inkwell::basic_block::BasicBlock;
use inkwell::module::Module;
use inkwell::values::InstructionValue;

use self::plan::{Expansion, Selector};
pub use self::plan::{Options, Selection};
use crate::emit::copy_metadata::MetadataCopier;
use crate::emit::emitter::Emitter;
use crate::emit::global_first;
use crate::ir::events::Listener;
use crate::ir::reader::{Machine, Reader};
use crate::llvm::{self, Access, Builder, InstructionExt, Opcode};

/// Lowers a module's atomics, and returns whether it changed the module. An atomic that cannot be
/// compiled is reported and removed, so that a backend that runs on does not crash on it.
pub fn run<'ctx>(
    module: &Module<'ctx>,
    machine: &Machine,
    options: Options,
    events: &dyn Listener<'ctx>,
) -> bool {
    let mut reader = Reader::new(module, machine);
    let has_work = match options.selection {
        Selection::Nothing => false,
        Selection::Required | Selection::Annotated => reader.tags.any_ours(),
        Selection::All => true,
    };
    if !has_work && !events.wants_decisions() {
        return false;
    }
    if matches!(options.selection, Selection::Annotated | Selection::All) {
        merge::run(&mut reader, events);
    }
    let mut selector = Selector::new(reader, options, events);
    let plans: Vec<_> =
        module.get_functions().filter_map(|function| selector.plan_function(function)).collect();

    let (builder, metadata) = (Builder::new(module), MetadataCopier::of(module.get_context()));
    for (environment, expansions) in &plans {
        events.enter(environment.function);
        let emitter =
            Emitter::new(&builder, &metadata, environment, options.in_place, options.pre_link);
        // Last first: splitting a block then moves only what lies between two atomics.
        for (update, expansion) in expansions.iter().rev() {
            let atomic = update.instruction();
            let neighbours = Neighbours::of(atomic);
            match expansion {
                Some(expansion) => expand(*update, expansion, &emitter),
                None => atomic.replace_with(update.ty().poison()),
            }
            events.expanded(atomic, &|| neighbours.between());
        }
    }
    !plans.is_empty()
}

fn expand<'ctx>(update: Access<'ctx>, expansion: &Expansion, emitter: &Emitter<'_, 'ctx>) {
    let builder = emitter.builder;
    if expansion.narrow
        && let Some(space) = emitter.target.address_space(expansion.site.space)
    {
        builder.move_before(update.instruction());
        let (ty, generic) = (builder.pointer_type(space), update.pointer());
        let is_cast = generic.opcode() == Some(Opcode::LLVMAddrSpaceCast);
        let source = generic.operands().next().filter(|source| is_cast && source.ty() == ty);
        update.set_pointer(
            source.unwrap_or_else(|| builder.cast(Opcode::LLVMAddrSpaceCast, generic, ty)),
        );
    }
    let Ok(decision) = &*expansion.verdict else { return };
    let may_split = expansion.site.space == Space::Generic && decision.kind() == Kind::Native;
    let global = may_split.then(|| global_first::split(builder, update)).flatten();
    for update in global.into_iter().chain([update]).filter(|_| expansion.rebuild) {
        emitter.replace(update, expansion.site.scope, decision);
    }
}

/// The instructions on either side of one, which still mark its place once it is replaced.
struct Neighbours<'ctx> {
    block: Option<BasicBlock<'ctx>>,
    before: Option<InstructionValue<'ctx>>,
    after: Option<InstructionValue<'ctx>>,
}

impl<'ctx> Neighbours<'ctx> {
    fn of(inst: InstructionValue<'ctx>) -> Self {
        let (before, after) = (inst.get_previous_instruction(), inst.get_next_instruction());
        Self { block: inst.get_parent(), before, after }
    }

    /// The code in its place now. New blocks lie between the two halves of the block that was split.
    fn between(&self) -> Vec<InstructionValue<'ctx>> {
        let blocks = iter::successors(self.block, |block| block.get_next_basic_block());
        let mut code = blocks.flat_map(llvm::block_instructions);
        self.before.and_then(|before| code.find(|&inst| inst == before));
        code.take_while(|&inst| Some(inst) != self.after).collect()
    }
}
