//! Carries out a plan: the loop's first attempt stays, with an update that cannot fail.

use std::collections::{HashMap, HashSet};

use inkwell::module::Module;
use inkwell::values::InstructionValue;

use super::plan::{Plan, Role, Use};
use super::term;
use crate::llvm::{self, Access, Builder, InstructionExt, Opcode, Ordered, Ordering, Value};
use crate::site::Op;

/// Returns the `atomicrmw` for each exchange. Leaves dead blocks, and stack slots to promote.
pub fn rewrite<'ctx>(module: &Module<'ctx>, plan: &Plan<'ctx>) -> Vec<InstructionValue<'ctx>> {
    let builder = Builder::new(module);
    let start = llvm::instructions(plan.exchanges[0].0.instruction().function()).next();
    let slot = |role| {
        let start = start.filter(|_| plan.results.iter().any(|it| it.role == role))?;
        Some(Ordered {
            pointer: llvm::stack_slot(start, plan.update.ty),
            alignment: 1,
            ordering: Ordering::LLVMAtomicOrderingNotAtomic,
            scope: 0,
            volatile: false,
        })
    };
    let rewriter = Rewriter { builder, plan, old: slot(Role::Old), new: slot(Role::New) };

    let mut loaded = HashMap::new();
    plan.results.iter().for_each(|it| rewriter.redirect(it, &mut loaded));
    for &(branch, constant) in &plan.settled {
        Value::from(branch).replace_operand(0, constant);
    }
    let updates = plan.exchanges.iter().map(|&(it, ordering)| rewriter.replace(it, ordering));
    let updates = updates.collect();
    erase_guesswork(plan);
    updates
}

/// There may be an exchange for each ordering, so the results pass through stack slots.
struct Rewriter<'a, 'ctx> {
    builder: Builder<'a, 'ctx>,
    plan: &'a Plan<'ctx>,
    old: Option<Ordered<'ctx>>,
    new: Option<Ordered<'ctx>>,
}

impl<'ctx> Rewriter<'_, 'ctx> {
    fn replace(&self, exchange: Access<'ctx>, ordering: Ordering) -> InstructionValue<'ctx> {
        let (builder, op, instruction) =
            (&self.builder, self.plan.update.op, exchange.instruction());
        builder.move_before(instruction);
        let factors = self.plan.update.factors.iter().copied();
        let operand = factors.reduce(|a, b| builder.binary(Opcode::LLVMFMul, a, b));
        let operand = operand.expect("an update has an operand");
        let at = Ordered {
            pointer: exchange.pointer(),
            alignment: exchange.alignment(),
            ordering,
            scope: exchange.scope().expect("an exchange is atomic"),
            volatile: false,
        };
        let update = builder.update(at, op.into(), operand);
        llvm::copy_all_metadata(instruction, update);

        if let Some(slot) = self.old {
            builder.store(slot, update.into());
        }
        if let Some(slot) = self.new {
            builder.store(slot, self.apply(op, update.into(), operand));
        }
        let fields: Vec<_> = Value::from(instruction).users().collect();
        for (field, ty) in fields.iter().filter_map(|it| Some((it.as_instruction()?, it.ty()))) {
            field.replace_with(if ty == exchange.ty() {
                builder.cast(Opcode::LLVMBitCast, update.into(), ty)
            } else {
                ty.constant(1)
            });
        }
        instruction.erase_from_basic_block();
        update
    }

    fn apply(&self, op: Op, old: Value<'ctx>, operand: Value<'ctx>) -> Value<'ctx> {
        let intrinsic = |name| self.builder.intrinsic(name, old, operand);
        match op {
            Op::FAdd => self.builder.binary(Opcode::LLVMFAdd, old, operand),
            Op::FSub => self.builder.binary(Opcode::LLVMFSub, old, operand),
            Op::FMin => intrinsic("llvm.minnum"),
            Op::FMax => intrinsic("llvm.maxnum"),
            Op::FMinimum => intrinsic("llvm.minimum"),
            Op::FMaximum => intrinsic("llvm.maximum"),
            _ => unreachable!("no loop is raised to {op}"),
        }
    }

    /// Makes a later use of the guess, or of the new value, read the true one.
    fn redirect(
        &self,
        &Use { user, value, role }: &Use<'ctx>,
        loaded: &mut HashMap<(InstructionValue<'ctx>, Value<'ctx>), Value<'ctx>>,
    ) {
        let slot = if role == Role::Old { self.old } else { self.new };
        let inputs = llvm::phi_inputs(user.into());
        for (index, _) in Value::from(user).operands().enumerate().filter(|it| it.1 == value) {
            let at = inputs.get(index).and_then(|(_, from)| from.get_terminator()).unwrap_or(user);
            // A phi must have one value for all of its edges from one block.
            let truth = *loaded.entry((at, value)).or_insert_with(|| {
                self.builder.move_before(at);
                self.builder.load(slot.expect("a result has a slot"), value.ty()).into()
            });
            Value::from(user).replace_operand(index, truth);
        }
    }
}

/// Erases the guesswork, and whatever served only that.
fn erase_guesswork(plan: &Plan) {
    let (mut pending, mut erased) = (vec![], HashSet::new());
    for &instruction in &plan.guesswork {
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
            && value.users().next().is_none()
            && (term::is_computation(instruction)
                || Some(instruction) == plan.first_load
                || term::load(value).is_some_and(|it| it.scope().is_none() && !it.is_volatile()))
        {
            pending.extend(value.operands());
            erased.insert(value);
            instruction.erase_from_basic_block();
        }
    }
}
