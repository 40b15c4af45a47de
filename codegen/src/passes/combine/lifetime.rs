//! Tells whether an update's object was there before a loop began. One that the loop makes or frees
//! cannot outlive it as `reduction` promises. Under `reach(calls)` a helper's own counters are such,
//! and the user may never have seen them.
//!
//! The promise applies only to a pointer that can be traced, through offsets and loads, to values
//! from outside the loop. The user wrote the pragma about those.

use std::collections::HashSet;

use inkwell::values::InstructionValue;

use super::nest::{LoopId, Nest};
use super::object::{is_same_object, objects};
use crate::llvm::{self, Access, Call, Effects, MemIntrinsic, Opcode, Overlap, Value};

const LIFETIME: &str = "llvm.lifetime.";

/// What ends the life of the object that it is given first.
const ENDS: &[&str] = &[LIFETIME, "free", "realloc", "munmap", "_Zdl", "_Zda"];

struct Search<'a, 'ctx> {
    nest: &'a Nest<'a, 'ctx>,
    id: LoopId,
    met: HashSet<Value<'ctx>>,
}

/// Whether the pointer may be into an object that the loop makes or frees, or be kept in one, as a
/// local vector's is.
pub fn is_short_lived<'ctx>(nest: &Nest<'_, 'ctx>, id: LoopId, pointer: Value<'ctx>) -> bool {
    !Search { nest, id, met: HashSet::new() }.lasts(pointer)
}

impl<'ctx> Search<'_, 'ctx> {
    fn lasts(&mut self, pointer: Value<'ctx>) -> bool {
        let found = objects(pointer);
        !found.is_empty()
            && found.into_iter().all(|object| {
                object.is_nothing()
                    || !self.met.insert(object)
                    || !self.is_ended(object) && self.is_older(object)
            })
    }

    fn is_ended(&self, object: Value<'ctx>) -> bool {
        let ends = self.code().filter(|&call| llvm::calls_any(call, ENDS));
        let mut ended = ends.filter_map(|call| Value::from(call).operands().next());
        ended.any(|pointer| is_same_object(pointer, object))
    }

    fn is_older(&mut self, object: Value<'ctx>) -> bool {
        let Some(maker) = object.as_instruction() else { return true };
        if !self.nest.holds(self.id, maker) {
            return !object.is_alloca() || !self.may_be_declared_inside(object);
        }
        if let Some(load) = Access::load(object) {
            return self.lasts(load.pointer()) && self.is_given_lasting_pointers(load);
        }
        // A function that writes nothing is no allocator, and finds its result through its arguments.
        Call::of(maker).filter(|_| !Effects::of(maker).writes).is_some_and(|call| {
            let mut arguments = call.arguments().into_iter();
            arguments
                .all(|argument| argument.ty().address_space().is_none() || self.lasts(argument))
        })
    }

    /// Clang does not say how long a temporary lives, or a variable that a `goto` can pass. But the
    /// loop that it belongs to has to give it a value.
    fn may_be_declared_inside(&self, variable: Value<'ctx>) -> bool {
        let mut users = variable.users().filter_map(Value::as_instruction);
        let may_set = |inst| {
            Effects::of(inst).writes
                && Access::update(inst).is_none()
                && Value::from(inst).operands().any(|operand| is_same_object(operand, variable))
        };
        !users.any(|user| llvm::calls_any(user, &[LIFETIME])) && self.code().any(may_set)
    }

    /// Whether all that the loop evidently puts where `load` reads points to objects that last.
    fn is_given_lasting_pointers(&mut self, load: Access<'ctx>) -> bool {
        let (nest, runs) = (self.nest, self.nest.any_trips(self.id));
        let writes_there = |writer, to| {
            is_same_object(to, load.pointer()) && nest.overlap(load, writer, runs) != Overlap::No
        };
        nest.hazards(self.id).iter().all(|&(inst, _)| {
            let mut operands = Value::from(inst).operands();
            match Access::store(inst) {
                Some(store) if store.ty().address_space().is_some() => {
                    !writes_there(inst, store.pointer()) || self.lasts(store.value())
                }
                Some(store) if store.value().opcode() == Some(Opcode::LLVMPtrToInt) => {
                    !writes_there(inst, store.pointer())
                }
                _ if MemIntrinsic::of(inst).is_some()
                    || llvm::calls_any(inst, &["posix_memalign"]) =>
                {
                    !operands.next().is_some_and(|to| writes_there(inst, to))
                }
                _ => true,
            }
        })
    }

    fn code(&self) -> impl Iterator<Item = InstructionValue<'ctx>> {
        self.nest.hazards(self.id).iter().map(|&(instruction, _)| instruction)
    }
}
