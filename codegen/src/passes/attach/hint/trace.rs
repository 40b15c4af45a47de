//! Which places a pointer in unoptimised IR may point to.
//!
//! Clang keeps every variable in a stack slot, and a container's pointer passes through accessors,
//! constructors and iterators on its way to an access. So this follows a pointer back through the
//! fields of slots, and through what any function with a body returns or stores.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::rc::Rc;

use inkwell::module::Module;
use inkwell::values::{FunctionValue, InstructionValue};

use super::place::{Base, Offset, Place, Question};
use super::writes::{self, Write};
use crate::llvm::{
    self, Access, Call, InstructionExt, MemIntrinsic, Opcode, Shape, Value, calls_any,
};
use crate::passes::attach::calls::CallGraph;
use crate::passes::attach::marks::Marked;
use crate::passes::attach::provenance::RETURN_THEIR_ARGUMENT;

/// How many steps one [`Tracer`] may take before its answers are [`Base::Unknown`].
const MAX_STEPS: u32 = 4000;

/// The same for how deep all tracers together may nest, which bounds the stack.
const MAX_DEPTH: u32 = 400;

pub type Places<'ctx> = Vec<Place<'ctx>>;

/// Remembers what each function does with pointers.
pub struct Summaries<'a, 'ctx> {
    pub module: &'a Module<'ctx>,
    calls: &'a CallGraph<'a, 'ctx>,
    effects: RefCell<HashMap<(FunctionValue<'ctx>, Effect), Places<'ctx>>>,
    writes: RefCell<HashMap<Value<'ctx>, Rc<[Write<'ctx>]>>>,
    depth: Cell<u32>,
}

/// A pointer that a function gives its caller, at an offset into something.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Effect {
    Returns(i64),
    /// The object is that of a parameter.
    Stores(usize, i64),
}

/// Answers one question about one function.
pub struct Tracer<'a, 'ctx> {
    summaries: &'a Summaries<'a, 'ctx>,
    /// With these it stops at the variables that names start at.
    marked: Option<&'a Marked<'ctx>>,
    answers: HashMap<Question<'ctx>, Places<'ctx>>,
    steps: u32,
}

impl<'a, 'ctx> Summaries<'a, 'ctx> {
    pub fn new(module: &'a Module<'ctx>, calls: &'a CallGraph<'a, 'ctx>) -> Self {
        let (effects, writes, depth) = Default::default();
        Self { module, calls, effects, writes, depth }
    }

    pub fn tracer(&'a self, marked: Option<&'a Marked<'ctx>>) -> Tracer<'a, 'ctx> {
        Tracer { summaries: self, marked, answers: HashMap::new(), steps: 0 }
    }

    /// In terms of the callee's parameters.
    fn effect(&self, call: InstructionValue<'ctx>, effect: Effect) -> Places<'ctx> {
        let callee = Call::of(call).and_then(Call::function);
        let Some(callee) = callee.filter(|&callee| self.calls.can_copy(callee)) else {
            return vec![Place::UNKNOWN];
        };
        if let Some(known) = self.effects.borrow().get(&(callee, effect)) {
            return known.clone();
        }
        // A recursive call finds this.
        self.effects.borrow_mut().insert((callee, effect), vec![Place::UNKNOWN]);
        let mut tracer = self.tracer(None);
        let places = self.nested(|| match effect {
            Effect::Returns(part) => {
                let ends = callee.get_basic_block_iter().filter_map(|block| block.get_terminator());
                let returns =
                    ends.filter(|&end| Value::from(end).opcode() == Some(Opcode::LLVMRet));
                union(returns.map(|end| tracer.trace(end.operand(0), part, end)))
            }
            Effect::Stores(index, offset) => match llvm::parameters(callee).get(index) {
                Some(&object) => tracer.written(&self.writes_to(object), offset),
                None => vec![Place::UNKNOWN],
            },
        });
        let places = settled(places);
        self.effects.borrow_mut().insert((callee, effect), places.clone());
        places
    }

    fn writes_to(&self, object: Value<'ctx>) -> Rc<[Write<'ctx>]> {
        if let Some(known) = self.writes.borrow().get(&object) {
            return known.clone();
        }
        let returned = |call: InstructionValue<'ctx>, index| {
            let is_pointer = Value::from(call).ty().shape() == Shape::Pointer;
            let results = if is_pointer { self.effect(call, Effect::Returns(0)) } else { vec![] };
            let is_inside = |result: &Place| {
                result.base == Base::Parameter { index, part: 0 } && result.loads.is_empty()
            };
            results.into_iter().filter(is_inside).map(|result| result.offset).collect()
        };
        let writes: Rc<[_]> = writes::to(object, self.module, returned).into();
        self.writes.borrow_mut().insert(object, writes.clone());
        writes
    }

    fn nested(&self, answer: impl FnOnce() -> Places<'ctx>) -> Places<'ctx> {
        if self.depth.get() == MAX_DEPTH {
            return vec![Place::UNKNOWN];
        }
        self.depth.set(self.depth.get() + 1);
        let places = answer();
        self.depth.set(self.depth.get() - 1);
        places
    }
}

impl<'ctx> Tracer<'_, 'ctx> {
    /// The places of the pointer that is `part` bytes into an operand of `user`.
    pub fn places(
        mut self,
        value: Value<'ctx>,
        part: i64,
        user: InstructionValue<'ctx>,
    ) -> Places<'ctx> {
        settled(self.trace(value, part, user))
    }

    /// The places of the pointer that is at `address`.
    pub fn places_held_at(mut self, address: Place<'ctx>) -> Places<'ctx> {
        settled(self.load(vec![address], Offset::default(), None))
    }

    fn trace(
        &mut self,
        value: Value<'ctx>,
        part: i64,
        user: InstructionValue<'ctx>,
    ) -> Places<'ctx> {
        self.steps += 1;
        if self.steps > MAX_STEPS {
            return vec![Place::UNKNOWN];
        }
        // One address may be a name in one expression, and none in the next.
        let expression = self.marked.and_then(|marked| marked.expression_of(user));
        if let Some(&site) = expression.and_then(|code| code.variables.get(&value)) {
            return vec![Place::at(Base::Variable(site))];
        }
        let summaries = self.summaries;
        summaries.nested(|| self.step(value, part, value.as_instruction().unwrap_or(user)))
    }

    /// `at` is the value itself, or the instruction that uses a constant or a parameter.
    fn step(&mut self, value: Value<'ctx>, part: i64, at: InstructionValue<'ctx>) -> Places<'ctx> {
        use Opcode::*;
        let (module, operands) = (self.summaries.module, value.operands().collect::<Vec<_>>());
        let inner_start = || value.aggregate_offset(module).map(|start| start as i64);
        match value.opcode() {
            Some(LLVMAlloca) => vec![Place::at(Base::Slot(value))],
            Some(LLVMGetElementPtr) => {
                moved(self.trace(operands[0], 0, at), Offset::added_by(value, module))
            }
            Some(LLVMAddrSpaceCast | LLVMIntToPtr | LLVMPtrToInt) => self.trace(operands[0], 0, at),
            // Headers round an address down to its word as an integer. The rest is an offset.
            Some(opcode @ (LLVMAdd | LLVMSub | LLVMAnd | LLVMOr | LLVMXor)) => {
                let is_second = opcode != LLVMSub && operands[1].opcode() == Some(LLVMPtrToInt);
                moved(self.trace(operands[usize::from(is_second)], 0, at), Offset::ANY)
            }
            Some(opcode @ (LLVMSelect | LLVMPHI)) => self.once((value, part, None), |tracer| {
                let choices = operands.iter().skip(usize::from(opcode == LLVMSelect));
                union(choices.map(|&choice| tracer.trace(choice, part, at)))
            }),
            Some(LLVMLoad) => {
                let addresses = self.trace(operands[0], 0, at);
                self.load(addresses, Offset::exactly(part), Some(at))
            }
            Some(LLVMExtractValue) => match inner_start() {
                Some(start) => self.trace(operands[0], start + part, at),
                None => vec![Place::UNKNOWN],
            },
            Some(LLVMInsertValue) => match inner_start().zip(operands[1].ty().stored_bytes(module))
            {
                Some((start, size)) if covers(size, part - start) => {
                    self.trace(operands[1], part - start, at)
                }
                _ => self.trace(operands[0], part, at),
            },
            Some(LLVMCall) if calls_any(at, RETURN_THEIR_ARGUMENT) => {
                self.trace(operands[0], 0, at)
            }
            Some(LLVMCall | LLVMInvoke) => self.effect_of(at, Effect::Returns(part)),
            _ if value.is_nothing() => vec![],
            _ => {
                let index =
                    llvm::parameters(at.function()).iter().position(|&known| known == value);
                vec![
                    index
                        .map_or(Place::UNKNOWN, |index| Place::at(Base::Parameter { index, part })),
                ]
            }
        }
    }

    /// The places of the pointer at some offset from one of `addresses`, which `by` may load.
    fn load(
        &mut self,
        addresses: Places<'ctx>,
        offset: Offset,
        by: Option<InstructionValue<'ctx>>,
    ) -> Places<'ctx> {
        union(moved(addresses, offset).into_iter().map(|address| match address.base {
            Base::Slot(slot) if !address.offset.varies => {
                self.contents(slot, address.offset.bytes, by)
            }
            _ => vec![address.loaded()],
        }))
    }

    /// A pointer variable holds what was last stored before the load. A field holds all that ever is.
    fn contents(
        &mut self,
        slot: Value<'ctx>,
        offset: i64,
        load: Option<InstructionValue<'ctx>>,
    ) -> Places<'ctx> {
        let writes = self.summaries.writes_to(slot);
        let sets_whole = |write: &Write<'ctx>| {
            let store = Access::store(write.instruction);
            write.offset == Offset::default() && store.map(Access::ty) == slot.allocated_type()
        };
        let load = load.filter(|_| writes.len() > 1 && writes.iter().all(sets_whole));
        self.once((slot, offset, load), |tracer| match load {
            Some(load) => tracer.written(&writes::reaching(&writes, load), offset),
            None => tracer.written(&writes, offset),
        })
    }

    /// The places of the pointers that some writes to an object put at an offset into it.
    fn written(&mut self, writes: &[Write<'ctx>], offset: i64) -> Places<'ctx> {
        union(writes.iter().map(|&Write { instruction, operand, offset: start }| {
            let part = offset.wrapping_sub(start.bytes);
            match (Access::store(instruction), MemIntrinsic::of(instruction)) {
                _ if part < 0 => vec![],
                (Some(store), _) if start.varies && store.ty().shape() != Shape::Pointer => vec![],
                (Some(store), _) if start.varies => self.trace(store.value(), 0, instruction),
                (Some(store), _) => match store.ty().stored_bytes(self.summaries.module) {
                    Some(size) if covers(size, part) => {
                        self.trace(store.value(), part, instruction)
                    }
                    _ => vec![],
                },
                (_, Some(kind)) => {
                    let length = instruction.operand(2).as_integer();
                    if operand != 0
                        || kind == MemIntrinsic::Set
                        || length.is_some_and(|size| !covers(size, part))
                    {
                        return vec![];
                    }
                    let sources = self.trace(instruction.operand(1), 0, instruction);
                    self.load(sources, Offset::exactly(part), None)
                }
                _ if calls_any(instruction, &["llvm."]) => vec![],
                _ => self.effect_of(instruction, Effect::Stores(operand, part)),
            }
        }))
    }

    /// A function's effect, in its caller's terms.
    fn effect_of(&mut self, call: InstructionValue<'ctx>, effect: Effect) -> Places<'ctx> {
        union(self.summaries.effect(call, effect).into_iter().map(|place| {
            let Base::Parameter { index, part } = place.base else { return vec![Place::UNKNOWN] };
            let argument = self.trace(call.operand(index as u32), part, call);
            let last = place.loads.iter().fold(argument, |at, &offset| self.load(at, offset, None));
            moved(last, place.offset)
        }))
    }

    /// Answers a question only once. Going round a cycle adds nothing.
    fn once(
        &mut self,
        question: Question<'ctx>,
        answer: impl FnOnce(&mut Self) -> Places<'ctx>,
    ) -> Places<'ctx> {
        if let Some(known) = self.answers.get(&question) {
            return known.clone();
        }
        self.answers.insert(question, vec![Place::at(Base::Cycle(question))]);
        let mut places = answer(self);
        places.retain(|place| place.base != Base::Cycle(question));
        self.answers.insert(question, places.clone());
        places
    }
}

fn covers(size: u64, offset: i64) -> bool {
    u64::try_from(offset).is_ok_and(|offset| offset < size)
}

fn moved(places: Places<'_>, by: Offset) -> Places<'_> {
    places.into_iter().map(|place| place.moved(by)).collect()
}

/// An answer, now that every question which it waited for has one.
fn settled(mut places: Places<'_>) -> Places<'_> {
    places.retain(|place| !matches!(place.base, Base::Cycle(_)));
    places
}

/// One unknown place settles the matter, and so do too many known ones.
fn union<'ctx>(parts: impl Iterator<Item = Places<'ctx>>) -> Places<'ctx> {
    const MAX_PLACES: usize = 64;
    let mut places = vec![];
    for place in parts.flatten() {
        if place.base == Base::Unknown || places.len() == MAX_PLACES {
            return vec![Place::UNKNOWN];
        }
        if !places.contains(&place) {
            places.push(place);
        }
    }
    places
}
