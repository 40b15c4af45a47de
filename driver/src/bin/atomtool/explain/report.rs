//! The decisions of many compiles as one report.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fmt;
use std::path::{Path, PathBuf};

use atomcc_codegen::record::{Atomic, Hint, Lowering, Place, VERSION};
use serde_json::{Value, json};

use super::compile::{Outcome, Unit};
use super::headline::headline;
use super::sources::Sources;

#[derive(Default)]
pub struct Report {
    /// In the order of the source, like the hints.
    pub atomics: Vec<Atomic>,
    pub hints: Vec<Hint>,
    /// In the order that they were compiled for.
    pub targets: Vec<String>,
    pub failures: Vec<Failure>,
    pub sources: Sources,
}

pub struct Failure {
    pub file: String,
    pub message: String,
}

/// Spells each file one way: from the current folder if it is under that, and else in full.
struct Names {
    here: PathBuf,
    known: HashMap<PathBuf, String>,
}

impl Report {
    pub fn gather<'a>(here: &Path, outcomes: impl Iterator<Item = (&'a Unit, Outcome)>) -> Self {
        let mut names = Names { here: real(here), known: HashMap::new() };
        let (mut report, mut atomics, mut hints) =
            (Self::default(), BTreeMap::new(), BTreeSet::new());
        for (unit, outcome) in outcomes {
            let mut name = |file: &Path| names.of(unit.folder.join(file));
            if let Some(mut message) = outcome.failure {
                if let Some(processor) = &unit.processor {
                    message = format!("for {processor}, {message}");
                }
                report.failures.push(Failure { file: name(&unit.file), message });
            }
            for compile in outcome.compiles {
                let target = unit.processor.clone().unwrap_or(compile.target);
                let mut settle = |place: &mut Place| {
                    place.file =
                        name(if place.file.is_empty() { &unit.file } else { place.file.as_ref() });
                    place.target = target.clone();
                };
                let (mut own_atomics, mut own_hints) = (compile.atomics, compile.hints);
                own_atomics.iter_mut().for_each(|atomic| settle(&mut atomic.place));
                own_hints.iter_mut().for_each(|hint| settle(&mut hint.place));
                hints.extend(own_hints);
                for mut atomic in own_atomics {
                    let files = atomic.options.iter_mut().filter_map(|option| option.file.as_mut());
                    files.for_each(|file| *file = name(file.as_ref()));
                    // Of the copies with one outcome, the hottest stands for all.
                    let kept = atomics.entry(outcome_of(&atomic)).or_insert_with(|| atomic.clone());
                    if atomic.weight() > kept.weight() {
                        *kept = atomic;
                    }
                }
                if !report.targets.contains(&target) {
                    report.targets.push(target);
                }
            }
        }
        report.atomics = atomics.into_values().collect();
        report.hints = hints.into_iter().collect();
        let broken = report.atomics.iter().filter(|atomic| atomic.lowering == Lowering::Error);
        report.failures.extend(broken.map(|atomic| Failure {
            file: atomic.place.file.clone(),
            message: format!("line {}: {}: {}", atomic.place.line, headline(atomic), atomic.reason),
        }));
        report
    }

    pub fn to_json(&self) -> Value {
        let failures: Vec<_> = self
            .failures
            .iter()
            .map(|failure| json!({"file": failure.file, "message": failure.message}))
            .collect();
        json!({
            "version": VERSION,
            "targets": self.targets,
            "atomics": self.atomics,
            "hints": self.hints,
            "failures": failures,
        })
    }

    pub fn costliest_first(&self) -> Vec<&Atomic> {
        let mut sorted: Vec<_> = self.atomics.iter().collect();
        sorted.sort_by_key(|atomic| !atomic.has_cas_loop());
        sorted.sort_by(|one, other| other.weight().total_cmp(&one.weight()));
        sorted
    }

    /// For each atomic of the source, its outcomes on every target.
    pub fn rows(&self) -> impl Iterator<Item = &[Atomic]> {
        self.atomics.chunk_by(|one, next| row_of(one) == row_of(next))
    }
}

fn row_of(Atomic { place, op, ty, .. }: &Atomic) -> (String, u32, u32, String, String) {
    (place.file.clone(), place.line, place.column, op.clone(), ty.clone())
}

fn outcome_of(atomic: &Atomic) -> impl Ord + use<> {
    let Atomic { place, lowering, applied_as, reason, suggestion, rests_on, findings, .. } =
        atomic.clone();
    (row_of(atomic), place.target, lowering, applied_as, reason, (suggestion, rests_on, findings))
}

impl Names {
    fn of(&mut self, path: PathBuf) -> String {
        let spell = |path: &PathBuf| {
            let real = real(path);
            real.strip_prefix(&self.here).unwrap_or(&real).to_string_lossy().into_owned()
        };
        self.known.entry(path).or_insert_with_key(spell).clone()
    }
}

fn real(path: &Path) -> PathBuf {
    let in_real_folder = || Some(path.parent()?.canonicalize().ok()?.join(path.file_name()?));
    path.canonicalize().ok().or_else(in_real_folder).unwrap_or_else(|| path.into())
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}: {}", self.file, self.message)
    }
}
