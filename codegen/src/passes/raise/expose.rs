//! Gathers each loop around an exchange into one function, in SSA form.
//!
//! Only the loop's calls are inlined and only its variables leave the stack, so that the rest of
//! the function keeps its metadata, and its variables in a debugger.

use std::collections::{HashMap, HashSet};

use inkwell::module::{Linkage, Module};
use inkwell::values::{FunctionValue, InstructionValue};

use super::slots::{drop_volatile, slot_of};
use super::term::MAX_LEAD_IN;
use super::values::called_operation;
use crate::llvm::{self, Access, Builder, InstructionExt, Loop, LoopInfo, Opcode, Value};

/// In instructions. With orderings that are not constants, one builtin takes 600.
const MAX_HELPER_SIZE: usize = 1000;
const MAX_CALLS_INLINED_FOR_ONE: usize = 32;

/// What HIP's `memcpy` calls on the device: a loop over bytes.
const HIP_MEMCPY: &str = "_ZL15__hip_hc_memcpyPvPKvm";

pub struct Exposer<'a, 'ctx> {
    module: &'a Module<'ctx>,
    /// Whether each function met so far is a helper: small, with a body and with no loop.
    helpers: HashMap<FunctionValue<'ctx>, bool>,
    /// The helpers that make an exchange and return something.
    exchanging: HashSet<FunctionValue<'ctx>>,
    with_loops: HashSet<FunctionValue<'ctx>>,
    inlined: Vec<FunctionValue<'ctx>>,
}

/// A function whose loops are in SSA form. Each of its other variables has a *pin*: an unused
/// `ptrtoint` that keeps SROA from promoting it.
#[must_use]
pub struct Exposed<'ctx> {
    function: FunctionValue<'ctx>,
    pins: Vec<InstructionValue<'ctx>>,
}

impl<'a, 'ctx> Exposer<'a, 'ctx> {
    /// Follows each exchange out through helpers, as far as a loop.
    pub fn new(module: &'a Module<'ctx>, exchanges: &[InstructionValue<'ctx>]) -> Self {
        let mut this = Self {
            module,
            helpers: HashMap::new(),
            exchanging: HashSet::new(),
            with_loops: HashSet::new(),
            inlined: vec![],
        };
        let (mut pending, mut nests) = (exchanges.to_vec(), HashMap::new());
        while let Some(at) = pending.pop() {
            let function = at.function();
            if nests.entry(function).or_insert_with(|| LoopInfo::of(function)).around(at).is_some()
            {
                this.with_loops.insert(function);
            } else if function.get_type().get_return_type().is_some()
                && this.is_helper(function)
                && this.exchanging.insert(function)
            {
                let users = Value::from(function).users().filter_map(Value::as_instruction);
                pending.extend(users.filter(|&user| llvm::called_function(user) == Some(function)));
            }
        }
        this
    }

    pub fn functions_with_loops(&self) -> Vec<FunctionValue<'ctx>> {
        self.module.get_functions().filter(|f| self.with_loops.contains(f)).collect()
    }

    pub fn expose(
        &mut self,
        function: FunctionValue<'ctx>,
        is_exchange: impl Fn(InstructionValue<'ctx>) -> bool,
    ) -> Exposed<'ctx> {
        let entry = function.get_first_basic_block().into_iter().flat_map(llvm::block_instructions);
        let slots: Vec<_> = entry.filter(|&inst| Value::from(inst).is_alloca()).collect();

        let (nest, mut headers, mut calls) = (LoopInfo::of(function), HashSet::new(), vec![]);
        let exchanges = |inst| {
            is_exchange(inst)
                || llvm::called_function(inst).is_some_and(|f| self.exchanging.contains(&f))
        };
        for body in nest.loops() {
            let own = nest.directly_in(body);
            if own.iter().any(|&inst| exchanges(inst)) {
                headers.insert(body.header());
                calls.extend(own.into_iter().filter(|&inst| llvm::called_function(inst).is_some()));
            }
        }
        calls.into_iter().for_each(|call| self.inline(call));

        let (nest, mut variables, mut calls) = (LoopInfo::of(function), HashSet::new(), vec![]);
        for body in nest.loops().iter().filter(|body| headers.contains(&body.header())) {
            let values = nest.directly_in(body).into_iter().map(Value::from);
            let operands = values.filter(|&v| Access::load(v).is_none()).flat_map(Value::operands);
            let mut own = operands.filter_map(slot_of).collect();
            calls.extend(first_guess_calls(body, &mut own));
            variables.extend(own);
            variables.extend(copied_operands(body));
        }
        let mut met = HashSet::new();
        calls.into_iter().filter(|&call| met.insert(call)).for_each(|call| self.inline(call));

        let builder = Builder::new(self.module);
        let pin = |slot: InstructionValue<'ctx>| {
            builder.move_before(slot.get_next_instruction()?);
            builder
                .cast(Opcode::LLVMPtrToInt, slot.into(), builder.integer_type(64))
                .as_instruction()
        };
        let others = slots.into_iter().filter(|&slot| !variables.contains(&slot.into()));
        let exposed = Exposed { function, pins: others.filter_map(pin).collect() };
        exposed.simplify();

        // Only now is it plain which locals escape, and how many bytes a copy has.
        let nest = LoopInfo::of(function);
        let bodies = nest.loops().iter().filter(|body| headers.contains(&body.header()));
        bodies.for_each(|body| drop_volatile(&nest, body));
        exposed.simplify();
        llvm::run_function_passes(function, c"lcssa");
        exposed
    }

    /// Erases the helpers that inlining left with no caller: `-O0` would emit them.
    pub fn erase_unused_helpers(&mut self) {
        // A function's profile counters are set up from its own body.
        let has_counters = |function| {
            llvm::instructions(function).any(|call| llvm::calls_any(call, &["llvm.instrprof."]))
        };
        let mut left = std::mem::take(&mut self.inlined);
        left.retain(|&f| {
            matches!(f.get_linkage(), Linkage::Internal | Linkage::Private | Linkage::LinkOnceODR)
                && !has_counters(f)
        });
        while let Some(at) = left.iter().position(|&f| Value::from(f).is_unused()) {
            llvm::erase_unused(left.swap_remove(at));
        }
    }

    /// Inlines a call to a helper, and the calls to helpers that come with it.
    fn inline(&mut self, call: InstructionValue<'ctx>) {
        let (mut pending, mut budget) = (vec![call], MAX_CALLS_INLINED_FOR_ONE);
        while let Some(call) = pending.pop().filter(|_| budget > 0) {
            if call.callee().is_some_and(|name| name == HIP_MEMCPY) {
                self.use_builtin_copy(call);
            } else if let Some(callee) = llvm::called_function(call)
                && self.is_helper(callee)
                && called_operation(call).is_none()
                && has_features_for(call.function(), callee)
                && let Some(inner) = llvm::inline_call(call)
            {
                budget -= 1;
                pending.extend(inner);
                if !self.inlined.contains(&callee) {
                    self.inlined.push(callee);
                }
            }
        }
    }

    fn use_builtin_copy(&self, call: InstructionValue<'ctx>) {
        let [to, from, size] = [0, 1, 2].map(|index| call.operand(index));
        let builder = Builder::new(self.module);
        builder.move_before(call);
        let operands = [to, from, size, builder.integer_type(1).null()];
        builder.call_intrinsic("llvm.memcpy", &[to.ty(), from.ty(), size.ty()], &operands);
        call.replace_uses_with(to);
        call.erase_from_basic_block();
    }

    fn is_helper(&mut self, function: FunctionValue<'ctx>) -> bool {
        let has = |name| llvm::has_attribute(function, name);
        *self.helpers.entry(function).or_insert_with(|| {
            // At -O0 every function is both.
            (!has("noinline") || has("optnone"))
                && function.get_first_basic_block().is_some()
                && llvm::instructions(function).nth(MAX_HELPER_SIZE).is_none()
                && LoopInfo::of(function).loops().is_empty()
        })
    }
}

impl Exposed<'_> {
    /// Clears away what rewriting left dead, and the pins.
    pub fn tidy(self) {
        self.simplify();
        self.pins.into_iter().for_each(InstructionValue::erase_from_basic_block);
    }

    /// Neither pass merges or moves an access, so none loses its metadata.
    fn simplify(&self) {
        llvm::run_function_passes(self.function, c"sroa<preserve-cfg>,sccp");
    }
}

/// The calls that compute what the loop's variables start with. Adds to those variables the
/// temporaries that an atomic load's value passes through on the way.
fn first_guess_calls<'ctx>(
    body: &Loop<'ctx>,
    variables: &mut HashSet<Value<'ctx>>,
) -> Vec<InstructionValue<'ctx>> {
    let (mut wanted, mut read, mut calls) = (HashSet::new(), HashSet::new(), vec![]);
    for instruction in body.lead_in().take(MAX_LEAD_IN) {
        let value = Value::from(instruction);
        if let Some(store) = Access::store(instruction) {
            let Some(slot) = slot_of(store.pointer()) else { continue };
            let stored = store.value().as_instruction();
            if read.contains(&slot) && stored.is_some_and(|load| load.sync_scope().is_some()) {
                variables.insert(slot);
            }
            if variables.contains(&slot) {
                wanted.insert(store.value());
            }
        } else if wanted.contains(&value) {
            wanted.extend(value.operands());
            read.extend(value.operands().filter_map(slot_of));
            calls.extend(llvm::called_function(instruction).map(|_| instruction));
        }
    }
    calls
}

/// The slots that the loop only reads, but of which one starts as a copy of another, as when it
/// compares the cell with `v` and writes `desired`.
fn copied_operands<'ctx>(body: &Loop<'ctx>) -> Vec<Value<'ctx>> {
    let read_by = |value| Access::load(value).and_then(|load| slot_of(load.pointer()));
    let read: HashSet<_> = body.instructions().map(Value::from).filter_map(read_by).collect();
    let stores = body.lead_in().take(MAX_LEAD_IN).filter_map(Access::store);
    let copies = stores.filter_map(|it| Some([slot_of(it.pointer())?, read_by(it.value())?]));
    copies.filter(|slots| slots.iter().all(|slot| read.contains(slot))).flatten().collect()
}

fn has_features_for(caller: FunctionValue, callee: FunctionValue) -> bool {
    let features = |f| llvm::function_attribute(f, "target-features").unwrap_or_default();
    let (present, needed) = (features(caller), features(callee));
    needed.split_terminator(',').all(|feature| present.split(',').any(|own| own == feature))
}
