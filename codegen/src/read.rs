//! From IR to sites and processors.

use std::collections::HashMap;
use std::rc::Rc;

use inkwell::attributes::{Attribute, AttributeLoc};
use inkwell::module::Module;
use inkwell::values::FunctionValue;

use crate::cost::Heat;
use crate::llvm::{self, Access, Opcode, Ordering, Shape, Value, function_attribute};
use crate::metadata::{Tag, Tags, parse_lowering};
use crate::origin::{is_uniform, real_space};
use crate::processor::Processor;
use crate::site::{Op, Order, Scope, Site, Space, Ty};
use crate::target::{Arch, Target};

/// What a module is compiled for, where its functions do not say.
#[derive(Clone, Debug, Default)]
pub struct Machine {
    pub cpu: String,
    pub features: String,
    /// The backend will run at `-O0`.
    pub unoptimized: bool,
}

/// Reads one module.
pub struct Reader<'a, 'ctx> {
    pub module: &'a Module<'ctx>,
    pub triple: String,
    pub tags: Tags,
    pub machine: &'a Machine,
    scopes: Vec<String>,
    processors: HashMap<(String, String), Option<Rc<Processor>>>,
}

/// What the atomics of one function have in common.
pub struct Environment<'ctx> {
    pub function: FunctionValue<'ctx>,
    pub processor: Rc<Processor>,
    flushes_denormals: bool,
}

impl<'a, 'ctx> Reader<'a, 'ctx> {
    pub fn new(module: &'a Module<'ctx>, machine: &'a Machine) -> Self {
        Self {
            module,
            triple: llvm::triple(module),
            tags: Tags::of(module.get_context()),
            machine,
            scopes: llvm::sync_scopes(module.get_context()),
            processors: HashMap::new(),
        }
    }

    /// `None` on an architecture that atomcc has no rules for.
    pub fn environment(&mut self, function: FunctionValue<'ctx>) -> Option<Environment<'ctx>> {
        let target = Arch::of(&self.triple)?.target();
        let setting = |key, machine: &String| {
            let machine_wins =
                target.has_one_processor_per_module() && !self.machine.cpu.is_empty();
            let own = function_attribute(function, key).filter(|_| !machine_wins);
            own.unwrap_or_else(|| machine.clone())
        };
        let key = (
            setting("target-cpu", &self.machine.cpu),
            setting("target-features", &self.machine.features),
        );
        let processor = (self.processors.entry(key))
            .or_insert_with_key(|(cpu, with)| Processor::new(&self.triple, cpu, with).map(Rc::new))
            .clone()?;
        let mode = function_attribute(function, "denormal-fp-math-f32")
            .or_else(|| function_attribute(function, "denormal-fp-math"));
        let flushes_denormals =
            mode.is_some_and(|it| it.split(',').all(|it| it == "preserve-sign"));
        Some(Environment { function, processor, flushes_denormals })
    }

    /// The meaning of a sync scope, or the error for one that the target lacks.
    pub fn scope(&self, id: u32, target: &dyn Target) -> Result<Scope, String> {
        let name = &self.scopes[id as usize];
        let unknown =
            || format!("unknown sync scope \"{}\" for {}", name.escape_debug(), self.triple);
        target.scope(name).ok_or_else(unknown)
    }

    /// The site of an `atomicrmw`, as warm code. Of the permissions, only the tags that `counts`
    /// picks are read.
    pub fn site(
        &self,
        update: Access<'ctx>,
        environment: &Environment<'ctx>,
        counts: impl Fn(Tag) -> bool,
    ) -> Result<Site, String> {
        let (atomic, target) = (update.instruction(), environment.processor.arch.target());
        let op = Op::from(update.operation());
        let space = real_space(update.pointer(), environment.function, target);
        let mut site = Site {
            scope: self.scope(update.scope().unwrap_or_default(), target)?,
            order: match update.ordering() {
                Ordering::LLVMAtomicOrderingMonotonic => Order::Relaxed,
                Ordering::LLVMAtomicOrderingSequentiallyConsistent => Order::SeqCst,
                _ => Order::Ordered,
            },
            pointer: update.ty().shape() == Shape::Pointer,
            volatile: update.is_volatile(),
            misaligned: u64::from(update.alignment()) * 8 < update.ty().bits(self.module),
            result_used: Value::from(atomic).users().next().is_some(),
            zero_operand: update.value().as_integer() == Some(0),
            bit_test: self.is_bit_test(update, op).unwrap_or(false),
            flushes_denormals: environment.flushes_denormals,
            unoptimized: self.machine.unoptimized,
            ..Site::new(op, Ty::of(update.ty(), self.module), space)
        };
        for (tag, node) in self.tags.on(atomic).filter(|&(tag, _)| counts(tag)) {
            match tag.portable() {
                Tag::NoRemoteMemory => site.no_remote_memory = true,
                Tag::NoFineGrainedMemory => site.no_fine_grained_memory = true,
                Tag::IgnoreDenormalMode => site.ignore_denormal_mode = true,
                Tag::KeepDenormals => site.keep_denormals = true,
                Tag::SkipUnchanged => site.skip_unchanged = true,
                Tag::Backoff => site.backoff = true,
                Tag::Lowering => site.lowering = parse_lowering(node).unwrap_or_default(),
                _ => {}
            }
        }
        // Only these options would build a loop that is otherwise left to the backend.
        site.mergeable = (site.skip_unchanged || site.backoff)
            && matches!(space, Space::Global | Space::Shared)
            && target.merges_lanes()
            && is_uniform(update.pointer(), environment.function, target);
        Ok(site)
    }

    /// Whether the update changes one bit, and the next instruction, its only user, picks that bit.
    fn is_bit_test(&self, update: Access<'ctx>, op: Op) -> Option<bool> {
        let (old, operand) = (Value::from(update.instruction()), update.value());
        let pick = Value::from(update.instruction().get_next_instruction()?);
        if pick.opcode()? != Opcode::LLVMAnd || !old.users().eq([pick]) {
            return None;
        }
        let mask = pick.operands().find(|&it| it != old)?;
        let is_one_bit = match mask.as_integer() {
            Some(bits) => bits.is_power_of_two(),
            None => mask.opcode()? == Opcode::LLVMShl && mask.operands().next()?.as_integer()? == 1,
        };
        Some(match op {
            Op::Or | Op::Xor => is_one_bit && operand == mask,
            Op::And => is_one_bit && operand == mask.ty().constant(!mask.as_integer()? as i64),
            _ => false,
        })
    }
}

impl Environment<'_> {
    pub fn has(&self, attribute: &str) -> bool {
        has(self.function, attribute)
    }

    /// The heat of all the function's code, if its attributes settle that.
    pub fn heat(&self) -> Option<Heat> {
        heat_of(self.function)
    }
}

pub(crate) fn heat_of(function: FunctionValue) -> Option<Heat> {
    ["optsize", "minsize", "cold"].iter().any(|it| has(function, it)).then_some(Heat::Cold)
}

fn has(function: FunctionValue, attribute: &str) -> bool {
    let kind = Attribute::get_named_enum_kind_id(attribute);
    function.get_enum_attribute(AttributeLoc::Function, kind).is_some()
}
