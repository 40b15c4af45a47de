//! The rules of `targets/*.td`, as the build turns them into static matchers.

use atomcc_pragma::hint::{Hint, HintValue};

use super::features::FeatureTest;
use crate::model::named::named_enum;
use crate::model::{AccessSite, AtomicSite, Cost, HintSite, Kind};

/// One target's rule file.
pub struct RuleSet {
    pub rules: &'static [Rule],
    pub faults: &'static [Fault],
    pub accesses: &'static [AccessRule],
    pub fences: &'static [FenceRule],
    pub hints: &'static [HintRule],
    /// What the predicates ask of a processor. Bit `n` of `answers` is the answer to test `n`.
    pub feature_tests: &'static [FeatureTest],
}

#[derive(Debug)]
pub struct Rule {
    pub name: &'static str,
    pub kind: RuleKind,
    pub strategy: Strategy,
    pub complexity: i32,
    /// In a compile, the backend's own expansion is at least as good as ours.
    pub defer: bool,
    pub reason: &'static str,
    pub cost: Cost,
    pub pattern: Pattern,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RuleKind {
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
    pub predicates: fn(site: &AtomicSite, answers: u64) -> bool,
    /// The predicates ask about more than the processor.
    pub reads_site: bool,
}

named_enum! {
    /// A way to do an update. Those from `Widen` on lead to another atomic, with a rule of its own.
    Strategy {
        /// One hardware instruction.
        Native = "native",
        /// One instruction of the backend's, which the assembler turns into a CAS loop.
        AssemblerCas = "assembler-cas",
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
        /// The same with no loop for NaNs.
        BySign = "by-sign",
        /// An addition of a pair, to the word that holds a 16-bit float.
        Pack = "pack",
        /// An addition to each half of a vector.
        Halve = "halve",
        /// A load, and the update only if it would change the value.
        Skip = "skip",
        /// A CAS loop that waits after each failed attempt.
        Backoff = "backoff",
        /// The hardware instruction as assembly, with its ordering and scope.
        Assembly = "assembly",
    }
}

impl Strategy {
    /// Those that may leave out the write.
    pub const SKIPS: &[Self] = &[Self::Skip, Self::SkippingCas];
    /// Those that act on the aligned word that holds a narrow value.
    pub const MASKED: &[Self] = &[Self::MaskedCas, Self::MaskedLoadLinked, Self::Widen, Self::Pack];
    /// Those that are one instruction in the backend's output.
    pub const INSTRUCTIONS: &[Self] = &[Self::Native, Self::AssemblerCas];
}

impl Pattern {
    pub fn matches(&self, site: &AtomicSite, answers: u64) -> bool {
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

/// What the backend makes of an atomic load, store, fence or compare-exchange.
#[derive(Debug)]
pub struct AccessRule {
    pub name: &'static str,
    /// `None` where it cannot be compiled.
    pub kind: Option<Kind>,
    pub complexity: i32,
    pub reason: &'static str,
    pub cost: Cost,
    pub matches: fn(site: &AccessSite, answers: u64) -> bool,
}

/// A fence, a wait or a cache operation that an ordering adds to an atomic.
#[derive(Debug)]
pub struct FenceRule {
    pub name: &'static str,
    /// What it does, as a noun.
    pub effect: &'static str,
    /// Its mnemonic. Empty if it is a form of the atomic's own instruction.
    pub instruction: &'static str,
    pub cost: Cost,
    pub matches: fn(site: &AccessSite, answers: u64) -> bool,
}

#[derive(Debug)]
pub struct HintRule {
    pub key: &'static str,
    /// Empty for any value.
    pub value: &'static str,
    pub action: HintAction,
    /// What the action writes: a PTX qualifier, the number of a RISC-V domain, or a register class.
    pub spelling: &'static str,
    /// What becomes of the access, for the remark.
    pub effect: &'static str,
    pub complexity: i32,
    pub needs: &'static [Need],
}

#[derive(Debug)]
pub struct Need {
    pub holds: fn(site: &HintSite, answers: u64) -> bool,
    pub otherwise: &'static str,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HintAction {
    /// The access is right as it is.
    Ordinary,
    /// `!nontemporal`, on a target where it leaves the ordering alone.
    NonTemporal,
    /// `!nontemporal` on a load, and an acquire fence before its loop.
    FencedNonTemporal,
    /// `!nontemporal` on a store whose address is hidden from the backend, which then indexes nothing.
    UnindexedNonTemporal,
    /// `!nontemporal` on a store of zeros, which come from a register that the backend cannot read.
    NonTemporalZeros,
    /// SVE's `ldnt1` or `stnt1`.
    Sve,
    /// `ldnt1`, and an acquire fence before its loop.
    FencedSve,
    /// A weakly ordered store, and the fences that it needs.
    Streaming,
    /// A PTX eviction priority.
    Eviction,
    /// A PTX prefetch size.
    Prefetch,
    /// A PTX cache policy, from `createpolicy`.
    MadePolicy,
    /// A PTX cache policy that is the hint's value.
    GivenPolicy,
}

impl HintAction {
    pub fn is_fenced(self) -> bool {
        matches!(self, Self::FencedNonTemporal | Self::FencedSve)
    }
}

impl HintRule {
    pub fn is_for(&self, hint: &Hint) -> bool {
        self.key == hint.key
            && (self.value.is_empty()
                || matches!(&hint.value, HintValue::Word(word) if word == self.value))
    }
}
