//! The `!mem.cache_hint` node: reading it with all its faults, and writing it.

use std::collections::HashSet;

use atomcc_pragma::hint::{Hint, HintFormat, HintValue};
use inkwell::context::ContextRef;
use inkwell::module::Module;
use inkwell::values::{FunctionValue, InstructionValue};

use crate::llvm::{self, Access, InstructionExt, Metadata, Value};

pub const KIND: &str = "mem.cache_hint";

/// The module flag that lists the formats of a module's hints.
const FORMAT_FLAG: &str = "atomcc.cache_hint_format";

/// The hints on one address of an instruction.
#[derive(Clone, Debug)]
pub struct HintedOperand<'ctx> {
    /// The real index of the operand or argument, whatever the format.
    pub index: u32,
    pub pairs: Vec<HintPair<'ctx>>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct HintPair<'ctx> {
    pub key: String,
    pub value: Metadata<'ctx>,
}

/// A node's hints, as far as they could be read, and what is wrong with it.
#[derive(Default)]
pub struct Reading<'ctx> {
    pub operands: Vec<HintedOperand<'ctx>>,
    /// Each follows the words `!mem.cache_hint`.
    pub faults: Vec<&'static str>,
}

impl<'ctx> HintPair<'ctx> {
    pub fn new(context: ContextRef<'ctx>, hint: &Hint) -> Self {
        let value = match &hint.value {
            HintValue::Word(word) => Metadata::string(context, word),
            HintValue::Integer(number) => Metadata::sized_integer(context, 64, *number),
        };
        Self { key: hint.key.clone(), value }
    }

    /// `None` if the value is neither a string nor an integer of at most 64 bits.
    pub fn hint(&self) -> Option<Hint> {
        let word = self.value.as_string().map(HintValue::Word);
        let value = word.or_else(|| self.value.as_integer().map(HintValue::Integer))?;
        Some(Hint { key: self.key.clone(), value })
    }

    pub fn value_text(&self) -> String {
        match self.hint().map(|hint| hint.value) {
            Some(HintValue::Word(word)) => word,
            Some(HintValue::Integer(number)) => number.to_string(),
            None => "...".into(),
        }
    }
}

/// The number of the kind, if the context has met it. Asking for it by name would register it, and
/// so change the bitcode of a module that has no hints.
pub fn registered_kind(module: &Module) -> Option<u32> {
    Some(llvm::metadata_kinds(module.get_context()).iter().position(|name| name == KIND)? as u32)
}

/// The formats that a module says its hints have, or else `default`. A link may have mixed two.
pub fn formats(module: &Module, default: HintFormat) -> Vec<HintFormat> {
    let names = module.get_first_function().map(|first| llvm::flag_names(first, FORMAT_FLAG));
    let mut declared = vec![HintFormat::Rfc, HintFormat::Llvm23];
    declared.retain(|&format| names.iter().flatten().any(|name| name == format_name(format)));
    if declared.is_empty() { vec![default] } else { declared }
}

pub fn declare_format(function: FunctionValue, format: HintFormat) {
    llvm::add_flag(function, FORMAT_FLAG, format_name(format));
}

/// Corrects the format that a module declares, if it declares any.
pub fn redeclare_format(module: &Module, format: HintFormat) {
    llvm::replace_flag(module, FORMAT_FLAG, format_name(format));
}

pub fn format_name(format: HintFormat) -> &'static str {
    match format {
        HintFormat::Rfc => "rfc",
        HintFormat::Llvm23 => "llvm23",
    }
}

/// An instruction's hints, if it has some and they are valid in one of the formats.
pub fn read_valid<'ctx>(
    instruction: InstructionValue<'ctx>,
    kind: u32,
    formats: &[HintFormat],
) -> Option<Vec<HintedOperand<'ctx>>> {
    let node = instruction.attachment(kind)?;
    let mut readings = formats.iter().map(|&format| read(instruction, node, format));
    readings.find(|reading| reading.faults.is_empty()).map(|reading| reading.operands)
}

pub fn read<'ctx>(
    instruction: InstructionValue<'ctx>,
    node: Metadata<'ctx>,
    format: HintFormat,
) -> Reading<'ctx> {
    let mut reading = Reading::default();
    let list = node.operands().unwrap_or_default();
    if list.len() % 2 == 1 {
        reading.faults.push("must have even number of operands");
    }
    let numbered = numbered_operands(instruction, format);
    let (mut seen, mut previous) = (HashSet::new(), None);
    for entry in list.chunks_exact(2) {
        let index = read_number(entry[0]).and_then(|number| {
            if !seen.insert(number) {
                return Err("contains duplicate operand_no");
            }
            if previous.replace(number) > Some(number) && format == HintFormat::Llvm23 {
                reading.faults.push("operand_no must be in increasing order");
            }
            let found = numbered.iter().find(|&&(_, known)| number == u64::from(known));
            Ok(found.ok_or("operand_no must refer to a valid memory object operand")?.0)
        });
        reading.faults.extend(index.err());
        let pairs = read_pairs(entry[1], format, &mut reading.faults);
        reading.operands.extend(index.ok().map(|index| HintedOperand { index, pairs }));
    }
    reading
}

/// The index of each operand that may take hints, with its number. Upstream takes any pointer, even
/// one that is only stored.
fn numbered_operands(instruction: InstructionValue, format: HintFormat) -> Vec<(u32, u32)> {
    let mut indices = llvm::address_operands(instruction);
    if format == HintFormat::Rfc {
        return indices.into_iter().zip(0..).collect();
    }
    if Access::of(instruction).is_some() {
        let operands = (0..).zip(Value::from(instruction).operands());
        indices = operands
            .filter_map(|(index, operand)| operand.ty().address_space().and(Some(index)))
            .collect();
    }
    indices.into_iter().map(|index| (index, index)).collect()
}

fn read_number(number: Metadata) -> Result<u64, &'static str> {
    let bits = number.integer_bits().ok_or("operand_no must be an integer constant")?;
    match number.as_integer() {
        Some(value) if value >> (bits - 1) == 1 => Err("operand_no must be non-negative"),
        value => value.ok_or("operand_no must be an integer constant of at most 64 bits"),
    }
}

fn read_pairs<'ctx>(
    node: Metadata<'ctx>,
    format: HintFormat,
    faults: &mut Vec<&'static str>,
) -> Vec<HintPair<'ctx>> {
    let Some(list) = node.operands() else {
        faults.push("hint node must be a metadata node");
        return Vec::new();
    };
    if list.len() % 2 == 1 {
        faults.push("hint node must have even number of operands");
    }
    let (mut pairs, mut seen) = (Vec::new(), HashSet::new());
    for entry in list.chunks_exact(2) {
        let value = entry[1];
        match entry[0].as_string() {
            None => faults.push("key must be a string"),
            Some(_) if !seen.insert(entry[0]) => faults.push("hint node contains duplicate key"),
            Some(key) => pairs.push(HintPair { key, value }),
        }
        let is_plain = value.as_string().is_some() || value.integer_bits().is_some();
        if format == HintFormat::Llvm23 && !is_plain {
            faults.push("value must be a string or an integer");
        }
    }
    pairs
}

/// Replaces the instruction's hints. An operand that the format has no number for is left out.
pub fn write<'ctx>(
    on: InstructionValue<'ctx>,
    operands: &[HintedOperand<'ctx>],
    format: HintFormat,
) {
    let context = on.context();
    let mut list = Vec::new();
    for (index, number) in numbered_operands(on, format) {
        let pairs = operands.iter().filter(|it| it.index == index).flat_map(|it| &it.pairs);
        let flat: Vec<_> =
            pairs.flat_map(|pair| [Metadata::string(context, &pair.key), pair.value]).collect();
        if !flat.is_empty() {
            list.extend([Metadata::integer(context, number), Metadata::node(context, &flat)]);
        }
    }
    let node = (!list.is_empty()).then(|| Metadata::node(context, &list));
    on.attach(context.get_kind_id(KIND), node);
    // A module with no flag is in the default format.
    if node.is_some() && format != HintFormat::default() {
        declare_format(on.function(), format);
    }
}
