//! Builds the probes. Around an atomic, that is:
//!
//! ```text
//! counter = &counters[PROBE];            // `counters` is thread-local
//! if (counter->remaining < 1) { refill(..., address, is_unchanged); counter = &counters[PROBE]; }
//! counter->remaining--;
//! counter->is_inside = 1;                // read by the timer's signal handler
//! ATOMIC;
//! counter->is_inside = 0;
//! ```
//!
//! It never uses an update's result, since that could turn one instruction into a CAS loop.

use std::collections::HashMap;

use inkwell::module::{Linkage, Module};
use inkwell::values::{BasicValueEnum, FunctionValue, InstructionValue};
use inkwell::{AddressSpace, GlobalVisibility};
use xxhash_rust::xxh3::xxh3_64;

use super::describe::Plan;
use super::target::{Form, Target};
use crate::emit::arithmetic::{apply, to_bits};
use crate::ir::convert::op_of;
use crate::ir::probe::Probe;
use crate::llvm::{
    self, Builder, InstructionExt, IntPredicate, MemOperand, Odds, Opcode, Ordering, Value,
};

/// The layout of the runtime's `Counter`, in bytes.
const COUNTER_SIZE: usize = 64;
const REMAINING: i64 = 0;
const IS_INSIDE: i64 = 8;
const FAILURES: i64 = 16;

/// Before any constructor of the program's.
const PRIORITY: u32 = 1;

/// The code between the two stores to `is_inside`.
pub struct Region<'ctx> {
    pub entry: InstructionValue<'ctx>,
    pub exit: InstructionValue<'ctx>,
    counter: Value<'ctx>,
}

pub struct Instrumenter<'a, 'ctx> {
    builder: &'a Builder<'a, 'ctx>,
    unit: Value<'ctx>,
    counters: Value<'ctx>,
    refill: FunctionValue<'ctx>,
    /// The address of `counters` in each function. In a shared library it takes a call to find.
    addresses: HashMap<FunctionValue<'ctx>, Value<'ctx>>,
}

/// A program with no atomics writes a profile too.
pub fn start_runtime(module: &Module) {
    let signature = module.get_context().void_type().fn_type(&[], false);
    let start = module.add_function("__atomcc_profile_start", signature, None);
    start.as_global_value().set_visibility(GlobalVisibility::Hidden);
    llvm::add_constructor(start, PRIORITY);
}

impl<'a, 'ctx> Instrumenter<'a, 'ctx> {
    pub fn new(builder: &'a Builder<'a, 'ctx>, probes: &[Probe]) -> Self {
        let (module, context) = (builder.module(), builder.context());
        let (word, pointer) = (context.i64_type(), context.ptr_type(AddressSpace::default()));
        let define = |name: &str, value: BasicValueEnum<'ctx>| {
            let name = format!("__atomcc_profile_{name}");
            let global = module.add_global(value.get_type(), None, &name);
            global.set_linkage(Linkage::Internal);
            global.set_initializer(&value);
            global
        };
        let json = serde_json::to_vec(probes).expect("it is plain data");
        let text = define("description", context.const_string(&json, false).into());
        text.set_constant(true);
        let words = (probes.len() * COUNTER_SIZE / 8) as u32;
        let spares = define("spares", word.array_type(words).const_zero().into());
        let number = |value: u64| word.const_int(value, false).into();
        let fields = [
            number(xxh3_64(&json)),
            number(probes.len() as u64),
            spares.as_pointer_value().into(),
            text.as_pointer_value().into(),
            number(json.len() as u64),
        ];
        let unit = define("unit", context.const_struct(&fields, false).into());
        unit.set_constant(true);
        let counters = define("counters", spares.as_pointer_value().into());
        counters.set_thread_local(true);

        let (word, pointer) = (word.into(), pointer.into());
        let signature =
            context.void_type().fn_type(&[pointer, pointer, word, word, pointer, word], false);
        let refill = module.add_function("__atomcc_profile_refill", signature, None);
        refill.as_global_value().set_visibility(GlobalVisibility::Hidden);
        ["nounwind", "cold"].iter().for_each(|name| llvm::add_attribute(refill, name));
        let (unit, counters) = (unit.into(), counters.into());
        Self { builder, unit, counters, refill, addresses: HashMap::new() }
    }

    pub fn count_entry(&mut self, probe: usize, branch: InstructionValue<'ctx>) {
        self.count(probe, branch, self.number(1), None);
    }

    /// `None` for a target that takes no time.
    pub fn instrument(&mut self, plan: &Plan<'ctx>) -> Option<Region<'ctx>> {
        let &Plan { target, probe, .. } = plan;
        if let Form::Gathered(updates, _) = target.form {
            self.count(probe, target.instruction, updates, None);
            target.instruction.replace_with(updates);
            return None;
        }
        for &load in &plan.first_loads {
            let counter = self.counter(probe, load);
            self.enclose(load, counter);
        }
        let counter = self.count(probe, target.instruction, self.number(1), Some(target));
        Some(self.enclose(target.instruction, counter))
    }

    /// Gives the counter.
    fn count(
        &mut self,
        probe: usize,
        before: InstructionValue<'ctx>,
        updates: Value<'ctx>,
        target: Option<Target<'ctx>>,
    ) -> Value<'ctx> {
        let (builder, counter) = (self.builder, self.counter(probe, before));
        let remaining = read(builder, counter, REMAINING);
        let mut ways = vec![(counter, remaining, builder.block())];
        let (after, variable) = (builder.split(c"counted"), self.addresses[&before.function()]);
        let due = builder.new_block_before(after, c"refill");
        let has_too_few = builder.compare(IntPredicate::LLVMIntSLT, remaining, updates);
        builder.branch_with_odds(has_too_few, Odds::HardlyEver, [due, after]);

        builder.move_to_end(due);
        let address = target.and_then(|target| target.address);
        let is_unchanged = target.and_then(|target| self.is_unchanged(target));
        let word = builder.integer_type(64);
        let arguments = [
            self.unit,
            variable,
            self.number(probe as i64),
            updates,
            address.unwrap_or(builder.pointer_type(0).null()),
            is_unchanged.map_or(word.null(), |flag| builder.cast(Opcode::LLVMZExt, flag, word)),
        ];
        builder.call(self.refill, &arguments);
        let refilled = self.load_counter(probe, variable);
        ways.push((refilled, read(builder, refilled, REMAINING), due));
        builder.jump(after);

        builder.move_to_start(after);
        let counters: Vec<_> = ways.iter().map(|&(counter, _, from)| (counter, from)).collect();
        let counts: Vec<_> = ways.iter().map(|&(_, remaining, from)| (remaining, from)).collect();
        let (counter, remaining) =
            (builder.phi(counter.ty(), &counters), builder.phi(word, &counts));
        write(builder, counter, REMAINING, builder.binary(Opcode::LLVMSub, remaining, updates));
        counter
    }

    /// By a look at the cell just before the update. A volatile cell must not be read once more.
    fn is_unchanged(&self, target: Target<'ctx>) -> Option<Value<'ctx>> {
        let builder = self.builder;
        let (old, new) = match target.form {
            Form::Exchange(attempt) => (attempt.value(), attempt.desired()),
            Form::Update(update) => {
                let (at, ty) = (update.mem_operand(), update.ty());
                let bits = ty.bits(builder.module());
                let is_scalar = !matches!(ty.shape(), llvm::Shape::Vector(_));
                let is_plain = is_scalar && bits <= u64::from(at.alignment.min(8)) * 8;
                if !is_plain || at.volatile || llvm::has_attribute(builder.function(), "strictfp") {
                    return None;
                }
                let at = MemOperand { ordering: Ordering::LLVMAtomicOrderingMonotonic, ..at };
                let old = unsanitized(builder.load(at, ty)).into();
                (old, apply(builder, op_of(update), old, update.value()))
            }
            Form::Call(_) | Form::Gathered(..) => return None,
        };
        let [old, new] = [old, new].map(|value| builder.freeze(to_bits(builder, value)));
        Some(builder.compare(IntPredicate::LLVMIntEQ, old, new))
    }

    /// The rules and the backend know some uses of a result only if they come straight after it.
    fn enclose(&self, atomic: InstructionValue<'ctx>, counter: Value<'ctx>) -> Region<'ctx> {
        let builder = self.builder;
        builder.move_before(atomic);
        let entry = write(builder, counter, IS_INSIDE, self.number(1));
        let is_cheap_use = |last: InstructionValue<'ctx>, next: InstructionValue<'ctx>| {
            use Opcode::*;
            let next = Value::from(next);
            matches!(next.opcode(), Some(LLVMAnd | LLVMOr | LLVMXor | LLVMICmp))
                && next.operands().any(|operand| operand == last.into())
        };
        let next_of =
            |at: InstructionValue<'ctx>| at.get_next_instruction().expect("no terminator");
        let mut last = atomic;
        while is_cheap_use(last, next_of(last)) {
            last = next_of(last);
        }
        builder.move_before(next_of(last));
        Region { entry, exit: write(builder, counter, IS_INSIDE, self.number(0)), counter }
    }

    /// Leaves the builder before the instruction.
    fn counter(&mut self, probe: usize, before: InstructionValue<'ctx>) -> Value<'ctx> {
        let (builder, function) = (self.builder, before.function());
        let variable = *self.addresses.entry(function).or_insert_with(|| {
            let mut code = llvm::instructions(function);
            let first = code.find(|&at| !Value::from(at).is_alloca());
            builder.move_before(first.expect("a block ends in a terminator"));
            let ty = self.counters.ty();
            builder.call_intrinsic("llvm.threadlocal.address", &[ty], &[self.counters])
        });
        builder.move_before(before);
        self.load_counter(probe, variable)
    }

    fn load_counter(&self, probe: usize, variable: Value<'ctx>) -> Value<'ctx> {
        let first = self.builder.load(field(variable), variable.ty());
        self.builder.offset(unsanitized(first).into(), self.number((probe * COUNTER_SIZE) as i64))
    }

    fn number(&self, value: i64) -> Value<'ctx> {
        self.builder.integer_type(64).constant(value)
    }
}

impl<'ctx> Region<'ctx> {
    /// Adds a flag to the probe's failed attempts, at the builder's place.
    pub fn add_failure(&self, builder: &Builder<'_, 'ctx>, has_failed: Value<'ctx>) {
        let one = builder.cast(Opcode::LLVMZExt, has_failed, builder.integer_type(64));
        let sum = builder.binary(Opcode::LLVMAdd, read(builder, self.counter, FAILURES), one);
        write(builder, self.counter, FAILURES, sum);
    }
}

fn read<'ctx>(builder: &Builder<'_, 'ctx>, counter: Value<'ctx>, offset: i64) -> Value<'ctx> {
    let word = builder.integer_type(64);
    unsanitized(builder.load(field(builder.offset(counter, word.constant(offset))), word)).into()
}

fn write<'ctx>(
    builder: &Builder<'_, 'ctx>,
    counter: Value<'ctx>,
    offset: i64,
    value: Value<'ctx>,
) -> InstructionValue<'ctx> {
    let address = builder.offset(counter, value.ty().constant(offset));
    unsanitized(builder.store(field(address), value))
}

/// Volatile, so that neither a link's optimiser nor the backend moves it past the atomic.
fn field(address: Value) -> MemOperand {
    MemOperand { volatile: true, ..MemOperand::plain(address, 8) }
}

fn unsanitized(access: InstructionValue) -> InstructionValue {
    access.attach_node("nosanitize", &[]);
    access
}
