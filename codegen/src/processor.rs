//! A processor: an architecture and the features that LLVM gives it.

use crate::llvm::Subtarget;
use crate::rules::FeatureTest;
use crate::target::Arch;

#[derive(Clone, Debug)]
pub struct Processor {
    pub arch: Arch,
    pub features: Features,
    /// The answers to the feature tests of the architecture's rules.
    pub answers: u64,
}

/// The names of the features that are on, implied ones included.
#[derive(Clone, Debug, Default)]
pub struct Features(Vec<String>);

/// A name that LLVM does not know.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Unknown {
    #[error("unknown target '{0}'")]
    Target(String),
    #[error("unknown processor '{0}' for this target")]
    Cpu(String),
    #[error("unknown feature '{0}' for this target; features are written as in +lse,-neon")]
    Feature(String),
}

impl Processor {
    /// `None` if atomcc has no rules for the architecture. Like LLVM's backends, this ignores a
    /// processor or a feature that it does not know.
    pub fn new(triple: &str, cpu: &str, features: &str) -> Option<Self> {
        let arch = Arch::of(triple)?;
        let family = Subtarget::new(triple, "", "")?;
        let cpu = if family.knows_cpu(cpu) { cpu } else { arch.target().default_cpu() };
        let known = family.known_features();
        let features: Vec<_> = features.split(',').filter(|it| is_flag_of(it, &known)).collect();
        let features =
            Features(Subtarget::new(triple, cpu, &features.join(","))?.enabled_features());
        let answers = arch
            .rules()
            .feature_tests
            .iter()
            .rev()
            .fold(0, |answers, test| answers << 1 | u64::from(features.pass(*test)));
        Some(Self { arch, features, answers })
    }

    /// Finds the first name that LLVM does not know. An empty processor or list names nothing.
    pub fn check_names(triple: &str, cpu: &str, features: &str) -> Result<(), Unknown> {
        let family =
            Subtarget::new(triple, "", "").ok_or_else(|| Unknown::Target(triple.into()))?;
        if !cpu.is_empty() && !family.knows_cpu(cpu) {
            return Err(Unknown::Cpu(cpu.into()));
        }
        let known = family.known_features();
        match features.split(',').find(|it| !it.is_empty() && !is_flag_of(it, &known)) {
            Some(flag) => Err(Unknown::Feature(flag.into())),
            None => Ok(()),
        }
    }
}

fn is_flag_of(flag: &str, known: &[String]) -> bool {
    flag.strip_prefix(['+', '-']).is_some_and(|name| known.iter().any(|it| it == name))
}

impl Features {
    pub fn has(&self, name: &str) -> bool {
        self.0.iter().any(|it| it == name)
    }

    /// The highest number among the features named `prefix` and a number, such as 90 for `sm_90a`.
    pub fn level(&self, prefix: &str) -> u32 {
        let number = |name: &String| {
            name.strip_prefix(prefix)?.trim_end_matches(char::is_alphabetic).parse().ok()
        };
        self.0.iter().filter_map(number).max().unwrap_or(0)
    }

    fn pass(&self, test: FeatureTest) -> bool {
        match test {
            FeatureTest::Has(name) => self.has(name),
            FeatureTest::AtLeast(prefix, least) => self.level(prefix) >= least,
        }
    }
}
