//! `--deny` and `--baseline`: which entries fail the command.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use clap::error::ErrorKind;
use clap::{Args, ValueEnum};

use super::baseline::{Baseline, Tally};
use super::entry::{Outline, Tool, function_name, position};
use super::kind::Kind;
use crate::output;

#[derive(Args)]
pub struct GateOptions {
    /// Exit with 1 if the program has any of these, as in cas,libcall
    #[arg(long, value_enum, value_name = "KIND", value_delimiter = ',')]
    deny: Vec<Kind>,
    /// Accept what this earlier JSON report has, by target, function, operation and count
    #[arg(long, value_name = "REPORT.json")]
    baseline: Option<PathBuf>,
}

pub struct Gate {
    denied: BTreeSet<Kind>,
    baseline: Option<Baseline>,
}

/// What the gate makes of an outline.
pub struct Verdict<'a> {
    gate: &'a Gate,
    outline: &'a Outline,
    /// For each kind of each entry, by the entry's index. `None` where there is no baseline.
    tallies: BTreeMap<(usize, Kind), Option<Tally>>,
}

impl GateOptions {
    /// Exits with a usage error for a kind that the tool could never find.
    pub fn open(&self, tool: Tool) -> Result<Gate> {
        if let Some(kind) = self.deny.iter().find(|&&kind| !tool.finds(kind)) {
            let (tool, kind) = (tool.name(), kind.name());
            let message = format!("{tool} cannot find '{kind}' in finished code; explain can\n");
            clap::Error::raw(ErrorKind::InvalidValue, message).exit();
        }
        let baseline = self.baseline.as_ref().map(|path| Baseline::read(path, tool)).transpose()?;
        Ok(Gate { denied: self.deny.iter().copied().collect(), baseline })
    }
}

impl Gate {
    pub fn judge<'a>(&'a self, outline: &'a Outline) -> Verdict<'a> {
        let mut tallies = BTreeMap::new();
        for &kind in Kind::value_variants() {
            let all = outline.entries.iter().enumerate();
            let (indices, entries): (Vec<_>, Vec<_>) =
                all.filter(|(_, entry)| entry.kinds().any(|own| own == kind)).unzip();
            let compared = self.baseline.as_ref().map(|it| it.compare(kind, &entries));
            for (nth, index) in indices.into_iter().enumerate() {
                tallies.insert((index, kind), compared.as_ref().map(|all| all[nth]));
            }
        }
        Verdict { gate: self, outline, tallies }
    }
}

impl Verdict<'_> {
    /// Whether `--deny` names the kind.
    pub fn watches(&self, kind: Kind) -> bool {
        self.gate.denied.contains(&kind)
    }

    /// Whether the entry with this index fails the command for being of this kind.
    pub fn denies(&self, index: usize, kind: Kind) -> bool {
        self.watches(kind)
            && self.tallies.get(&(index, kind)).is_some_and(|it| it.is_none_or(Tally::has_grown))
    }

    /// Whether the baseline lacks it. `None` if there is no baseline.
    pub fn is_new(&self, index: usize, kind: Kind) -> Option<bool> {
        Some((*self.tallies.get(&(index, kind))?)?.has_grown())
    }

    /// Prints the notices, the failures and what is denied, and gives the command's exit code.
    pub fn conclude(&self) -> ExitCode {
        let say = |level, text: &str| output::report(&format!("atomtool: {level}: {text}\n"));
        self.outline.notices.iter().for_each(|notice| say("note", notice));
        self.outline.failures.iter().for_each(|failure| say("error", &failure.to_string()));
        let watched = self.tallies.keys().filter(|&&(_, kind)| self.watches(kind));
        let (denied, accepted): (Vec<_>, Vec<_>) =
            watched.partition(|&&(index, kind)| self.denies(index, kind));
        let mut lines: Vec<_> =
            denied.iter().map(|&(index, kind)| self.denial(index, kind)).collect();
        // A template's instances make the same line.
        lines.dedup();
        lines.iter().for_each(|line| say("error", line));

        if let Some(baseline) = &self.gate.baseline {
            if self.gate.denied.is_empty() {
                say("warning", "without --deny, nothing fails for being new since the baseline");
            } else if !accepted.is_empty() {
                say("note", &format!("the baseline accepts {} that --deny names", accepted.len()));
            }
            if baseline.merges_callers {
                say("note", FROM_EARLIER_RELEASE);
            }
        }
        let is_clean = denied.is_empty() && self.outline.failures.is_empty();
        if is_clean { ExitCode::SUCCESS } else { ExitCode::FAILURE }
    }

    fn denial(&self, index: usize, kind: Kind) -> String {
        let entry = &self.outline.entries[index];
        let (at, what) = (position(&entry.place), entry.headline_for(kind));
        let mut line = format!("{at}: {what} (--deny {})", kind.name());
        if let Some(Tally { now, before, was_native }) = self.tallies[&(index, kind)] {
            let name = Some(function_name(&entry.place)).filter(|name| !name.is_empty());
            line += &format!(": {} has {now}, and the baseline {before}", name.unwrap_or("it"));
            if was_native && kind == Kind::Cas {
                line += ", which lists a native instruction there";
            }
        }
        line
    }
}

const FROM_EARLIER_RELEASE: &str = "the baseline is from an earlier release, which listed fewer \
    atomics, took some loops for native instructions, and did not tell a library's callers apart; \
    write it again with --format json";
