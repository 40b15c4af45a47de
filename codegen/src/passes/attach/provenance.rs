//! What a pointer in unoptimised IR points into: a parameter's object, or something else. This
//! decides what a promise reaches.
//!
//! Clang keeps every variable in a stack slot, so this follows pointers through those, and through
//! the wrappers that return them or put them in a view. It ignores order and fields: a slot holds
//! all that is ever put in it.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;

use atomcc_pragma::hint_name::is_view;
use inkwell::values::{FunctionValue, InstructionValue};

use super::calls::CallGraph;
use crate::ir::source::FunctionKind;
use crate::llvm::{
    self, Access, AccessKind, Call, MemIntrinsic, Opcode, PointerOrigin, Value, calls_any,
};

/// How many steps one question may take before its answer is [`Root::Unknown`].
const MAX_STEPS: u32 = 1000;

/// The same for how many calls deep it may look, which bounds the stack.
const MAX_DEPTH: u32 = 200;

/// Something that a pointer may point into. The value is a parameter or a slot.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Root<'ctx> {
    /// What the value points to.
    Object(Value<'ctx>),
    /// What that object, a view, points to in turn.
    Referent(Value<'ctx>),
    Unknown,
}

type Roots<'ctx> = Vec<Root<'ctx>>;

/// Knows the wrappers, and remembers what each does with pointers.
pub struct Wrappers<'a, 'ctx> {
    calls: &'a CallGraph<'a, 'ctx>,
    /// How many effects are being worked out, each for the one before.
    depth: Cell<u32>,
    /// What a wrapper puts in a parameter's object, or with `None` what it returns.
    effects: RefCell<HashMap<(FunctionValue<'ctx>, Option<usize>), Roots<'ctx>>>,
}

/// Answers questions about one function.
pub struct Tracer<'a, 'ctx> {
    wrappers: &'a Wrappers<'a, 'ctx>,
    active_slots: RefCell<Vec<Value<'ctx>>>,
    active_phis: RefCell<Vec<Value<'ctx>>>,
    steps: Cell<u32>,
}

impl<'a, 'ctx> Wrappers<'a, 'ctx> {
    pub fn new(calls: &'a CallGraph<'a, 'ctx>) -> Self {
        Self { calls, depth: Cell::new(0), effects: Default::default() }
    }

    /// The wrapper that `instruction` calls, with the arguments.
    fn called_by(
        &self,
        instruction: InstructionValue<'ctx>,
    ) -> Option<(FunctionValue<'ctx>, Vec<Value<'ctx>>)> {
        let call = Call::of(instruction)?;
        let is_wrapper = |&callee: &FunctionValue<'ctx>| {
            self.calls.can_copy(callee) && self.calls.kind(callee) == FunctionKind::Wrapper
        };
        Some((call.function().filter(is_wrapper)?, call.arguments()))
    }

    pub fn tracer(&'a self) -> Tracer<'a, 'ctx> {
        let (active_slots, active_phis, steps) = Default::default();
        Tracer { wrappers: self, active_slots, active_phis, steps }
    }

    fn effect(&'a self, wrapper: FunctionValue<'ctx>, on: Option<usize>) -> Roots<'ctx> {
        if let Some(known) = self.effects.borrow().get(&(wrapper, on)) {
            return known.clone();
        }
        if self.depth.get() == MAX_DEPTH {
            return vec![Root::Unknown];
        }
        self.depth.set(self.depth.get() + 1);
        // A recursive call finds this.
        self.effects.borrow_mut().insert((wrapper, on), vec![Root::Unknown]);
        let (tracer, parameters) = (self.tracer(), llvm::parameters(wrapper));
        let mut roots = vec![];
        for instruction in llvm::instructions(wrapper) {
            let value = Value::from(instruction);
            let operands: Vec<_> = value.operands().collect();
            let Some(on) = on else {
                if value.opcode() == Some(Opcode::LLVMRet) {
                    operands.iter().for_each(|value| merge(&mut roots, tracer.roots(*value)));
                }
                continue;
            };
            let object = parameters.get(on).map_or(Root::Unknown, |&arg| Root::Object(arg));
            for index in llvm::address_operands(instruction) {
                if tracer.roots(operands[index as usize]).contains(&object) {
                    merge(&mut roots, tracer.written(instruction, index as usize));
                }
            }
        }
        self.effects.borrow_mut().insert((wrapper, on), roots.clone());
        self.depth.set(self.depth.get() - 1);
        roots
    }
}

impl<'ctx> Tracer<'_, 'ctx> {
    /// All that `pointer` may point into.
    pub fn roots(&self, pointer: Value<'ctx>) -> Roots<'ctx> {
        self.steps.set(0);
        self.trace(pointer)
    }

    /// All that the view at `pointer` may point into.
    pub fn referents(&self, pointer: Value<'ctx>) -> Roots<'ctx> {
        self.steps.set(0);
        self.held_at(pointer, true)
    }

    fn trace(&self, value: Value<'ctx>) -> Roots<'ctx> {
        use Opcode::*;
        self.steps.set(self.steps.get() + 1);
        if self.steps.get() > MAX_STEPS {
            return vec![Root::Unknown];
        }
        let first_operand = || value.operands().take(1).flat_map(|v| self.trace(v)).collect();
        let is_integer = value.ty().shape() == llvm::Shape::Integer;
        match (value.origin(), value.opcode()) {
            // Headers round an address down to its word as an integer. The rest is an offset.
            (PointerOrigin::Argument { .. } | PointerOrigin::Unknown, None) if is_integer => vec![],
            (_, Some(LLVMAdd | LLVMSub | LLVMMul | LLVMUDiv | LLVMSDiv | LLVMShl | LLVMLShr))
            | (
                _,
                Some(
                    LLVMAnd | LLVMOr | LLVMXor | LLVMSExt | LLVMZExt | LLVMIntToPtr | LLVMPtrToInt,
                ),
            ) => union(value.operands().map(|operand| self.trace(operand))),
            (PointerOrigin::Stack | PointerOrigin::Argument { .. }, _) => vec![Root::Object(value)],
            (PointerOrigin::LoadedFrom(address), _) => match is_in_view(address) {
                // A pointer in a class that is not a view is not followed.
                false if address.indexed_struct().is_some() => {
                    vec![Root::Unknown]
                }
                is_in_view => self.held_at(address, is_in_view),
            },
            (PointerOrigin::Derived(sources), _) => unless_active(&self.active_phis, value, || {
                union(sources.into_iter().map(|source| self.trace(source)))
            }),
            (_, Some(LLVMExtractValue)) => first_operand(),
            _ if value.is_nothing() => vec![],
            _ => match value.as_instruction() {
                Some(call) if calls_any(call, RETURN_THEIR_ARGUMENT) => first_operand(),
                Some(call) => self.effect_of(call, None),
                None => vec![Root::Unknown],
            },
        }
    }

    /// The roots of a pointer that is read at `address`.
    fn held_at(&self, address: Value<'ctx>, is_in_view: bool) -> Roots<'ctx> {
        union(self.trace(address).into_iter().map(|root| match root {
            Root::Object(base) if base.is_alloca() => {
                unless_active(&self.active_slots, base, || self.contents(base))
            }
            Root::Object(base) if is_in_view => vec![Root::Referent(base)],
            _ => vec![Root::Unknown],
        }))
    }

    /// The roots of every pointer that is put at `address` or in a field under it.
    fn contents(&self, address: Value<'ctx>) -> Roots<'ctx> {
        let mut roots = vec![];
        for user in address.users() {
            let Some(instruction) = user.as_instruction() else { continue };
            if matches!(user.opcode(), Some(Opcode::LLVMGetElementPtr | Opcode::LLVMAddrSpaceCast))
            {
                merge(&mut roots, self.contents(user));
            } else {
                for (index, _) in user.operands().enumerate().filter(|&(_, used)| used == address) {
                    merge(&mut roots, self.written(instruction, index));
                }
            }
        }
        roots
    }

    /// The roots of the pointers that `instruction` puts where its operand number `index` points.
    fn written(&self, instruction: InstructionValue<'ctx>, index: usize) -> Roots<'ctx> {
        let operands: Vec<_> = Value::from(instruction).operands().collect();
        match Access::of(instruction).map(Access::kind) {
            Some(AccessKind::Load) => vec![],
            Some(AccessKind::Store) if index == 1 => {
                // A view's length is no address, but a variable that holds an integer may be one.
                let is_field = operands[1].opcode() == Some(Opcode::LLVMGetElementPtr);
                let is_number = operands[0].ty().shape() == llvm::Shape::Integer;
                if is_field && is_number { vec![] } else { self.trace(operands[0]) }
            }
            _ if index == 0
                && matches!(
                    MemIntrinsic::of(instruction),
                    Some(MemIntrinsic::Copy | MemIntrinsic::Move)
                ) =>
            {
                self.held_at(operands[1], true)
            }
            _ if calls_any(instruction, &["llvm."]) => vec![],
            _ => self.effect_of(instruction, Some(index)),
        }
    }

    /// A wrapper's effect, in its caller's terms.
    fn effect_of(&self, call: InstructionValue<'ctx>, on: Option<usize>) -> Roots<'ctx> {
        let Some((wrapper, arguments)) = self.wrappers.called_by(call) else {
            return vec![Root::Unknown];
        };
        let parameters = llvm::parameters(wrapper);
        let argument =
            |value| parameters.iter().position(|&param| param == value).map(|at| arguments[at]);
        union(self.wrappers.effect(wrapper, on).into_iter().map(|root| {
            let traced = match root {
                Root::Object(value) => argument(value).map(|arg| self.trace(arg)),
                Root::Referent(value) => argument(value).map(|arg| self.held_at(arg, true)),
                Root::Unknown => None,
            };
            traced.unwrap_or_else(|| vec![Root::Unknown])
        }))
    }
}

pub const RETURN_THEIR_ARGUMENT: &[&str] =
    &["llvm.ptrmask", "llvm.launder.invariant.group", "llvm.ptr.annotation"];

/// Whether `address` is that of a field of a view. `shared_ptr`'s pointer to its count is not.
fn is_in_view(mut address: Value) -> bool {
    while let Some(name) = address.indexed_struct() {
        if name.rsplit([':', '.']).find(|part| part.parse::<u32>().is_err()).is_some_and(is_view) {
            return true;
        }
        address = address.operands().next().expect("a getelementptr has a base");
    }
    false
}

/// Cuts a cycle, such as that of `p = p + 1`: going round it adds nothing.
fn unless_active<'ctx>(
    active: &RefCell<Vec<Value<'ctx>>>,
    value: Value<'ctx>,
    answer: impl FnOnce() -> Roots<'ctx>,
) -> Roots<'ctx> {
    if active.borrow().contains(&value) {
        return vec![];
    }
    active.borrow_mut().push(value);
    let roots = answer();
    active.borrow_mut().pop();
    roots
}

fn union<'ctx>(parts: impl Iterator<Item = Roots<'ctx>>) -> Roots<'ctx> {
    let mut roots = vec![];
    parts.for_each(|part| merge(&mut roots, part));
    roots
}

fn merge<'ctx>(roots: &mut Roots<'ctx>, more: Roots<'ctx>) {
    for root in more {
        if !roots.contains(&root) {
            roots.push(root);
        }
    }
}

/// The global, the local variable or the parameter that a pointer is certain to point into. Unlike a
/// [`Tracer`], this takes nothing on trust, for a restriction is dropped on its word.
pub fn certain_base(mut pointer: Value<'_>) -> Option<Value<'_>> {
    for _ in 0..MAX_STEPS {
        pointer = match pointer.origin() {
            PointerOrigin::Derived(sources) if sources.len() == 1 => sources[0],
            PointerOrigin::LoadedFrom(address) => only_value_in(address)?,
            PointerOrigin::Stack
            | PointerOrigin::Global { .. }
            | PointerOrigin::Argument { .. } => return Some(pointer),
            PointerOrigin::Derived(_) | PointerOrigin::Unknown => return None,
        };
    }
    None
}

/// What a local variable holds, if it is stored to once and otherwise only loaded.
fn only_value_in(address: Value<'_>) -> Option<Value<'_>> {
    // AMDGPU reaches a local variable through a cast.
    let is_cast = address.opcode() == Some(Opcode::LLVMAddrSpaceCast);
    let slot = if is_cast { address.operands().next()? } else { address };
    if !slot.is_alloca() || is_cast && slot.users().nth(1).is_some() {
        return None;
    }
    let mut others = address.users().filter(|&user| Access::load(user).is_none());
    let store = Access::store(others.next()?.as_instruction()?)?;
    (others.next().is_none() && store.pointer() == address).then(|| store.value())
}
