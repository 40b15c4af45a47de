//! The rules of `targets/*.td`, as the build turns them into static matchers.

#[cfg(test)]
mod check;

use std::fmt;

use crate::cost::Cost;
use crate::hint::rules::HintRule;
use crate::site::{Site, named_enum};
use crate::target::Arch;

/// One target's rule file.
pub struct RuleSet {
    pub rules: &'static [Rule],
    pub faults: &'static [Fault],
    pub hints: &'static [HintRule],
    /// What the predicates ask of a processor. Bit `n` of `answers` is the answer to test `n`.
    pub feature_tests: &'static [FeatureTest],
}

#[derive(Debug)]
pub struct Rule {
    pub name: &'static str,
    pub role: Role,
    pub strategy: Strategy,
    pub complexity: i32,
    /// In a compile, the backend's own expansion is at least as good as ours.
    pub defer: bool,
    pub reason: &'static str,
    pub cost: Cost,
    pub pattern: Pattern,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// What LLVM's backend does with the `atomicrmw`.
    Backend,
    /// The CAS loop for `lowering(cas)`, and for where the backend is at fault.
    Fallback,
    /// Another exact way, which wins where it is the cheapest.
    Rewrite,
}

/// Something that LLVM's backend gets wrong.
#[derive(Debug)]
pub struct Fault {
    pub name: &'static str,
    /// The backend's strategies that it spoils.
    pub strategies: &'static [Strategy],
    /// Completes "LLVM 22 ...".
    pub text: &'static str,
    pub pattern: Pattern,
}

#[derive(Debug)]
pub struct Pattern {
    /// Sets, with a bit for each value of the enum.
    pub ops: u32,
    pub types: u32,
    pub spaces: u32,
    pub predicates: fn(site: &Site, answers: u64) -> bool,
    /// The predicates ask about more than the processor.
    pub reads_site: bool,
}

#[derive(Clone, Copy, Debug)]
pub enum FeatureTest {
    Has(&'static str),
    AtLeast(&'static str, u32),
}

named_enum! {
    /// A way to do an update. Those from `Widen` on lead to another atomic, with a rule of its own.
    Strategy {
        /// One hardware instruction.
        Native = "native",
        /// An LL/SC loop, which only the backend can keep free of spills.
        LoadLinked = "llsc",
        /// The same, on the word that holds the value.
        MaskedLoadLinked = "masked-llsc",
        Libcall = "libcall",
        /// An ordinary load and store.
        Plain = "plain",
        Cas = "cas",
        /// A CAS loop on the word that holds the value.
        MaskedCas = "masked-cas",
        /// A CAS loop that ends as soon as the update would change nothing.
        SkippingCas = "skipping-cas",
        /// A bitwise operation on the word that holds the value.
        Widen = "widen",
        /// An exchange of the value's bits.
        AsInteger = "as-integer",
        /// An addition of the negated operand.
        Negate = "negate",
        /// A float minimum or maximum by the integer ones.
        IntegerMinMax = "integer-min-max",
        /// A load, and the update only if it would change the value.
        Skip = "skip",
        /// A CAS loop that waits after each failed attempt.
        Backoff = "backoff",
        /// The hardware instruction as assembly, with its ordering and scope.
        Assembly = "assembly",
    }
}

impl Pattern {
    pub fn matches(&self, site: &Site, answers: u64) -> bool {
        self.ops >> site.op as u32
            & self.types >> site.ty as u32
            & self.spaces >> site.space as u32
            & 1
            == 1
            && (self.predicates)(site, answers)
    }
}

impl PartialEq for Rule {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

impl Arch {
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

#[allow(unused_parens, unused_variables, clippy::nonminimal_bool)]
mod generated {
    use super::{Fault, FeatureTest, Pattern, Role, Rule, RuleSet, Strategy};
    use crate::cost::Cost;
    use crate::hint::rules::{Action, HintRule, Need};
    use crate::hint::site::Form;
    use crate::site::{Op, Order, Scope, Space, Ty};

    pub static X86: RuleSet = include!(concat!(env!("OUT_DIR"), "/X86.rs"));
    pub static AARCH64: RuleSet = include!(concat!(env!("OUT_DIR"), "/AArch64.rs"));
    pub static RISCV: RuleSet = include!(concat!(env!("OUT_DIR"), "/RiscV.rs"));
    pub static AMDGPU: RuleSet = include!(concat!(env!("OUT_DIR"), "/Amdgpu.rs"));
    pub static NVPTX: RuleSet = include!(concat!(env!("OUT_DIR"), "/Nvptx.rs"));
}
