//! Which places a pointer in unoptimised IR may point to.
//!
//! Clang keeps every variable in a stack slot, and a container's pointer passes through accessors,
//! constructors and iterators on its way to an access. So this follows a pointer back through the
//! fields of slots, and through what any function with a body returns or stores.

mod calls;
mod memory;

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::rc::Rc;

use inkwell::module::Module;
use inkwell::values::{FunctionValue, InstructionValue};

use super::place::{Base, Offset, Place, Question};
use super::writes::Write;
use crate::llvm::{self, InstructionExt, Opcode, Value, calls_any};
use crate::passes::attach::calls::CallGraph;
use crate::passes::attach::marks::Marked;
use crate::passes::attach::provenance::RETURN_THEIR_ARGUMENT;

/// How many steps one [`Tracer`] may take before its answers are [`Base::Unknown`].
const MAX_STEPS: u32 = 4000;

/// The same for how deep all tracers together may nest, which bounds the stack.
const MAX_DEPTH: u32 = 400;

pub type Places<'ctx> = Vec<Place<'ctx>>;

type Writes<'ctx> = Rc<[Write<'ctx>]>;

/// Remembers what each function does with pointers.
pub struct Summaries<'a, 'ctx> {
    pub module: &'a Module<'ctx>,
    calls: &'a CallGraph<'a, 'ctx>,
    effects: RefCell<HashMap<(FunctionValue<'ctx>, Effect), Places<'ctx>>>,
    writes: RefCell<HashMap<(Value<'ctx>, Option<i64>), Writes<'ctx>>>,
    depth: Cell<u32>,
}

/// A pointer that a function gives its caller, at an offset into something.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Effect {
    Returns(i64),
    /// The object is the one that a parameter points to or, with `held_at`, holds the address of.
    Stores {
        parameter: usize,
        held_at: Option<i64>,
        offset: i64,
    },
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
