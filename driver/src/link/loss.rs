//! The warning for a link that optimises without the plugin.

use std::ffi::{OsStr, OsString};
use std::path::PathBuf;
use std::process::Command;

use atomcc_pragma::LINK_NOTICE;

use super::inputs;
use crate::arguments::{self, LTO_WARNING};

/// Options with which lld leaves the optimising to other processes.
const DISTRIBUTES: &[&str] = &["thinlto-index-only", "thinlto-distributor"];

/// A link that cannot apply cache hints and speed options.
pub struct Loss {
    /// An input that has some.
    input: Option<PathBuf>,
    is_error: bool,
    reason: String,
}

impl Loss {
    /// For a `linker` with these `arguments`, in a command in which the user wrote `words`. `None`
    /// if it runs the plugin, or if the warning is off.
    pub fn of(
        linker: &OsStr,
        arguments: &[OsString],
        has_plugin: bool,
        words: &[OsString],
    ) -> Option<Self> {
        let distributes = |word: &OsString| {
            let text = word.to_string_lossy();
            text.starts_with('-') && DISTRIBUTES.iter().any(|option| text.contains(option))
        };
        let reason = if arguments.iter().any(distributes) {
            "distributed ThinLTO does not load atomcc's plugin".into()
        } else if has_plugin {
            return None;
        } else {
            let cure = "link with Clang's own ld.lld (-fuse-ld=lld)";
            format!("{} cannot load atomcc's plugin; {cure}", linker.display())
        };
        let is_error = is_error(words)?;
        let is_fat = words.iter().any(|word| word == "-ffat-lto-objects");
        Some(Self { input: inputs::first_waiting(arguments, is_fat), is_error, reason })
    }

    /// Reports the input, and returns whether to go on. Sources that `clang` is yet to compile are
    /// the plugin's to report.
    pub fn announce(self, clang: &mut Command) -> bool {
        let (severity, flag) = if self.is_error { ("error", "error=") } else { ("warning", "") };
        let notice = format!(
            "{severity}: link-time optimisation will lose this file's cache hints and speed \
             options: {} [-W{flag}{LTO_WARNING}]",
            self.reason
        );
        match &self.input {
            Some(input) => eprintln!("{}: {notice}", input.display()),
            None => _ = clang.env(LINK_NOTICE, notice),
        }
        !(self.is_error && self.input.is_some())
    }
}

/// `None` if the warning is off. `-Werror` alone has no say: the program is still correct.
fn is_error(words: &[OsString]) -> Option<bool> {
    let (mut is_on, mut is_error) = (true, false);
    for option in arguments::options(words) {
        match arguments::lto_warning_switch(&option[0]) {
            _ if option[0] == "-w" || option[0] == "-###" => return None,
            Some("error=") => (is_on, is_error) = (true, true),
            Some("no-error=") => is_error = false,
            Some(switch) => is_on = switch.is_empty(),
            None => {}
        }
    }
    is_on.then_some(is_error)
}
