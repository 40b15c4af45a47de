//! The grammar of the command-line flags.
//!
//! A flag is named here without its `-f`: `atomic=...` is `-fatomic=...` to the driver and
//! `-fplugin-arg-atomcc-atomic=...` to stock Clang.

use crate::hint::HintFormat;
use crate::keys::{Key, PRAGMA_ONLY};
use crate::wording::{one_of, suggestion};
use crate::{AtomicOptions, LowerMode, Severity};

/// The flags that are ours alone, each followed by `=` and a value.
pub const OURS: &[&str] = &["atomic", "atomic-lower", "atomic-wrappers", "cache-hint-format"];

/// The flags that take no value. `no-` before one turns it off again.
pub const SWITCHES: &[&str] = &["atomic-check", "atomic-profile"];

/// What a command line asks for.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Flags {
    /// `-fatomic=` and Clang's own atomic flags, merged in order.
    pub options: AtomicOptions,
    /// Whether `-fatomic=` set anything. Clang's flags alone leave the code to Clang.
    pub annotates: bool,
    pub lower: Option<LowerMode>,
    /// Folders whose headers hold atomic wrappers.
    pub wrapper_folders: Vec<String>,
    pub hint_format: HintFormat,
    /// `-fatomic-profile`.
    pub profiles: bool,
    /// `-fatomic-check`.
    pub checks: bool,
    /// The file that the compile adds its decisions to. The flag has no `-f` spelling.
    pub report: Option<String>,
    /// Whether the report has each atomic's IR.
    pub report_ir: bool,
}

/// An error or warning about a flag.
pub type FlagDiagnostic = (Severity, String);

/// Parses `flags` in command-line order.
pub fn parse<'a>(flags: impl IntoIterator<Item = &'a str>) -> (Flags, Vec<FlagDiagnostic>) {
    let (mut parsed, mut diagnostics) = (Flags::default(), vec![]);
    for flag in flags {
        match flag.split_once('=') {
            Some(("atomic", list)) => parsed.merge_list(list, &mut diagnostics),
            Some((name @ "atomic-lower", word)) => {
                use LowerMode::*;
                let modes = [("none", None), ("annotated", Annotated), ("all", All)];
                parsed.lower = choose(name, word, &modes, &mut diagnostics);
            }
            Some(("atomic-wrappers", "")) => {
                diagnostics
                    .push((Severity::Error, "missing folder in '-fatomic-wrappers='".into()));
            }
            Some(("atomic-wrappers", folder)) => parsed.wrapper_folders.push(folder.into()),
            Some((name @ "cache-hint-format", word)) => {
                let formats = [("rfc", HintFormat::Rfc), ("llvm23", HintFormat::Llvm23)];
                parsed.hint_format =
                    choose(name, word, &formats, &mut diagnostics).unwrap_or_default();
            }
            Some(("report", file)) => parsed.report = Some(file.into()),
            None if is_switch(flag) => {
                let is_profile = flag.ends_with("profile");
                let switch = if is_profile { &mut parsed.profiles } else { &mut parsed.checks };
                *switch = !flag.starts_with("no-");
            }
            None if flag == "report-ir" => parsed.report_ir = true,
            _ => match clang_flag(flag) {
                Some(setting) => parsed.options = parsed.options.overridden_by(setting),
                None => diagnostics.push((Severity::Error, unknown_flag(flag))),
            },
        }
    }
    if parsed.profiles && parsed.checks {
        let message = "'-fatomic-profile' cannot be used with '-fatomic-check', whose own time it \
                       would measure; build the program once with each";
        diagnostics.push((Severity::Error, message.into()));
    }
    (parsed, diagnostics)
}

/// Whether it is one of [`SWITCHES`], on or off.
pub fn is_switch(flag: &str) -> bool {
    SWITCHES.contains(&flag.strip_prefix("no-").unwrap_or(flag))
}

/// What one of Clang's own flags sets, such as `no-atomic-remote-memory`.
pub fn clang_flag(flag: &str) -> Option<AtomicOptions> {
    let (negation, flag) = flag.strip_prefix("no-").map_or(("", flag), |rest| ("no_", rest));
    let feature = flag.strip_prefix("atomic-").filter(|rest| !rest.starts_with("no-"))?;
    AtomicOptions::from_clang_word(&format!("{negation}{}", feature.replace('-', "_")))
}

impl Flags {
    /// Whether the code gets calls to the runtime.
    pub fn instruments(&self) -> bool {
        self.profiles || self.checks
    }

    /// Whether anyone asks where each atomic's options were set.
    pub fn traces_options(&self) -> bool {
        self.report.is_some() || self.checks
    }

    fn merge_list(&mut self, list: &str, diagnostics: &mut Vec<FlagDiagnostic>) {
        if list.is_empty() {
            let message = "'-fatomic=' has no options; expected KEY:VALUE[,KEY:VALUE...]";
            return diagnostics.push((Severity::Warning, message.into()));
        }
        self.annotates = true;
        let mut seen = vec![];
        for item in list.split(',') {
            if let Err(fault) = self.merge_item(item, &mut seen) {
                diagnostics
                    .push((Severity::Error, format!("invalid '{item}' in '-fatomic=': {fault}")));
            }
        }
    }

    fn merge_item(&mut self, item: &str, seen: &mut Vec<&str>) -> Result<(), String> {
        let (name, value) = item.split_once(':').unwrap_or((item, ""));
        let Some(key) = Key::named(name) else {
            let misspelt =
                name.split_once(['=', '(']).is_none_or(|(key, _)| Key::named(key).is_none());
            return Err(if misspelt && !name.is_empty() {
                let mut names = Key::names();
                names.retain(|name| !PRAGMA_ONLY.contains(name));
                format!("unknown option '{name}'; {}", suggestion(name, &names))
            } else {
                "expected KEY:VALUE".into()
            });
        };
        if PRAGMA_ONLY.contains(&name) {
            return Err(format!("'{name}' can only be written in a pragma"));
        }
        if seen.contains(&key.name) {
            return Err(format!("'{name}' is given twice"));
        }
        seen.push(key.name);
        if key.set(&mut self.options, value) {
            return Ok(());
        }
        let fault = if value.is_empty() { "missing value" } else { "invalid value" };
        Err(format!("{fault} for '{name}'; expected {}", one_of(key.values)))
    }
}

/// The one of `choices` that `word` names.
fn choose<T: Copy>(
    flag: &str,
    word: &str,
    choices: &[(&str, T)],
    diagnostics: &mut Vec<FlagDiagnostic>,
) -> Option<T> {
    let chosen = choices.iter().find(|choice| choice.0 == word);
    if chosen.is_none() {
        let valid = one_of(&choices.iter().map(|choice| choice.0).collect::<Vec<_>>());
        let message = format!("invalid value '{word}' in '-f{flag}='; expected {valid}");
        diagnostics.push((Severity::Error, message));
    }
    chosen.map(|choice| choice.1)
}

fn unknown_flag(flag: &str) -> String {
    let names: Vec<_> = OURS.iter().map(|name| format!("{name}=")).collect();
    let names: Vec<_> = names.iter().map(String::as_str).chain(SWITCHES.iter().copied()).collect();
    let name = flag.split_inclusive('=').next().unwrap_or(flag);
    format!("unknown argument '-fplugin-arg-atomcc-{flag}'; {}", suggestion(name, &names))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn remote(flags: &[&str]) -> (Option<bool>, bool) {
        let (parsed, diagnostics) = parse(flags.iter().copied());
        assert_eq!(diagnostics, []);
        (parsed.options.no_remote_memory, parsed.annotates)
    }

    #[test]
    fn flags_merge_by_key_and_the_later_wins() {
        let (on, off) = ("atomic=no_remote_memory:on", "atomic=no_remote_memory:off");
        assert_eq!(remote(&[on, "atomic=lowering:cas"]), (Some(true), true));
        assert_eq!(remote(&[on, off]), (Some(false), true));
        assert_eq!(remote(&[on, "atomic-remote-memory"]), (Some(false), true));
        assert_eq!(remote(&["atomic-remote-memory", on]), (Some(true), true));
        assert_eq!(remote(&[off, "no-atomic-remote-memory"]), (Some(true), true));
    }

    #[test]
    fn the_last_of_a_switch_wins() {
        let (parsed, _) = parse(["atomic-check", "atomic-profile", "no-atomic-check"]);
        assert!(parsed.profiles && !parsed.checks);
    }

    #[test]
    fn clangs_flags_alone_annotate_nothing() {
        assert_eq!(remote(&["atomic-remote-memory"]), (Some(false), false));
    }
}
