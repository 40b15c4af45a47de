//! All that is known to change from one version of LLVM to the next, and would then mislead the
//! middle-end without an error. Moving to a new LLVM starts here.

use inkwell::values::{FunctionValue, InstructionValue};
use llvm_sys::LLVMAtomicRMWBinOp::{self, *};
use llvm_sys::LLVMOpcode;

use super::function::function_attribute;
use super::value::Value;

/// `LLVM_PLUGIN_API_VERSION`, which the shim asserts.
pub(super) const PLUGIN_API: u32 = 2;

/// AMDGPU's permission to flush denormals, which later versions rename as the second of these.
pub const AMDGPU_IGNORE_DENORMAL_MODE: &str = "amdgpu.ignore.denormal.mode";
pub const IGNORE_DENORMAL_MODE: &str = "atomic.ignore.denormal.mode";

/// The `memory` attribute of a call that only reads, or only writes, what its arguments point to.
pub(super) const READS_ARGUMENTS: u64 = 1;
pub(super) const WRITES_ARGUMENTS: u64 = 2;

/// The same for a function that touches only memory which the module cannot reach.
pub const TOUCHES_OWN_MEMORY: u64 = 3 << 2;

/// The operations of `atomicrmw`, with their names in the IR. Later versions add `fminimumnum` and
/// `fmaximumnum`.
pub(super) const UPDATES: [(LLVMAtomicRMWBinOp, &str); 21] = [
    (LLVMAtomicRMWBinOpXchg, "xchg"),
    (LLVMAtomicRMWBinOpAdd, "add"),
    (LLVMAtomicRMWBinOpSub, "sub"),
    (LLVMAtomicRMWBinOpAnd, "and"),
    (LLVMAtomicRMWBinOpNand, "nand"),
    (LLVMAtomicRMWBinOpOr, "or"),
    (LLVMAtomicRMWBinOpXor, "xor"),
    (LLVMAtomicRMWBinOpMax, "max"),
    (LLVMAtomicRMWBinOpMin, "min"),
    (LLVMAtomicRMWBinOpUMax, "umax"),
    (LLVMAtomicRMWBinOpUMin, "umin"),
    (LLVMAtomicRMWBinOpUIncWrap, "uinc_wrap"),
    (LLVMAtomicRMWBinOpUDecWrap, "udec_wrap"),
    (LLVMAtomicRMWBinOpUSubCond, "usub_cond"),
    (LLVMAtomicRMWBinOpUSubSat, "usub_sat"),
    (LLVMAtomicRMWBinOpFAdd, "fadd"),
    (LLVMAtomicRMWBinOpFSub, "fsub"),
    (LLVMAtomicRMWBinOpFMax, "fmax"),
    (LLVMAtomicRMWBinOpFMin, "fmin"),
    (LLVMAtomicRMWBinOpFMaximum, "fmaximum"),
    (LLVMAtomicRMWBinOpFMinimum, "fminimum"),
];

/// The backend that compiles for a triple, or "" for one that atomcc has no name for. Later
/// versions rename the AMDGPU triple.
pub fn architecture(triple: &str) -> &'static str {
    match triple.split('-').next().unwrap_or_default() {
        "x86_64" | "x86_64h" | "amd64" => "x86-64",
        "aarch64" | "aarch64_be" | "arm64" | "arm64e" => "aarch64",
        "riscv64" | "riscv32" => "riscv",
        "amdgcn" => "amdgpu",
        "nvptx64" | "nvptx" => "nvptx",
        _ => "",
    }
}

/// Whether a function flushes f32 denormals to zero. Later versions have `denormal_fpenv` instead.
pub fn flushes_denormals(function: FunctionValue) -> bool {
    let mode = function_attribute(function, "denormal-fp-math-f32")
        .or_else(|| function_attribute(function, "denormal-fp-math"));
    mode.is_some_and(|mode| mode.split(',').all(|side| side == "preserve-sign"))
}

/// Whether an instruction is a `br`, with a condition or without. Later versions have two opcodes.
pub fn is_branch(instruction: InstructionValue) -> bool {
    Value::from(instruction).opcode() == Some(LLVMOpcode::LLVMBr)
}
