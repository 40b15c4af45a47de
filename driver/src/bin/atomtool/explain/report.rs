//! The decisions of many compiles as one report.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use atomcc_codegen::record::{Atomic, Hint, Lowering, Place, Unread, VERSION};
use serde::Serialize;

use super::compile::Outcome;
use super::database::{Omissions, Skipped};
use super::unit::Unit;
use super::wording::headline;
use crate::reporting::{Failure, Listing};

/// As it is written in JSON. Each list of entries is in the order of the source.
#[derive(Default, Serialize)]
pub struct Report {
    version: u32,
    /// In the order that they were compiled for.
    pub targets: Vec<String>,
    pub atomics: Vec<Atomic>,
    pub accesses: Vec<Atomic>,
    /// For each atomic and then each access, if it was asked for.
    #[serde(skip)]
    pub machine_code: Vec<Option<Listing>>,
    pub unread: Vec<Unread>,
    pub hints: Vec<Hint>,
    pub failures: Vec<Failure>,
    /// A database's entries that were not compiled.
    pub skipped: Vec<Skipped>,
    /// A database's flags that Clang was not given.
    pub set_aside: BTreeSet<String>,
    /// The compilers other than Clang that a database names.
    pub other_compilers: BTreeSet<String>,
}

/// Spells each file one way: from the current folder if it is under that, and else in full.
struct Names {
    here: PathBuf,
    known: HashMap<PathBuf, String>,
}

impl Report {
    pub fn gather<'a>(
        here: &Path,
        outcomes: impl Iterator<Item = (&'a Unit, Outcome)>,
        omissions: Omissions,
    ) -> Self {
        let mut names = Names { here: real(here), known: HashMap::new() };
        let Omissions { mut skipped, set_aside, other_compilers } = omissions;
        skipped.iter_mut().for_each(|it| it.file = names.spell(it.file.clone().into()));
        let mut report =
            Self { version: VERSION, skipped, set_aside, other_compilers, ..Self::default() };
        let (mut atomics, mut accesses) = (BTreeMap::new(), BTreeMap::new());
        let (mut unread, mut hints) = (BTreeSet::new(), BTreeSet::new());
        for (unit, outcome) in outcomes {
            report.set_aside.extend(outcome.set_aside.iter().map(|it| it.display().to_string()));
            if let Some(mut message) = outcome.failure {
                if let Some(processor) = &unit.processor {
                    message = format!("for {processor}, {message}");
                }
                report.failures.push(Failure { file: names.of(unit, &unit.file), message });
            }
            for (mut compile, code) in outcome.compiles {
                let target = unit.processor.clone().unwrap_or(compile.target);
                let others = compile.unread.iter_mut().map(|it| &mut it.place);
                for place in others.chain(compile.hints.iter_mut().map(|it| &mut it.place)) {
                    names.settle(unit, &target, place);
                }
                unread.extend(compile.unread);
                hints.extend(compile.hints);
                for (all, own) in
                    [(&mut atomics, compile.atomics), (&mut accesses, compile.accesses)]
                {
                    for mut atomic in own {
                        let listing = code.as_ref().map(|code| code.listing(&atomic));
                        names.settle(unit, &target, &mut atomic.place);
                        let files = atomic.options.iter_mut().filter_map(|it| it.file.as_mut());
                        files.for_each(|file| *file = names.of(unit, file.as_ref()));
                        // Of the copies of one atomic with one outcome, the hottest stands for all.
                        let key = identity(&atomic);
                        let mut symbols = BTreeSet::from_iter(atomic.symbols.clone());
                        let kept =
                            all.entry(key).or_insert_with(|| (atomic.clone(), listing.clone()));
                        symbols.extend(kept.0.symbols.drain(..));
                        if atomic.weight() > kept.0.weight() {
                            *kept = (atomic, listing);
                        }
                        kept.0.symbols = symbols.into_iter().collect();
                    }
                }
                if !report.targets.contains(&target) {
                    report.targets.push(target);
                }
            }
        }
        let of_accesses: Vec<_>;
        (report.atomics, report.machine_code) = atomics.into_values().unzip();
        (report.accesses, of_accesses) = accesses.into_values().unzip();
        report.machine_code.extend(of_accesses);
        let ungenerated = report.skipped.iter().filter(|it| it.reason == Skipped::NOT_GENERATED);
        unread.extend(ungenerated.map(|it| Unread {
            place: Place { file: it.file.clone(), ..Place::default() },
            reason: "the build has not generated this file yet".into(),
        }));
        report.unread = unread.into_iter().collect();
        report.hints = hints.into_iter().collect();
        let all = report.atomics.iter().chain(&report.accesses);
        let mut broken: Vec<_> =
            all.filter(|it| it.lowering == Lowering::Error).map(failure_of).collect();
        broken.dedup();
        report.failures.extend(broken);
        report
    }
}

pub fn costliest_first<'a>(atomics: impl Iterator<Item = &'a Atomic>) -> Vec<&'a Atomic> {
    let mut sorted: Vec<_> = atomics.collect();
    sorted.sort_by_key(|atomic| !atomic.has_cas_loop());
    sorted.sort_by(|one, other| other.weight().total_cmp(&one.weight()));
    sorted
}

/// For each atomic of the source, its outcomes on every target.
pub fn rows(atomics: &[Atomic]) -> impl Iterator<Item = &[Atomic]> {
    atomics.chunk_by(|one, next| row_of(one) == row_of(next))
}

/// The entries that read alike but for their function, as a template's instances do.
pub fn alike(atomics: &[Atomic]) -> impl Iterator<Item = &[Atomic]> {
    atomics.chunk_by(|one, next| outcome_of(one) == outcome_of(next))
}

fn row_of(Atomic { place, op, ty, .. }: &Atomic) -> impl Ord + use<> {
    (place.file.clone(), place.line, place.column, op.clone(), ty.clone())
}

fn outcome_of(atomic: &Atomic) -> impl Ord + use<> {
    let it = atomic.clone();
    let advice = (it.suggestion, it.rests_on, it.findings);
    let access = (it.space, it.ordering, it.scope);
    (row_of(atomic), it.place.target, it.lowering, it.applied_as, it.reason, advice, access)
}

/// Entries of two functions are never one, nor are two atomics of a library beneath one call.
fn identity(atomic: &Atomic) -> impl Ord + use<> {
    let Place { function, display_name, chain, .. } = &atomic.place;
    let written_at = chain.last().map(|callee| (callee.file.clone(), callee.line));
    (outcome_of(atomic), function.clone(), display_name.clone(), written_at)
}

fn failure_of(atomic: &Atomic) -> Failure {
    let message = format!("line {}: {}: {}", atomic.place.line, headline(atomic), atomic.reason);
    Failure { file: atomic.place.file.clone(), message }
}

impl Names {
    fn settle(&mut self, unit: &Unit, target: &str, place: &mut Place) {
        place.file =
            self.of(unit, if place.file.is_empty() { &unit.file } else { place.file.as_ref() });
        for callee in place.chain.iter_mut().filter(|callee| !callee.file.is_empty()) {
            callee.file = self.of(unit, callee.file.as_ref());
        }
        place.target = target.into();
    }

    fn of(&mut self, unit: &Unit, file: &Path) -> String {
        self.spell(unit.folder.join(file))
    }

    fn spell(&mut self, path: PathBuf) -> String {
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
