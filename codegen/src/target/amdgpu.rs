//! AMDGPU's address spaces, scopes and tags.

use super::Target;
use crate::metadata::Tag;
use crate::processor::Features;
use crate::site::{Scope, Space};
use crate::space::{MemorySpaces, Request, check_gpu_access};

pub struct Amdgpu;

const KERNEL_CONVENTION: u32 = llvm_sys::LLVMCallConv::LLVMAMDGPUKERNELCallConv as u32;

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
        access: &Request,
        features: &Features,
    ) -> Result<(), &'static str> {
        match space {
            Space::Region if access.is_atomic() => {
                Err("atomics on region memory are not supported")
            }
            Space::Generic if access.is_atomic() && features.has("southern-islands") => {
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
        Some(match name.strip_suffix("-one-as").filter(|it| !it.is_empty()).unwrap_or(name) {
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

    fn spelling(&self, tag: Tag) -> Tag {
        match tag {
            Tag::NoRemoteMemory => Tag::AmdgpuNoRemoteMemory,
            Tag::NoFineGrainedMemory => Tag::AmdgpuNoFineGrainedMemory,
            Tag::IgnoreDenormalMode => Tag::AmdgpuIgnoreDenormalMode,
            _ => tag,
        }
    }

    fn default_cpu(&self) -> &'static str {
        "generic-hsa"
    }

    fn merges_lanes(&self) -> bool {
        true
    }

    fn may_differ_by_lane(&self, function: &str) -> bool {
        let by_lane = ["llvm.amdgcn.workitem.", "llvm.amdgcn.mbcnt."];
        !function.starts_with("llvm.") || by_lane.iter().any(|it| function.starts_with(it))
    }

    fn is_kernel(&self, calling_convention: u32) -> bool {
        calling_convention == KERNEL_CONVENTION
    }
}
