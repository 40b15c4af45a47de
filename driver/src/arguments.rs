//! Turns our command line into Clang's. Whatever is not ours is passed on untouched.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use atomcc_pragma::flags;

use crate::language::Language;
use crate::{plugin, response_file};

pub const PLUGIN_ARGUMENT: &str = "-fplugin-arg-atomcc-";

/// Clang's options whose next argument is free text, and so never a flag of ours.
const TAKES_TEXT: &[&str] =
    &["-o", "-D", "-U", "-I", "-L", "-MF", "-MJ", "-MQ", "-MT", "-include", "-mllvm"];

pub fn for_clang(language: Language, plugin: &Path, given: &[OsString]) -> Vec<OsString> {
    // Clang's inner tools are only recognised as the first argument.
    if given.first().is_some_and(|first| first.as_bytes().starts_with(b"-cc1")) {
        let load = (given[0] == "-cc1").then(|| ["-load".into(), plugin.into()]);
        return given.iter().cloned().chain(load.into_iter().flatten()).collect();
    }
    let mut arguments = vec![];
    if language == Language::Cxx {
        arguments.push("--driver-mode=g++".into());
    }
    // A build that also suits stock Clang names a plugin itself, and two copies would clash.
    if !given.iter().any(|word| plugin::is_named_by(word, "-fplugin=")) {
        arguments.push(load(plugin));
    }
    let expanded = given.iter().flat_map(|argument| {
        // A response file stays a file, however long, unless something in it must be respelt.
        response_file::expand(argument)
            .filter(|contents| contents.iter().any(|word| plugin_spelling(word).is_some()))
            .unwrap_or_else(|| vec![argument.clone()])
    });
    respell(expanded, &mut arguments);
    arguments
}

/// The argument that loads the plugin.
pub fn load(plugin: &Path) -> OsString {
    joined("-fplugin=", plugin)
}

pub fn joined(option: &str, value: impl AsRef<OsStr>) -> OsString {
    [option.as_ref(), value.as_ref()].join(OsStr::new(""))
}

/// Our flags that answer an `--autocomplete=`, one a line, as Clang lists its own.
pub fn completions(given: &[OsString]) -> String {
    let words = given.iter().find_map(|word| word.to_str()?.strip_prefix("--autocomplete="));
    let Some(start) = words.and_then(|list| list.rsplit(',').next()) else { return String::new() };
    let all = flags::OURS.iter().map(|name| format!("-f{name}=\n"));
    all.filter(|flag| start.starts_with('-') && !start.contains('=') && flag.starts_with(start))
        .collect()
}

/// Respells each flag where it stands, so that the plugin sees them in order.
fn respell(mut given: impl Iterator<Item = OsString>, out: &mut Vec<OsString>) {
    while let Some(first) = given.next() {
        if first == "--" {
            out.push(first);
            return out.extend(given);
        }
        let is_prefix = first.as_bytes().starts_with(b"-Xarch_");
        let takes_text =
            first.as_bytes().starts_with(b"-X") || TAKES_TEXT.iter().any(|option| first == *option);
        let mut written = vec![first];
        if takes_text {
            written.extend(given.next());
        }
        let flag = written.last().filter(|_| is_prefix || !takes_text);
        let Some(Spelling { argument, is_clangs }) = flag.and_then(|it| plugin_spelling(it)) else {
            out.extend(written);
            continue;
        };
        if is_clangs {
            out.extend(written.clone());
        }
        written.pop();
        out.extend(written.into_iter().chain([argument]));
    }
}

struct Spelling {
    argument: OsString,
    /// Clang needs the flag as well.
    is_clangs: bool,
}

fn plugin_spelling(flag: &OsStr) -> Option<Spelling> {
    let flag = match flag.as_bytes() {
        b"-munsafe-fp-atomics" => b"atomic-ignore-denormal-mode",
        b"-mno-unsafe-fp-atomics" => &b"no-atomic-ignore-denormal-mode"[..],
        other => other.strip_prefix(b"-f")?,
    };
    let text = String::from_utf8_lossy(flag);
    let is_ours = text.split_once('=').is_some_and(|(name, _)| flags::OURS.contains(&name));
    let is_clangs = flags::clang_flag(&text).is_some();
    let argument = OsStr::from_bytes(&[PLUGIN_ARGUMENT.as_bytes(), flag].concat()).into();
    (is_ours || is_clangs).then_some(Spelling { argument, is_clangs })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn check(given: &str, expected: &str) {
        let mut out = vec![];
        respell(given.split(' ').map(OsString::from), &mut out);
        assert_eq!(out.join(OsStr::new(" ")), *expected.replace('%', PLUGIN_ARGUMENT));
    }

    #[test]
    fn our_flags_are_respelt_in_place() {
        check("a.c -fatomic=x:y -O2 -fatomic-lower=all", "a.c %atomic=x:y -O2 %atomic-lower=all");
        check("-Xarch_device -fatomic=x:y", "-Xarch_device %atomic=x:y");
    }

    #[test]
    fn clangs_flags_go_to_both() {
        check("-fno-atomic-remote-memory", "-fno-atomic-remote-memory %no-atomic-remote-memory");
        check(
            "-Xarch_host -munsafe-fp-atomics",
            "-Xarch_host -munsafe-fp-atomics -Xarch_host %atomic-ignore-denormal-mode",
        );
    }

    #[test]
    fn text_that_looks_like_a_flag_is_left() {
        for line in ["-o -fatomic=x", "-Xlinker -fatomic=x", "-- -fatomic=x", "-fatomics", "-o"] {
            check(line, line);
        }
    }
}
