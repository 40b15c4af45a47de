//! A compile's decisions as plain data. docs/explain.md describes each field.

use serde::{Deserialize, Serialize};

/// Fields may be added under one version; none is removed or changes its meaning.
pub const VERSION: u32 = 1;

/// One compile: one source file, for one target.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Compile {
    /// [`VERSION`].
    pub version: u32,
    /// The processor, or else the architecture.
    pub target: String,
    /// One entry for each line that runs an update.
    pub atomics: Vec<Atomic>,
    /// Atomic loads and stores, fences, and compare-exchanges that are not retried.
    #[serde(default)]
    pub accesses: Vec<Atomic>,
    /// Code that may hold an atomic or a retry loop, and was not understood.
    #[serde(default)]
    pub unread: Vec<Unread>,
    /// One entry for each key on each access.
    pub hints: Vec<Hint>,
}

/// The user's line, and what it was compiled for.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Place {
    /// The source file.
    pub file: String,
    /// Counted from 1.
    pub line: u32,
    /// Counted from 1; 0 if unknown.
    pub column: u32,
    /// The user's function.
    pub function: String,
    /// That function, demangled. An OpenMP region has the name of the function that it is in.
    #[serde(default)]
    pub display_name: String,
    /// The wrapper that the line calls, if the atomic is in one.
    pub wrapper: Option<String>,
    /// The calls that lead from the line to the atomic, outermost first.
    #[serde(default)]
    pub chain: Vec<Callee>,
    /// As in [`Compile::target`].
    pub target: String,
}

/// A function beneath the user's line, and its line that leads on to the atomic.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Callee {
    /// Demangled.
    pub function: String,
    /// The source file.
    pub file: String,
    /// Counted from 1; 0 if unknown.
    pub line: u32,
    /// Likewise.
    #[serde(default)]
    pub column: u32,
}

/// Code that may hold an atomic or a retry loop, and was not understood.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Unread {
    /// Where it is.
    #[serde(flatten)]
    pub place: Place,
    /// What it is, and what is in doubt.
    pub reason: String,
}

/// An update, a CAS loop of the source, or another atomic access.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Atomic {
    /// Where it is.
    #[serde(flatten)]
    pub place: Place,
    /// The symbols of the functions that its machine code is in.
    #[serde(default)]
    pub symbols: Vec<String>,
    /// The operation, as LLVM's IR spells it.
    pub op: String,
    /// The type of the value.
    #[serde(rename = "type")]
    pub ty: String,
    /// As the machine code has it, such as `relaxed` or `seq_cst`.
    #[serde(default)]
    pub ordering: Option<String>,
    /// As the machine code has it, such as `block` or `system`.
    #[serde(default)]
    pub scope: Option<String>,
    /// On a GPU, the memory that it is on, such as `global`, `shared` or `generic`.
    #[serde(default)]
    pub space: Option<String>,
    /// What it became.
    pub lowering: Lowering,
    /// It is a CAS loop, and each attempt calls the atomic library.
    #[serde(default)]
    pub retries_library_call: bool,
    /// What applies the total of a combined update.
    pub applied_as: Option<Lowering>,
    /// Why.
    pub reason: String,
    /// The options in force.
    pub options: Vec<Setting>,
    /// The promises that it would be wrong without.
    pub rests_on: Vec<PromiseMade>,
    /// The options that would make it cheaper.
    pub suggestion: Option<String>,
    /// What those would give.
    pub suggested: Option<Suggested>,
    /// In cycles.
    pub cost: u16,
    /// That cost, and the suggestion's, were not measured on hardware.
    #[serde(default)]
    pub cost_is_estimate: bool,
    /// `cold`, `warm` or `hot`.
    pub heat: String,
    /// Runs for each call of its function.
    pub frequency: f64,
    /// What is wrong with it.
    #[serde(default)]
    pub findings: Vec<Finding>,
    /// Only if the compile was asked for listings.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub ir: Option<Ir>,
}

/// Something that is wrong with an atomic.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Finding {
    /// Its kind: `split-lock`, `miscompiled`, `narrow-scope` or `order-dependent`.
    pub name: String,
    /// What is wrong, and the cure.
    pub message: String,
}

/// What an atomic became.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
#[serde(rename_all = "kebab-case")]
pub enum Lowering {
    /// A hardware instruction.
    Native,
    /// A loop of exclusive loads and stores.
    Llsc,
    /// A compare-and-swap loop.
    Cas,
    /// A call to a library.
    Libcall,
    /// Part of a total that `combine` applies later.
    Combined,
    /// An ordinary load and store.
    Plain,
    /// A compare-and-swap loop, as the source wrote it.
    SourceLoop,
    /// Nothing: the optimiser wrongly removes it.
    Deleted,
    /// The atomic is left to LLVM, which cannot compile it.
    Error,
    /// atomcc has no rules for the target.
    #[default]
    Unknown,
}

/// An option in force, and who set it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Setting {
    /// The option's name.
    pub name: String,
    /// Its value.
    pub value: String,
    /// Who set it.
    pub origin: Origin,
    /// The file of the pragma or attribute.
    pub file: Option<String>,
    /// Its line.
    pub line: Option<u32>,
    /// It came into a wrapper with the call.
    pub from_caller: bool,
}

/// Who set an option.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Origin {
    /// Clang or the backend.
    TargetDefault,
    /// A flag.
    CommandLine,
    /// `[[clang::atomic]]`.
    Attribute,
    /// `#pragma clang atomic`.
    Pragma,
    /// A wrapper between the user's call and the atomic.
    Wrapper,
    /// It came with IR input, or the optimiser merged atomics of several blocks.
    Metadata,
}

/// An option that promises something.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct PromiseMade {
    /// As the pragma spells it.
    pub option: String,
    /// What it promises.
    pub meaning: String,
}

/// What following a suggestion gives, and takes.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Suggested {
    /// What the atomic would become.
    pub lowering: Lowering,
    /// In cycles.
    pub cost: u16,
    /// What the options promise.
    pub promises: Vec<PromiseMade>,
}

/// An atomic's IR, as text.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Ir {
    /// As it was decided on.
    pub before: String,
    /// `None` if the atomic goes to LLVM's backend as it is.
    pub after: Option<String>,
}

/// What became of one cache hint.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Hint {
    /// Where its access is.
    #[serde(flatten)]
    pub place: Place,
    /// Its key.
    pub key: String,
    /// Its value.
    pub value: String,
    /// The access in words, such as "a load".
    pub access: String,
    /// Whether the machine code has it.
    pub applied: bool,
    /// What the access became, or why the hint is dropped.
    pub reason: String,
}

impl Setting {
    /// One with no place.
    pub fn new(name: &str, value: &str, origin: Origin) -> Self {
        let (name, value) = (name.into(), value.into());
        Self { name, value, origin, file: None, line: None, from_caller: false }
    }

    /// As the pragma spells it.
    pub fn spelling(&self) -> String {
        format!("{}({})", self.name, self.value)
    }
}

impl Lowering {
    /// As the JSON spells it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Native => "native",
            Self::Llsc => "llsc",
            Self::Cas => "cas",
            Self::Libcall => "libcall",
            Self::Combined => "combined",
            Self::Plain => "plain",
            Self::SourceLoop => "source-loop",
            Self::Deleted => "deleted",
            Self::Error => "error",
            Self::Unknown => "unknown",
        }
    }
}

impl Atomic {
    /// Whether the program has a CAS loop for it.
    pub fn has_cas_loop(&self) -> bool {
        matches!(self.applied_as.unwrap_or(self.lowering), Lowering::Cas | Lowering::SourceLoop)
    }

    /// The cycles that it costs in each call of its function.
    pub fn weight(&self) -> f64 {
        f64::from(self.cost) * self.frequency
    }
}
