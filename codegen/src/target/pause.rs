//! How each architecture waits between two attempts of a CAS loop.

use super::Arch;

/// A wait runs `instruction` `first` times after one failure, and twice as often after each
/// further one, up to `most` times.
#[derive(Clone, Copy, Debug)]
pub struct Pause {
    pub instruction: PauseInstruction,
    pub first: i64,
    pub most: i64,
}

#[derive(Clone, Copy, Debug)]
pub enum PauseInstruction {
    /// An intrinsic, and its `i32` arguments.
    Intrinsic(&'static str, &'static [i64]),
    Assembly(&'static str),
}

impl Arch {
    pub fn pause(self) -> Pause {
        use PauseInstruction::*;
        let on_cpu = |instruction| Pause { instruction, first: 32, most: 1024 };
        // A lane also fails against its own wavefront, whose other lanes then wait with it.
        let on_gpu = |instruction| Pause { instruction, first: 1, most: 8 };
        match self {
            Self::X86 => on_cpu(Intrinsic("llvm.x86.sse2.pause", &[])),
            // `yield` takes no time on a core that has one thread.
            Self::AArch64 => on_cpu(Intrinsic("llvm.aarch64.isb", &[15])),
            // The intrinsic needs Zihintpause. The instruction is an empty fence without it.
            Self::RiscV => {
                on_cpu(Assembly(".option push\n.option arch, +zihintpause\npause\n.option pop"))
            }
            // 64 cycles.
            Self::Amdgpu => on_gpu(Intrinsic("llvm.amdgcn.s.sleep", &[1])),
            Self::Nvptx => on_gpu(Intrinsic("llvm.nvvm.nanosleep", &[32])),
        }
    }
}
