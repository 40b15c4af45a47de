//! The processors that the rules can tell apart.

use std::collections::HashSet;
use std::sync::LazyLock;

use atomcc_rules::model::{AtomicSite, Op, Space, Ty};
use atomcc_rules::rules::{Arch, FeatureTest, Processor, check};

pub const TRIPLES: [&str; 6] = [
    "x86_64-unknown-linux-gnu",
    "aarch64-unknown-linux-gnu",
    "riscv64-unknown-linux-gnu",
    "riscv32-unknown-linux-gnu",
    "amdgcn-amd-amdhsa",
    "nvptx64-nvidia-cuda",
];

/// A processor, and the flags that name it to `llc`.
pub struct NamedProcessor {
    pub triple: &'static str,
    pub cpu: String,
    pub features: String,
    pub processor: Processor,
}

/// Each architecture, with one processor for each way to answer its rules' questions: all that
/// LLVM names and, where users pick features freely, every choice of those that the rules ask about.
pub fn architectures() -> impl Iterator<Item = (Arch, &'static [NamedProcessor])> {
    static ALL: LazyLock<Vec<(Arch, Vec<NamedProcessor>)>> = LazyLock::new(|| {
        let same_arch = |one: &&str, other: &&str| arch_of(one) == arch_of(other);
        TRIPLES.chunk_by(same_arch).map(|it| (arch_of(it[0]), distinct_processors(it))).collect()
    });
    ALL.iter().map(|(arch, processors)| (*arch, processors.as_slice()))
}

pub fn arch_of(triple: &str) -> Arch {
    atomcc_codegen::processor(triple, "", "").unwrap().arch
}

fn distinct_processors(triples: &[&'static str]) -> Vec<NamedProcessor> {
    let mut seen = HashSet::new();
    let all = triples.iter().flat_map(|triple| processors(triple));
    all.filter(|named| {
        let widest = check(&AtomicSite::new(Op::Xchg, Ty::I128, Space::Generic), &named.processor);
        seen.insert((named.processor.answers, widest.is_ok()))
    })
    .collect()
}

fn processors(triple: &'static str) -> impl Iterator<Item = NamedProcessor> {
    let arch = arch_of(triple);
    let cpus = atomcc_codegen::known_cpus(triple);
    let named =
        cpus.into_iter().flat_map(move |cpu| versions(arch).map(move |it| (cpu.clone(), it)));
    let chosen = feature_choices(arch).into_iter().map(|features| (String::new(), features));
    named.chain(chosen).filter_map(move |(cpu, features)| {
        let processor = atomcc_codegen::processor(triple, &cpu, &features).unwrap();
        // These lists hold the 32-bit processors and the 64-bit ones together.
        let fits = !matches!(arch, Arch::X86 | Arch::RiscV)
            || processor.features.has("64bit") == triple.contains("64-");
        fits.then_some(NamedProcessor { triple, cpu, features, processor })
    })
}

/// A processor comes as it is, and with the newest PTX that a rule asks about.
fn versions(arch: Arch) -> impl Iterator<Item = String> {
    let levels = arch.rules().feature_tests.iter().filter_map(|test| match test {
        FeatureTest::AtLeast("ptx", least) => Some(least),
        _ => None,
    });
    [String::new()].into_iter().chain(levels.max().map(|level| format!("+ptx{level}")))
}

fn feature_choices(arch: Arch) -> Vec<String> {
    if arch.target().is_gpu() {
        return Vec::new();
    }
    let names = arch.rules().feature_tests.iter().filter_map(|test| match test {
        FeatureTest::Has(name) if *name != "64bit" => Some(name),
        _ => None,
    });
    let choices = names.fold(vec![String::new()], |choices, name| {
        choices.iter().flat_map(|it| [format!("{it},+{name}"), format!("{it},-{name}")]).collect()
    });
    choices.iter().map(|it| it.trim_start_matches(',').into()).collect()
}
