//! Puts a pragma's hints on an instruction.

use atomcc_pragma::hint::{Hint, HintFormat, HintValue, REUSE};
use inkwell::values::InstructionValue;

use super::node::{self, Operand, Pair};
use crate::llvm::{self, InstructionExt};
use crate::target::Arch;
use crate::{Location, metadata, pipeline};

/// Adds hints to the address that is operand or argument number `operand` of an access or a call.
/// Per key, they win over those that it has. `reuse` becomes the keys of the module's target that
/// `hints` does not set itself. `location` is for the remarks, where Clang gives no debug location.
pub fn attach(
    instruction: InstructionValue,
    operand: u32,
    hints: &[Hint],
    format: HintFormat,
    location: Option<&Location>,
) {
    let context = instruction.context();
    let old = instruction.attachment(context.get_kind_id(node::KIND));
    let mut operands = old.map_or(Vec::new(), |it| node::read(instruction, it, format).operands);
    let position = operands.iter().position(|it| it.index == operand);
    let mut pairs = position.map_or(Vec::new(), |it| operands.remove(it).pairs);

    let arch = Arch::of(&instruction.triple());
    let (reuse, explicit): (Vec<_>, Vec<_>) = hints.iter().partition(|it| it.key == REUSE.name);
    let implied = reuse.into_iter().flat_map(|it| spell_reuse(arch, &it.value));
    for hint in implied.chain(explicit.into_iter().cloned()) {
        let pair = Pair::new(context, &hint);
        match pairs.iter_mut().find(|it| it.key == pair.key) {
            Some(same) => *same = pair,
            None => pairs.push(pair),
        }
    }
    operands.push(Operand { index: operand, pairs });
    node::write(instruction, &operands, format);

    if let Some(location) = location
        && llvm::remarks_wanted(context, pipeline::PASS)
        && metadata::location(instruction).is_none()
    {
        metadata::set_location(instruction, location);
    }
}

fn spell_reuse(arch: Option<Arch>, reuse: &HintValue) -> impl Iterator<Item = Hint> + use<> {
    // Each key, with its value for `none` and for `high`.
    let keys: &[_] = match arch {
        Some(Arch::Nvptx) => {
            &[("nvvm.l1_eviction", "first", "last"), ("nvvm.l2_eviction", "first", "last")]
        }
        Some(Arch::Amdgpu) => &[("amdgpu.locality", "nontemporal", "temporal")],
        Some(Arch::X86) => &[("x86.locality", "nontemporal", "temporal")],
        Some(Arch::AArch64) => &[("aarch64.locality", "nontemporal", "temporal")],
        Some(Arch::RiscV) => &[("riscv.locality", "ntl_all", "temporal")],
        None => &[],
    };
    let streams = matches!(reuse, HintValue::Word(word) if word == "none");
    keys.iter().map(move |&(key, none, high)| Hint {
        key: key.into(),
        value: HintValue::Word(if streams { none } else { high }.into()),
    })
}
