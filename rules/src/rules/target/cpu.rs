//! The three CPU architectures.

use super::facts::{Pause, PauseInstruction, Target};
use super::memory::MemorySpaces;

pub struct X86;
pub struct AArch64;
pub struct RiscV;

impl MemorySpaces for X86 {}
impl MemorySpaces for AArch64 {}
impl MemorySpaces for RiscV {}

impl Target for X86 {
    fn inlining_flag(&self) -> Option<(&'static str, &'static [&'static str])> {
        Some(("-mcx16", &["cx16"]))
    }

    fn has_measured_costs(&self) -> bool {
        true
    }

    fn pause(&self) -> Pause {
        PauseInstruction::Intrinsic("llvm.x86.sse2.pause", &[]).on_cpu()
    }

    fn reuse_keys(&self) -> &'static [(&'static str, &'static str, &'static str)] {
        &[("x86.locality", "nontemporal", "temporal")]
    }

    /// What `movntps` needs.
    fn streaming_alignment(&self) -> Option<u32> {
        Some(16)
    }

    /// Clang lists every feature of an x86 function, and the prefix covers FMA4 too.
    fn may_fuse(&self, features: Option<&str>) -> bool {
        features.is_none_or(|list| list.contains("+fma"))
    }
}

impl Target for AArch64 {
    fn inlining_flag(&self) -> Option<(&'static str, &'static [&'static str])> {
        Some(("an -mcpu or -march with LSE", &["lse"]))
    }

    /// `yield` takes no time on a core that has one thread.
    fn pause(&self) -> Pause {
        PauseInstruction::Intrinsic("llvm.aarch64.isb", &[15]).on_cpu()
    }

    fn reuse_keys(&self) -> &'static [(&'static str, &'static str, &'static str)] {
        &[("aarch64.locality", "nontemporal", "temporal")]
    }

    /// A pair of vector registers.
    fn copy_width(&self) -> u64 {
        32
    }
}

impl Target for RiscV {
    fn inlining_flag(&self) -> Option<(&'static str, &'static [&'static str])> {
        Some(("an -march with the A extension", &["a", "zaamo", "zalrsc"]))
    }

    /// The intrinsic needs Zihintpause. The instruction is an empty fence without it.
    fn pause(&self) -> Pause {
        PauseInstruction::Assembly(".option push\n.option arch, +zihintpause\npause\n.option pop")
            .on_cpu()
    }

    fn reuse_keys(&self) -> &'static [(&'static str, &'static str, &'static str)] {
        &[("riscv.locality", "ntl_all", "temporal")]
    }
}
