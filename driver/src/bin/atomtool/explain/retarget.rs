//! Turns a command line into one for another processor.

use std::ffi::OsString;
use std::os::unix::ffi::OsStrExt;

use super::unit::{Unit, Unwanted, value_of};

#[derive(Clone)]
pub struct Processor {
    name: String,
    family: &'static Family,
}

struct Family {
    triple: &'static str,
    is_gpu: bool,
    /// The option that names a processor.
    option: &'static str,
    /// What a compile needs where no SDK is named.
    alone: &'static [&'static str],
}

const FAMILIES: &[Family] = &[
    Family { triple: "x86_64-linux-gnu", is_gpu: false, option: "-march=", alone: &[] },
    Family { triple: "aarch64-linux-gnu", is_gpu: false, option: "-mcpu=", alone: &[] },
    Family { triple: "riscv64-linux-gnu", is_gpu: false, option: "-mcpu=", alone: &[] },
    Family { triple: "amdgcn-amd-amdhsa", is_gpu: true, option: "-mcpu=", alone: &["-nogpulib"] },
    Family {
        triple: "nvptx64-nvidia-cuda",
        is_gpu: true,
        option: "-march=",
        alone: &["--cuda-feature=+ptx88"],
    },
];

const OFFLOAD_CHOICES: Unwanted = Unwanted {
    flags: &[
        "--cuda-device-only",
        "--cuda-host-only",
        "--offload-device-only",
        "--offload-host-only",
    ],
    pairs: &[],
    prefixes: &["--offload-arch=", "--cuda-gpu-arch="],
};

const PROCESSOR_CHOICES: Unwanted =
    Unwanted { flags: &[], pairs: &[], prefixes: &["-march=", "-mcpu=", "-mtune="] };

const TARGET_CHOICES: Unwanted =
    Unwanted { flags: &[], pairs: &["-target"], prefixes: &["--target=", "--cuda-feature="] };

impl Processor {
    pub fn named(name: &str) -> Result<Self, String> {
        let knows = |family: &&Family| {
            !name.is_empty() && atomcc_codegen::processor(family.triple, name, "").is_ok()
        };
        let family = FAMILIES
            .iter()
            .find(knows)
            .ok_or("LLVM knows no such x86-64, AArch64, RISC-V, AMDGPU or NVPTX processor")?;
        Ok(Self { name: name.into(), family })
    }

    pub fn retarget(&self, unit: &Unit) -> Unit {
        let (Self { name, family }, given) = (self, &unit.arguments);
        let (mut added, mut kept) = (Vec::<String>::new(), given.clone());
        if offloads(unit) && family.is_gpu {
            kept = OFFLOAD_CHOICES.remove_from(given);
            added.extend([format!("--offload-arch={name}"), "--offload-device-only".into()]);
        } else {
            if offloads(unit) {
                kept.retain(|word| !OFFLOAD_CHOICES.flags.iter().any(|flag| word == flag));
                added.push("--offload-host-only".into());
            }
            kept = PROCESSOR_CHOICES.remove_from(&kept);
            // The user's triple may name another system or vendor.
            let arch = family.triple.split('-').next().unwrap_or_default();
            if !triple(given).is_some_and(|own| own.starts_with(arch.as_bytes())) {
                kept = TARGET_CHOICES.remove_from(&kept);
                added.push(format!("--target={}", family.triple));
            }
            added.push(format!("{}{name}", family.option));
            added.extend(family.alone.iter().map(|&flag| flag.into()));
        }
        let arguments = added.into_iter().map(OsString::from).chain(kept).collect();
        Unit { arguments, processor: Some(name.clone()), ..unit.clone() }
    }
}

fn triple(words: &[OsString]) -> Option<&[u8]> {
    let joined = words.iter().rev().find_map(|word| word.as_bytes().strip_prefix(b"--target="));
    joined.or_else(|| Some(value_of(words, "-target")?.as_bytes()))
}

/// Whether it is a CUDA, HIP or OpenMP compile with a device side.
fn offloads(unit: &Unit) -> bool {
    let language = value_of(&unit.arguments, "-x");
    unit.file.extension().is_some_and(|extension| extension == "cu" || extension == "hip")
        || language.is_some_and(|name| name == "cuda" || name == "hip")
        || unit.arguments.iter().map(|word| word.as_bytes()).any(|word| {
            matches!(word, b"-xcuda" | b"-xhip") || word.starts_with(b"--offload-arch=")
        })
}
