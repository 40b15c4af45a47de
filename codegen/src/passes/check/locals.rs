//! Local variables. Most need no checks, since no atomic can reach them. The runtime is told when
//! each of the others comes to life.

use std::collections::{HashMap, HashSet};

use inkwell::values::{FunctionValue, InstructionValue};

use super::frames::Frames;
use super::runtime::{self, Runtime};
use crate::ir::pointer::roots;
use crate::llvm::{
    self, Access, InstructionExt, MemIntrinsic, Opcode, PointerOrigin, Shape, Value,
};

const LIFE_STARTS: &str = "llvm.lifetime.start";

/// The calls of the runtime that are no use for a private variable.
pub const CHECKS: [&str; 2] = ["access", "declare"];

pub struct Locals<'ctx> {
    function: FunctionValue<'ctx>,
    private: HashSet<Value<'ctx>>,
}

impl<'ctx> Locals<'ctx> {
    pub fn of(function: FunctionValue<'ctx>) -> Self {
        Self { function, private: variables(function).filter(|&it| is_private(it)).collect() }
    }

    /// Whether an update may be pending where a pointer points.
    pub fn may_be_updated(&self, pointer: Value<'_>) -> bool {
        self.may_be_updated_besides(pointer, &HashSet::new())
    }

    /// The same, given some global variables that are private too.
    pub fn may_be_updated_besides(&self, pointer: Value<'_>, globals: &HashSet<Value>) -> bool {
        let is_safe = |object: Value| {
            self.private.contains(&object)
                || globals.contains(&object)
                || matches!(object.origin(), PointerOrigin::Global { constant: true })
        };
        let (objects, ty) = (roots(pointer, |_| false), pointer.ty());
        let is_ordinary = ty.shape() == Shape::Pointer && ty.address_space() == Some(0);
        is_ordinary && (objects.is_empty() || !objects.into_iter().all(is_safe))
    }

    /// At -O0 Clang does not say where a variable's life starts. It is then taken to be as new as the
    /// trip of the covered loop that first uses it.
    pub fn declare(&self, runtime: &Runtime<'_, 'ctx>, frames: &Frames<'ctx>) {
        let builder = runtime.builder;
        let code: Vec<_> = llvm::instructions(self.function).collect();
        let fixed = code.iter().take_while(|&&it| Value::from(it).is_alloca()).count();
        let order: HashMap<_, _> = code.iter().copied().zip(0..).collect();
        for (index, &slot) in code.iter().enumerate() {
            let variable = Value::from(slot);
            let size = variable.allocated_type().and_then(|ty| ty.stored_bytes(builder.module()));
            let Some(size) = size.filter(|_| !self.private.contains(&variable)) else { continue };
            let declare = || {
                let count = runtime.widen(slot.operand(0));
                let size = builder.binary(Opcode::LLVMMul, count, runtime.number(size));
                runtime.call("declare", &[variable, size]);
            };
            let mut users: Vec<_> = variable.users().filter_map(Value::as_instruction).collect();
            users.sort_by_key(|user| order.get(user).copied().unwrap_or(usize::MAX));
            let mut starts: Vec<_> =
                users.iter().filter(|&&at| llvm::calls_any(at, &[LIFE_STARTS])).collect();
            if starts.is_empty() && index >= fixed {
                starts.push(&slot);
            } else if starts.is_empty() {
                match users.first().and_then(|&first| frames.header_around(first)) {
                    Some(header) => runtime.move_to_body(llvm::first_non_phi(header)),
                    None => runtime.move_to_entry(self.function),
                }
                declare();
            }
            starts.into_iter().for_each(|&at| _ = runtime.move_after(at).inspect(|()| declare()));
        }
    }
}

fn variables(function: FunctionValue<'_>) -> impl Iterator<Item = Value<'_>> {
    llvm::instructions(function).map(Value::from).filter(|value| value.is_alloca())
}

/// Whether the address goes nowhere but to plain accesses.
pub fn is_private(variable: Value) -> bool {
    let (mut pending, mut met) = (vec![variable], HashSet::new());
    while let Some(address) = pending.pop() {
        for user in address.users() {
            if matches!(user.origin(), PointerOrigin::Derived(_)) {
                pending.extend(met.insert(user).then_some(user));
            } else if !user.as_instruction().is_some_and(|user| only_accesses(user, address)) {
                return false;
            }
        }
    }
    true
}

fn only_accesses<'ctx>(user: InstructionValue<'ctx>, address: Value<'ctx>) -> bool {
    match Access::of(user) {
        Some(access) if access.scope().is_some() => false,
        Some(_) => Access::store(user).is_none_or(|store| store.value() != address),
        None => {
            Value::from(user).opcode() == Some(Opcode::LLVMICmp)
                || MemIntrinsic::of(user).is_some()
                || llvm::calls_any(user, &["llvm.lifetime."])
                || runtime::calls(user, &CHECKS)
        }
    }
}
