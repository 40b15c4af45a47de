//! Joins neighbouring accesses as NVPTX's backend would, before they become assembly.

use std::ffi::CStr;

use atomcc_rules::rules::Arch;
use inkwell::module::Module;
use inkwell::values::InstructionValue;

use crate::ir::hint_carriers::HintCarriers;
use crate::ir::processor;
use crate::ir::reader::Machine;
use crate::llvm::{
    self, Builder, InstructionExt, MaskedAccess, MemOperand, Shape, TargetMachine, common_alignment,
};

pub fn run(module: &Module, machine: &Machine) {
    const PASSES: &CStr =
        c"infer-address-spaces,separate-const-offset-from-gep,early-cse,load-store-vectorizer";
    let triple = llvm::triple(module);
    let target = processor::arch(&triple).map(Arch::target);
    let Some(target) = target.filter(|target| target.hints_need_assembly() && !machine.unoptimized)
    else {
        return;
    };
    let (carriers, mut cost_model) = (HintCarriers::new(module.get_context()), None);
    for function in module.get_functions() {
        let mut hints = llvm::instructions(function).flat_map(|access| carriers.read(access).hints);
        let create = || {
            let (cpu, features) = machine.processor_names(function, target);
            TargetMachine::new(&triple, &cpu, &features)
        };
        if hints.any(|(_, pair)| pair.key.starts_with("nvvm."))
            && let Some(machine) = cost_model.get_or_insert_with(create)
        {
            llvm::run_passes_for(Some(machine), function, PASSES);
            let builder = Builder::new(module);
            let hinted =
                llvm::instructions(function).filter(|&it| !carriers.read(it).hints.is_empty());
            for access in hinted.collect::<Vec<_>>() {
                unmask(&builder, access, &carriers);
            }
        }
    }
}

/// The vectoriser masks the gaps between the accesses that it joins, and a masked access takes no
/// hint. The backend would load the gaps too: an aligned vector lies in one page. A store
/// becomes one for each aligned run of lanes.
fn unmask<'ctx>(
    builder: &Builder<'_, 'ctx>,
    call: InstructionValue<'ctx>,
    carriers: &HintCarriers<'ctx>,
) -> Option<()> {
    let (access, module) = (MaskedAccess::of(call)?, builder.module());
    let Shape::Vector(lane) = access.ty().shape() else { return None };
    let (bytes, lane_bytes) = (access.ty().stored_bytes(module)?, lane.stored_bytes(module)?);
    let alignment = llvm::argument_alignment(call, u32::from(!access.is_load));
    let lanes = access.active_lanes().filter(|_| u64::from(alignment) >= bytes)?;
    builder.move_before(call);
    if access.is_load {
        let whole = builder.load(MemOperand::plain(access.pointer, alignment), access.ty());
        carriers.copy(call, whole);
        call.replace_with(builder.select(access.mask, whole.into(), access.data));
        return Some(());
    }
    let mut rest = &lanes[..];
    while let Some(&first) = rest.first() {
        let run = rest.iter().zip(first..).take_while(|&(&lane, next)| lane == next).count();
        let offset = first * lane_bytes;
        let alignment = common_alignment(alignment, offset);
        let count = 1 << run.min((u64::from(alignment) / lane_bytes).max(1) as usize).ilog2();
        let values: Vec<_> =
            rest[..count].iter().map(|&index| builder.lane(access.data, index, lane)).collect();
        let pointer =
            builder.offset(access.pointer, builder.integer_type(64).constant(offset as i64));
        let store =
            builder.store(MemOperand::plain(pointer, alignment), builder.join_lanes(&values));
        carriers.copy(call, store);
        rest = &rest[count..];
    }
    call.erase_from_basic_block();
    Some(())
}
