//! Preserves a module's hints through LLVM's optimiser, and lists them, to notice those it loses.

use std::collections::{HashMap, HashSet};
use std::ffi::CStr;

use atomcc_pragma::hint::HintFormat;
use inkwell::module::Module;
use inkwell::values::{FunctionValue, InstructionValue};

use super::hint_carriers::{CarriedHints, HintCarriers, fits};
use super::hint_node::{self, HintPair, HintedOperand};
use super::hint_site::{Side, sides};
use crate::llvm::{self, Access, InstructionExt, Metadata, PointerOrigin, Value};

/// The named metadata that lists each hint as it was before the optimiser: its function, side, key,
/// value and, if known, position.
const MANIFEST: &CStr = c"atomcc.hint.manifest";

/// How many loads one search for the source of a copy looks at.
const BUDGET: usize = 16;

/// Moves every hint into carriers, and puts back the carriers that the optimiser has dropped.
/// `default` is the format of a module that declares none. Returns whether the module may have
/// hints.
pub fn preserve(module: &Module, default: HintFormat, host_sanitizes: bool) -> bool {
    let Some(kind) = hint_node::registered_kind(module) else { return false };
    let (carriers, formats) =
        (HintCarriers::new(module.get_context()), &hint_node::formats(module, default));
    // The inliner may move an access into any function.
    let is_sanitized = host_sanitizes || module.get_functions().any(llvm::is_sanitized);
    for function in module.get_functions() {
        let mut hinted = HashMap::new();
        for instruction in llvm::instructions(function).filter(|it| it.has_metadata()) {
            let earlier = own_part(carriers.detach(instruction), instruction);
            let carried = take_node(module, instruction, kind, formats).unwrap_or(earlier);
            if !carried.hints.is_empty() {
                hinted.insert(instruction, carried);
            }
        }
        if hinted.is_empty() {
            continue;
        }
        let (partners, none) = (partners(function, &hinted), CarriedHints::default());
        for instruction in llvm::instructions(function) {
            let (own, borrowed) = (hinted.get(&instruction), partners.get(&instruction));
            if own.is_some() || borrowed.is_some() {
                carriers.attach(
                    instruction,
                    own.unwrap_or(&none),
                    borrowed.map_or(&[], Vec::as_slice),
                    is_sanitized,
                );
            }
        }
    }
    true
}

/// A hint as it was before the optimiser.
pub struct ManifestEntry<'ctx> {
    pub function: String,
    pub position: Option<Metadata<'ctx>>,
    pub side: Side,
    pub pair: HintPair<'ctx>,
    /// Some access from that function still has it.
    pub survived: bool,
}

/// Turns carriers back into `!mem.cache_hint`.
pub fn restore<'ctx>(module: &Module<'ctx>, format: HintFormat) -> Vec<ManifestEntry<'ctx>> {
    let (carriers, mut survivors) = (HintCarriers::new(module.get_context()), HashSet::new());
    for instruction in llvm::module_instructions(module) {
        let CarriedHints { hints, origin } = own_part(carriers.detach(instruction), instruction);
        if hints.is_empty() {
            continue;
        }
        let operand = |(side, index)| {
            let pairs = hints.iter().filter(|it| it.0 == side).map(|hint| hint.1.clone()).collect();
            HintedOperand { index, pairs }
        };
        let operands: Vec<_> = sides(instruction).into_iter().map(operand).collect();
        hint_node::write(instruction, &operands, format);
        survivors.extend(hints.into_iter().map(|hint| (origin.clone(), hint)));
    }

    let read = |entry: Metadata<'ctx>| {
        let [function, writes, key, value, ref position @ ..] = entry.operands()?[..] else {
            return None;
        };
        let side = if writes.as_integer()? == 0 { Side::Read } else { Side::Write };
        let (function, pair) = (function.as_string()?, HintPair { key: key.as_string()?, value });
        // An access that was merged from those of two functions has no origin.
        let origins = [Some(function.clone()), None];
        let survived =
            origins.into_iter().any(|origin| survivors.contains(&(origin, (side, pair.clone()))));
        Some(ManifestEntry { function, position: position.first().copied(), side, pair, survived })
    };
    llvm::take_list(module, MANIFEST).into_iter().filter_map(read).collect()
}

/// A copy hands both its sides' carriers to the load and to the store that it becomes.
fn own_part<'ctx>(
    mut carried: CarriedHints<'ctx>,
    of: InstructionValue<'ctx>,
) -> CarriedHints<'ctx> {
    if !carried.hints.is_empty() {
        let sides = sides(of);
        carried.hints.retain(|hint| sides.iter().any(|&(side, _)| side == hint.0));
    }
    carried
}

/// Removes an instruction's `!mem.cache_hint` and enters it in the manifest, if carriers can hold
/// all of it. Any other stays where it is.
fn take_node<'ctx>(
    module: &Module<'ctx>,
    from: InstructionValue<'ctx>,
    kind: u32,
    formats: &[HintFormat],
) -> Option<CarriedHints<'ctx>> {
    let operands = hint_node::read_valid(from, kind, formats)?;
    let (sides, mut hints) = (sides(from), Vec::new());
    for HintedOperand { index, pairs } in operands {
        let side = sides.iter().find(|&&(_, address)| address == index)?.0;
        hints.extend(pairs.into_iter().map(|pair| (side, pair)));
    }
    if hints.is_empty() || !hints.iter().all(|(_, pair)| fits(pair)) {
        return None;
    }
    from.attach(kind, None);
    let context = module.get_context();
    let origin = from.function().get_name().to_string_lossy().into_owned();
    for (side, HintPair { key, value }) in &hints {
        let writes = Metadata::integer(context, (*side == Side::Write).into());
        let (function, key) = (Metadata::string(context, &origin), Metadata::string(context, key));
        let mut entry = vec![function, writes, key, *value];
        entry.extend(llvm::position(from));
        llvm::add_to_list(module, MANIFEST, &entry);
    }
    Some(CarriedHints { hints, origin: Some(origin) })
}

type Hints<'ctx> = Vec<(Side, HintPair<'ctx>)>;

/// For each load and store that make a copy, the hints of the other. A loop of them may become a
/// `memcpy`, which keeps only the carriers that both have.
fn partners<'ctx>(
    function: FunctionValue<'ctx>,
    hinted: &HashMap<InstructionValue<'ctx>, CarriedHints<'ctx>>,
) -> HashMap<InstructionValue<'ctx>, Hints<'ctx>> {
    let mut partners: HashMap<_, Hints> = HashMap::new();
    let stores = llvm::instructions(function).filter_map(Access::store);
    for store in stores.filter(|store| !store.pointer().is_alloca()) {
        for load in copied_loads(store.value()) {
            for (from, to) in [(load, store.instruction()), (store.instruction(), load)] {
                for hint in hinted.get(&from).into_iter().flat_map(|carried| &carried.hints) {
                    let known = partners.entry(to).or_default();
                    if !known.contains(hint) {
                        known.push(hint.clone());
                    }
                }
            }
        }
    }
    partners
}

/// The loads whose result a value is, directly or by way of local variables.
fn copied_loads(value: Value<'_>) -> Vec<InstructionValue<'_>> {
    let (mut loads, mut pending) = (Vec::new(), vec![value]);
    for _ in 0..BUDGET {
        let Some(value) = pending.pop() else { break };
        match value.origin() {
            PointerOrigin::LoadedFrom(variable) if variable.is_alloca() => {
                let accesses = variable.users().take(BUDGET).flat_map(Value::as_instruction);
                pending.extend(accesses.filter_map(Access::store).map(Access::value));
            }
            PointerOrigin::LoadedFrom(_) => loads.extend(value.as_instruction()),
            _ => {}
        }
    }
    loads
}
