//! A function's stack slots: which escape, which are volatile to no purpose, and which OpenMP has
//! moved off the stack to no purpose.

use std::collections::{HashMap, HashSet};

use inkwell::module::Module;
use inkwell::values::{FunctionValue, InstructionValue};

use super::values::is_marker;
use crate::llvm::{
    self, Access, Builder, Effects, InstructionExt, Loop, LoopInfo, MemIntrinsic, Opcode, Value,
};

/// On a GPU, Clang's OpenMP keeps a local whose address is taken where other threads could reach it.
const GLOBALISE: &str = "__kmpc_alloc_shared";
const RELEASE: &str = "__kmpc_free_shared";

/// Which of a function's stack slots escape. Every loop may use a slot, so its uses are walked once;
/// raising a loop lets none escape.
#[derive(Default)]
pub struct Escapes<'ctx>(HashMap<Value<'ctx>, bool>);

impl<'ctx> Escapes<'ctx> {
    /// Whether an instruction loads from memory that another thread could write.
    pub fn is_shared_load(&mut self, instruction: InstructionValue<'ctx>) -> bool {
        Access::load(instruction.into()).is_some_and(|load| {
            slot_of(load.pointer())
                .is_none_or(|slot| *self.0.entry(slot).or_insert_with(|| accesses(slot).is_none()))
        })
    }
}

/// The stack slot that a pointer is plainly part of.
pub fn slot_of(mut pointer: Value<'_>) -> Option<Value<'_>> {
    while matches!(pointer.opcode()?, Opcode::LLVMGetElementPtr | Opcode::LLVMAddrSpaceCast) {
        pointer = pointer.operands().next()?;
    }
    pointer.is_alloca().then_some(pointer)
}

/// Makes ordinary variables of the volatile locals that a loop uses. People write those to keep the
/// compiler from reading the cell twice. Nothing can watch one that does not escape, but for a
/// `longjmp`, after which it must hold its latest value.
/// One that another loop uses stays as it is, since it may count out a delay.
pub fn drop_volatile<'ctx>(nest: &LoopInfo<'ctx>, body: &Loop<'ctx>) {
    let code = nest.directly_in(body);
    let is_volatile = |instruction: &InstructionValue| Effects::of(*instruction).volatile;
    let operands =
        code.iter().copied().filter(is_volatile).flat_map(|at| Value::from(at).operands());
    let slots: HashSet<_> = operands.filter_map(slot_of).collect();
    if slots.is_empty()
        || llvm::instructions(code[0].function()).any(|at| Effects::of(at).returns_twice)
    {
        return;
    }
    let is_near = |&at: &_| nest.around(at).is_none_or(|own| own.has_block(body.header()));
    let locals = slots.into_iter().filter_map(accesses).filter(|all| all.iter().all(is_near));
    for instruction in locals.flatten().filter(is_volatile) {
        match Access::of(instruction) {
            Some(access) => access.set_volatile(false),
            // A copy of a whole union. Its other side may be a device's memory.
            None if llvm::address_operands(instruction)
                .into_iter()
                .all(|index| slot_of(instruction.operand(index)).and_then(accesses).is_some()) =>
            {
                Value::from(instruction).set_operand(3, instruction.operand(3).ty().null())
            }
            None => {}
        }
    }
}

/// Puts the numbers that OpenMP has globalised back on the stack, if their addresses do not escape.
pub fn localise<'ctx>(module: &Module<'ctx>, function: FunctionValue<'ctx>) {
    if module.get_function(GLOBALISE).is_none() {
        return;
    }
    let builder = Builder::new(module);
    let calls = llvm::instructions(function).filter(|&call| llvm::calls_any(call, &[GLOBALISE]));
    for call in calls.collect::<Vec<_>>() {
        let (pointer, size) = (Value::from(call), call.operand(0).as_integer());
        let Some(bytes @ (1 | 2 | 4 | 8)) = accesses(pointer).and(size) else { continue };
        let users = pointer.users().filter_map(Value::as_instruction);
        let releases: Vec<_> = users.filter(|&user| llvm::calls_any(user, &[RELEASE])).collect();
        releases.into_iter().for_each(InstructionValue::erase_from_basic_block);
        builder.move_before(call);
        let slot = builder.variable(builder.integer_type(bytes * 8), c"").address;
        call.replace_with(builder.cast(Opcode::LLVMAddrSpaceCast, slot, pointer.ty()));
    }
}

/// The loads, stores and copies that touch a slot, or `None` if it escapes.
fn accesses(slot: Value<'_>) -> Option<Vec<InstructionValue<'_>>> {
    let (mut pointers, mut found) = (vec![slot], vec![]);
    while let Some(pointer) = pointers.pop() {
        for user in pointer.users() {
            let instruction = user.as_instruction()?;
            let is_plain = |access: Access| access.scope().is_none() && access.value() != pointer;
            match user.opcode()? {
                Opcode::LLVMAddrSpaceCast | Opcode::LLVMGetElementPtr => pointers.push(user),
                // The `ptrtoint` by which `expose` pins a slot has no users.
                Opcode::LLVMPtrToInt if user.is_unused() => {}
                _ if is_marker(instruction) => {}
                _ if pointer == slot && llvm::calls_any(instruction, &[RELEASE]) => {}
                _ if MemIntrinsic::of(instruction).is_some() => found.push(instruction),
                _ if Access::of(instruction).is_some_and(is_plain) => found.push(instruction),
                _ => return None,
            }
        }
    }
    Some(found)
}
