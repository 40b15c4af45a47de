//! What differs between architectures, beyond their rule files.

mod amdgpu;
pub(crate) mod nvptx;
mod pause;

pub use self::pause::{Pause, PauseInstruction};
use crate::llvm::{Builder, Ordered, Value};
use crate::metadata::Tag;
use crate::processor::Features;
use crate::site::{Op, Scope};
use crate::space::MemorySpaces;

/// An architecture that atomcc has rules for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Arch {
    X86,
    AArch64,
    RiscV,
    Amdgpu,
    Nvptx,
}

impl Arch {
    pub fn of(triple: &str) -> Option<Self> {
        Some(match triple.split('-').next()? {
            "x86_64" | "x86_64h" | "amd64" => Self::X86,
            "aarch64" | "aarch64_be" | "arm64" | "arm64e" => Self::AArch64,
            "riscv64" | "riscv32" => Self::RiscV,
            "amdgcn" => Self::Amdgpu,
            "nvptx64" | "nvptx" => Self::Nvptx,
            _ => return None,
        })
    }

    pub fn target(self) -> &'static dyn Target {
        match self {
            Self::X86 | Self::AArch64 | Self::RiscV => &Cpu,
            Self::Amdgpu => &amdgpu::Amdgpu,
            Self::Nvptx => &nvptx::Nvptx,
        }
    }
}

/// How much of an ordering an atomic instruction can carry itself. Fences do the rest.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Carries {
    Everything,
    AcquireAndRelease,
    Nothing,
}

/// An architecture's scopes, tags and spellings. The defaults describe a CPU.
pub trait Target: MemorySpaces {
    /// The meaning of a sync scope's name, if the target has it.
    fn scope(&self, name: &str) -> Option<Scope> {
        match name {
            "" => Some(Scope::System),
            "singlethread" => Some(Scope::Single),
            _ => None,
        }
    }

    /// The name of a wider sync scope to build with, if the backend or the processor lacks this.
    fn substitute_scope(&self, _scope: Scope, _features: &Features) -> Option<&'static str> {
        None
    }

    /// The name of the sync scope, if Clang leaves it out of the IR on this target.
    fn scope_that_clang_drops(&self, _scope: Scope) -> Option<&'static str> {
        None
    }

    /// Whether any linker for the target can load the plugin.
    fn can_lower_at_link(&self) -> bool {
        true
    }

    /// The backend's own tag for one of ours, if it has one.
    fn spelling(&self, tag: Tag) -> Tag {
        tag
    }

    fn ignores_denormals_by_default(&self) -> bool {
        false
    }

    /// Whether a calling convention is that of a kernel, whose pointers are to global memory.
    fn is_kernel(&self, _calling_convention: u32) -> bool {
        false
    }

    /// Whether the backend makes one atomic of those that a wavefront's lanes aim at one address.
    fn merges_lanes(&self) -> bool {
        false
    }

    /// Whether a function may give each lane its own result for the same arguments.
    fn may_differ_by_lane(&self, _function: &str) -> bool {
        true
    }

    /// The processor that the backend takes when nobody names one.
    fn default_cpu(&self) -> &'static str {
        ""
    }

    /// Whether the backend ignores a function's own processor and features.
    fn has_one_processor_per_module(&self) -> bool {
        false
    }

    fn carries(&self, _features: &Features) -> Carries {
        Carries::Everything
    }

    /// Builds the native instruction as assembly, on a target with `Assembly` rules.
    fn assemble<'ctx>(
        &self,
        _builder: &Builder<'_, 'ctx>,
        _update: &NativeUpdate<'ctx>,
        _features: &Features,
    ) -> Option<Value<'ctx>> {
        None
    }
}

/// An update that the hardware has an instruction for.
pub struct NativeUpdate<'ctx> {
    pub op: Op,
    pub at: Ordered<'ctx>,
    pub scope: Scope,
    pub operand: Value<'ctx>,
}

struct Cpu;

impl MemorySpaces for Cpu {}

impl Target for Cpu {}
