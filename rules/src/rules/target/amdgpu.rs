//! AMDGPU's address spaces, scopes and abilities.

use super::facts::{Pause, PauseInstruction, Target};
use super::memory::{MemorySpaces, check_gpu_access};
use crate::model::{AccessRequest, AccessSite, AtomicSite, Op, Promise, Scope, Space, Ty};
use crate::rules::features::Features;

pub struct Amdgpu;

impl MemorySpaces for Amdgpu {
    fn space(&self, address_space: u32) -> Space {
        match address_space {
            0 => Space::Generic,
            2 => Space::Region,
            3 => Space::Shared,
            4 | 6 => Space::Constant,
            5 => Space::Private,
            7 => Space::Buffer,
            // Buffer descriptors, plain and strided.
            8 | 9 => Space::Opaque,
            // The backend takes the numbers that it does not know as global memory too.
            _ => Space::Global,
        }
    }

    fn address_space(&self, space: Space) -> Option<u32> {
        match space {
            Space::Global => Some(1),
            Space::Shared => Some(3),
            Space::Private => Some(5),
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
        match space {
            Space::Region if access.atomic => Err("atomics on region memory are not supported"),
            Space::Generic if access.atomic && features.has("southern-islands") => {
                Err("gfx6 has no flat instructions")
            }
            Space::Private if features.has("globally-addressable-scratch") => {
                check_gpu_access(Space::Global, access, 64)
            }
            _ => check_gpu_access(space, access, 64),
        }
    }

    fn can_cast(&self, from: Space, to: Space) -> bool {
        use Space::*;
        match (from, to) {
            (Opaque, Buffer | Opaque) | (Buffer, Opaque) => true,
            (Region | Buffer | Opaque, _) | (_, Region | Buffer | Opaque) => false,
            _ => self.may_alias(from, to),
        }
    }

    fn may_alias(&self, one: Space, other: Space) -> bool {
        use Space::*;
        match (one, other) {
            _ if one == other => true,
            (Region, _) | (_, Region) => false,
            (Generic, _) | (_, Generic) => true,
            (Shared | Private, _) | (_, Shared | Private) => false,
            _ => true,
        }
    }
}

impl Target for Amdgpu {
    fn scope(&self, name: &str) -> Option<Scope> {
        // A "one-as" scope orders one address space only, among the same threads.
        Some(match name.strip_suffix("-one-as").filter(|rest| !rest.is_empty()).unwrap_or(name) {
            "" => Scope::System,
            "one-as" if name == "one-as" => Scope::System,
            "agent" => Scope::Device,
            "cluster" => Scope::Cluster,
            "workgroup" => Scope::Workgroup,
            "wavefront" => Scope::Wavefront,
            "singlethread" => Scope::Single,
            _ => return None,
        })
    }

    fn scope_name(&self, scope: Scope) -> &'static str {
        match scope {
            Scope::System => "",
            Scope::Device => "agent",
            Scope::Cluster => "cluster",
            Scope::Workgroup => "workgroup",
            Scope::Wavefront => "wavefront",
            Scope::Single => "singlethread",
        }
    }

    /// No other workgroup can see LDS, and before gfx1250 a cluster is the whole device.
    fn on_machine(&self, site: AccessSite, features: &Features) -> AccessSite {
        let scope = match (site.space, site.scope) {
            (Space::Shared, scope) => scope.max(Scope::Workgroup),
            (_, Scope::Cluster) if !features.has("gfx1250-insts") => Scope::Device,
            (_, scope) => scope,
        };
        AccessSite { scope, ..site }
    }

    fn has_promise_tags(&self) -> bool {
        true
    }

    fn assumes(&self, promise: Promise) -> bool {
        promise != Promise::IgnoreDenormalMode
    }

    /// 64 cycles.
    fn pause(&self) -> Pause {
        PauseInstruction::Intrinsic("llvm.amdgcn.s.sleep", &[1]).on_gpu()
    }

    fn reuse_keys(&self) -> &'static [(&'static str, &'static str, &'static str)] {
        &[("amdgpu.locality", "nontemporal", "temporal")]
    }

    fn default_cpu(&self) -> &'static str {
        "generic-hsa"
    }

    fn merges_lanes(&self) -> bool {
        true
    }

    fn backend_merges(&self, site: &AtomicSite) -> bool {
        matches!(site.space, Space::Global | Space::Shared)
            && matches!(site.ty, Ty::I32 | Ty::I64 | Ty::F32 | Ty::F64)
            && !matches!(site.op, Op::FMaximum | Op::FMinimum)
    }

    fn has_scalar_loads(&self) -> bool {
        true
    }

    fn is_same_in_all_lanes(&self, function: &str) -> bool {
        let name = function.strip_prefix("llvm.amdgcn.").and_then(|rest| rest.split('.').next());
        matches!(name, Some("readfirstlane" | "readlane" | "ballot" | "icmp" | "fcmp"))
    }

    fn may_differ_by_lane(&self, function: &str) -> bool {
        let by_lane = ["llvm.amdgcn.workitem.", "llvm.amdgcn.mbcnt."];
        !function.starts_with("llvm.") || by_lane.iter().any(|prefix| function.starts_with(prefix))
    }
}
