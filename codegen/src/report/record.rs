//! A compile's decisions as plain data. docs/explain.md describes each field.

use serde::{Deserialize, Serialize};

/// Fields may be added under one version; none is removed or changes its meaning.
pub const VERSION: u32 = 1;

/// One compile: one source file, for one target.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Compile {
    pub version: u32,
    pub target: String,
    pub atomics: Vec<Atomic>,
    pub hints: Vec<Hint>,
}

/// The user's line, and what it was compiled for.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Place {
    pub file: String,
    pub line: u32,
    pub column: u32,
    pub function: String,
    pub wrapper: Option<String>,
    pub target: String,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Atomic {
    #[serde(flatten)]
    pub place: Place,
    pub op: String,
    #[serde(rename = "type")]
    pub ty: String,
    pub lowering: Lowering,
    /// What applies the total of a combined update.
    pub applied_as: Option<Lowering>,
    pub reason: String,
    pub options: Vec<Setting>,
    pub rests_on: Vec<Promise>,
    pub suggestion: Option<String>,
    pub suggested: Option<Suggested>,
    pub cost: u16,
    pub heat: String,
    pub frequency: f64,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub ir: Option<Ir>,
}

#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
#[serde(rename_all = "kebab-case")]
pub enum Lowering {
    Native,
    Llsc,
    Cas,
    Libcall,
    Combined,
    Plain,
    SourceLoop,
    /// The atomic is left to LLVM, which cannot compile it.
    Error,
    /// atomcc has no rules for the target.
    #[default]
    Unknown,
}

/// An option in force, and who set it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Setting {
    pub name: String,
    pub value: String,
    pub origin: Origin,
    pub file: Option<String>,
    pub line: Option<u32>,
    /// It came into a wrapper with the call.
    pub from_caller: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Origin {
    TargetDefault,
    CommandLine,
    Attribute,
    Pragma,
    /// A wrapper between the user's call and the atomic.
    Wrapper,
    /// It came with IR input, or the optimiser merged atomics of several blocks.
    Metadata,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Promise {
    /// As the pragma spells it.
    pub option: String,
    pub meaning: String,
}

/// What following a suggestion gives, and takes.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Suggested {
    pub lowering: Lowering,
    pub cost: u16,
    pub promises: Vec<Promise>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Ir {
    pub before: String,
    /// `None` if the atomic goes to LLVM's backend as it is.
    pub after: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Hint {
    #[serde(flatten)]
    pub place: Place,
    pub key: String,
    pub value: String,
    pub access: String,
    pub applied: bool,
    pub reason: String,
}

impl Setting {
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
    pub fn name(self) -> &'static str {
        match self {
            Self::Native => "native",
            Self::Llsc => "llsc",
            Self::Cas => "cas",
            Self::Libcall => "libcall",
            Self::Combined => "combined",
            Self::Plain => "plain",
            Self::SourceLoop => "source-loop",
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
