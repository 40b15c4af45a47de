//! What each processor's instructions mean, and which functions are a library's atomics.

mod aarch64;
mod amdgpu;
mod decoder;
pub mod library;
mod processor;
mod riscv;
pub mod sass;
mod x86;

pub use self::aarch64::{AARCH64, outline_atomic};
pub use self::amdgpu::amdgpu;
pub use self::decoder::Decoder;
pub use self::processor::Processor;
pub use self::riscv::RISCV;
pub use self::x86::X86;
