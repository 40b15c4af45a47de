//! Each target's rules and facts, and the decisions, reasons and advice that follow from them.

mod access;
pub mod advice;
pub mod assembly;
mod decide;
mod decision;
mod features;
mod generated;
mod hint;
mod library;
pub mod listing;
mod ordering;
mod processor;
pub mod reason;
mod rule;
pub mod table;
mod target;

pub use self::access::{AccessDecision, predict_access};
pub use self::decide::{LoweredBy, Refusal, Ruling, candidates, check, decide, predict, suggest};
pub use self::decision::Decision;
pub use self::features::{FeatureTest, Features};
pub use self::hint::{HintVerdict, decide_hints};
pub use self::ordering::MachineOrdering;
pub use self::processor::Processor;
pub use self::rule::{
    AccessRule, Fault, FenceRule, HintAction, HintRule, Need, Pattern, Rule, RuleKind, RuleSet,
    Strategy,
};
pub use self::target::arch::Arch;
pub use self::target::facts::{Carries, Pause, PauseInstruction, Target};
pub use self::target::memory::MemorySpaces;
