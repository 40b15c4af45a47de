//! The pointers that memory holds: a local variable has what is written to it.

use inkwell::values::InstructionValue;

use super::{Effect, Places, Tracer, covers, moved, union};
use crate::llvm::{Access, InstructionExt, MemIntrinsic, Shape, Value, calls_any};
use crate::passes::attach::hint::callee::Callee;
use crate::passes::attach::hint::place::{Base, Offset, Place};
use crate::passes::attach::hint::writes::{self, Way, Write};

impl<'ctx> Tracer<'_, 'ctx> {
    /// The places of the pointer at some offset from one of `addresses`, which `by` may load.
    pub(super) fn load(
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
        let writes = self.summaries.writes_to(slot, None);
        let sets_whole = |write: &Write<'ctx>| {
            let store = Access::store(write.instruction);
            !write.escapes()
                && write.way == Way::default()
                && store.map(Access::ty) == slot.allocated_type()
        };
        let load = load.filter(|_| writes.len() > 1 && writes.iter().all(sets_whole));
        self.once((slot, offset, load), |tracer| match load {
            Some(load) => tracer.written(&writes::reaching(&writes, load), offset),
            None => tracer.written(&writes, offset),
        })
    }

    /// The places of the pointers that some writes to an object put at an offset into it.
    pub(super) fn written(&mut self, writes: &[Write<'ctx>], offset: i64) -> Places<'ctx> {
        union(writes.iter().map(|write| {
            let Write { instruction, operand, way: Way { held_at, offset: start } } = *write;
            let part = offset.wrapping_sub(start.bytes);
            match (Access::store(instruction), MemIntrinsic::of(instruction)) {
                _ if write.escapes() => vec![Place::UNKNOWN],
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
                    if operand != 0 || kind == MemIntrinsic::Set {
                        return vec![];
                    }
                    if start.varies {
                        return vec![Place::UNKNOWN];
                    }
                    if length.is_some_and(|size| !covers(size, part)) {
                        return vec![];
                    }
                    let sources = self.trace(instruction.operand(1), 0, instruction);
                    self.load(sources, Offset::exactly(part), None)
                }
                _ if calls_any(instruction, &["llvm."]) => vec![],
                _ => {
                    let parameter = Callee::of(instruction).and_then(|it| it.parameter(operand));
                    let parameter = parameter.unwrap_or(usize::MAX);
                    self.effect_of(instruction, Effect::Stores { parameter, held_at, offset: part })
                }
            }
        }))
    }
}
