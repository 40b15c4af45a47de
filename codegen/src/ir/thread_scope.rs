//! The scope of an atomic on a GPU: as the source wrote it, and as the `scope` option sets it.

use atomcc_pragma::{ThreadScope, Threads};
use atomcc_rules::model::{Operation, Scope, Spelling};
use atomcc_rules::rules::Target;
use inkwell::module::Module;
use inkwell::values::InstructionValue;

use super::metadata::Tag;
use super::processor::target_of;
use super::written::AtomicCall;
use crate::llvm::{self, Access, Builder, InstructionExt, Ordering, calls_any};

/// The number of a builtin's scope, on a target where Clang drops it.
pub fn if_lost(atomic: InstructionValue, scope: Scope) -> Option<u32> {
    let target = target_of(atomic).filter(|target| target.loses_scopes())?;
    Some(llvm::sync_scope_id(atomic.context(), target.scope_name(scope)))
}

/// Gives an atomic instruction the option's scope, as far as the option allows.
pub fn apply(atomic: InstructionValue, option: Option<ThreadScope>) {
    let (Some(option), Some(target)) = (option, target_of(atomic)) else { return };
    let (Some(asked), Some(written)) = (meaning(option.threads), of(atomic, target)) else {
        return;
    };
    let narrows = written.is_wider_than(asked);
    if target.is_gpu() && (asked.is_wider_than(written) || narrows && option.may_narrow) {
        set(atomic, asked, target);
        Tag::Narrowed.switch(atomic, narrows);
    }
}

/// Whether the instruction has an atomic or a fence that reaches fewer threads than these.
/// `named` is the scope in its builtin's argument.
pub fn is_narrower(instruction: InstructionValue, named: Option<Scope>, than: Threads) -> bool {
    let target = target_of(instruction).filter(|target| target.is_gpu());
    let (Some(target), Some(asked)) = (target, meaning(than)) else { return false };
    let written = match AtomicCall::of(instruction) {
        Some(call) if call.spelling == Spelling::Library => None,
        Some(call) => call.atomics.iter().map(|atomic| atomic.scope.unwrap_or(Scope::Device)).max(),
        // Left to the backend, it is device-wide whatever it says.
        None if target.loses_scopes() && Access::update(instruction).is_some() => {
            named.max(Some(Scope::Device))
        }
        None => of(instruction, target),
    };
    written.is_some_and(|written| {
        asked.is_wider_than(written) && !belongs_to_barrier(instruction, written)
    })
}

/// Whether it is a `fence`, or a builtin for one.
pub fn is_fence(instruction: InstructionValue) -> bool {
    let is_builtin = |call: AtomicCall| {
        call.spelling == Spelling::Builtin && call.atomics[0].operation == Operation::Fence
    };
    llvm::fence_ordering(instruction).is_some()
        || calls_any(instruction, &["llvm.nvvm."])
            && AtomicCall::of(instruction).is_some_and(is_builtin)
}

/// Makes a fence, or a builtin for one, reach these threads.
pub fn widen_fence<'ctx>(module: &Module<'ctx>, fence: InstructionValue<'ctx>, to: Threads) {
    let (Some(target), Some(scope)) = (target_of(fence), meaning(to)) else { return };
    if llvm::is_call(fence) {
        let builder = Builder::new(module);
        builder.move_before(fence);
        let id = llvm::sync_scope_id(module.get_context(), target.scope_name(scope));
        builder.fence(Ordering::LLVMAtomicOrderingSequentiallyConsistent, id);
        fence.erase_from_basic_block();
    } else {
        set(fence, scope, target);
    }
}

/// The scope that an instruction names.
pub fn of(atomic: InstructionValue, target: &dyn Target) -> Option<Scope> {
    target.scope(&name(atomic)?)
}

/// The fences on either side of a block's barrier are for that block alone.
fn belongs_to_barrier(instruction: InstructionValue, scope: Scope) -> bool {
    let is_barrier = |call| calls_any(call, &["llvm.amdgcn.s.barrier", "llvm.amdgcn.wave.barrier"]);
    !scope.is_wider_than(Scope::Workgroup)
        && is_fence(instruction)
        && llvm::instructions(instruction.function()).any(is_barrier)
}

fn meaning(threads: Threads) -> Option<Scope> {
    match threads {
        Threads::Written => None,
        Threads::Block => Some(Scope::Workgroup),
        Threads::Device => Some(Scope::Device),
        Threads::System => Some(Scope::System),
    }
}

fn name(atomic: InstructionValue) -> Option<String> {
    let id = atomic.sync_scope()?;
    llvm::sync_scopes(atomic.context()).into_iter().nth(id as usize)
}

fn set(atomic: InstructionValue, scope: Scope, target: &dyn Target) {
    // AMDGPU's suffix says which memory is ordered, and not for whom.
    let suffix = name(atomic).filter(|old| old.ends_with("one-as")).map(|_| "one-as");
    let words = [target.scope_name(scope)].into_iter().chain(suffix);
    let name = words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join("-");
    atomic.set_sync_scope(llvm::sync_scope_id(atomic.context(), &name));
}
