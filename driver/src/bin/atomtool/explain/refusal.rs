//! Sets aside the flags of another compiler that Clang refuses. No list of them would stay whole, so
//! Clang's own errors say which they are.

use std::collections::HashMap;
use std::ffi::OsString;
use std::sync::Mutex;

use anyhow::Result;

use super::unit::{Unit, starts_with_any, value_of};

/// Without one of these the report would be of another program, so it is better to have none.
const ESSENTIAL: &[&str] = &[
    "--cuda-",
    "--offload-arch",
    "--rocm-",
    "--sysroot",
    "--target",
    "-D",
    "-I",
    "-U",
    "-fatomic",
    "-fplugin-arg-atomcc",
    "-i",
    "-m32",
    "-m64",
    "-march",
    "-mcpu",
    "-std",
    "-target",
    "-x",
];

/// What Clang has refused so far, by the flags and the compiler of the command line.
#[derive(Default)]
pub struct Refusals(Mutex<HashMap<Vec<OsString>, Vec<OsString>>>);

impl Refusals {
    /// Compiles until Clang takes the flags. Gives the failure, if any, and what was set aside.
    pub fn work_around(
        &self,
        unit: &Unit,
        mut compile: impl FnMut(&Unit) -> Result<()>,
    ) -> (Option<String>, Vec<OsString>) {
        let flags = unit.arguments.iter().filter(|word| starts_with_any(word, &["-"]));
        let mut key: Vec<_> = flags.chain(value_of(&unit.arguments, "-target")).cloned().collect();
        key.push(unit.compiler.for_clang());
        let known = self.0.lock().ok().and_then(|all| all.get(&key).cloned());
        let mut refused = known.unwrap_or_default();
        loop {
            let arguments = without(&unit.arguments, &refused);
            let failure = compile(&Unit { arguments, ..unit.clone() }).err();
            let failure = failure.map(|error| format!("{error:#}"));
            let blamed = unit.foreign.iter().filter(|flag| {
                !refused.contains(flag)
                    && !starts_with_any(flag, ESSENTIAL)
                    && failure.as_ref().is_some_and(|it| blames(it, &flag.to_string_lossy()))
            });
            let blamed: Vec<_> = blamed.cloned().collect();
            if blamed.is_empty() {
                if let Ok(mut all) = self.0.lock() {
                    all.insert(key, refused.clone());
                }
                return (failure, refused);
            }
            refused.extend(blamed);
        }
    }
}

/// A flag takes with it the option that passes it on, such as `-Xclang`.
fn without(words: &[OsString], flags: &[OsString]) -> Vec<OsString> {
    let mut kept: Vec<OsString> = Vec::new();
    for word in words {
        if flags.contains(word) {
            kept.pop_if(|before| starts_with_any(before, &["-X", "-mllvm"]));
        } else {
            kept.push(word.clone());
        }
    }
    kept
}

/// Whether an error that has no place in the source is about the flag, or about its value.
fn blames(message: &str, flag: &str) -> bool {
    let errors = message.lines().filter_map(|line| {
        let (speaker, error) = line.split_once("error: ")?;
        (speaker.matches(':').count() <= 1).then_some(error)
    });
    let unknown_to_llvm = message.lines().filter(|line| line.contains("Unknown command line"));
    errors.chain(unknown_to_llvm).any(|error| {
        let mut quoted = error.split('\'').skip(1).step_by(2);
        match (quoted.next(), quoted.next(), flag.split_once('=')) {
            (Some(first), ..) if first == flag => true,
            (Some(value), Some(option), Some((name, values))) => {
                (option == flag || option.strip_suffix('=') == Some(name))
                    && (values == value || values.split(',').any(|it| it == value))
            }
            (Some(first), None, Some((name, value))) => {
                first.trim_end_matches('=') == name || (first == value && name.starts_with("-m"))
            }
            _ => false,
        }
    })
}
