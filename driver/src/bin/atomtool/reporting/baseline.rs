//! An earlier JSON report, whose entries the gate accepts.

use std::collections::{HashMap, HashSet};
use std::fs::File;
use std::io::BufReader;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use atomcc_codegen::record::VERSION;
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Value;

use super::entry::{Entry, Tool};
use super::function::{base_name, stable_name};
use super::kind::Kind;

pub struct Baseline {
    counts: HashMap<(Kind, Key), usize>,
    /// Atomics that it lists as native.
    native: HashSet<Key>,
    /// It was written before entries had a `display_name`. Such a report has one entry for a line
    /// of a library or a template, however many functions run that line.
    pub merges_callers: bool,
}

/// What entries are counted by.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Key {
    target: String,
    function: String,
    display_name: String,
    op: String,
}

/// How the entries of one kind, target, function and operation compare with the baseline's.
#[derive(Clone, Copy, Default)]
pub struct Tally {
    pub now: usize,
    pub before: usize,
    /// The baseline has a native atomic in their place.
    pub was_native: bool,
}

/// The fields that count, of either command's entry.
#[derive(Deserialize)]
struct Listed {
    target: String,
    function: String,
    display_name: Option<String>,
    op: String,
    lowering: String,
    applied_as: Option<String>,
    library_call: Option<String>,
    #[serde(default)]
    retries_library_call: bool,
    #[serde(default)]
    rests_on: Vec<IgnoredAny>,
    #[serde(default)]
    findings: Vec<Named>,
}

#[derive(Deserialize)]
struct Named {
    name: String,
}

/// A file that `audit` could not read has neither target nor function.
#[derive(Deserialize)]
struct ListedUnread {
    target: Option<String>,
    function: Option<String>,
    display_name: Option<String>,
}

impl Baseline {
    pub fn read(path: &Path, tool: Tool) -> Result<Self> {
        let read = || {
            let report = serde_json::from_reader(BufReader::new(File::open(path)?));
            match report {
                Ok(report) => Self::of(&report, tool),
                Err(error) if error.is_io() => Err(error.into()),
                Err(error) if error.is_eof() => bail!("it is empty or cut short: {error}"),
                Err(error) => bail!("it is not JSON: {error}"),
            }
        };
        read().with_context(|| format!("cannot use {} as a baseline", path.display()))
    }

    fn of(report: &Value, tool: Tool) -> Result<Self> {
        let (own, other, other_list) = match tool {
            Tool::Explain => ("atomics", Tool::Audit, "sites"),
            Tool::Audit => ("sites", Tool::Explain, "atomics"),
        };
        let has = |list| report.get(list).is_some();
        let wanted = format!("a report of `atomtool {} --format json`", tool.name());
        ensure!(has(own) || !has(other_list), "it is from `{}`, and not {wanted}", other.name());
        ensure!(has(own) && has("version"), "it is not {wanted}");
        let version = &report["version"];
        ensure!(version == VERSION, "its version is {version}, and this atomtool reads {VERSION}");

        let mut atomics: Vec<Listed> = list(report, own)?;
        atomics.extend(list(report, "accesses")?);
        let merges_callers = tool == Tool::Explain
            && !has("accesses")
            && atomics.iter().all(|atomic| atomic.display_name.is_none());
        let mut baseline = Self { counts: HashMap::new(), native: HashSet::new(), merges_callers };
        for atomic @ Listed { target, function, display_name, op, .. } in &atomics {
            let key = baseline.key(target, function, display_name.as_deref().unwrap_or(""), op);
            let lowering = atomic.applied_as.as_ref().unwrap_or(&atomic.lowering);
            let promise = (!atomic.rests_on.is_empty()).then_some(Kind::Promise);
            let findings = atomic.findings.iter().map(|finding| Kind::of_finding(&finding.name));
            let is_both =
                atomic.retries_library_call || lowering == "cas" && atomic.library_call.is_some();
            let call =
                is_both.then_some(if lowering == "libcall" { Kind::Cas } else { Kind::Libcall });
            for kind in
                [Kind::of_lowering(lowering), call, promise].into_iter().chain(findings).flatten()
            {
                *baseline.counts.entry((kind, key.clone())).or_default() += 1;
            }
            if lowering == "native" {
                baseline.native.insert(key);
            }
        }
        for ListedUnread { target, function, display_name } in list(report, "unread")? {
            let [target, function, name] =
                [target, function, display_name].map(Option::unwrap_or_default);
            let key = baseline.key(&target, &function, &name, "");
            *baseline.counts.entry((Kind::Unread, key)).or_default() += 1;
        }
        Ok(baseline)
    }

    /// For each of these entries, which are all that are of this kind, the tally of its group.
    pub fn compare(&self, kind: Kind, entries: &[&Entry]) -> Vec<Tally> {
        let known = |key: &Key| self.counts.get(&(kind, key.clone())).copied();
        let (mut tallies, mut counted) = (HashMap::<_, Tally>::new(), HashSet::new());
        let mut keys = Vec::new();
        for entry in entries {
            let mut spellings = self.spellings(entry);
            let was_native = spellings.iter().any(|(key, _)| self.native.contains(key));
            let listed = spellings.iter().rposition(|(key, _)| known(key).is_some());
            let (key, line) = spellings.swap_remove(listed.unwrap_or(0));
            let tally = tallies.entry(key.clone()).or_default();
            let is_another = counted.insert((key.clone(), line, &entry.subject));
            tally.now += usize::from(is_another || !self.merges_callers);
            tally.before = known(&key).unwrap_or(0);
            tally.was_native |= was_native;
            keys.push(key);
        }
        keys.iter().map(|key| tallies[key]).collect()
    }

    /// The keys that the baseline may have an entry under, each with its file, line and column. The
    /// entry's own is first, and the likeliest is last.
    fn spellings<'a>(&self, entry: &'a Entry) -> Vec<(Key, (&'a str, u32, u32))> {
        let Entry { place, op, .. } = entry;
        let key = |function, op| self.key(&place.target, function, &place.display_name, op);
        let own = (&place.function, (place.file.as_str(), place.line, place.column));
        let mut spellings = vec![(key(own.0, op), own.1)];
        if self.merges_callers {
            // The atomic stood in the innermost function that was no wrapper, and a source loop
            // whose update was not recognised was a `cmpxchg`.
            let callees = place.chain.iter().map(|it| (&it.function, (&*it.file, it.line, 0)));
            let frames: Vec<_> = [own].into_iter().chain(callees).collect();
            let unrecognised = (entry.outcome == "source-loop").then_some("cmpxchg");
            for op in unrecognised.into_iter().chain([op.as_str()]) {
                spellings.extend(frames.iter().map(|&(function, line)| (key(function, op), line)));
            }
        }
        spellings
    }

    fn key(&self, target: &str, function: &str, display_name: &str, op: &str) -> Key {
        let (function, display_name) = match self.merges_callers {
            true => (base_name(function), String::new()),
            false => (stable_name(function), stable_name(display_name)),
        };
        Key { target: target.into(), function, display_name, op: op.into() }
    }
}

impl Tally {
    pub fn has_grown(self) -> bool {
        self.now > self.before
    }
}

/// The entries of a list that a report may lack.
fn list<'a, T: Deserialize<'a>>(report: &'a Value, name: &str) -> Result<Vec<T>> {
    let Some(list) = report.get(name) else { return Ok(Vec::new()) };
    let entries = list.as_array().with_context(|| format!("`{name}` is not a list"))?;
    let read = |(index, entry)| {
        T::deserialize(entry).with_context(|| format!("entry {} of `{name}`", index + 1))
    };
    entries.iter().enumerate().map(read).collect()
}
