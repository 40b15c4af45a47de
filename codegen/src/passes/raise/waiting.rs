//! `backoff` for a CAS loop that stays a loop: it waits after each failed exchange.
//!
//! This runs after the loops' meanings are read for the report, which a wait would hide.

use std::collections::HashSet;

use atomcc_pragma::Lowering;
use atomcc_rules::model::{AtomicSite, Event, NoWait, Op, Space, Ty};
use atomcc_rules::rules::{Pause, Strategy, decide};
use inkwell::module::Module;
use inkwell::values::InstructionValue;

use super::expose::Exposer;
use super::slots::Escapes;
use super::term::{Bindings, Terms};
use crate::emit::backoff::wait;
use crate::ir::cycle::Cycle;
use crate::ir::events::Listener;
use crate::ir::reader::{Machine, Reader};
use crate::ir::{backoff_mark, retry};
use crate::llvm::{
    self, Access, Builder, InstructionExt, IntPredicate, Loop, LoopInfo, MemOperand, Odds, Value,
    Variable,
};

/// Returns whether any exchange asked for a wait.
pub fn back_off<'ctx>(
    module: &Module<'ctx>,
    machine: &Machine,
    events: &dyn Listener<'ctx>,
) -> bool {
    let Some(kind) = backoff_mark::kind(module) else { return false };
    let asks = |instruction: InstructionValue| instruction.attachment(kind).is_some();
    let exchanges: Vec<_> = llvm::module_instructions(module).filter(|&it| asks(it)).collect();
    let (mut exposer, mut reader) =
        (Exposer::new(module, &exchanges), Reader::new(module, machine));
    for function in exposer.functions_with_loops() {
        events.enter(function);
        let exposed = exposer.expose(function, asks);
        let (loops, mut escapes) = (LoopInfo::of(function), Escapes::default());
        let mut waits = vec![];
        for body in loops.loops() {
            let mut own = loops.directly_in(body);
            let cycle = Cycle::of(body);
            own.retain(|&instruction| asks(instruction) && retry::is_retried(instruction, &cycle));
            for exchange in own {
                let planned = plan(body, exchange, &mut reader, &mut escapes);
                events.decided(exchange, Event::Backoff(planned.map(|_| ())));
                waits.extend(planned.map(|(exchange, pause)| (body, exchange, pause)));
            }
        }
        let builder = Builder::new(module);
        let lengths: Vec<_> =
            waits.iter().map(|&(body, _, pause)| first_length(&builder, body, pause)).collect();
        for ((_, exchange, pause), length) in waits.into_iter().zip(lengths) {
            wait_on_failure(&builder, exchange, pause, length);
        }
        exposed.tidy();
    }
    exposer.erase_unused_helpers();
    llvm::module_instructions(module).for_each(|instruction| instruction.attach(kind, None));
    true
}

fn plan<'ctx>(
    body: &Loop<'ctx>,
    instruction: InstructionValue<'ctx>,
    reader: &mut Reader<'_, 'ctx>,
    escapes: &mut Escapes<'ctx>,
) -> Result<(Access<'ctx>, Pause), NoWait> {
    let exchange = Access::of(instruction).ok_or(NoWait::LibraryCall)?;
    if exchange.is_volatile() {
        return Err(NoWait::Volatile);
    }
    let mut terms = Terms::new(body, exchange.pointer(), escapes);
    let address = terms.of(exchange.pointer(), &mut Bindings::new());
    if terms.varies(address) {
        return Err(NoWait::OtherAddress);
    }
    // A loop of our own would wait wherever the processor can.
    let processor = reader.environment(instruction.function()).ok_or(NoWait::NoPause)?.processor;
    let like = AtomicSite::new(Op::Nand, Ty::I32, Space::Generic);
    let like = AtomicSite { backoff: true, lowering: Lowering::Cas, ..like };
    let can_wait = decide(&like, &processor).is_ok_and(|it| it.uses(&[Strategy::Backoff]));
    can_wait.then(|| (exchange, processor.arch.target().pause())).ok_or(NoWait::NoPause)
}

/// A variable for the length of the next wait, which starts anew with each run of the loop.
fn first_length<'ctx>(
    builder: &Builder<'_, 'ctx>,
    body: &Loop<'ctx>,
    pause: Pause,
) -> Variable<'ctx> {
    builder.move_to_start(body.header());
    let length = builder.variable(builder.integer_type(32), c"atomic.length");
    let entries: HashSet<_> = llvm::predecessors(body.header()).collect();
    for entry in entries.into_iter().filter(|&block| !body.has_block(block)) {
        builder.move_before(entry.get_terminator().expect("it leads to the loop"));
        builder.set(length, length.ty.constant(pause.first));
    }
    length
}

/// What a failed exchange found is stale after the wait, and would fail the next one too. So it
/// gives what the cell holds then, as if it had run later; unless it would then have succeeded.
fn wait_on_failure<'ctx>(
    builder: &Builder<'_, 'ctx>,
    exchange: Access<'ctx>,
    pause: Pause,
    length: Variable<'ctx>,
) {
    let outcome = Value::from(exchange.instruction());
    let is_read = |field: &Value<'ctx>| field.ty() == exchange.ty() && !field.is_unused();
    let reads: Vec<_> = outcome.users().filter(is_read).filter_map(Value::as_instruction).collect();
    builder.move_before(exchange.instruction().get_next_instruction().expect("it ends no block"));
    let (found, swapped) = (builder.field(outcome, 0), builder.field(outcome, 1));
    let failed = builder.compare(IntPredicate::LLVMIntEQ, swapped, swapped.ty().null());
    let (tried, after) = (builder.block(), builder.split(c"atomic.tried"));
    let waiting = builder.new_block_before(after, c"atomic.wait");
    builder.branch_with_odds(failed, Odds::Rarely, [waiting, after]);

    builder.move_to_end(waiting);
    builder.set(length, wait(builder, pause, builder.get(length), after));
    builder.move_before(builder.jump(after));
    if reads.is_empty() {
        return;
    }
    let at = MemOperand { ordering: exchange.ordering_on_failure(), ..exchange.mem_operand() };
    let fresh = Value::from(builder.load(at, exchange.ty()));
    let is_expected = builder.compare(IntPredicate::LLVMIntEQ, fresh, exchange.value());
    let later = (builder.select(is_expected, found, fresh), builder.block());
    builder.move_to_start(after);
    let found = builder.phi(exchange.ty(), &[(found, tried), later]);
    reads.into_iter().for_each(|field| field.replace_with(found));
}
