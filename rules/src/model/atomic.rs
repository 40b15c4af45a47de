//! An atomic update as the rules see it: plain data, with a finite number of cases.

use atomcc_pragma::Lowering;

use super::cost::Heat;
use super::memory::Space;
use crate::model::named::named_enum;

/// Everything about an `atomicrmw` that a decision may depend on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct AtomicSite {
    pub op: Op,
    pub ty: Ty,
    /// The type of each element, where `ty` gives only a vector's size. Otherwise `F32`.
    pub element: Ty,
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
    /// All that is read of the result is whether the new value is zero, or is negative.
    pub flag_test: bool,
    /// The operand is the integer with only its highest bit set.
    pub sign_operand: bool,
    /// The backend may merge it with those of the other lanes, which all have the same address.
    pub mergeable: bool,
    pub no_remote_memory: bool,
    pub no_fine_grained_memory: bool,
    pub ignore_denormal_mode: bool,
    pub keep_denormals: bool,
    pub ignore_nans: bool,
    pub packed: bool,
    pub skip_unchanged: bool,
    pub backoff: bool,
    pub lowering: Lowering,
    /// What the command line promised in vain. Only the wording depends on it.
    pub overruled: Overruled,
    /// The source names the instruction, in assembly or by a target's builtin. So the backend
    /// chooses nothing, and the ordering and scope are the instruction's own.
    pub spelled_out: bool,
    /// The function flushes f32 denormals to zero.
    pub flushes_denormals: bool,
    /// The backend runs at `-O0`.
    pub unoptimized: bool,
    pub heat: Heat,
}

/// The promises of the command line that a `[[clang::atomic]]` attribute turns off.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Overruled {
    /// A bit for each promise.
    pub promises: u8,
    /// The attribute is that of HIP's own header.
    pub by_hip: bool,
}

impl AtomicSite {
    /// A relaxed, aligned, system-scope update with no options, whose result is used.
    pub fn new(op: Op, ty: Ty, space: Space) -> Self {
        Self {
            op,
            ty,
            element: Ty::F32,
            pointer: false,
            space,
            scope: Scope::System,
            order: Order::Relaxed,
            volatile: false,
            misaligned: false,
            result_used: true,
            zero_operand: false,
            bit_test: false,
            flag_test: false,
            sign_operand: false,
            mergeable: false,
            no_remote_memory: false,
            no_fine_grained_memory: false,
            ignore_denormal_mode: false,
            keep_denormals: false,
            ignore_nans: false,
            packed: false,
            skip_unchanged: false,
            backoff: false,
            lowering: Lowering::Auto,
            overruled: Overruled::default(),
            spelled_out: false,
            flushes_denormals: false,
            unoptimized: false,
            heat: Heat::Warm,
        }
    }
}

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
    /// The memory ordering.
    Order {
        Relaxed = "relaxed",
        Acquire = "acquire",
        Release = "release",
        AcqRel = "acq_rel",
        SeqCst = "seq_cst",
    }
}

impl Scope {
    pub fn is_wider_than(self, other: Self) -> bool {
        self < other
    }

    /// As the pragma and the report spell it.
    pub fn spelling(self) -> &'static str {
        match self {
            Self::Workgroup => "block",
            Self::Wavefront => "warp",
            Self::Single => "thread",
            _ => self.name(),
        }
    }
}

impl Order {
    pub fn of(acquires: bool, releases: bool) -> Self {
        match (acquires, releases) {
            (false, false) => Self::Relaxed,
            (true, false) => Self::Acquire,
            (false, true) => Self::Release,
            (true, true) => Self::AcqRel,
        }
    }

    /// By the value of `__ATOMIC_RELAXED` and its kin, where consuming counts as acquiring.
    pub fn of_c_constant(value: u64) -> Option<Self> {
        Self::ALL.get(usize::try_from(value).ok()? - usize::from(value > 1)).copied()
    }

    pub fn acquires(self) -> bool {
        matches!(self, Self::Acquire | Self::AcqRel | Self::SeqCst)
    }

    pub fn releases(self) -> bool {
        matches!(self, Self::Release | Self::AcqRel | Self::SeqCst)
    }
}

impl Op {
    /// The operation that LLVM's IR spells this way.
    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|op| op.name() == name)
    }

    pub fn is_float(self) -> bool {
        self >= Self::FAdd
    }

    pub fn is_float_extremum(self) -> bool {
        self >= Self::FMax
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

named_enum! {
    /// What an atomic finally becomes.
    Kind {
        Native = "native",
        LoadLinked = "llsc",
        Cas = "cas",
        Libcall = "libcall",
        Plain = "plain",
    }
}
