//! Carries out a plan: the loop's first attempt stays, with an update that cannot fail.

use std::collections::{HashMap, HashSet};

use inkwell::module::Module;
use inkwell::values::InstructionValue;

use super::exit_edge::{ExitEdge, ExitValue};
use super::meaning::Meaning;
use super::plan::RaisableLoop;
use super::speculation::{LiveOut, LiveOutKind, Settled};
use super::values::is_computation;
use crate::emit::arithmetic;
use crate::emit::early_exit::is_beaten;
use crate::ir::early_exit::EarlyExit;
use crate::ir::metadata::Tag;
use crate::llvm::{self, Access, Builder, InstructionExt, MemOperand, Opcode, Value, Variable};

/// Returns the `atomicrmw` for each exchange. Leaves dead blocks, and stack slots to promote.
pub fn rewrite<'ctx>(
    module: &Module<'ctx>,
    plan: &RaisableLoop<'ctx>,
) -> Vec<(InstructionValue<'ctx>, Meaning)> {
    let mut rewriter = Rewriter { builder: Builder::new(module), plan, slots: vec![] };
    plan.speculation.results.iter().for_each(|result| rewriter.demote(result));
    for &(branch, constant) in &plan.speculation.decided {
        Value::from(branch).set_operand(0, constant);
    }
    let updates = plan.exchanges.iter().map(|&(cas, it)| (rewriter.replace(cas, it), it));
    let updates = updates.collect();
    erase_speculative(plan);
    updates
}

struct Rewriter<'a, 'ctx> {
    builder: Builder<'a, 'ctx>,
    plan: &'a RaisableLoop<'ctx>,
    /// There may be an exchange for each ordering, so the results pass through stack slots.
    slots: Vec<(Variable<'ctx>, LiveOutKind)>,
}

impl<'ctx> Rewriter<'_, 'ctx> {
    /// Makes the later uses of a value read a slot, where the update will put the true one.
    fn demote(&mut self, result: &LiveOut<'ctx>) {
        let (builder, value) = (&self.builder, Value::from(result.value));
        builder.move_before(match (result.value.get_parent(), value.opcode()) {
            (Some(block), Some(Opcode::LLVMPHI)) => llvm::first_non_phi(block),
            _ => result.value.get_next_instruction().expect("it is no terminator"),
        });
        let slot = builder.variable(value.ty(), c"");
        builder.set(slot, value);
        self.slots.push((slot, result.kind));

        // A phi must have one value for all of its edges from one block.
        let mut loaded = HashMap::new();
        for &user in &result.users {
            let inputs = llvm::phi_inputs(user.into());
            for (index, _) in Value::from(user).operands().enumerate().filter(|it| it.1 == value) {
                let edge = inputs.get(index).and_then(|(_, from)| from.get_terminator());
                let actual = *loaded.entry(edge.unwrap_or(user)).or_insert_with_key(|&at| {
                    builder.move_before(at);
                    builder.get(slot)
                });
                Value::from(user).set_operand(index, actual);
            }
        }
    }

    fn replace(&self, exchange: Access<'ctx>, meaning: Meaning) -> InstructionValue<'ctx> {
        let (builder, op, instruction) =
            (&self.builder, self.plan.update.op, exchange.instruction());
        builder.move_before(instruction);
        let factors = self.plan.update.factors.iter().copied();
        let operand = factors.reduce(|a, b| builder.binary(Opcode::LLVMFMul, a, b));
        let operand = match operand {
            Some(operand) if op.is_float() => {
                builder.cast(Opcode::LLVMFPTrunc, operand, self.plan.update.ty)
            }
            Some(operand) => builder.cast(Opcode::LLVMTrunc, operand, self.plan.update.ty),
            None => builder.cast(Opcode::LLVMBitCast, exchange.desired(), self.plan.update.ty),
        };
        let Meaning { ordering, scope, .. } = meaning;
        let at = MemOperand { ordering, scope, ..exchange.mem_operand() };
        let update = builder.update(at, op.name(), operand);
        llvm::copy_all_metadata(instruction, update);
        Tag::SourceLoop.set(update, None);
        Tag::IgnoreNans.switch(update, self.plan.ignores_nans);
        Tag::Compared.switch(update, self.plan.ignores_nans);
        if let Some((early_exit, edge)) = &self.plan.early_exit {
            early_exit.set(update);
            self.leave_if_beaten(update, *early_exit, edge);
            builder.move_before(instruction);
        }

        for &(slot, kind) in &self.slots {
            let value = match kind {
                LiveOutKind::Old => update.into(),
                LiveOutKind::New => arithmetic::apply(builder, op, update.into(), operand),
            };
            builder.set(slot, builder.cast(Opcode::LLVMBitCast, value, slot.ty));
        }
        let fields: Vec<_> = Value::from(instruction).users().collect();
        for (field, ty) in fields.iter().filter_map(|f| Some((f.as_instruction()?, f.ty()))) {
            field.replace_with(if ty == exchange.ty() {
                builder.cast(Opcode::LLVMBitCast, update.into(), ty)
            } else {
                ty.constant(1)
            });
        }
        instruction.erase_from_basic_block();
        update
    }

    /// Takes the early exit if the update found a value at which the loop would have.
    fn leave_if_beaten(
        &self,
        update: InstructionValue<'ctx>,
        early_exit: EarlyExit,
        edge: &ExitEdge<'ctx>,
    ) {
        let (builder, old, operand) = (&self.builder, Value::from(update), update.operand(1));
        let is_beaten = is_beaten(builder, self.plan.update.op, early_exit, old, operand);
        let input = |(phi, value): &(Value<'ctx>, ExitValue<'ctx>)| {
            (*phi, builder.cast(Opcode::LLVMBitCast, value.build(builder, old, operand), phi.ty()))
        };
        let inputs: Vec<_> = edge.values.iter().map(input).collect();
        let won = builder.split(c"atomic.won");
        builder.branch(is_beaten, edge.block, won);
        inputs.into_iter().for_each(|(phi, it)| builder.add_incoming(phi, it, builder.block()));
    }
}

/// Erases what the loop computed from its guess, and whatever served only that.
fn erase_speculative<'ctx>(plan: &RaisableLoop<'ctx>) {
    let (mut pending, mut erased) = (vec![], HashSet::new());
    let mut replace = |instruction: InstructionValue<'ctx>, with| {
        pending.extend(Value::from(instruction).operands());
        erased.insert(Value::from(instruction));
        instruction.replace_with(with);
    };
    for &(instruction, settled) in plan.speculation.settled.iter().rev() {
        match settled {
            Settled::Constant(constant) => replace(instruction, constant),
            Settled::Operand(index) => replace(instruction, instruction.operand(index)),
        }
    }
    for &instruction in &plan.speculation.dead {
        if instruction.sync_scope().is_none() || Some(instruction) == plan.first_load {
            replace(instruction, Value::from(instruction).ty().poison());
        }
    }
    for &(phi, index) in &plan.speculation.dead_inputs {
        pending.extend(phi.operands().nth(index));
        phi.set_operand(index, phi.ty().poison());
    }
    while let Some(value) = pending.pop() {
        if !erased.contains(&value)
            && let Some(instruction) = value.as_instruction()
            && value.is_unused()
            && (is_computation(instruction)
                || Some(instruction) == plan.first_load
                || Access::load(value).is_some_and(Access::is_simple))
        {
            pending.extend(value.operands());
            erased.insert(value);
            instruction.erase_from_basic_block();
        }
    }
}
