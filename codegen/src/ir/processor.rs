//! From the names of a target, a processor and its features to a [`Processor`].

use atomcc_rules::rules::{Arch, Features, Processor, Target};
use inkwell::values::InstructionValue;

use crate::llvm::{InstructionExt, Subtarget, version};

/// A name that LLVM does not know.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum UnknownName {
    /// A triple.
    #[error("unknown target '{0}'")]
    Target(String),
    /// A processor.
    #[error("unknown processor '{0}' for this target")]
    Cpu(String),
    /// A feature, or one that has no sign.
    #[error("unknown feature '{0}' for this target; features are written as in +lse,-neon")]
    Feature(String),
}

/// `None` if atomcc has no rules for the triple's architecture.
pub fn arch(triple: &str) -> Option<Arch> {
    Arch::named(version::architecture(triple))
}

/// `None` if atomcc has no rules for the architecture. Like LLVM's backends, this ignores a
/// processor or a feature that it does not know.
pub fn look_up(triple: &str, cpu: &str, features: &str) -> Option<Processor> {
    let (arch, family) = (arch(triple)?, Subtarget::new(triple, "", "")?);
    let cpu = if family.knows_cpu(cpu) { cpu } else { arch.target().default_cpu() };
    let known = family.known_features();
    let flags: Vec<_> = features.split(',').filter(|flag| is_flag_of(flag, &known)).collect();
    let enabled = Subtarget::new(triple, cpu, &flags.join(","))?.enabled_features();
    Some(Processor::new(arch, Features(enabled)))
}

/// Finds the first name that LLVM does not know. An empty processor or list names nothing.
pub fn check_names(triple: &str, cpu: &str, features: &str) -> Result<(), UnknownName> {
    let family =
        Subtarget::new(triple, "", "").ok_or_else(|| UnknownName::Target(triple.into()))?;
    if !cpu.is_empty() && !family.knows_cpu(cpu) {
        return Err(UnknownName::Cpu(cpu.into()));
    }
    let known = family.known_features();
    match features.split(',').find(|flag| !flag.is_empty() && !is_flag_of(flag, &known)) {
        Some(flag) => Err(UnknownName::Feature(flag.into())),
        None => Ok(()),
    }
}

fn is_flag_of(flag: &str, known: &[String]) -> bool {
    flag.strip_prefix(['+', '-']).is_some_and(|name| known.iter().any(|it| it == name))
}

/// The target of an instruction's module.
pub fn target_of(instruction: InstructionValue) -> Option<&'static dyn Target> {
    arch(&instruction.triple()).map(Arch::target)
}
