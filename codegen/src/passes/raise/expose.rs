//! Gathers each loop around an exchange into one function, in SSA form.
//!
//! Only the loop's calls are inlined and only its variables leave the stack, so that the rest of
//! the function keeps its metadata, and its variables in a debugger.

use std::collections::{HashMap, HashSet};

use inkwell::basic_block::BasicBlock;
use inkwell::module::Module;
use inkwell::values::{FunctionValue, InstructionValue};

use super::nan_test::NanTest;
use super::slots::{drop_volatile, localise, slot_of};
use super::values::called_operation;
use super::variables::{compared_operands, copied_operands, lead_in_calls};
use super::{local, rotation};
use crate::llvm::{self, Access, Builder, InstructionExt, LoopInfo, Opcode, Value};

/// In instructions. With orderings that are not constants, one builtin takes 600.
const MAX_HELPER_SIZE: usize = 1000;
const MAX_CALLS_INLINED_FOR_ONE: usize = 64;

/// What HIP's `memcpy` calls on the device: a loop over bytes.
const HIP_MEMCPY: &str = "_ZL15__hip_hc_memcpyPvPKvm";

pub struct Exposer<'a, 'ctx> {
    module: &'a Module<'ctx>,
    /// Whether each function met so far is a helper: small, with a body and with no loop.
    helpers: HashMap<FunctionValue<'ctx>, bool>,
    /// The helpers that make an exchange, and can tell their callers how it went.
    exchanging: HashSet<FunctionValue<'ctx>>,
    with_loops: HashSet<FunctionValue<'ctx>>,
    /// The functions that hold or lead to a loop which only a caller can make sense of.
    pub open: HashSet<FunctionValue<'ctx>>,
    inlined: Vec<FunctionValue<'ctx>>,
}

/// A function whose loops are in SSA form. Each of its other variables has a *pin*: an unused
/// `ptrtoint` that keeps SROA from promoting it.
#[must_use]
pub struct Exposed<'ctx> {
    function: FunctionValue<'ctx>,
    pins: Vec<InstructionValue<'ctx>>,
    /// It now has a version of its own for a cell in a GPU thread's own memory.
    pub is_versioned: bool,
}

impl<'a, 'ctx> Exposer<'a, 'ctx> {
    /// Follows each exchange out through helpers, as far as a loop.
    pub fn new(module: &'a Module<'ctx>, exchanges: &[InstructionValue<'ctx>]) -> Self {
        let mut this = Self {
            module,
            helpers: HashMap::new(),
            exchanging: HashSet::new(),
            with_loops: HashSet::new(),
            open: HashSet::new(),
            inlined: vec![],
        };
        let (mut pending, mut nests) = (exchanges.to_vec(), HashMap::new());
        while let Some(at) = pending.pop() {
            let function = at.function();
            if nests.entry(function).or_insert_with(|| LoopInfo::of(function)).around(at).is_some()
            {
                this.with_loops.insert(function);
            } else if can_answer(function)
                && this.is_helper(function)
                && this.exchanging.insert(function)
            {
                pending.extend(llvm::calls_of(function));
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
        let has_callees_loops = self.inline_open(function);
        localise(self.module, function);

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
            calls.extend(lead_in_calls(body, &mut own));
            variables.extend(own.into_iter().chain(copied_operands(body)));
            variables.extend(compared_operands(body));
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
        // These loops take their operands from anywhere in the function.
        let needs_all = has_callees_loops || local_test(function, &headers).is_some();
        let others =
            slots.into_iter().filter(|&slot| !needs_all && !variables.contains(&slot.into()));
        let pins = others.filter_map(pin).collect();
        let mut exposed = Exposed { function, pins, is_versioned: false };
        exposed.simplify();

        // Only now is it plain which locals escape, and how many bytes a copy has.
        localise(self.module, function);
        if has_callees_loops {
            // Rust returns a result and its tag as a pair.
            llvm::run_function_passes(function, c"instsimplify");
        }
        let nest = LoopInfo::of(function);
        let bodies = nest.loops().iter().filter(|body| headers.contains(&body.header()));
        bodies.for_each(|body| drop_volatile(&nest, body));
        if local_test(function, &headers).is_some_and(|test| local::version(self.module, test)) {
            exposed.is_versioned = true;
            exposed.simplify();
        }
        exposed.simplify();

        let (nest, mut was_rotated) = (LoopInfo::of(function), false);
        for body in nest.loops() {
            let exchange = nest.directly_in(body).into_iter().find(|&inst| is_exchange(inst));
            let exchange = exchange.and_then(Access::of);
            exchange.inspect(|&cas| rotation::merge_guesses(self.module, body, cas));
            was_rotated |= exchange.is_some_and(|cas| rotation::undo(self.module, body, cas));
        }
        if was_rotated {
            exposed.simplify();
        }
        llvm::run_function_passes(function, c"lcssa");
        exposed
    }

    /// Inlines the function's calls to those that are `open`. Returns whether there were any.
    fn inline_open(&mut self, function: FunctionValue<'ctx>) -> bool {
        let is_open = |call| {
            let callee = llvm::called_function(call).filter(|callee| self.open.contains(callee));
            callee.filter(|&callee| callee != function)
        };
        let calls = llvm::instructions(function).filter(|&call| is_open(call).is_some());
        let mut inlined = vec![];
        for call in calls.collect::<Vec<_>>() {
            let mut pending = vec![(call, vec![])];
            for _ in 0..MAX_CALLS_INLINED_FOR_ONE {
                let Some((call, mut path)) = pending.pop() else { break };
                path.extend(llvm::called_function(call));
                let Some(inner) = llvm::inline_call(call) else { continue };
                inlined.extend(path.last().copied());
                // A recursive call shows nothing that the first did not.
                let is_new = |&call: &_| is_open(call).is_some_and(|one| !path.contains(&one));
                pending.extend(inner.into_iter().filter(is_new).map(|call| (call, path.clone())));
            }
        }
        self.inlined.extend(&inlined);
        !inlined.is_empty()
    }

    /// Erases the helpers that inlining left with no caller: `-O0` would emit them.
    pub fn erase_unused_helpers(&mut self) {
        llvm::erase_uncalled(std::mem::take(&mut self.inlined));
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
                && NanTest::of(call).is_none()
                && let Some(inner) = llvm::inline_call(call)
            {
                budget -= 1;
                pending.extend(inner);
                self.inlined.push(callee);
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
        let is_helper = || may_inline(function) && LoopInfo::of(function).loops().is_empty();
        *self.helpers.entry(function).or_insert_with(is_helper)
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

/// Whether the function is small, and has a body that its author lets be inlined.
pub fn may_inline(function: FunctionValue) -> bool {
    let has = |name| llvm::has_attribute(function, name);
    // At -O0 every function is both.
    (!has("noinline") || has("optnone"))
        && function.get_first_basic_block().is_some()
        && llvm::instructions(function).nth(MAX_HELPER_SIZE).is_none()
}

/// Whether the function returns something, or has a pointer through which it can.
fn can_answer(function: FunctionValue) -> bool {
    function.get_type().get_return_type().is_some()
        || llvm::parameters(function).iter().any(|it| it.ty().address_space().is_some())
}

/// A test for a GPU thread's own memory, in a loop with one of these headers.
fn local_test<'ctx>(
    function: FunctionValue<'ctx>,
    headers: &HashSet<BasicBlock<'ctx>>,
) -> Option<InstructionValue<'ctx>> {
    let mut tests = llvm::instructions(function).filter(|&inst| local::is_test(inst)).peekable();
    let nest = tests.peek().map(|_| LoopInfo::of(function))?;
    tests.find(|&test| nest.around(test).is_some_and(|body| headers.contains(&body.header())))
}
