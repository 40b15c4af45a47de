//! What a compiler's name says, as in `aarch64-linux-gnu-atomcxx-22`.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

/// Whether to act as `clang` or as `clang++`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    C,
    Cxx,
}

/// The parts of a name that Clang heeds.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Name {
    pub language: Language,
    /// What stands before the program's own name. Clang decides whether it is a target.
    pub prefix: Option<OsString>,
}

/// How a compiler's name may end. The longest match comes first.
const ENDINGS: &[&str] =
    &["atomcxx", "clang-c++", "clang-g++", "clang-gcc", "clang-cc", "clang", "cc", "++"];

impl Name {
    /// `language` holds unless the name is `atomcxx`.
    pub fn parse(program: &Path, language: Language) -> Self {
        let name = program.file_name().unwrap_or_default().as_bytes();
        let plain = name.strip_suffix(b".exe").unwrap_or(name);
        let version = plain.iter().rev().take_while(|byte| b"0123456789.".contains(byte)).count();
        let unversioned = &plain[..plain.len() - version];
        let stems = [Some(unversioned), before_last_hyphen(unversioned)];
        let found = stems.into_iter().flatten().find_map(|stem| {
            ENDINGS.iter().find_map(|&end| Some((stem.strip_suffix(end.as_bytes())?, end)))
        });
        let Some((start, ending)) = found else { return language.into() };
        Self {
            language: if ending == "atomcxx" { Language::Cxx } else { language },
            prefix: before_last_hyphen(start).map(|prefix| OsStr::from_bytes(prefix).into()),
        }
    }

    /// The name that says the same to Clang.
    pub fn for_clang(&self) -> OsString {
        let own = if self.language == Language::C { "clang" } else { "clang++" };
        let parts: Vec<_> = self.prefix.as_deref().into_iter().chain([own.as_ref()]).collect();
        parts.join(OsStr::new("-"))
    }
}

impl From<Language> for Name {
    fn from(language: Language) -> Self {
        Self { language, prefix: None }
    }
}

fn before_last_hyphen(text: &[u8]) -> Option<&[u8]> {
    text.iter().rposition(|&byte| byte == b'-').map(|at| &text[..at])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn versions_and_suffixes_are_passed_over() {
        for (ours, clangs) in [
            ("/a-b/atomcc", "clang"),
            ("atomcxx-22.1", "clang++"),
            ("arm-none-eabi-atomcc22", "arm-none-eabi-clang"),
            ("arm-none-eabi-atomcxx-nightly", "arm-none-eabi-clang++"),
            ("arm-none-eabi-atomcc-22.exe", "arm-none-eabi-clang"),
            ("arm-none-eabi-gcc", "arm-none-eabi-clang"),
            ("arm-none-eabi-compiler", "clang"),
        ] {
            assert_eq!(Name::parse(ours.as_ref(), Language::C).for_clang(), clangs);
        }
    }
}
