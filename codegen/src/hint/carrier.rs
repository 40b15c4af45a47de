//! Carries a module's hints through LLVM's optimiser, and notices those that do not arrive.

use std::collections::{HashMap, HashSet};
use std::ffi::CStr;

use atomcc_pragma::hint::HintFormat;
use inkwell::module::Module;
use inkwell::values::{FunctionValue, InstructionValue};

use super::Decision;
use super::cargo::{Cargo, Hold, fits};
use super::node::{self, Operand, Pair};
use super::site::{Side, sides};
use crate::llvm::{self, Access, AccessKind, InstructionExt, Metadata, Origin, Value};

/// The named list of the hints that set out: function, side, key, value and maybe position.
const MANIFEST: &CStr = c"atomcc.hint.manifest";

/// How many loads one search for the source of a copy looks at.
const BUDGET: usize = 16;

/// Moves every hint into carriers, and renews those that the optimiser has worn down.
pub fn load(module: &Module, kind: u32, formats: &[HintFormat]) {
    let hold = Hold::new(module.get_context());
    for function in module.get_functions() {
        let mut cargoes = HashMap::new();
        for instruction in llvm::instructions(function).filter(|it| it.has_metadata()) {
            let carried = own_part(hold.take(instruction), instruction);
            let cargo = take_node(module, instruction, kind, formats).unwrap_or(carried);
            if !cargo.hints.is_empty() {
                cargoes.insert(instruction, cargo);
            }
        }
        if cargoes.is_empty() {
            continue;
        }
        let (partners, none) = (partners(function, &cargoes), Cargo::default());
        for instruction in llvm::instructions(function) {
            let (own, borrowed) = (cargoes.get(&instruction), partners.get(&instruction));
            if own.is_some() || borrowed.is_some() {
                hold.put(instruction, own.unwrap_or(&none), borrowed.map_or(&[], |it| it));
            }
        }
    }
}

/// Each hint that set out, as the decision that it would get if it were lost.
#[derive(Default)]
pub struct Manifest<'ctx> {
    pub arrived: Vec<Decision<'ctx>>,
    /// Those of which their function has no access left.
    pub lost: Vec<Decision<'ctx>>,
}

/// Turns carriers back into `!mem.cache_hint`.
pub fn unload<'ctx>(module: &Module<'ctx>, format: HintFormat) -> Manifest<'ctx> {
    let (hold, mut arrived) = (Hold::new(module.get_context()), HashSet::new());
    for instruction in module.get_functions().flat_map(llvm::instructions) {
        let Cargo { hints, origin } = own_part(hold.take(instruction), instruction);
        if hints.is_empty() {
            continue;
        }
        let operand = |(side, index)| {
            let pairs = hints.iter().filter(|it| it.0 == side).map(|it| it.1.clone()).collect();
            Operand { index, pairs }
        };
        let operands: Vec<_> = sides(instruction).into_iter().map(operand).collect();
        node::write(instruction, &operands, format);
        arrived.extend(hints.into_iter().map(|hint| (origin.clone(), hint)));
    }

    let read = |entry: Metadata<'ctx>| {
        let [function, writes, key, value, ref position @ ..] = entry.operands()?[..] else {
            return None;
        };
        let side = if writes.as_integer()? == 0 { Side::Read } else { Side::Write };
        let (function, pair) = (function.as_string()?, Pair { key: key.as_string()?, value });
        // An access that was merged from those of two functions has no origin.
        let origins = [Some(function.clone()), None];
        let is_here = origins.into_iter().any(|it| arrived.contains(&(it, (side, pair.clone()))));
        Some((is_here, Decision::lost(function, position.first().copied(), side, &pair)))
    };
    let mut manifest = Manifest::default();
    for (is_here, decision) in llvm::take_list(module, MANIFEST).into_iter().filter_map(read) {
        if is_here { &mut manifest.arrived } else { &mut manifest.lost }.push(decision);
    }
    manifest
}

/// Hands an atomic's hints to the assembly that `result` comes from.
pub fn pass_to_assembly<'ctx>(atomic: InstructionValue<'ctx>, result: Value<'ctx>) {
    let mut candidates =
        [result].into_iter().chain(result.operands()).flat_map(Value::as_instruction);
    if let Some(call) = candidates.find(|&it| llvm::is_call(it)) {
        Hold::new(atomic.context()).pass_on(atomic, call);
    }
}

/// A copy hands both its sides' carriers to the load and to the store that it becomes.
fn own_part<'ctx>(mut cargo: Cargo<'ctx>, of: InstructionValue<'ctx>) -> Cargo<'ctx> {
    if !cargo.hints.is_empty() {
        let sides = sides(of);
        cargo.hints.retain(|hint| sides.iter().any(|it| it.0 == hint.0));
    }
    cargo
}

/// Removes an instruction's `!mem.cache_hint` and enters it in the manifest, if carriers can hold
/// all of it. Any other stays where it is.
fn take_node<'ctx>(
    module: &Module<'ctx>,
    from: InstructionValue<'ctx>,
    kind: u32,
    formats: &[HintFormat],
) -> Option<Cargo<'ctx>> {
    let operands = node::read_valid(from, kind, formats)?;
    let (sides, mut hints) = (sides(from), Vec::new());
    for Operand { index, pairs } in operands {
        let side = sides.iter().find(|it| it.1 == index)?.0;
        hints.extend(pairs.into_iter().map(|pair| (side, pair)));
    }
    if hints.is_empty() || !hints.iter().all(|it| fits(&it.1)) {
        return None;
    }
    from.attach(kind, None);
    let context = module.get_context();
    let origin = from.function().get_name().to_string_lossy().into_owned();
    for (side, Pair { key, value }) in &hints {
        let writes = Metadata::integer(context, (*side == Side::Write).into());
        let (function, key) = (Metadata::string(context, &origin), Metadata::string(context, key));
        let mut entry = vec![function, writes, key, *value];
        entry.extend(llvm::position(from));
        llvm::add_to_list(module, MANIFEST, &entry);
    }
    Some(Cargo { hints, origin: Some(origin) })
}

type Hints<'ctx> = Vec<(Side, Pair<'ctx>)>;

/// For each load and store that make a copy, the hints of the other. A loop of them may become a
/// `memcpy`, which keeps only the carriers that both have.
fn partners<'ctx>(
    function: FunctionValue<'ctx>,
    cargoes: &HashMap<InstructionValue<'ctx>, Cargo<'ctx>>,
) -> HashMap<InstructionValue<'ctx>, Hints<'ctx>> {
    let mut partners: HashMap<_, Hints> = HashMap::new();
    let accesses = llvm::instructions(function).filter_map(Access::of);
    for store in accesses.filter(|it| it.kind() == AccessKind::Store && !is_variable(it.pointer()))
    {
        for load in copied_loads(store.value()) {
            for (from, to) in [(load, store.instruction()), (store.instruction(), load)] {
                for hint in cargoes.get(&from).into_iter().flat_map(|it| &it.hints) {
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
            Origin::LoadedFrom(variable) if is_variable(variable) => {
                let accesses = variable.users().take(BUDGET).flat_map(Value::as_instruction);
                let stores =
                    accesses.flat_map(Access::of).filter(|it| it.kind() == AccessKind::Store);
                pending.extend(stores.map(Access::value));
            }
            Origin::LoadedFrom(_) => loads.extend(value.as_instruction()),
            _ => {}
        }
    }
    loads
}

fn is_variable(pointer: Value) -> bool {
    matches!(pointer.origin(), Origin::Stack)
}
