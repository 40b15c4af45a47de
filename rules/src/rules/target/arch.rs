//! The architectures.

use super::facts::Target;
use super::{amdgpu, cpu, nvptx};
use crate::rules::generated;
use crate::rules::rule::RuleSet;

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
    /// The architecture of LLVM's backend of this name.
    pub fn named(backend: &str) -> Option<Self> {
        Some(match backend {
            "x86-64" => Self::X86,
            "aarch64" => Self::AArch64,
            "riscv" => Self::RiscV,
            "amdgpu" => Self::Amdgpu,
            "nvptx" => Self::Nvptx,
            _ => return None,
        })
    }

    pub fn target(self) -> &'static dyn Target {
        match self {
            Self::X86 => &cpu::X86,
            Self::AArch64 => &cpu::AArch64,
            Self::RiscV => &cpu::RiscV,
            Self::Amdgpu => &amdgpu::Amdgpu,
            Self::Nvptx => &nvptx::Nvptx,
        }
    }

    pub fn rules(self) -> &'static RuleSet {
        match self {
            Self::X86 => &generated::X86,
            Self::AArch64 => &generated::AARCH64,
            Self::RiscV => &generated::RISCV,
            Self::Amdgpu => &generated::AMDGPU,
            Self::Nvptx => &generated::NVPTX,
        }
    }
}
