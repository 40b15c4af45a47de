//! A processor: an architecture and the features that LLVM gives it.

use super::features::Features;
use super::target::arch::Arch;

#[derive(Clone, Debug)]
pub struct Processor {
    pub arch: Arch,
    pub features: Features,
    /// The answers to the feature tests of the architecture's rules.
    pub answers: u64,
}

impl Processor {
    pub fn new(arch: Arch, features: Features) -> Self {
        let tests = arch.rules().feature_tests.iter().rev();
        let answers = tests.fold(0, |answers, &test| answers << 1 | u64::from(features.pass(test)));
        Self { arch, features, answers }
    }
}
