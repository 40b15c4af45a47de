//! NVPTX's address spaces, scopes and abilities.

use super::facts::{Carries, Pause, PauseInstruction, Target};
use super::memory::{MemorySpaces, check_gpu_access};
use crate::model::{
    AccessOp, AccessRequest, AccessSite, AtomicSite, Op, Order, Promise, Scope, Space, Ty,
};
use crate::rules::features::Features;
use crate::rules::rule::Strategy;

pub struct Nvptx;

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
        access: &AccessRequest,
        features: &Features,
    ) -> Result<(), &'static str> {
        let has_clusters = features.level("sm_") >= 90;
        if space == Space::ClusterShared && !has_clusters {
            return Err("cluster shared memory needs sm_90");
        }
        let has_ptx = |least| features.level("ptx") >= least || features.level("sm_") >= 100;
        check_gpu_access(space, access, if has_clusters && has_ptx(83) { 128 } else { 64 })?;
        match access.bits > 64 && access.system_scope && space != Space::Private && !has_ptx(84) {
            true => Err("a 128-bit atomic at system scope needs PTX 8.4"),
            false => Ok(()),
        }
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

    fn backend_ordering(
        &self,
        site: &AccessSite,
        strategy: Strategy,
        features: &Features,
    ) -> (Order, Scope) {
        match strategy {
            Strategy::Native | Strategy::AssemblerCas if site.ty.bits() <= 64 => {
                (Order::Relaxed, Scope::Device)
            }
            Strategy::Cas | Strategy::MaskedCas if features.level("sm_") < 70 => {
                (old_exchange_order(site.order), site.scope)
            }
            _ => (site.order, site.scope),
        }
    }

    fn has_system_updates(&self, features: &Features) -> bool {
        features.level("sm_") >= 60
    }

    fn on_machine(&self, site: AccessSite, features: &Features) -> AccessSite {
        let (sm, is_fence) = (features.level("sm_"), site.op == AccessOp::Fence);
        let is_atom = matches!(site.op, AccessOp::CompareExchange | AccessOp::Update);
        let has_one_way_fences = sm >= 100 || (sm >= 90 && features.level("ptx") >= 87);
        let order = match site.order {
            _ if is_fence && sm < 70 => Order::SeqCst,
            order if site.op == AccessOp::CompareExchange && sm < 70 => old_exchange_order(order),
            Order::Acquire | Order::Release if is_fence && !has_one_way_fences => Order::AcqRel,
            order => order,
        };
        let scope = match site.scope {
            // An instruction on shared memory has no scope; only its fences have.
            _ if site.space == Space::Shared && order == Order::Relaxed => Scope::Workgroup,
            _ if sm < 60 && order == Order::Relaxed && is_atom => Scope::Device,
            Scope::Cluster if sm < 90 => Scope::Device,
            scope => scope.min(Scope::Workgroup),
        };
        AccessSite { order, scope, ..site }
    }

    /// ptxas treats a packed or vector add as it does that of an f32.
    fn assembled_like(&self, ty: Ty) -> Option<Ty> {
        Some(if ty >= Ty::V2F16 { Ty::F32 } else { ty })
    }

    fn can_lower_at_link(&self) -> bool {
        false
    }

    fn loses_scopes(&self) -> bool {
        true
    }

    fn scope_name(&self, scope: Scope) -> &'static str {
        match scope {
            Scope::System => "",
            Scope::Device => "device",
            Scope::Cluster => "cluster",
            Scope::Workgroup | Scope::Wavefront => "block",
            Scope::Single => "singlethread",
        }
    }

    fn assumes(&self, promise: Promise) -> bool {
        promise == Promise::IgnoreDenormalMode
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

    fn may_differ_by_lane(&self, function: &str) -> bool {
        let register = function.strip_prefix("llvm.nvvm.read.ptx.sreg.").unwrap_or_default();
        !["ctaid.", "nctaid.", "ntid."].iter().any(|of_block| register.starts_with(of_block))
    }

    fn pause(&self) -> Pause {
        PauseInstruction::Intrinsic("llvm.nvvm.nanosleep", &[32]).on_gpu()
    }

    fn reuse_keys(&self) -> &'static [(&'static str, &'static str, &'static str)] {
        &[("nvvm.l1_eviction", "first", "last"), ("nvvm.l2_eviction", "first", "last")]
    }

    fn widest_access(&self, space: Space, features: &Features) -> u64 {
        let has_256_bits = features.level("sm_") >= 100 && features.level("ptx") >= 88;
        if space == Space::Global && has_256_bits { 32 } else { 16 }
    }

    fn hints_need_assembly(&self) -> bool {
        true
    }

    /// CUDA's `fmin` and `fmax`. Their bodies make sense only to the backend.
    fn library_operation(&self, function: &str) -> Option<Op> {
        match function {
            "__nv_fminf" | "__nv_fmin" => Some(Op::FMin),
            "__nv_fmaxf" | "__nv_fmax" => Some(Op::FMax),
            _ => None,
        }
    }

    fn is_library_isnan(&self, function: &str) -> bool {
        matches!(function, "__nv_isnanf" | "__nv_isnand")
    }

    fn space_tested_by(&self, function: &str) -> Option<Space> {
        match function.strip_prefix("llvm.nvvm.isspacep.")? {
            "global" => Some(Space::Global),
            "shared" => Some(Space::Shared),
            "local" => Some(Space::Private),
            _ => None,
        }
    }

    fn can_match_lanes(&self, features: &Features) -> bool {
        features.level("sm_") >= 70 && features.level("ptx") >= 62
    }

    /// A 64-bit operand it can only multiply by the number of lanes.
    fn assembler_merges(&self, site: &AtomicSite, has_same_operand: bool) -> bool {
        let is_sum = matches!(site.op, Op::Add | Op::Sub);
        site.ty == Ty::I32 || site.ty == Ty::I64 && is_sum && has_same_operand && !site.backoff
    }

    fn thread_axis(&self, function: &str) -> Option<char> {
        match function.strip_prefix("llvm.nvvm.read.ptx.sreg.")? {
            "laneid" => Some('x'),
            register => register.strip_prefix("tid.")?.chars().next(),
        }
    }

    /// Shared memory does, where it has the operation: on 32-bit integers.
    fn settles_conflicts(&self, space: Space, ty: Ty) -> bool {
        (space, ty) == (Space::Shared, Ty::I32)
    }
}

/// Before sm_70, LLVM puts a fence before a `seq_cst` compare-exchange, and no other anywhere.
fn old_exchange_order(written: Order) -> Order {
    if written == Order::SeqCst { Order::Release } else { Order::Relaxed }
}
