//! NVPTX's address spaces and scopes, and the spelling of `atom`.

use super::{Carries, NativeUpdate, Target};
use crate::llvm::{Builder, Opcode, Ordering, Shape, Value};
use crate::processor::Features;
use crate::site::{Op, Scope, Space};
use crate::space::{MemorySpaces, Request, check_gpu_access};

pub struct Nvptx;

const KERNEL_CONVENTION: u32 = llvm_sys::LLVMCallConv::LLVMPTXKernelCallConv as u32;

impl MemorySpaces for Nvptx {
    fn space(&self, address_space: u32) -> Space {
        match address_space {
            0 => Space::Generic,
            1 => Space::Global,
            3 => Space::Shared,
            4 => Space::Constant,
            5 => Space::Private,
            7 => Space::ClusterShared,
            // Tensor memory and kernel parameters among them.
            _ => Space::Opaque,
        }
    }

    fn address_space(&self, space: Space) -> Option<u32> {
        match space {
            Space::Global => Some(1),
            Space::Shared => Some(3),
            Space::Private => Some(5),
            Space::ClusterShared => Some(7),
            _ => None,
        }
    }

    fn stack(&self) -> Space {
        Space::Private
    }

    fn check_access(
        &self,
        space: Space,
        access: &Request,
        features: &Features,
    ) -> Result<(), &'static str> {
        let has_clusters = features.level("sm_") >= 90;
        if space == Space::ClusterShared && !has_clusters {
            return Err("cluster shared memory needs sm_90");
        }
        let has_ptx83 = features.level("ptx") >= 83 || features.level("sm_") >= 100;
        check_gpu_access(space, access, if has_clusters && has_ptx83 { 128 } else { 64 })
    }

    fn can_cast(&self, from: Space, to: Space) -> bool {
        self.may_alias(from, to)
    }

    fn may_alias(&self, one: Space, other: Space) -> bool {
        use Space::*;
        one == other
            || matches!(
                (one, other),
                (Generic, _) | (_, Generic) | (Shared, ClusterShared) | (ClusterShared, Shared)
            )
    }
}

impl Target for Nvptx {
    fn scope(&self, name: &str) -> Option<Scope> {
        Some(match name {
            "" => Scope::System,
            "device" => Scope::Device,
            "cluster" => Scope::Cluster,
            "block" => Scope::Workgroup,
            "singlethread" => Scope::Single,
            _ => return None,
        })
    }

    fn substitute_scope(&self, scope: Scope, features: &Features) -> Option<&'static str> {
        match scope {
            Scope::Cluster if features.level("sm_") < 90 => Some("device"),
            Scope::Single => Some("block"),
            _ => None,
        }
    }

    fn can_lower_at_link(&self) -> bool {
        false
    }

    fn scope_that_clang_drops(&self, scope: Scope) -> Option<&'static str> {
        Some(match scope {
            Scope::System => "",
            Scope::Device => "device",
            Scope::Cluster => "cluster",
            Scope::Workgroup | Scope::Wavefront => "block",
            Scope::Single => "singlethread",
        })
    }

    fn ignores_denormals_by_default(&self) -> bool {
        true
    }

    fn is_kernel(&self, calling_convention: u32) -> bool {
        calling_convention == KERNEL_CONVENTION
    }

    fn default_cpu(&self) -> &'static str {
        "sm_30"
    }

    fn has_one_processor_per_module(&self) -> bool {
        true
    }

    fn carries(&self, features: &Features) -> Carries {
        if features.level("sm_") >= 70 { Carries::AcquireAndRelease } else { Carries::Nothing }
    }

    fn assemble<'ctx>(
        &self,
        builder: &Builder<'_, 'ctx>,
        update: &NativeUpdate<'ctx>,
        features: &Features,
    ) -> Option<Value<'ctx>> {
        let (ty, pointer) = (update.operand.ty(), update.at.pointer);
        let bits = ty.bits(builder.module());
        let ordering = match update.at.ordering {
            _ if self.carries(features) == Carries::Nothing => "",
            Ordering::LLVMAtomicOrderingAcquire => ".acquire",
            Ordering::LLVMAtomicOrderingRelease => ".release",
            Ordering::LLVMAtomicOrderingAcquireRelease => ".acq_rel",
            _ => ".relaxed",
        };
        let scope = match update.scope {
            _ if features.level("sm_") < 60 => "",
            Scope::System => ".sys",
            Scope::Device => ".gpu",
            Scope::Cluster => ".cluster",
            Scope::Workgroup | Scope::Wavefront | Scope::Single => ".cta",
        };
        let space = match self.space(pointer.ty().address_space()?) {
            Space::Global => ".global",
            Space::Shared => ".shared",
            Space::ClusterShared => ".shared::cluster",
            _ => "",
        };
        let operation = match (update.op, ty.shape()) {
            (Op::Xchg, _) => "exch.b",
            (Op::Add, _) => "add.u",
            (Op::And, _) => "and.b",
            (Op::Or, _) => "or.b",
            (Op::Xor, _) => "xor.b",
            (Op::Max, _) => "max.s",
            (Op::Min, _) => "min.s",
            (Op::UMax, _) => "max.u",
            (Op::UMin, _) => "min.u",
            (Op::UIncWrap, _) => "inc.u",
            (Op::UDecWrap, _) => "dec.u",
            (Op::FAdd, Shape::Half) => "add.noftz.f",
            (Op::FAdd, Shape::BFloat) => "add.noftz.bf",
            (Op::FAdd, _) => "add.f",
            _ => return None,
        };
        let text = format!("atom{ordering}{scope}{space}.{operation}{bits} $0, [$1], $2;");
        let (value, address) = (register(bits)?, register(pointer.ty().bits(builder.module()))?);
        let constraints = format!("={value},{address},{value},~{{memory}}");

        // A float goes as its bits: PTX's registers are untyped.
        let operand = match ty.shape() {
            Shape::Pointer => update.operand,
            _ => builder.cast(Opcode::LLVMBitCast, update.operand, builder.integer_type(bits)),
        };
        let old = builder.assembly(&text, &constraints, pointer, operand);
        Some(builder.cast(Opcode::LLVMBitCast, old, ty))
    }
}

/// The constraint for a register of this size.
pub fn register(bits: u64) -> Option<char> {
    match bits {
        16 => Some('h'),
        32 => Some('r'),
        64 => Some('l'),
        128 => Some('q'),
        _ => None,
    }
}
