//! What differs between architectures, beyond their rule files.

mod amdgpu;
pub(super) mod arch;
mod cpu;
pub(super) mod facts;
pub(super) mod memory;
mod nvptx;
