//! From IR to sites and processors.

use std::cell::OnceCell;
use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use atomcc_rules::model::{AccessOp, AccessSite, AtomicSite, Heat, Op, Order, Scope, Space, Ty};
use atomcc_rules::rules::{Processor, Target};
use inkwell::IntPredicate;
use inkwell::module::Module;
use inkwell::values::{FunctionValue, InstructionValue};

use super::convert::{function_heat, op_of, order_of, ty_of};
use super::metadata::{Tag, Tags, parse_lowering};
use super::pointer::{declared_space, real_space};
use super::processor;
use crate::llvm::{
    self, Access, AccessKind, InstructionExt, Opcode, Shape, Value, function_attribute, version,
};

/// What a module is compiled for, where its functions do not say.
#[derive(Clone, Debug, Default)]
pub struct Machine {
    pub cpu: String,
    pub features: String,
    /// The backend will run at `-O0`.
    pub unoptimized: bool,
}

impl Machine {
    /// The processor and the features that the backend compiles a function for.
    pub fn processor_names(
        &self,
        function: FunctionValue,
        target: &dyn Target,
    ) -> (String, String) {
        let machine_wins = target.has_one_processor_per_module() && !self.cpu.is_empty();
        let setting = |key, default: &String| {
            let own = function_attribute(function, key).filter(|_| !machine_wins);
            own.unwrap_or_else(|| default.clone())
        };
        (setting("target-cpu", &self.cpu), setting("target-features", &self.features))
    }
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
    divergent: OnceCell<HashSet<Value<'ctx>>>,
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
        let key = self.machine.processor_names(function, processor::arch(&self.triple)?.target());
        let processor = (self.processors.entry(key))
            .or_insert_with_key(|(cpu, with)| {
                processor::look_up(&self.triple, cpu, with).map(Rc::new)
            })
            .clone()?;
        let flushes_denormals = version::flushes_denormals(function);
        Some(Environment { function, processor, flushes_denormals, divergent: OnceCell::new() })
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
    ) -> Result<AtomicSite, String> {
        let (atomic, target) = (update.instruction(), environment.processor.arch.target());
        let op = op_of(update);
        let space = real_space(update.pointer(), environment.function, target);
        let mut site = AtomicSite {
            scope: self.scope(update.scope().unwrap_or_default(), target)?,
            order: order_of(update.ordering()),
            element: match update.ty().shape() {
                Shape::Vector(element) if update.ty().bits(self.module) > 32 => {
                    ty_of(element, self.module)
                }
                _ => Ty::F32,
            },
            pointer: update.ty().shape() == Shape::Pointer,
            volatile: update.is_volatile(),
            misaligned: self.is_misaligned(update),
            result_used: !Value::from(atomic).is_unused(),
            zero_operand: update.value().as_integer() == Some(0),
            bit_test: self.is_bit_test(update, op).unwrap_or(false),
            flag_test: is_flag_test(update, op).unwrap_or(false),
            sign_operand: op == Op::Xor
                && update
                    .value()
                    .as_integer()
                    .is_some_and(|bits| bits == 1 << (update.ty().bits(self.module) - 1)),
            flushes_denormals: environment.flushes_denormals,
            unoptimized: self.machine.unoptimized,
            ..AtomicSite::new(op, ty_of(update.ty(), self.module), space)
        };
        for (tag, node) in self.tags.on(atomic).filter(|&(tag, _)| counts(tag)) {
            match tag.portable() {
                Tag::NoRemoteMemory => site.no_remote_memory = true,
                Tag::NoFineGrainedMemory => site.no_fine_grained_memory = true,
                Tag::IgnoreDenormalMode => site.ignore_denormal_mode = true,
                Tag::KeepDenormals => site.keep_denormals = true,
                Tag::IgnoreNans => site.ignore_nans = true,
                Tag::Packed | Tag::Elementwise => site.packed = true,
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
            && environment.is_uniform(update.pointer());
        Ok(site)
    }

    /// The site of an atomic `load`, `store` or `cmpxchg`, or of a `fence`, for `predict_access`.
    /// `None` for any other instruction.
    pub fn access_site(
        &self,
        instruction: InstructionValue<'ctx>,
        environment: &Environment<'ctx>,
    ) -> Option<Result<AccessSite, String>> {
        let target = environment.processor.arch.target();
        let scope = self.scope(instruction.sync_scope()?, target);
        let Some(access) = Access::of(instruction) else {
            let order = order_of(llvm::fence_ordering(instruction)?);
            return Some(scope.map(|scope| AccessSite::fence(order, scope)));
        };
        let written = order_of(access.ordering());
        let (op, order) = match access.kind() {
            AccessKind::Update => return None,
            AccessKind::Load => (AccessOp::Load, written),
            AccessKind::Store => (AccessOp::Store, written),
            // One instruction serves both outcomes.
            AccessKind::CompareExchange => (
                AccessOp::CompareExchange,
                match (written, order_of(access.ordering_on_failure())) {
                    (Order::Release, Order::Acquire) => Order::AcqRel,
                    (success, failure) => success.max(failure),
                },
            ),
        };
        Some(scope.map(|scope| AccessSite {
            op,
            ty: ty_of(access.ty(), self.module),
            space: self.backend_space(access.pointer(), environment),
            scope,
            order,
            misaligned: self.is_misaligned(access),
            result_used: op != AccessOp::Store && !Value::from(instruction).is_unused(),
        }))
    }

    /// The space that the backend finds a pointer to be in. At `-O0` it does not look.
    pub fn backend_space(&self, pointer: Value<'ctx>, environment: &Environment<'ctx>) -> Space {
        let target = environment.processor.arch.target();
        match self.machine.unoptimized {
            true => declared_space(pointer, target),
            false => real_space(pointer, environment.function, target),
        }
    }

    fn is_misaligned(&self, access: Access<'ctx>) -> bool {
        u64::from(access.alignment()) * 8 < access.ty().bits(self.module)
    }

    /// Whether the update changes one bit, and the next instruction, its only user, picks that bit.
    fn is_bit_test(&self, update: Access<'ctx>, op: Op) -> Option<bool> {
        let (old, operand) = (Value::from(update.instruction()), update.value());
        let pick = Value::from(update.instruction().get_next_instruction()?);
        if pick.opcode()? != Opcode::LLVMAnd || !old.users().eq([pick]) {
            return None;
        }
        let mask = pick.operands().find(|&other| other != old)?;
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

/// Whether the result only goes to a test of the new value for zero or for its sign, in the forms
/// that InstCombine leaves.
fn is_flag_test(update: Access, op: Op) -> Option<bool> {
    let opcode = match op {
        Op::And => Opcode::LLVMAnd,
        Op::Or => Opcode::LLVMOr,
        Op::Xor => Opcode::LLVMXor,
        _ => return None,
    };
    let user = only_user(update.instruction().into())?;
    user.operands().find(|&operand| operand == update.value())?;
    if let Some(predicate) = user.as_instruction()?.get_icmp_predicate() {
        return Some(op == Op::Xor && matches!(predicate, IntPredicate::EQ | IntPredicate::NE));
    }
    let test = only_user(user).filter(|_| user.opcode() == Some(opcode))?;
    let (predicate, bound) =
        (test.as_instruction()?.get_icmp_predicate()?, test.operands().nth(1)?);
    Some(match predicate {
        IntPredicate::EQ | IntPredicate::NE => op != Op::Xor && bound == bound.ty().null(),
        IntPredicate::SLT => bound == bound.ty().null(),
        IntPredicate::SGT => bound == bound.ty().constant(-1),
        _ => false,
    })
}

fn only_user(value: Value<'_>) -> Option<Value<'_>> {
    let mut users = value.users();
    users.next().filter(|_| users.next().is_none())
}

impl<'ctx> Environment<'ctx> {
    pub fn has(&self, attribute: &str) -> bool {
        llvm::has_attribute(self.function, attribute)
    }

    /// The heat of all the function's code, if its attributes settle that.
    pub fn heat(&self) -> Option<Heat> {
        function_heat(self.function)
    }

    /// Whether all the lanes of a warp or wavefront have the same value. The first answer analyses
    /// the function, which must not change between two questions.
    pub fn is_uniform(&self, value: Value<'ctx>) -> bool {
        let target = self.processor.arch.target();
        let is_source = |&instruction: &InstructionValue| match Access::of(instruction) {
            Some(access) => access.kind() != AccessKind::Load,
            None if llvm::is_call(instruction) => {
                instruction.callee().is_none_or(|name| target.may_differ_by_lane(&name))
            }
            None => Value::from(instruction).is_alloca(),
        };
        let analyse = || {
            let mut sources: Vec<_> =
                llvm::instructions(self.function).filter(is_source).map(Value::from).collect();
            if !llvm::is_kernel(self.function) {
                sources.extend(llvm::parameters(self.function));
            }
            let is_same = |call: &InstructionValue| {
                call.callee().is_some_and(|name| target.is_same_in_all_lanes(&name))
            };
            let uniform: Vec<_> =
                llvm::instructions(self.function).filter(is_same).map(Value::from).collect();
            llvm::divergent_values(self.function, &sources, &uniform)
        };
        !self.divergent.get_or_init(analyse).contains(&value)
    }
}
