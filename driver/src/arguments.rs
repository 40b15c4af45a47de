//! Respells our flags for Clang. Whatever is not ours is passed on untouched.

use std::ffi::{OsStr, OsString};
use std::iter;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use atomcc_pragma::flags;

pub const PLUGIN_ARGUMENT: &str = "-fplugin-arg-atomcc-";

/// The name of the driver's own warning, which Clang must not be given.
pub const LTO_WARNING: &str = "atomcc-lto";

/// Clang's options whose next argument is free text, and so never a flag of ours.
const TAKES_TEXT: &[&str] = &[
    "-o", "-D", "-U", "-I", "-L", "-MF", "-MJ", "-MQ", "-MT", "-include", "-mllvm", "--config",
    "-target", "-arch",
];

/// Each option with the text that it takes, and each file. `--` and all after it are one group.
pub fn groups(mut words: &[OsString]) -> impl Iterator<Item = &[OsString]> {
    iter::from_fn(move || {
        let first = words.first()?;
        let takes_text = value(first, "-X").is_some() || TAKES_TEXT.iter().any(|it| first == *it);
        let length = if first == "--" { words.len() } else { 1 + usize::from(takes_text) };
        words.split_off(..length.min(words.len()))
    })
}

/// The [`groups`] before `--`.
pub fn options(words: &[OsString]) -> impl Iterator<Item = &[OsString]> {
    groups(words).take_while(|group| group[0] != "--")
}

/// What follows `option` in `word`.
pub fn value<'a>(word: &'a OsStr, option: &str) -> Option<&'a OsStr> {
    word.as_bytes().strip_prefix(option.as_bytes()).map(OsStr::from_bytes)
}

/// Whether [`respell`] may change the word.
pub fn is_ours(word: &OsStr) -> bool {
    plugin_spelling(word).is_some() || lto_warning_switch(word).is_some()
}

/// What stands between `-W` and the name of our warning: nothing, `no-`, `error=` or `no-error=`.
pub fn lto_warning_switch(word: &OsStr) -> Option<&str> {
    let switch = word.to_str()?.strip_prefix("-W")?.strip_suffix(LTO_WARNING)?;
    ["", "no-", "error=", "no-error="].contains(&switch).then_some(switch)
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
    let with_values = flags::OURS.iter().map(|name| format!("-f{name}=\n"));
    let all = with_values.chain(flags::SWITCHES.iter().map(|name| format!("-f{name}\n")));
    all.filter(|flag| start.starts_with('-') && !start.contains('=') && flag.starts_with(start))
        .collect()
}

/// Respells each flag where it stands, so that the plugin sees them in order.
pub fn respell(given: &[OsString]) -> Vec<OsString> {
    let mut out = vec![];
    for group in groups(given) {
        let (flag, before) = match group {
            [flag] if lto_warning_switch(flag).is_some() => continue,
            [flag] => (Some(flag), None),
            [side, flag] if value(side, "-Xarch_").is_some() => (Some(flag), Some(side)),
            _ => (None, None),
        };
        let spelling = flag.and_then(|flag| plugin_spelling(flag));
        if spelling.as_ref().is_none_or(|it| it.is_clangs) {
            out.extend_from_slice(group);
        }
        if let Some(Spelling { argument, .. }) = spelling {
            out.extend(before.cloned().into_iter().chain([argument]));
        }
    }
    out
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
    let is_ours = text.split_once('=').is_some_and(|(name, _)| flags::OURS.contains(&name))
        || flags::is_switch(&text);
    let is_clangs = flags::clang_flag(&text).is_some();
    let argument = OsStr::from_bytes(&[PLUGIN_ARGUMENT.as_bytes(), flag].concat()).into();
    (is_ours || is_clangs).then_some(Spelling { argument, is_clangs })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn check(given: &str, expected: &str) {
        let out = respell(&given.split(' ').map(OsString::from).collect::<Vec<_>>());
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
