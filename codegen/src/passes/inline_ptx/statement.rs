//! From one piece of inline PTX to the instruction that it means, and back.

use std::iter;

use atomcc_rules::model::{Operation, Order, Space, Ty};
use atomcc_rules::rules::Arch;
use atomcc_rules::rules::assembly::{self, AtomInput, LoneAtom};
use inkwell::values::InstructionValue;

use crate::ir::clobber;
use crate::ir::metadata::Tag;
use crate::llvm::Ordering::{self, *};
use crate::llvm::{
    self, Access, AccessKind, Builder, Call, DetachedCall, InstructionExt, MemOperand, Opcode,
    Shape, Type, Value,
};

/// Inline PTX that has been taken out of its function.
pub struct Converted<'ctx> {
    /// With the ordering that it has together with `fence`.
    pub atom: LoneAtom,
    call: DetachedCall<'ctx>,
    /// The `fence.sc` that made an acquire sequentially consistent.
    fence: Option<DetachedCall<'ctx>>,
    /// For each operand of the atomic instruction, the call's argument that it came from, if any.
    arguments: Vec<Option<usize>>,
    clobbers_memory: bool,
}

pub fn atom_in(instruction: InstructionValue) -> Option<LoneAtom> {
    let is_plain_call = Value::from(instruction).opcode() == Some(Opcode::LLVMCall);
    LoneAtom::read(&Call::of(instruction).filter(|_| is_plain_call)?.assembly()?)
}

impl<'ctx> Converted<'ctx> {
    /// Replaces the assembly, unless its operands do not fit its text. Gives the new instruction.
    pub fn of(
        builder: &Builder<'_, 'ctx>,
        assembly: InstructionValue<'ctx>,
        may_take_fence: bool,
    ) -> Option<(InstructionValue<'ctx>, Self)> {
        let (mut atom, call) = (atom_in(assembly)?, Call::of(assembly)?);
        let arguments = arguments(builder, assembly, &atom)?;
        let fence = fence_before(assembly, &atom).filter(|_| may_take_fence);
        atom.ordering = fence.map_or(atom.ordering, |_| Order::SeqCst);
        let this = Self {
            call: DetachedCall::copy_of(call),
            fence: fence.and_then(Call::of).map(DetachedCall::copy_of),
            clobbers_memory: call.constraints()?.contains("~{memory}"),
            arguments,
            atom,
        };
        fence.into_iter().for_each(InstructionValue::erase_from_basic_block);

        builder.move_before(assembly);
        let (atomic, old) = this.build(builder, &call.arguments());
        llvm::copy_all_metadata(assembly, atomic);
        match this.atom.has_result {
            true => assembly.replace_with(cast(builder, old, Value::from(assembly).ty())),
            false => assembly.erase_from_basic_block(),
        }
        Some((atomic, this))
    }

    /// Gives an instruction that stays what else its PTX said.
    pub fn keep(&self, builder: &Builder<'_, 'ctx>, atomic: InstructionValue<'ctx>) {
        atomic.attach(atomic.context().get_kind_id("srcloc"), None);
        if Access::update(atomic).is_some() {
            // Left to itself, the backend would drop the ordering and the scope.
            Tag::Annotated.switch(atomic, true);
            Tag::GlobalFirst.switch(atomic, self.atom.tests_space);
            Tag::Elementwise.switch(atomic, matches!(self.atom.ty, Ty::V2F16 | Ty::V2BF16));
        }
        let next = atomic.get_next_instruction().expect("it ends no block");
        for place in [atomic, next].into_iter().filter(|_| self.clobbers_memory) {
            builder.move_before(place);
            clobber::build(builder);
        }
    }

    /// Puts the PTX back in the place of an instruction that still means the same.
    pub fn restore(&self, builder: &Builder<'_, 'ctx>, atomic: InstructionValue<'ctx>) {
        builder.move_before(atomic);
        let pattern = self.call.pattern();
        let arguments =
            Value::from(atomic).operands().zip(&self.arguments).filter_map(|(value, &index)| {
                Some((index?, cast(builder, value, pattern.operand(index? as u32).ty())))
            });
        let arguments: Vec<_> = arguments.collect();
        let insert = |call: &DetachedCall<'ctx>, tags: &[Tag]| {
            let copy = builder.clone_instruction(call.pattern());
            llvm::copy_all_metadata(atomic, copy);
            let others = Tag::ALL.into_iter().filter(|tag| !tags.contains(tag));
            others.for_each(|tag| tag.set(copy, None));
            Value::from(copy)
        };
        self.fence.iter().for_each(|fence| _ = insert(fence, &[]));
        // The survey holds assembly to `lowering(native)`, and says why its loop stays.
        let call =
            insert(&self.call, &[Tag::Annotated, Tag::Lowering, Tag::Location, Tag::SourceLoop]);
        arguments.into_iter().for_each(|(index, value)| call.set_operand(index, value));

        let reads = match Access::update(atomic) {
            Some(_) => vec![atomic],
            None => Value::from(atomic).users().filter_map(Value::as_instruction).collect(),
        };
        for read in reads.iter().filter(|&&read| !Value::from(read).is_unused()) {
            read.replace_uses_with(cast(builder, call, Value::from(*read).ty()));
        }
        let fields = reads.into_iter().filter(|&read| read != atomic);
        fields.chain([atomic]).for_each(InstructionValue::erase_from_basic_block);
    }

    /// Builds the instruction, and gives it with the value that it finds.
    fn build(
        &self,
        builder: &Builder<'_, 'ctx>,
        arguments: &[Value<'ctx>],
    ) -> (InstructionValue<'ctx>, Value<'ctx>) {
        let (atom, target) = (&self.atom, Arch::Nvptx.target());
        let ty = type_of(builder, atom.ty);
        let operand = |position: usize, ty| {
            cast(builder, arguments[self.arguments[position].expect("it is no literal")], ty)
        };
        let input = |index: usize| match atom.inputs[index] {
            AtomInput::Operand(_) => operand(index + 1, ty),
            AtomInput::Integer(number) => ty.constant(number),
        };
        let (ordering, on_failure) = orderings(atom.ordering);
        let at = MemOperand {
            pointer: operand(
                0,
                builder.pointer_type(target.address_space(atom.space).unwrap_or(0)),
            ),
            alignment: (atom.ty.bits() / 8) as u32,
            ordering,
            scope: llvm::sync_scope_id(builder.context(), target.scope_name(atom.scope)),
            volatile: false,
        };
        if let Operation::Update(op) = atom.operation {
            let update = builder.update(at, op.name(), input(0));
            return (update, update.into());
        }
        let exchange = builder.compare_exchange(at, input(0), input(1));
        Access::of(exchange).inspect(|exchange| exchange.set_ordering_on_failure(on_failure));
        (exchange, builder.field(exchange.into(), 0))
    }
}

/// The call's arguments for the address and the inputs, if those are all that it has, and fit.
fn arguments(
    builder: &Builder,
    assembly: InstructionValue,
    atom: &LoneAtom,
) -> Option<Vec<Option<usize>>> {
    let (call, module) = (Call::of(assembly)?, builder.module());
    let values = call.arguments();
    let is_number = |ty: Type| ty.address_space().is_none() && ty.bits(module) == atom.ty.bits();
    let is_address = |ty: Type| match (ty.shape(), atom.space) {
        (Shape::Integer, Space::Shared) => [32, 64].contains(&ty.bits(module)),
        (Shape::Integer, _) => ty.bits(module) == builder.pointer_type(0).bits(module),
        (Shape::Pointer, space) => {
            let declared = Arch::Nvptx.target().space(ty.address_space().unwrap_or_default());
            // A global address is its own generic one.
            declared == space || (declared, space) == (Space::Generic, Space::Global)
        }
        _ => false,
    };
    let argument = |number, fits: &dyn Fn(Type) -> bool| {
        let index = call.assembly_argument(number)?;
        fits(values.get(index)?.ty()).then_some(Some(index))
    };
    let inputs = atom.inputs.iter().map(|&input| match input {
        AtomInput::Operand(number) => argument(number, &is_number),
        AtomInput::Integer(_) => Some(None),
    });
    let found: Vec<_> =
        iter::once(argument(atom.address, &is_address)).chain(inputs).collect::<Option<_>>()?;
    // An operand in memory is passed as a pointer, too.
    let constraints = call.constraints().filter(|constraints| !constraints.contains('*'))?;
    let results = constraints.split(',').filter(|constraint| constraint.starts_with('=')).count();
    let fits = (0..values.len()).all(|index| found.contains(&Some(index)))
        && results == usize::from(atom.has_result)
        && (!atom.has_result || is_number(Value::from(assembly).ty()));
    fits.then_some(found)
}

/// The `fence.sc` of the same scope that comes before an acquire, with only its operands in between.
fn fence_before<'ctx>(
    assembly: InstructionValue<'ctx>,
    atom: &LoneAtom,
) -> Option<InstructionValue<'ctx>> {
    let is_setup = |&inst: &InstructionValue| match Access::of(inst) {
        Some(access) => access.kind() == AccessKind::Load && access.is_simple(),
        None => llvm::is_pure(inst) || llvm::calls_any(inst, &["llvm.lifetime.", "atomcc."]),
    };
    let mut earlier = iter::successors(Some(assembly), |at| at.get_previous_instruction()).skip(1);
    let fence = earlier.find(|inst| !is_setup(inst))?;
    let scope = assembly::ptx_total_order_fence(&Call::of(fence)?.assembly()?)?;
    (atom.ordering == Order::Acquire && atom.scope == scope).then_some(fence)
}

/// The same bits or address as another type. A cast that was made here is undone.
fn cast<'ctx>(builder: &Builder<'_, 'ctx>, value: Value<'ctx>, to: Type<'ctx>) -> Value<'ctx> {
    use Opcode::*;
    let is_cast = matches!(
        value.opcode(),
        Some(LLVMBitCast | LLVMAddrSpaceCast | LLVMIntToPtr | LLVMPtrToInt)
    );
    let original = value.operands().next().filter(|from| is_cast && from.ty() == to);
    let opcode = match (value.ty().address_space(), to.address_space()) {
        (None, None) => LLVMBitCast,
        (None, Some(_)) => LLVMIntToPtr,
        (Some(_), None) => LLVMPtrToInt,
        (Some(_), Some(_)) => LLVMAddrSpaceCast,
    };
    let is_whole = |from: &Value| {
        opcode == LLVMPtrToInt
            || from.ty().bits(builder.module()) == value.ty().bits(builder.module())
    };
    original.filter(is_whole).unwrap_or_else(|| builder.cast(opcode, value, to))
}

fn type_of<'ctx>(builder: &Builder<'_, 'ctx>, ty: Ty) -> Type<'ctx> {
    match ty {
        Ty::F16 => builder.float_type(Shape::Half),
        Ty::BF16 => builder.float_type(Shape::BFloat),
        Ty::F32 => builder.float_type(Shape::Float),
        Ty::F64 => builder.float_type(Shape::WideFloat),
        Ty::V2F16 => type_of(builder, Ty::F16).vector(2),
        Ty::V2BF16 => type_of(builder, Ty::BF16).vector(2),
        _ => builder.integer_type(ty.bits()),
    }
}

/// LLVM's ordering, and that of a compare-exchange that fails.
fn orderings(order: Order) -> (Ordering, Ordering) {
    let total = LLVMAtomicOrderingSequentiallyConsistent;
    match order {
        Order::Relaxed => (LLVMAtomicOrderingMonotonic, LLVMAtomicOrderingMonotonic),
        Order::Acquire => (LLVMAtomicOrderingAcquire, LLVMAtomicOrderingAcquire),
        Order::Release => (LLVMAtomicOrderingRelease, LLVMAtomicOrderingMonotonic),
        Order::AcqRel => (LLVMAtomicOrderingAcquireRelease, LLVMAtomicOrderingAcquire),
        Order::SeqCst => (total, total),
    }
}
