//! Tells the runtime where `combine` would apply what is pending, before a loop has ended.

use std::collections::{HashMap, HashSet};

use inkwell::module::Linkage;
use inkwell::values::{FunctionValue, InstructionValue};

use super::functions::{Functions, is_checked};
use super::interface::{DUE_IN_LIBRARY, DUE_UNDER_ON};
use super::promises::Promises;
use super::runtime::{Runtime, is_shared};
use super::{atomics, calls};
use crate::ir::loop_mark::{self, Mark};
use crate::ir::pointer::roots;
use crate::ir::team;
use crate::llvm::{
    self, Access, AccessKind, Effects, InstructionExt, MemIntrinsic, Opcode, Ordering, Shape,
    Value, Variable,
};

/// A variable for each thread: [`DUE_IN_LIBRARY`] while a library's code runs, and 0 in its lambda.
const OWNER: &str = "owner";

pub struct Due<'a, 'ctx> {
    runtime: &'a Runtime<'a, 'ctx>,
    promises: &'a Promises<'a>,
    marks: HashMap<InstructionValue<'ctx>, Mark>,
    /// The functions that may run while updates under `on` are pending.
    under_on: HashSet<FunctionValue<'ctx>>,
    /// The same for updates over a library's loop.
    in_library: HashSet<FunctionValue<'ctx>>,
    /// Those that write and are never inlined, so that `on` is sure to apply its updates before them.
    opaque: HashSet<FunctionValue<'ctx>>,
}

impl<'a, 'ctx> Due<'a, 'ctx> {
    pub fn of(
        runtime: &'a Runtime<'a, 'ctx>,
        promises: &'a Promises<'a>,
        functions: &Functions,
    ) -> Self {
        let module = runtime.builder.module();
        let marks: HashMap<_, _> = loop_mark::all(module).into_iter().collect();
        // Another translation unit's loop may run this copy of an inline function.
        let shared = || module.get_functions().filter(|&function| is_shared(function));
        let is_on = |&at: &_| promises.combine(at).is_some_and(|combine| !combine.is_reduction());
        let updates = llvm::module_instructions(module).filter(is_on).map(|at| at.function());
        let loops = llvm::with_callers(updates, |_| true);
        let owners = marks.iter().filter(|(_, mark)| !matches!(mark, Mark::Loop(_)));
        let under_on = with_callees(loops.into_iter().chain(shared()));
        let in_library = with_callees(owners.map(|(call, _)| call.function()).chain(shared()));
        let writers = module.get_functions().filter(|&it| llvm::instructions(it).any(has_effect));
        let mut opaque = llvm::with_callers(writers, |_| true);
        opaque.retain(|&function| functions.is_never_inlined(function));
        Self { runtime, promises, marks, under_on, in_library, opaque }
    }

    /// A signal handler is no part of the loop that it interrupts.
    pub fn instrument_entry(&self, function: FunctionValue<'ctx>) {
        let module = self.runtime.builder.module();
        let types: Vec<_> = llvm::parameters(function).into_iter().map(Value::ty).collect();
        let takes_signal = matches!(types[..], [signal] | [signal, _, _]
            if signal.shape() == Shape::Integer && signal.bits(module) == 32);
        if takes_signal
            && function.get_type().get_return_type().is_none()
            && llvm::calls_of(function).next().is_none()
        {
            self.runtime.move_to_entry(function);
            self.runtime.call("synchronise", &[self.runtime.number(DUE_UNDER_ON)]);
        }
    }

    pub fn instrument(&self, instruction: InstructionValue<'ctx>) {
        let (runtime, builder, function) =
            (self.runtime, self.runtime.builder, instruction.function());
        match self.marks.get(&instruction) {
            Some(Mark::UsersCode) => return builder.set(self.owner(), runtime.number(0)),
            Some(Mark::LibrarysCode) => {
                return builder.set(self.owner(), runtime.number(DUE_IN_LIBRARY));
            }
            _ => {}
        }
        if llvm::calls_any(instruction, &["__kmpc_"]) && team::is_barrier(instruction) {
            runtime.call("meet", &[runtime.number(runtime.unit_of(function))]);
        }
        let due = self.before(instruction);
        let under_on = if self.under_on.contains(&function) { due & DUE_UNDER_ON } else { 0 };
        if due & DUE_IN_LIBRARY != 0 && self.in_library.contains(&function) {
            let owner = builder.get(self.owner());
            runtime.call(
                "synchronise",
                &[builder.binary(Opcode::LLVMOr, owner, runtime.number(under_on))],
            );
        } else if under_on != 0 {
            runtime.call("synchronise", &[runtime.number(under_on)]);
        }
    }

    /// Which updates an instruction finds applied.
    fn before(&self, instruction: InstructionValue<'ctx>) -> u64 {
        const ALL: u64 = DUE_UNDER_ON | DUE_IN_LIBRARY;
        let Some(access) = Access::of(instruction) else {
            let is_fence = Value::from(instruction).opcode() == Some(Opcode::LLVMFence);
            return match llvm::called_function(instruction) {
                _ if is_fence || is_opaque_call(instruction) => ALL,
                Some(callee) if self.opaque.contains(&callee) => DUE_UNDER_ON,
                _ => 0,
            };
        };
        let only_writes = matches!(access.kind(), AccessKind::Store | AccessKind::Update)
            && Value::from(instruction).is_unused();
        match access.ordering() {
            _ if access.is_volatile() => ALL,
            Ordering::LLVMAtomicOrderingNotAtomic => 0,
            Ordering::LLVMAtomicOrderingMonotonic if only_writes => {
                let is_gathered = atomics::pending_under(access, self.promises).is_some();
                if is_gathered { 0 } else { DUE_IN_LIBRARY }
            }
            _ if atomics::pending_under(access, self.promises).is_some() => DUE_UNDER_ON,
            _ => ALL,
        }
    }

    fn owner(&self) -> Variable<'ctx> {
        self.runtime.thread_local(OWNER, DUE_IN_LIBRARY)
    }
}

/// Whether it calls what may synchronise, throw or write, and has no checks of its own to say so.
fn is_opaque_call(call: InstructionValue) -> bool {
    let is_followed = |callee: FunctionValue| {
        use Linkage::{AvailableExternally, LinkOnceAny, WeakAny};
        is_checked(callee)
            && !matches!(callee.get_linkage(), AvailableExternally | LinkOnceAny | WeakAny)
    };
    if !llvm::is_call(call) || llvm::called_function(call).is_some_and(is_followed) {
        return false;
    }
    let effects = Effects::of(call);
    let is_quiet = effects.returns && (!effects.writes || effects.only_errno)
        || calls::is_plain(call)
        || llvm::calls_any(call, &["llvm.", "__kmpc_dispatch_next_"]);
    effects.volatile || !is_quiet
}

/// Whether it may synchronise, or write what is not its function's own variable.
fn has_effect(instruction: InstructionValue) -> bool {
    let written = match Access::of(instruction) {
        Some(access) if !access.is_simple() => return true,
        Some(access) => (access.kind() == AccessKind::Store).then(|| access.pointer()),
        None => MemIntrinsic::of(instruction).map(|_| instruction.operand(0)),
    };
    is_opaque_call(instruction)
        || written.is_some_and(|at| !roots(at, |_| false).into_iter().all(Value::is_alloca))
}

fn with_callees<'ctx>(
    functions: impl Iterator<Item = FunctionValue<'ctx>>,
) -> HashSet<FunctionValue<'ctx>> {
    let (mut found, mut pending) = (HashSet::new(), Vec::from_iter(functions));
    while let Some(function) = pending.pop() {
        if found.insert(function) {
            pending.extend(llvm::instructions(function).filter_map(llvm::called_function));
        }
    }
    found
}
