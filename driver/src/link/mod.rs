//! Loads the plugin into the linkers that optimise, so that it lowers after cross-module inlining.
//! Adds the runtime where a flag needs it.
//!
//! Only lld can load it, and only the lld of the LLVM that the plugin was built for. Which linker a
//! command line leads to, if any, is for Clang to say: its plan is read from `-###`.

mod inputs;
mod loss;

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::process::Stdio;

use anyhow::Result;

use self::loss::Loss;
use crate::arguments::{self, PLUGIN_ARGUMENT, joined, value};
use crate::clang::Clang;
use crate::{plugin, response_file, runtime};

const TO_HOST: &str = "-Xlinker";
const TO_DEVICE: &str = "-Xoffload-linker-amdgcn-amd-amdhsa";

/// A command line with none of these, and no bitcode that waits for the plugin, is spared the run
/// of `-###`.
const SIGNS_OF_LTO: &[&str] = &[
    "-flto",
    "-fuse-ld=",
    "--ld-path",
    "-fgpu-rdc",
    "--hip-link",
    "--offload-",
    "-fopenmp-targets=",
    "-foffload-lto",
];
const SIGNS_OF_DEVICE_LTO: &[&str] = &["-foffload-lto", "--offload-new-driver"];
const STOPS_BEFORE_LINKING: &[&str] = &["-E", "-M", "-MM", "-S", "-fsyntax-only"];

/// How the names end of the programs in a plan that are no linkers, or never optimise.
const OTHER_TOOLS: &[&str] = &[
    "ar",
    "as",
    "objcopy",
    "dsymutil",
    "fatbinary",
    "llvm-link",
    "nvlink",
    "nvlink-wrapper",
    "bundler",
    "packager",
    "offload-binary",
    "llvm-mc",
];

/// What the links of one command need.
#[derive(Default)]
pub struct Plan {
    /// To add to Clang's arguments.
    pub options: Vec<OsString>,
    pub loss: Option<Loss>,
}

/// Whether a command with these `words` may run a linker.
pub fn may_link(words: &[OsString]) -> bool {
    let has =
        |flags: &[&str]| arguments::options(words).any(|it| flags.iter().any(|f| it[0] == *f));
    // Device code that is not relocatable is linked even under -c.
    let links_device = words.iter().any(|word| starts_with_any(word, SIGNS_OF_DEVICE_LTO));
    !has(STOPS_BEFORE_LINKING) && (links_device || !has(&["-c"]))
}

pub fn is_sign_of_lto(word: &OsStr) -> bool {
    starts_with_any(word, SIGNS_OF_LTO)
}

/// For the command that gives Clang `arguments`, and in which the user wrote `words`.
pub fn plan(
    clang: &Clang,
    plugin: &Path,
    arguments: &[OsString],
    words: &[OsString],
) -> Result<Plan> {
    let optimises = || {
        words.iter().any(|word| is_sign_of_lto(word))
            || inputs::first_waiting(words, false).is_some()
    };
    let mut needs_runtime = runtime::is_wanted(words);
    if !may_link(words) || !(needs_runtime || optimises()) {
        return Ok(Plan::default());
    }
    let plan = clang.command().arg("-###").args(arguments).stdin(Stdio::null()).output();
    let plan = plan.map(|output| output.stderr).unwrap_or_default();
    let mode = last_value(words, &["-fatomic-lower=", &format!("{PLUGIN_ARGUMENT}atomic-lower=")]);

    let (mut additions, mut libraries, mut loss) = (vec![], vec![], None);
    for line in plan.split(|&byte| byte == b'\n').filter(|line| line.starts_with(b" \"")) {
        let job = response_file::split(line);
        let flat = response_file::flatten(&job);
        // A response file that cannot be read may name a cache.
        let caches = flat.as_ref().is_none_or(|job| job.iter().any(|word| names_cache(word)));
        let job = flat.unwrap_or(job);
        if needs_runtime && linker(&job).is_some() {
            libraries = runtime::linker_arguments(&job)?;
            needs_runtime = libraries.is_empty();
        }
        let (routes, loaded) = (routes(&job, &clang.path), loaded_plugin(&job));
        // A wrapper's own arguments and inputs are those of the host's linker.
        let is_own = |route| route == TO_HOST || !is_wrapper(&job);
        for &route in &routes {
            let loaded = loaded.filter(|_| is_own(route));
            let mut options = lld_options(loaded.unwrap_or(plugin), mode, caches)?;
            options.drain(..usize::from(loaded.is_some()));
            // Clang passes this on to the host's linker, but not to HIP's.
            let remarks = last_value(words, &["-Rpass="]).filter(|_| route == TO_DEVICE);
            options.extend(remarks.map(|pattern| joined("--mllvm=-pass-remarks=", pattern)));
            if !additions.iter().any(|&(known, _)| known == route) {
                additions.push((route, options));
            }
        }
        let has_plugin = loaded.is_some() || routes.iter().any(|&route| is_own(route));
        if let Some(linker) = linker(&job).filter(|_| mode.is_none_or(|mode| mode != "none")) {
            loss = loss.or_else(|| Loss::of(linker, &job[1..], has_plugin, words));
        }
    }
    additions.push((TO_HOST, libraries));
    let routed = |(route, options): (&'static str, Vec<_>)| {
        options.into_iter().flat_map(move |option| [route.into(), option])
    };
    Ok(Plan { options: additions.into_iter().flat_map(routed).collect(), loss })
}

/// The first option loads the plugin.
fn lld_options(plugin: &Path, mode: Option<&OsStr>, caches: bool) -> Result<Vec<OsString>> {
    let mut options = vec![joined("--load-pass-plugin=", plugin)];
    if let Some(mode) = mode {
        // lld reads LLVM's options before it loads pass plugins.
        options.push(joined("--mllvm=-load=", plugin));
        options.push(joined("--mllvm=-atomcc-lower-mode=", mode));
    }
    if caches {
        // ThinLTO's cache key covers LLVM's options but not its plugins. This option does nothing
        // by itself, and needs no plugin to be understood.
        options.push(format!("--mllvm=-dot-cfg-dir=atomcc-{}", plugin::digest(plugin)?).into());
    }
    Ok(options)
}

/// `--thinlto-cache-dir`, however it is written or wrapped.
fn names_cache(word: &OsStr) -> bool {
    memchr::memmem::find(word.as_bytes(), b"cache-dir").is_some()
}

/// The copy of the plugin that the user has told a linker to load.
fn loaded_plugin(job: &[OsString]) -> Option<&Path> {
    job.windows(2).find_map(|pair| {
        ["--load-pass-plugin", "-load-pass-plugin"].iter().find_map(|&option| {
            let before = if pair[0] == option { String::new() } else { format!("{option}=") };
            plugin::named_by(&pair[1], &before)
        })
    })
}

/// The host's linker that `job` is or runs.
fn linker(job: &[OsString]) -> Option<&OsStr> {
    if is_wrapper(job) {
        return last_value(job, &["--linker-path="]);
    }
    let [program, first, ..] = job else { return None };
    let is_other = OTHER_TOOLS.iter().any(|tool| program.as_bytes().ends_with(tool.as_bytes()));
    (!is_other && value(first, "-cc1").is_none()).then_some(program)
}

fn is_wrapper(job: &[OsString]) -> bool {
    job.first().is_some_and(|program| Path::new(program).ends_with("clang-linker-wrapper"))
}

/// Clang's options that pass an argument to each lld that `job` runs.
fn routes(job: &[OsString], clang: &Path) -> Vec<&'static str> {
    let Some((program, arguments)) = job.split_first() else { return vec![] };
    let links_host = |linker: &OsStr| is_our_elf_lld(linker.as_ref(), arguments, clang);
    let (host, device) = if is_wrapper(job) {
        (linker(job).is_some_and(links_host), true)
    } else if Path::new(program).ends_with("lld") {
        (false, is_our_lld(program.as_ref(), clang))
    } else {
        (links_host(program), false)
    };
    let host = host.then_some(TO_HOST);
    host.into_iter().chain(device.then_some(TO_DEVICE)).collect()
}

/// The name that lld runs under, and `-m`, choose its object format.
fn is_our_elf_lld(linker: &Path, arguments: &[OsString], clang: &Path) -> bool {
    let name = linker.file_name().unwrap_or_default().as_bytes();
    let is_windows = arguments.windows(2).any(|pair| {
        pair[0] == "-m"
            && ["pe", "pep"].iter().any(|suffix| pair[1].as_bytes().ends_with(suffix.as_bytes()))
    });
    (name == b"ld" || name.starts_with(b"ld.lld")) && !is_windows && is_our_lld(linker, clang)
}

/// Whether it is an lld that lies beside Clang. Its names may be links or copies of each other.
fn is_our_lld(linker: &Path, clang: &Path) -> bool {
    let (Ok(linker), Ok(clang)) = (linker.canonicalize(), clang.canonicalize()) else {
        return false;
    };
    ["lld", "ld.lld"].iter().any(|name| linker == clang.with_file_name(name))
}

fn last_value<'a>(words: &'a [OsString], options: &[&str]) -> Option<&'a OsStr> {
    words.iter().rev().find_map(|word| options.iter().find_map(|option| value(word, option)))
}

fn starts_with_any(word: &OsStr, prefixes: &[&str]) -> bool {
    prefixes.iter().any(|prefix| value(word, prefix).is_some())
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    #[test]
    fn a_prefix_may_hold_copies_of_lld_and_other_linkers() {
        let prefix = tempfile::tempdir().unwrap();
        let [clang, lld, gnu] = ["clang", "ld.lld", "ld"].map(|name| {
            fs::write(prefix.path().join(name), "").unwrap();
            prefix.path().join(name)
        });
        assert_eq!(routes(&[lld.into()], &clang), [TO_HOST]);
        assert!(routes(&[gnu.into()], &clang).is_empty());
    }
}
