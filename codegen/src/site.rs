//! An atomic update as the rules see it: plain data, with a finite number of cases.

use std::fmt;

use atomcc_pragma::Lowering;
use inkwell::module::Module;

use crate::cost::Heat;
use crate::llvm::{RmwOp, Shape, Type};

/// Everything about an `atomicrmw` that a decision may depend on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Site {
    pub op: Op,
    pub ty: Ty,
    /// The value is a pointer.
    pub pointer: bool,
    pub space: Space,
    pub scope: Scope,
    pub order: Order,
    pub volatile: bool,
    /// Aligned to less than its size.
    pub misaligned: bool,
    pub result_used: bool,
    /// The operand is the integer 0.
    pub zero_operand: bool,
    /// The operand changes one bit, and only that bit of the result is read.
    pub bit_test: bool,
    /// The backend may merge it with those of the other lanes, which all have the same address.
    pub mergeable: bool,
    pub no_remote_memory: bool,
    pub no_fine_grained_memory: bool,
    pub ignore_denormal_mode: bool,
    pub keep_denormals: bool,
    pub skip_unchanged: bool,
    pub backoff: bool,
    pub lowering: Lowering,
    /// The function flushes f32 denormals to zero.
    pub flushes_denormals: bool,
    /// The backend runs at `-O0`.
    pub unoptimized: bool,
    pub heat: Heat,
}

impl Site {
    /// A relaxed, aligned, system-scope update with no options, whose result is used.
    pub fn new(op: Op, ty: Ty, space: Space) -> Self {
        Self {
            op,
            ty,
            pointer: false,
            space,
            scope: Scope::System,
            order: Order::Relaxed,
            volatile: false,
            misaligned: false,
            result_used: true,
            zero_operand: false,
            bit_test: false,
            mergeable: false,
            no_remote_memory: false,
            no_fine_grained_memory: false,
            ignore_denormal_mode: false,
            keep_denormals: false,
            skip_unchanged: false,
            backoff: false,
            lowering: Lowering::Auto,
            flushes_denormals: false,
            unoptimized: false,
            heat: Heat::Warm,
        }
    }
}

/// Declares an enum with `ALL`, its values in order, and the name that each prints as.
macro_rules! named_enum {
    ($(#[$doc:meta])* $name:ident { $($(#[$about:meta])* $variant:ident = $text:literal,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum $name {
            $($(#[$about])* $variant,)*
        }

        impl $name {
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $text,)*
                }
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
                f.pad(self.name())
            }
        }
    };
}
pub(crate) use named_enum;

named_enum! {
    /// The operation of an `atomicrmw`.
    Op {
        Xchg = "xchg",
        Add = "add",
        Sub = "sub",
        And = "and",
        Nand = "nand",
        Or = "or",
        Xor = "xor",
        Max = "max",
        Min = "min",
        UMax = "umax",
        UMin = "umin",
        UIncWrap = "uinc_wrap",
        UDecWrap = "udec_wrap",
        USubCond = "usub_cond",
        USubSat = "usub_sat",
        FAdd = "fadd",
        FSub = "fsub",
        FMax = "fmax",
        FMin = "fmin",
        FMaximum = "fmaximum",
        FMinimum = "fminimum",
    }
}

named_enum! {
    /// The type of the value. A pointer counts as the integer of its size.
    Ty {
        I8 = "i8",
        I16 = "i16",
        I32 = "i32",
        I64 = "i64",
        I128 = "i128",
        F16 = "f16",
        BF16 = "bf16",
        F32 = "f32",
        F64 = "f64",
        F128 = "f128",
        V2F16 = "v2f16",
        V2BF16 = "v2bf16",
        /// Any other vector, by its size in bits.
        Vec16 = "vec16",
        Vec32 = "vec32",
        Vec64 = "vec64",
        Vec128 = "vec128",
        /// Anything of more than 128 bits.
        Huge = "huge",
    }
}

named_enum! {
    /// A kind of memory. Each target says which of its address spaces is which.
    Space {
        /// Any memory: all that a CPU has.
        Generic = "generic",
        Global = "global",
        /// Global memory, reached through a buffer descriptor.
        Buffer = "buffer",
        /// Shared by a workgroup.
        Shared = "shared",
        /// The shared memory of any workgroup in a cluster.
        ClusterShared = "cluster-shared",
        /// One thread's own.
        Private = "private",
        Constant = "constant",
        /// AMDGPU's global data share.
        Region = "region",
        /// Reached by intrinsics only, or unknown to the target.
        Opaque = "opaque",
    }
}

named_enum! {
    /// The threads that an atomic synchronises with, widest first.
    Scope {
        System = "system",
        Device = "device",
        Cluster = "cluster",
        Workgroup = "workgroup",
        Wavefront = "wavefront",
        Single = "single-thread",
    }
}

named_enum! {
    /// The memory ordering, as far as the rules tell orderings apart.
    Order {
        Relaxed = "relaxed",
        Ordered = "acquire or release",
        SeqCst = "seq_cst",
    }
}

const LLVM_OPS: [RmwOp; Op::ALL.len()] = {
    use RmwOp::*;
    [
        LLVMAtomicRMWBinOpXchg,
        LLVMAtomicRMWBinOpAdd,
        LLVMAtomicRMWBinOpSub,
        LLVMAtomicRMWBinOpAnd,
        LLVMAtomicRMWBinOpNand,
        LLVMAtomicRMWBinOpOr,
        LLVMAtomicRMWBinOpXor,
        LLVMAtomicRMWBinOpMax,
        LLVMAtomicRMWBinOpMin,
        LLVMAtomicRMWBinOpUMax,
        LLVMAtomicRMWBinOpUMin,
        LLVMAtomicRMWBinOpUIncWrap,
        LLVMAtomicRMWBinOpUDecWrap,
        LLVMAtomicRMWBinOpUSubCond,
        LLVMAtomicRMWBinOpUSubSat,
        LLVMAtomicRMWBinOpFAdd,
        LLVMAtomicRMWBinOpFSub,
        LLVMAtomicRMWBinOpFMax,
        LLVMAtomicRMWBinOpFMin,
        LLVMAtomicRMWBinOpFMaximum,
        LLVMAtomicRMWBinOpFMinimum,
    ]
};

impl From<RmwOp> for Op {
    fn from(op: RmwOp) -> Self {
        Self::ALL[LLVM_OPS.iter().position(|&it| it == op).expect("an operation of LLVM 22")]
    }
}

impl From<Op> for RmwOp {
    fn from(op: Op) -> Self {
        LLVM_OPS[op as usize]
    }
}

impl Op {
    pub fn is_float(self) -> bool {
        self >= Self::FAdd
    }

    /// Whether LLVM's IR allows the operation on the type.
    pub fn applies_to(self, ty: Ty) -> bool {
        match ty {
            Ty::Huge => true,
            _ if ty <= Ty::I128 => !self.is_float(),
            _ if ty <= Ty::F128 => self.is_float() || self == Self::Xchg,
            _ => self.is_float(),
        }
    }
}

impl Ty {
    pub fn of(ty: Type, module: &Module) -> Self {
        let shape = ty.shape();
        match (shape, ty.bits(module)) {
            (Shape::Half, _) => Self::F16,
            (Shape::BFloat, _) => Self::BF16,
            (Shape::Float, _) => Self::F32,
            (Shape::WideFloat, 64) => Self::F64,
            (Shape::WideFloat, 128) => Self::F128,
            (Shape::Vector(element), 32) if element.shape() == Shape::Half => Self::V2F16,
            (Shape::Vector(element), 32) if element.shape() == Shape::BFloat => Self::V2BF16,
            (Shape::Vector(element), 128) if element.bits(module) == 128 => Self::F128,
            (Shape::Vector(_), 16) => Self::Vec16,
            (Shape::Vector(_), 32) => Self::Vec32,
            (Shape::Vector(_), 64) => Self::Vec64,
            (Shape::Vector(_), 128) => Self::Vec128,
            (_, bits) => Self::integer(bits),
        }
    }

    pub fn integer(bits: u64) -> Self {
        match bits {
            8 => Self::I8,
            16 => Self::I16,
            32 => Self::I32,
            64 => Self::I64,
            128 => Self::I128,
            _ => Self::Huge,
        }
    }

    /// For `Huge`, the least that it can be.
    pub fn bits(self) -> u64 {
        match self {
            Self::I8 => 8,
            Self::I16 | Self::F16 | Self::BF16 | Self::Vec16 => 16,
            Self::I32 | Self::F32 | Self::V2F16 | Self::V2BF16 | Self::Vec32 => 32,
            Self::I64 | Self::F64 | Self::Vec64 => 64,
            Self::I128 | Self::F128 | Self::Vec128 => 128,
            Self::Huge => 256,
        }
    }
}
