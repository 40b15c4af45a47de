//! Asks the rules about the atomics of one instruction.

use atomcc_pragma::Lowering;
use atomcc_rules::model::{
    AtomicSite, Listed, ListedCode, Op, Operation, Order, Space, Spelling, Ty, WrittenAtomic,
};
use atomcc_rules::rules::{LoweredBy, Ruling, decide, listing};
use inkwell::values::InstructionValue;

use crate::ir::convert::ty_of;
use crate::ir::reader::Reader;
use crate::ir::written::AtomicCall;
use crate::llvm::{self, Access, AccessKind, InstructionExt, Shape, Value};

/// The instruction is no `atomicrmw`.
pub fn atomics<'ctx>(
    instruction: InstructionValue<'ctx>,
    reader: &mut Reader<'_, 'ctx>,
) -> Vec<Listed> {
    let environment = reader.environment(instruction.function());
    let no_rules = || format!("atomcc has no rules for the target '{}'", reader.triple);
    let Some(call) = AtomicCall::of(instruction) else {
        let site = environment
            .as_ref()
            .and_then(|known| Some((reader.access_site(instruction, known)?, known)));
        let access = Access::of(instruction);
        let operation = match access.map(Access::kind) {
            None => Operation::Fence,
            Some(AccessKind::Load) => Operation::Load,
            Some(AccessKind::Store) => Operation::Store,
            Some(_) => Operation::CompareExchange,
        };
        let ty = access.map(|access| ty_of(access.ty(), reader.module));
        return vec![match site {
            Some((Ok(site), known)) => listing::access(&site, &known.processor),
            Some((Err(why), _)) => listing::unknown(operation, ty, None, why),
            None => listing::unknown(operation, ty, None, no_rules()),
        }];
    };
    let describe = |atomic: &WrittenAtomic| {
        let atomic = completed(*atomic, &call, instruction, reader);
        let Some(known) = &environment else {
            return listing::unknown(atomic.operation, atomic.ty, Some(call.spelling), no_rules());
        };
        let space = call
            .address(&atomic)
            .map_or(Space::Generic, |pointer| reader.backend_space(pointer, known));
        let result_used = !Value::from(instruction).is_unused();
        listing::written(&atomic, call.spelling, space, result_used, &known.processor)
    };
    call.atomics
        .iter()
        .filter(|atomic| !atomic.is_exclusive || atomic.operation.modifies())
        .map(describe)
        .collect()
}

/// Adds what the call's arguments and result tell.
fn completed(
    atomic: WrittenAtomic,
    call: &AtomicCall,
    instruction: InstructionValue,
    reader: &Reader,
) -> WrittenAtomic {
    let arguments = call.call.arguments();
    if call.spelling == Spelling::Library {
        let bytes = arguments.first().and_then(|size| size.as_integer());
        let ty = atomic.ty.or(bytes.map(|bytes| Ty::integer(bytes.saturating_mul(8))));
        // The orderings come last, and a compare-exchange has the one for success first.
        let from_end = usize::from(atomic.operation == Operation::CompareExchange);
        let asked = arguments.iter().rev().nth(from_end).and_then(|ordering| ordering.as_integer());
        let ordering = atomic.ordering.or(asked.and_then(Order::of_c_constant));
        return WrittenAtomic {
            ty: ty.filter(|_| atomic.operation != Operation::Fence),
            ordering,
            ..atomic
        };
    }
    let is_number = |value: &Value| !matches!(value.ty().shape(), Shape::Pointer | Shape::Other);
    let is_wide_enough = |value: &Value| value.ty().bits(reader.module) >= 8;
    let value =
        [instruction.into()].into_iter().chain(arguments).filter(is_number).find(is_wide_enough);
    let ty = value
        .filter(|_| atomic.operation != Operation::Fence)
        .map(|value| ty_of(value.ty(), reader.module));
    WrittenAtomic { ty: atomic.ty.or(ty), ..atomic }
}

/// Gives `tell` the ruling for a loop of our own around an exchange like this one.
pub fn with_loop_ruling<'ctx>(
    exchange: InstructionValue<'ctx>,
    attempt: Option<&Listed>,
    reader: &mut Reader<'_, 'ctx>,
    tell: impl FnOnce(Option<Ruling>),
) {
    let (environment, code) =
        (reader.environment(exchange.function()), attempt.and_then(|listed| listed.code));
    let (Some(environment), Some(ListedCode { order, scope, space, .. })) = (environment, code)
    else {
        return tell(None);
    };
    let bits = attempt.and_then(|listed| listed.ty).unwrap_or(Ty::I32).bits();
    let own = reader.access_site(exchange, &environment).and_then(Result::ok);
    let is_call = llvm::is_call(exchange)
        && code.is_some_and(|code| code.kind == atomcc_rules::model::Kind::Libcall);
    let site = AtomicSite {
        order: order.unwrap_or(Order::SeqCst),
        scope,
        misaligned: own.map_or(is_call, |own| own.misaligned),
        spelled_out: true,
        ..AtomicSite::new(Op::Nand, Ty::integer(bits), space.unwrap_or(Space::Generic))
    };
    let processor = &environment.processor;
    let verdict = &decide(&AtomicSite { lowering: Lowering::Cas, ..site }, processor);
    tell(Some(Ruling { site: &site, processor, verdict, lowered_by: LoweredBy::Backend }));
}
