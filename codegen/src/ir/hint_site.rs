//! From a hinted access to its [`HintSite`].

use atomcc_rules::model::{HintSite, MemoryOp, Space};
use atomcc_rules::rules::{Strategy, predict};
use inkwell::module::Module;
use inkwell::values::InstructionValue;

use super::convert::memory_op;
use super::hint_node;
use super::pointer::{real_space, roots};
use super::reader::{Environment, Reader};
use crate::llvm::{
    self, Access, AccessKind, InstructionExt, MaskedAccess, PointerOrigin, Shape, Type, Value,
};

/// Whether an address is one that the instruction only reads through.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Side {
    Read,
    Write,
}

/// The side and operand index of each address of an access or a memory intrinsic. The optimiser
/// turns these into one another, so a hint follows its side and not its index.
pub fn sides(instruction: InstructionValue) -> Vec<(Side, u32)> {
    let callee = instruction.callee().unwrap_or_default();
    let sides: &[Side] = match Access::of(instruction) {
        Some(access) if access.kind() == AccessKind::Load => &[Side::Read],
        Some(_) => &[Side::Write],
        None if !llvm::is_call(instruction) => &[],
        None => match callee.split('.').collect::<Vec<_>>()[..] {
            ["llvm", "memcpy" | "memmove", ..] => &[Side::Write, Side::Read],
            ["llvm", "masked" | "vp", "load" | "gather", ..] => &[Side::Read],
            ["llvm", "masked" | "vp", "store" | "scatter", ..] => &[Side::Write],
            ["llvm", "memset", ..] => &[Side::Write],
            _ => &[],
        },
    };
    let mut addresses = llvm::address_operands(instruction);
    // A vector store's first argument is its data, which may be pointers.
    if callee.contains(".store.") || callee.contains(".scatter.") {
        addresses.retain(|&index| index != 0);
    }
    sides.iter().copied().zip(addresses).collect()
}

/// Marks an `atomicrmw` that is to become PTX assembly. The hint pass prints it, with its hints.
const AWAITS_ASSEMBLY: &str = "atomcc.awaits.assembly";

pub fn defer_assembly(update: InstructionValue) {
    // The hint pass, which prints it, runs wherever this kind is known.
    update.context().get_kind_id(hint_node::KIND);
    update.attach_node(AWAITS_ASSEMBLY, &[]);
}

pub fn awaits_assembly(instruction: InstructionValue) -> bool {
    Access::update(instruction).is_some()
        && instruction.attachment(instruction.context().get_kind_id(AWAITS_ASSEMBLY)).is_some()
}

/// The site of one address of an instruction. A memory intrinsic reads as a call.
pub fn read<'ctx>(
    instruction: InstructionValue<'ctx>,
    address: u32,
    reader: &Reader<'_, 'ctx>,
    environment: &Environment<'ctx>,
) -> HintSite {
    let call = HintSite {
        op: MemoryOp::Call,
        space: space(instruction.operand(address), environment),
        flat: instruction.operand(address).ty().address_space() == Some(0),
        volatile: false,
        atomic: false,
        bytes: 0,
        alignment: 1,
        scalar_integer: false,
        scalar_float: false,
        zero_vector: false,
        predicated: false,
        masked: false,
        scalable_lane_bytes: 0,
        big_endian: llvm::is_big_endian(reader.module),
        native: false,
        dependent: true,
        fenceable: false,
        uniform: false,
        unoptimized: reader.machine.unoptimized || environment.has("optnone"),
        memory_sanitized: environment.has("sanitize_memory"),
    };
    let size = |ty: Type| Some(ty.bits(reader.module)).filter(|n| n % 8 == 0).unwrap_or(0) / 8;
    let Some(access) = Access::of(instruction) else {
        if let Some(masked) =
            MaskedAccess::of(instruction).filter(|masked| masked.ty().scalable_lanes().is_some())
        {
            return HintSite {
                op: if masked.is_load { MemoryOp::Load } else { MemoryOp::Store },
                alignment: llvm::argument_alignment(instruction, address),
                masked: true,
                scalable_lane_bytes: scalable_lane_bytes(masked.ty(), reader.module),
                ..call
            };
        }
        let callee = instruction.callee().unwrap_or_default();
        return match callee.strip_prefix("llvm.vp.").and_then(|rest| rest.split_once('.')) {
            _ if !sides(instruction).iter().any(|side| side.1 == address) => call,
            Some(("load", _)) => HintSite { op: MemoryOp::Load, predicated: true, ..call },
            Some(("store", _)) => HintSite { op: MemoryOp::Store, predicated: true, ..call },
            _ => call,
        };
    };
    let (ty, bytes) = (access.ty(), size(access.ty()));
    let is_native = || {
        let site = reader.site(access, environment, |tag| !tag.is_ours()).ok();
        let decision = site.and_then(|site| predict(&site, &environment.processor).ok());
        // The backend orders a 128-bit exchange in its own way.
        bytes <= 8 && decision.is_some_and(|decision| decision.rule.strategy == Strategy::Native)
    };
    HintSite {
        op: memory_op(access),
        volatile: access.is_volatile(),
        atomic: access.scope().is_some(),
        bytes,
        alignment: access.alignment(),
        scalable_lane_bytes: scalable_lane_bytes(ty, reader.module),
        scalar_integer: matches!(ty.shape(), Shape::Integer | Shape::Pointer),
        scalar_float: !matches!(ty.shape(), Shape::Integer | Shape::Pointer | Shape::Vector(_)),
        zero_vector: access.kind() == AccessKind::Store
            && matches!(ty.shape(), Shape::Vector(_))
            && access.value().is_zero(),
        native: access.kind() == AccessKind::Update
            && (awaits_assembly(instruction) || is_native()),
        ..call
    }
}

/// The bytes of a scalable vector for each step of `vscale`, if it fills one SVE register.
pub const GRANULE: u64 = 16;

fn scalable_lane_bytes(ty: Type, module: &Module) -> u64 {
    let Some((lane, count)) = ty.scalable_lanes() else { return 0 };
    let bits = lane.bits(module);
    let is_whole =
        matches!(bits, 8 | 16 | 32 | 64) && (bits / 8 * u64::from(count)).is_multiple_of(GRANULE);
    if is_whole && count.is_power_of_two() { bits / 8 } else { 0 }
}

/// The index of the address that an instruction reads, if the backend may read it once for all
/// lanes. It does so only in memory that nothing has written: a kernel's, or invariant memory.
pub fn uniform_read<'ctx>(
    instruction: InstructionValue<'ctx>,
    environment: &Environment<'ctx>,
) -> Option<u32> {
    let is_invariant =
        || instruction.attachment(instruction.context().get_kind_id("invariant.load")).is_some();
    let may_be_scalar = environment.processor.arch.target().has_scalar_loads()
        && (llvm::is_kernel(environment.function) || is_invariant());
    let (_, index) = sides(instruction).into_iter().find(|(side, _)| *side == Side::Read)?;
    (may_be_scalar && environment.is_uniform(instruction.operand(index))).then_some(index)
}

/// The pointer's space. One that may come from either of two is in whichever is not global.
fn space<'ctx>(pointer: Value<'ctx>, environment: &Environment<'ctx>) -> Space {
    let (function, target) = (environment.function, environment.processor.arch.target());
    let of_root = |root: Value| match root.origin() {
        PointerOrigin::Argument { by_value: true, .. } => target.stack(),
        _ => real_space(root, function, target),
    };
    match real_space(pointer, function, target) {
        Space::Generic => {
            let mut spaces = roots(pointer, |_| false).into_iter().map(of_root);
            spaces
                .find(|space| !matches!(space, Space::Generic | Space::Global))
                .unwrap_or(Space::Generic)
        }
        known => known,
    }
}
