//! Loads the plugin into the linkers that optimise, so that it lowers after cross-module inlining.
//!
//! Only lld can load it, and only the lld of the LLVM that the plugin was built for. Which linker a
//! command line leads to, if any, is for Clang to say: its plan is read from `-###`.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::process::{Command, Stdio};

use crate::arguments::{PLUGIN_ARGUMENT, joined};
use crate::{plugin, response_file};

const TO_HOST: &str = "-Xlinker";
const TO_DEVICE: &str = "-Xoffload-linker-amdgcn-amd-amdhsa";

/// A command line with none of these is spared the run of `-###`.
const SIGNS_OF_LTO: &[&str] = &[
    "-flto",
    "-fuse-ld=",
    "--ld-path",
    "-fgpu-rdc",
    "--hip-link",
    "--offload-",
    "-fopenmp-targets=",
];
const SIGNS_OF_DEVICE_LTO: &[&str] = &["-foffload-lto", "--offload-new-driver"];
const STOPS_BEFORE_LINKING: &[&str] = &["-E", "-M", "-MM", "-S", "-fsyntax-only"];

/// What to add to Clang's `arguments` for the links that they lead to.
pub fn options(clang: &Path, plugin: &Path, arguments: &[OsString]) -> Vec<OsString> {
    let words = response_file::flatten(arguments).unwrap_or_default();
    if !may_optimise_at_link(&words) {
        return vec![];
    }
    let plan = Command::new(clang).arg("-###").args(arguments).stdin(Stdio::null()).output();
    let plan = plan.map(|output| output.stderr).unwrap_or_default();
    let jobs = plan.split(|&byte| byte == b'\n').filter(|line| line.starts_with(b" \""));
    let mut routes: Vec<_> =
        jobs.flat_map(|job| routes(&response_file::split(job), clang)).collect();
    routes.sort();
    routes.dedup();

    let mut for_lld = vec![joined("--load-pass-plugin=", plugin)];
    if let Some(mode) = last_value(&words, &format!("{PLUGIN_ARGUMENT}atomic-lower=")) {
        // lld reads LLVM's options before it loads pass plugins.
        for_lld.push(joined("--mllvm=-load=", plugin));
        for_lld.push(joined("--mllvm=-atomcc-lower-mode=", mode));
    }
    // Clang passes this on to the host's linker, but not to HIP's.
    let remarks = last_value(&words, "-Rpass=").map(|re| joined("--mllvm=-pass-remarks=", re));
    let mut options = vec![];
    for route in routes {
        for option in for_lld.iter().chain(remarks.as_ref().filter(|_| route == TO_DEVICE)) {
            options.extend([route.into(), option.clone()]);
        }
    }
    options
}

fn may_optimise_at_link(words: &[OsString]) -> bool {
    let has = |flags: &[&str]| words.iter().any(|word| flags.iter().any(|flag| word == *flag));
    let starts = |prefixes: &[&str]| {
        words.iter().any(|word| {
            prefixes.iter().any(|prefix| word.as_bytes().starts_with(prefix.as_bytes()))
        })
    };
    // Device code that is not relocatable is linked even under -c.
    !has(STOPS_BEFORE_LINKING)
        && (starts(SIGNS_OF_DEVICE_LTO) || (starts(SIGNS_OF_LTO) && !has(&["-c"])))
}

/// Clang's options that pass an argument to each lld that `job` runs.
fn routes(job: &[OsString], clang: &Path) -> Vec<&'static str> {
    let Some((program, arguments)) = job.split_first() else { return vec![] };
    let after = |prefix: &'static str| {
        arguments.iter().filter_map(move |word| word.as_bytes().strip_prefix(prefix.as_bytes()))
    };
    let is_loaded = arguments.iter().any(|word| plugin::is_named_by(word, "--load-pass-plugin="));
    let links_host =
        |linker: &OsStr| !is_loaded && is_our_elf_lld(linker.as_ref(), arguments, clang);
    let (host, device) = match Path::new(program).file_name().and_then(OsStr::to_str) {
        Some("lld") => (false, !is_loaded && is_our_lld(program.as_ref(), clang)),
        Some("clang-linker-wrapper") => {
            (after("--linker-path=").any(|path| links_host(OsStr::from_bytes(path))), true)
        }
        _ => (links_host(program), false),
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

fn last_value<'a>(words: &'a [OsString], option: &str) -> Option<&'a OsStr> {
    let value = words.iter().rev().find_map(|word| word.as_bytes().strip_prefix(option.as_bytes()));
    value.map(OsStr::from_bytes)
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
