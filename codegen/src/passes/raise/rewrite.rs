//! Carries out a plan: the loop's first attempt stays, with an update that cannot fail.

use std::collections::{HashMap, HashSet};

use inkwell::module::Module;
use inkwell::values::InstructionValue;

use super::plan::{LiveOut, LiveOutKind, RaisableLoop};
use super::values::is_computation;
use crate::emit::arithmetic;
use crate::ir::metadata::Tag;
use crate::llvm::{
    self, Access, Builder, InstructionExt, MemOperand, Opcode, Ordering, Value, Variable,
};

/// Returns the `atomicrmw` for each exchange. Leaves dead blocks, and stack slots to promote.
pub fn rewrite<'ctx>(
    module: &Module<'ctx>,
    plan: &RaisableLoop<'ctx>,
) -> Vec<InstructionValue<'ctx>> {
    let builder = Builder::new(module);
    builder.move_before(plan.exchanges[0].0.instruction());
    let [old, new] = [LiveOutKind::Old, LiveOutKind::New].map(|wanted| {
        let is_used = plan.results.iter().any(|result| result.kind == wanted);
        is_used.then(|| builder.variable(plan.update.ty, c""))
    });
    let rewriter = Rewriter { builder, plan, old, new };

    let mut loaded = HashMap::new();
    plan.results.iter().for_each(|result| rewriter.redirect(result, &mut loaded));
    for &(branch, constant) in &plan.decided {
        Value::from(branch).set_operand(0, constant);
    }
    let updates = plan.exchanges.iter().map(|&(cas, ordering)| rewriter.replace(cas, ordering));
    let updates = updates.collect();
    erase_speculative(plan);
    updates
}

/// There may be an exchange for each ordering, so the results pass through stack slots.
struct Rewriter<'a, 'ctx> {
    builder: Builder<'a, 'ctx>,
    plan: &'a RaisableLoop<'ctx>,
    old: Option<Variable<'ctx>>,
    new: Option<Variable<'ctx>>,
}

impl<'ctx> Rewriter<'_, 'ctx> {
    fn replace(&self, exchange: Access<'ctx>, ordering: Ordering) -> InstructionValue<'ctx> {
        let (builder, op, instruction) =
            (&self.builder, self.plan.update.op, exchange.instruction());
        builder.move_before(instruction);
        let factors = self.plan.update.factors.iter().copied();
        let operand = factors.reduce(|a, b| builder.binary(Opcode::LLVMFMul, a, b));
        let operand = operand.expect("an update has an operand");
        let at = MemOperand { ordering, ..exchange.mem_operand() };
        let update = builder.update(at, op.name(), operand);
        llvm::copy_all_metadata(instruction, update);
        Tag::SourceLoop.set(update, None);

        if let Some(slot) = self.old {
            builder.set(slot, update.into());
        }
        if let Some(slot) = self.new {
            builder.set(slot, arithmetic::apply(builder, op, update.into(), operand));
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

    /// Makes a later use of the guess, or of the new value, read the true one.
    fn redirect(
        &self,
        &LiveOut { user, value, kind }: &LiveOut<'ctx>,
        loaded: &mut HashMap<(InstructionValue<'ctx>, Value<'ctx>), Value<'ctx>>,
    ) {
        let slot = if kind == LiveOutKind::Old { self.old } else { self.new };
        let inputs = llvm::phi_inputs(user.into());
        for (index, _) in Value::from(user).operands().enumerate().filter(|&(_, v)| v == value) {
            let at = inputs.get(index).and_then(|(_, from)| from.get_terminator()).unwrap_or(user);
            // A phi must have one value for all of its edges from one block.
            let actual = *loaded.entry((at, value)).or_insert_with(|| {
                self.builder.move_before(at);
                self.builder.get(Variable { ty: value.ty(), ..slot.expect("a result has a slot") })
            });
            Value::from(user).set_operand(index, actual);
        }
    }
}

/// Erases what the loop computed from its guess, and whatever served only that.
fn erase_speculative(plan: &RaisableLoop) {
    let (mut pending, mut erased) = (vec![], HashSet::new());
    for &instruction in &plan.speculative {
        let value = Value::from(instruction);
        let must_stay = instruction.sync_scope().is_some() && Some(instruction) != plan.first_load;
        if !must_stay {
            pending.extend(value.operands());
            erased.insert(value);
            instruction.replace_with(value.ty().poison());
        }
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
