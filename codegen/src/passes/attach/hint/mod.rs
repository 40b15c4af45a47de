//! Finds the accesses that go through a hinted name, and puts the pragma's hints on them.
//!
//! [`trace`] tells which [`place`] a pointer points to, with the help of the [`writes`] to local
//! variables, and [`names`] whether that is the data of a name.

mod callee;
mod names;
mod place;
mod trace;
mod writes;

use atomcc_pragma::hint::{Hint, HintFormat, HintValue, REUSE};
use inkwell::values::InstructionValue;

pub use self::names::NameFinder;
use crate::ir::hint_node::{self, HintPair, HintedOperand};
use crate::ir::processor::target_of;
use crate::llvm::InstructionExt;

/// Adds hints to the address that is operand or argument number `operand` of an access or a call.
/// Per key, they win over those that it has. `reuse` becomes the keys of the module's target that
/// `hints` does not set itself.
pub fn attach(instruction: InstructionValue, operand: u32, hints: &[Hint], format: HintFormat) {
    let context = instruction.context();
    let old = instruction.attachment(context.get_kind_id(hint_node::KIND));
    let mut operands =
        old.map_or(Vec::new(), |node| hint_node::read(instruction, node, format).operands);
    let position = operands.iter().position(|hinted| hinted.index == operand);
    let mut pairs = position.map_or(Vec::new(), |at| operands.remove(at).pairs);

    let keys = target_of(instruction).map_or(&[][..], |target| target.reuse_keys());
    let (reuse, explicit): (Vec<_>, Vec<_>) = hints.iter().partition(|hint| hint.key == REUSE.name);
    let implied = reuse.into_iter().flat_map(|hint| spell_reuse(keys, &hint.value));
    for hint in implied.chain(explicit.into_iter().cloned()) {
        let pair = HintPair::new(context, &hint);
        match pairs.iter_mut().find(|known| known.key == pair.key) {
            Some(same) => *same = pair,
            None => pairs.push(pair),
        }
    }
    operands.push(HintedOperand { index: operand, pairs });
    hint_node::write(instruction, &operands, format);
}

fn spell_reuse(
    keys: &'static [(&str, &str, &str)],
    reuse: &HintValue,
) -> impl Iterator<Item = Hint> + use<> {
    let streams = matches!(reuse, HintValue::Word(word) if word == "none");
    keys.iter().map(move |&(key, none, high)| Hint {
        key: key.into(),
        value: HintValue::Word(if streams { none } else { high }.into()),
    })
}
