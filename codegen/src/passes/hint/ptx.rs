//! Gives an access PTX's cache qualifiers. LLVM 22 has no way to ask for them, so the access becomes
//! assembly. What the backend would have chosen is chosen here: space, width, `.nc` and ordering.

use atomcc_rules::model::{HintSite, MemoryOp, Op, Scope, Space};
use atomcc_rules::rules::Target;
use inkwell::values::{FunctionValue, InstructionValue};

use crate::emit::arithmetic::reinterpret;
use crate::emit::ptx::{Ptx, PtxAccess, PtxOpcode, Qualifiers, Semantics};
use crate::ir::convert::op_of;
use crate::ir::hint_site::awaits_assembly;
use crate::ir::pointer::roots;
use crate::ir::reader::{Environment, Reader};
use crate::llvm::Opcode::*;
use crate::llvm::Ordering::*;
use crate::llvm::{
    self, Access, AccessKind, InstructionExt, MemOperand, PointerOrigin, Shape, Value,
    common_alignment,
};

/// The cache policies that a function has made.
#[derive(Default)]
pub struct Policies<'ctx>(Vec<(&'static str, Value<'ctx>)>);

impl<'ctx> Policies<'ctx> {
    /// The policy for an eviction priority, made once, on entry to the function.
    pub fn get(
        &mut self,
        ptx: Ptx<'_, 'ctx>,
        function: FunctionValue<'ctx>,
        priority: &'static str,
    ) -> Value<'ctx> {
        if let Some(&(_, policy)) = self.0.iter().find(|(known, _)| *known == priority) {
            return policy;
        }
        let start = llvm::instructions(function)
            .find(|&inst| Value::from(inst).opcode() != Some(LLVMAlloca));
        ptx.builder.move_before(start.expect("the entry block has a terminator"));
        let policy = ptx.create_policy(priority);
        self.0.push((priority, policy));
        policy
    }
}

/// Replaces one access by assembly with the qualifiers.
pub struct PtxRewriter<'a, 'ctx> {
    pub ptx: Ptx<'a, 'ctx>,
    pub site: HintSite,
    pub qualifiers: Qualifiers<'ctx>,
    pub reader: &'a Reader<'a, 'ctx>,
    pub environment: &'a Environment<'ctx>,
}

impl<'ctx> PtxRewriter<'_, 'ctx> {
    pub fn rewrite(&self, instruction: InstructionValue<'ctx>) {
        let access = Access::of(instruction).expect("the rules qualify no call");
        self.ptx.builder.move_before(instruction);
        // The verifier reports a scope that the target lacks.
        let meaning = |id| self.reader.scope(id, self.target()).unwrap_or(Scope::System);
        match access.scope().map(meaning) {
            Some(scope) if access.kind() == AccessKind::Update => self.update(access, scope),
            scope => self.load_or_store(access, scope),
        }
    }

    fn target(&self) -> &'static dyn Target {
        self.environment.processor.arch.target()
    }

    fn load_or_store(&self, access: Access<'ctx>, scope: Option<Scope>) {
        let (builder, site, loads) = (self.ptx.builder, &self.site, self.site.op == MemoryOp::Load);
        if access.ordering() == LLVMAtomicOrderingSequentiallyConsistent {
            self.ptx.total_order_fence(scope);
        }
        let lane_bytes = self.lane_bytes(access);
        let (lane, count) = (builder.integer_type(lane_bytes * 8), site.bytes / lane_bytes);
        // PTX has no 8-bit registers.
        let register = builder.integer_type(lane_bytes.max(2) * 8);
        let mut lanes = Vec::new();
        if !loads {
            let whole = reinterpret(builder, access.value(), lane.lanes(count));
            let widened = |i| builder.cast(LLVMZExt, builder.lane(whole, i, lane), register);
            lanes.extend((0..count).map(widened));
        }

        let semantics = match access.ordering() {
            LLVMAtomicOrderingNotAtomic if site.volatile => Semantics::Volatile,
            LLVMAtomicOrderingNotAtomic => Semantics::Weak,
            LLVMAtomicOrderingUnordered | LLVMAtomicOrderingMonotonic => Semantics::Relaxed,
            _ if loads => Semantics::Acquire,
            _ => Semantics::Release,
        };
        let opcode = match (loads, site.space, semantics) {
            (true, Space::Global, Semantics::Weak) if self.is_invariant(access) => {
                PtxOpcode::InvariantLoad
            }
            (true, ..) => PtxOpcode::Load,
            (false, ..) => PtxOpcode::Store,
        };
        let (base, space, qualifiers) =
            (self.narrowed(access.pointer()), site.space, &self.qualifiers);
        let mut done = 0;
        while done < count {
            let offset = done * lane_bytes;
            let group = self.group(lane_bytes, offset, count - done);
            let address = builder.offset(base, builder.integer_type(64).constant(offset as i64));
            let part =
                PtxAccess { opcode, semantics, scope, space, qualifiers, ty: lane, lanes: group };
            let (results, stored) = match loads {
                true => (vec![register; group as usize], &[][..]),
                false => (Vec::new(), &lanes[done as usize..][..group as usize]),
            };
            let loaded = self.ptx.access(&part, &results, address, stored);
            lanes.extend(loaded.into_iter().map(|part| builder.cast(LLVMTrunc, part, lane)));
            done += group;
        }
        if loads {
            let value = reinterpret(builder, builder.join_lanes(&lanes), access.ty());
            access.instruction().replace_with(value);
        } else {
            access.instruction().erase_from_basic_block();
        }
    }

    /// The size of one register's worth of the value.
    fn lane_bytes(&self, access: Access) -> u64 {
        let HintSite { bytes, alignment, atomic, .. } = self.site;
        let natural = match access.ty().shape() {
            Shape::Vector(lane) if !atomic && lane.bits(self.ptx.builder.module()) < 64 => 4,
            _ => 8,
        };
        u64::from(common_alignment(alignment, bytes)).min(natural)
    }

    /// How many of the lanes that are left one instruction can take.
    fn group(&self, lane_bytes: u64, offset: u64, left: u64) -> u64 {
        let widest = self.target().widest_access(self.site.space, self.ptx.features);
        let bytes = u64::from(common_alignment(self.site.alignment, offset)).min(widest);
        let most = if lane_bytes < 4 { 4 } else { 8 };
        1 << (bytes / lane_bytes).min(left).min(most).ilog2()
    }

    /// Whether nothing writes what the load reads for as long as the kernel runs.
    fn is_invariant(&self, load: Access<'ctx>) -> bool {
        let function = self.environment.function;
        let is_unchanging = |&root: &Value<'ctx>| {
            matches!(root.origin(), PointerOrigin::Global { constant: true })
                || llvm::is_unchanging_parameter(function, root)
        };
        let roots = roots(load.pointer(), |_| false);
        load.instruction()
            .attachment(self.ptx.builder.context().get_kind_id("invariant.load"))
            .is_some()
            || !self.site.unoptimized
                && llvm::is_kernel(function)
                && !roots.is_empty()
                && roots.iter().all(is_unchanging)
    }

    /// The pointer in the global space, if that is where it is known to point.
    fn narrowed(&self, pointer: Value<'ctx>) -> Value<'ctx> {
        let space =
            self.target().address_space(Space::Global).filter(|_| self.site.space == Space::Global);
        space.map_or(pointer, |space| {
            self.ptx.builder.cast(LLVMAddrSpaceCast, pointer, self.ptx.builder.pointer_type(space))
        })
    }

    /// An `atomicrmw` that lowering left to the backend gets the `atom` that the backend would give
    /// it, which is relaxed and device-wide. One that awaits assembly keeps its ordering and scope.
    fn update(&self, update: Access<'ctx>, scope: Scope) {
        let builder = self.ptx.builder;
        let (op, operand) = match (op_of(update), update.value()) {
            (Op::Sub, by) => (Op::Add, builder.binary(LLVMSub, by.ty().constant(0), by)),
            same => same,
        };
        let (ordering, scope) = match awaits_assembly(update.instruction()) {
            true => (update.ordering(), scope),
            false => (LLVMAtomicOrderingMonotonic, Scope::Device),
        };
        let at = MemOperand {
            pointer: self.narrowed(update.pointer()),
            ordering,
            ..update.mem_operand()
        };
        update.instruction().replace_with(self.ptx.atom(op, at, scope, operand, &self.qualifiers));
    }
}
