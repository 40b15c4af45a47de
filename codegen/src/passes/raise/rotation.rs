//! Undoes the rotation of a loop that chooses its new value by a comparison.
//!
//! `new = f(old); while (!cas(&old, new)) new = f(old);` becomes a loop that computes `f` in its
//! header, so that each attempt has the comparison that settles what it writes.

use inkwell::basic_block::BasicBlock;
use inkwell::module::Module;
use inkwell::values::InstructionValue;

use super::copies::source;
use super::values::{called_operation, is_carried};
use crate::llvm::{self, Access, Builder, InstructionExt, Loop, Opcode, Type, Value, version};

const MAX_DEPTH: u32 = 4;

/// How the new value follows from the guess, both before the loop and after a failure.
enum Formula<'ctx> {
    Guess(Type<'ctx>),
    /// A constant, or a value from before the loop.
    Fixed(Value<'ctx>, Type<'ctx>),
    /// A condition, and the values for when it holds and when it does not.
    Choice(Vec<Self>),
    /// A comparison, or an integer's minimum or maximum, like this one.
    Like(InstructionValue<'ctx>, Vec<Self>),
}

/// Where LLVM carries the guess round the loop twice, as bits and as a number, leaves it once.
pub fn merge_guesses<'ctx>(module: &Module<'ctx>, body: &Loop<'ctx>, exchange: Access<'ctx>) {
    let guess = source(exchange.value());
    let sources = |phi| inputs(body, phi).map(|inputs| inputs.map(source));
    let Some(guesses) = sources(guess) else { return };
    let is_twin = |&phi: &Value<'ctx>| phi != guess && sources(phi) == Some(guesses);
    let builder = Builder::new(module);
    for twin in llvm::phis(body.header()).filter(is_twin).collect::<Vec<_>>() {
        builder.move_before(llvm::first_non_phi(body.header()));
        let same = builder.cast(Opcode::LLVMBitCast, guess, twin.ty());
        twin.as_instruction().expect("it is a phi").replace_with(same);
    }
}

/// Returns whether it changed the loop.
pub fn undo<'ctx>(module: &Module<'ctx>, body: &Loop<'ctx>, exchange: Access<'ctx>) -> bool {
    let (guess, desired) = (source(exchange.value()), source(exchange.desired()));
    let (Some(guesses), Some(values)) = (inputs(body, guess), inputs(body, desired)) else {
        return false;
    };
    let Some(formula @ (Formula::Choice(_) | Formula::Like(..))) =
        Formula::of(body, values, guesses.map(source), MAX_DEPTH)
    else {
        return false;
    };
    let builder = Builder::new(module);
    builder.move_before(llvm::first_non_phi(body.header()));
    let new = builder.cast(Opcode::LLVMBitCast, formula.build(&builder, guess), desired.ty());
    desired.as_instruction().expect("it is a phi").replace_with(new);
    erase_unused(values.into());
    true
}

impl<'ctx> Formula<'ctx> {
    /// Each pair has a value from before the loop, and one from after a failure.
    fn of(
        body: &Loop<'ctx>,
        values: [Value<'ctx>; 2],
        guesses: [Value<'ctx>; 2],
        depth: u32,
    ) -> Option<Self> {
        let (ty, [first, next]) = (values[0].ty(), values.map(source));
        let parts = |firsts: Vec<Value<'ctx>>, nexts: Vec<Value<'ctx>>| -> Option<Vec<Self>> {
            let pairs = firsts.into_iter().zip(nexts);
            pairs.map(|pair| Self::of(body, pair.into(), guesses, depth.checked_sub(1)?)).collect()
        };
        if [first, next] == guesses {
            return Some(Self::Guess(ty));
        }
        if first == next && !body.defines(first) {
            return Some(Self::Fixed(first, ty));
        }
        if let (Some(firsts), Some(nexts)) = (choice(first), choice(next)) {
            let is_whole = depth == MAX_DEPTH || first.ty() == ty;
            return parts(firsts, nexts).map(Self::Choice).filter(|_| is_whole);
        }
        let (one, other) = (first.as_instruction()?, next.as_instruction()?);
        let is_comparison = matches!(first.opcode()?, Opcode::LLVMICmp | Opcode::LLVMFCmp);
        let is_extremum = called_operation(one).is_some_and(|op| !op.is_float())
            && one.callee() == other.callee();
        if !(is_comparison || is_extremum) || !llvm::same_operation(one, other) || first.ty() != ty
        {
            return None;
        }
        let sides = |value: Value<'ctx>| value.operands().take(2).collect();
        Some(Self::Like(one, parts(sides(first), sides(next))?))
    }

    fn build(&self, builder: &Builder<'_, 'ctx>, guess: Value<'ctx>) -> Value<'ctx> {
        let build_all = |parts: &[Self]| -> Vec<_> {
            parts.iter().map(|part| part.build(builder, guess)).collect()
        };
        match self {
            Self::Guess(ty) => builder.cast(Opcode::LLVMBitCast, guess, *ty),
            Self::Fixed(value, ty) => builder.cast(Opcode::LLVMBitCast, *value, *ty),
            Self::Choice(parts) => {
                let parts = build_all(parts);
                builder.select(parts[0], parts[1], parts[2])
            }
            Self::Like(original, sides) => {
                let sides = build_all(sides);
                let copy = Value::from(builder.clone_instruction(*original));
                sides
                    .into_iter()
                    .enumerate()
                    .for_each(|(index, side)| copy.set_operand(index, side));
                copy
            }
        }
    }
}

/// What a phi of the header gets from before the loop, and from its one latch.
fn inputs<'ctx>(body: &Loop<'ctx>, phi: Value<'ctx>) -> Option<[Value<'ctx>; 2]> {
    let mut inputs = llvm::phi_inputs(phi);
    inputs.sort_by_key(|&(_, from)| body.has_block(from));
    let [(first, outside), (next, _)] = inputs[..] else { return None };
    (is_carried(body, phi) && !body.has_block(outside)).then_some([first, next])
}

/// The operands of a `select`, or of the one that a phi after an `if` stands for.
fn choice(value: Value<'_>) -> Option<Vec<Value<'_>>> {
    if value.opcode()? == Opcode::LLVMSelect {
        return Some(value.operands().collect());
    }
    let (branch, [then, otherwise]) = diamond(value)?;
    Some(vec![llvm::tested_value(branch)?, then, otherwise])
}

/// The branch that picks between a phi's two inputs, by ways that do nothing else, and those inputs.
fn diamond(phi: Value<'_>) -> Option<(InstructionValue<'_>, [Value<'_>; 2])> {
    let join = phi.as_instruction()?.get_parent()?;
    let [(one, from_one), (other, from_other)] = llvm::phi_inputs(phi)[..] else { return None };
    let ((branch, way), (other_branch, other_way)) =
        (fork(from_one, join)?, fork(from_other, join)?);
    let inputs = if llvm::successors(branch)[0] == way { [one, other] } else { [other, one] };
    (branch == other_branch && way != other_way).then_some((branch, inputs))
}

/// The conditional branch that leads to an edge through casts alone, and where it goes for that.
fn fork<'ctx>(
    mut from: BasicBlock<'ctx>,
    mut to: BasicBlock<'ctx>,
) -> Option<(InstructionValue<'ctx>, BasicBlock<'ctx>)> {
    for _ in 0..MAX_DEPTH {
        let branch = from.get_terminator().filter(|&end| version::is_branch(end))?;
        if llvm::tested_value(branch).is_some() {
            return Some((branch, to));
        }
        let is_idle =
            |inst| inst == branch || Value::from(inst).opcode() == Some(Opcode::LLVMBitCast);
        let [earlier] = llvm::predecessors(from).collect::<Vec<_>>()[..] else { return None };
        llvm::block_instructions(from).all(is_idle).then_some(())?;
        (from, to) = (earlier, from);
    }
    None
}

/// Erases the computations that nothing uses, and settles the branches that served only those.
fn erase_unused(mut pending: Vec<Value<'_>>) {
    while let Some(value) = pending.pop() {
        let is_dead =
            |&instruction: &InstructionValue| value.is_unused() && llvm::is_pure(instruction);
        let Some(instruction) = value.as_instruction().filter(is_dead) else { continue };
        let is_only_phi = instruction.get_parent().is_some_and(|join| llvm::phis(join).eq([value]));
        if let Some((branch, _)) = diamond(value).filter(|_| is_only_phi) {
            pending.push(branch.operand(0));
            Value::from(branch).set_operand(0, branch.operand(0).ty().null());
        }
        pending.extend(value.operands());
        pending.retain(|&other| other != value);
        instruction.erase_from_basic_block();
    }
}
