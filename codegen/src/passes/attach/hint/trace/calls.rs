//! What a function returns and stores, found once and then put in each caller's terms.

use std::rc::Rc;

use inkwell::values::InstructionValue;

use super::{Effect, Places, Summaries, Tracer, Writes, moved, settled, union};
use crate::llvm::{self, InstructionExt, Opcode, Shape, Value};
use crate::passes::attach::hint::callee::Callee;
use crate::passes::attach::hint::place::{Base, Place};
use crate::passes::attach::hint::writes;

impl<'ctx> Summaries<'_, 'ctx> {
    /// In terms of the callee's parameters.
    fn effect(&self, callee: Option<Callee<'ctx>>, effect: Effect) -> Places<'ctx> {
        // Unseen code could write through a closure only by calling its lambda, which seldom does.
        let unseen = match effect {
            Effect::Stores { held_at: Some(_), .. } => vec![],
            _ => vec![Place::UNKNOWN],
        };
        let Some(callee) = callee.map(|it| it.function).filter(|&it| self.calls.can_copy(it))
        else {
            return unseen;
        };
        if let Some(known) = self.effects.borrow().get(&(callee, effect)) {
            return known.clone();
        }
        // A recursive call finds this.
        self.effects.borrow_mut().insert((callee, effect), unseen);
        let mut tracer = self.tracer(None);
        let places = self.nested(|| match effect {
            Effect::Returns(part) => {
                let ends = callee.get_basic_block_iter().filter_map(|block| block.get_terminator());
                let returns =
                    ends.filter(|&end| Value::from(end).opcode() == Some(Opcode::LLVMRet));
                union(returns.map(|end| tracer.trace(end.operand(0), part, end)))
            }
            Effect::Stores { parameter, held_at, offset } => {
                match llvm::parameters(callee).get(parameter) {
                    Some(&object) => tracer.written(&self.writes_to(object, held_at), offset),
                    None => vec![Place::UNKNOWN],
                }
            }
        });
        let places = settled(places);
        self.effects.borrow_mut().insert((callee, effect), places.clone());
        places
    }

    pub(super) fn writes_to(&self, object: Value<'ctx>, held_at: Option<i64>) -> Writes<'ctx> {
        if let Some(known) = self.writes.borrow().get(&(object, held_at)) {
            return known.clone();
        }
        let returned = |call: InstructionValue<'ctx>, index| {
            let is_pointer = Value::from(call).ty().shape() == Shape::Pointer;
            let results =
                if is_pointer { self.effect(Callee::of(call), Effect::Returns(0)) } else { vec![] };
            let is_inside = |result: &Place| {
                result.base == Base::Parameter { index, part: 0 } && result.loads.is_empty()
            };
            results.into_iter().filter(is_inside).map(|result| result.offset).collect()
        };
        let writes: Rc<[_]> = writes::to(object, held_at, self.module, returned).into();
        self.writes.borrow_mut().insert((object, held_at), writes.clone());
        writes
    }
}

impl<'ctx> Tracer<'_, 'ctx> {
    /// A function's effect, in its caller's terms.
    pub(super) fn effect_of(
        &mut self,
        call: InstructionValue<'ctx>,
        effect: Effect,
    ) -> Places<'ctx> {
        let callee = Callee::of(call);
        union(self.summaries.effect(callee, effect).into_iter().map(|place| {
            let Base::Parameter { index, part } = place.base else { return vec![Place::UNKNOWN] };
            let Some(argument) = callee.and_then(|callee| callee.argument(index)) else {
                return vec![Place::UNKNOWN];
            };
            let argument = self.trace(argument, part, call);
            let last = place.loads.iter().fold(argument, |at, &offset| self.load(at, offset, None));
            moved(last, place.offset)
        }))
    }
}
