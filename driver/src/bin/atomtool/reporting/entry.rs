//! A command's results, in the terms that the gate, SARIF and the HTML page need.

use std::fmt;

use atomcc_codegen::record::{Finding, Place};
use serde::Serialize;
use serde_json::Value;

use super::kind::Kind;

/// The command that made a report.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Tool {
    Explain,
    Audit,
}

pub struct Outline {
    pub tool: Tool,
    /// In the order of the page's columns.
    pub targets: Vec<String>,
    pub entries: Vec<Entry>,
    pub failures: Vec<Failure>,
    /// What the reader should know of the run as a whole.
    pub notices: Vec<String>,
}

/// An atomic, a cache hint, or code that was not understood.
#[derive(Default)]
pub struct Entry {
    /// Where no source line is known, `file` is the binary and `line` is 0. `function`,
    /// `display_name` and `target` are as in the command's JSON, which a baseline is read from.
    pub place: Place,
    /// As in the JSON; empty for what is no atomic.
    pub op: String,
    /// What it is, in a word or two, such as `fadd f32`.
    pub subject: String,
    /// What became of it: a lowering's name, `unread`, `hint-applied` or `hint-dropped`.
    pub outcome: String,
    /// The kind of that outcome.
    pub kind: Option<Kind>,
    pub rests_on_promise: bool,
    /// It is a CAS loop, and its compare-exchange is a library's.
    pub retries_library_call: bool,
    pub findings: Vec<Finding>,
    pub headline: String,
    pub notes: Vec<Note>,
    pub cost: Option<Cost>,
    /// Options that would make it cheaper, as the pragma spells them.
    pub suggestion: Option<String>,
    /// Its code, for the page.
    pub listings: Vec<Listing>,
    /// Its entry in the command's JSON.
    pub record: Value,
}

/// A label, such as `why`, and its text.
pub type Note = (&'static str, String);

#[derive(Clone, Copy, Serialize)]
pub struct Cost {
    pub cycles: u16,
    pub is_estimate: bool,
    /// The cycles for each call of its function.
    pub weight: f64,
}

/// Some code under a title, or a remark on why there is none.
#[derive(Clone, Default, Serialize)]
pub struct Listing {
    pub title: &'static str,
    pub code: String,
    pub remark: String,
}

/// An input that could not be read or compiled.
#[derive(Clone, PartialEq, Serialize)]
pub struct Failure {
    pub file: String,
    pub message: String,
}

impl Tool {
    pub fn name(self) -> &'static str {
        match self {
            Self::Explain => "explain",
            Self::Audit => "audit",
        }
    }

    /// Finished code has no trace of promises, nor of what a finding is judged by.
    pub fn finds(self, kind: Kind) -> bool {
        self == Self::Explain || matches!(kind, Kind::Cas | Kind::Libcall | Kind::Unread)
    }
}

impl Entry {
    /// Whether its outcome alone calls for a look.
    pub fn is_warning(&self) -> bool {
        self.kind == Some(Kind::Cas) || matches!(&*self.outcome, "unread" | "hint-dropped")
    }

    /// Each kind that `--deny` could refuse it for.
    pub fn kinds(&self) -> impl Iterator<Item = Kind> {
        let findings = self.findings.iter().filter_map(|finding| Kind::of_finding(&finding.name));
        let other = if self.kind == Some(Kind::Libcall) { Kind::Cas } else { Kind::Libcall };
        let own = self.kind.into_iter().chain(self.retries_library_call.then_some(other));
        own.chain(self.rests_on_promise.then_some(Kind::Promise)).chain(findings)
    }

    /// One line that says why it is of this kind.
    pub fn headline_for(&self, kind: Kind) -> String {
        match self.findings.iter().find(|it| Kind::of_finding(&it.name) == Some(kind)) {
            Some(finding) => finding.message.clone(),
            None if kind == Kind::Promise => format!("{}, and rests on a promise", self.headline),
            None => self.headline.clone(),
        }
    }
}

/// `file:line`, or the file alone if the line is unknown.
pub fn position(place: &Place) -> String {
    if place.line == 0 { place.file.clone() } else { format!("{}:{}", place.file, place.line) }
}

/// The name of a place's function, for people.
pub fn function_name(place: &Place) -> &str {
    if place.display_name.is_empty() { &place.function } else { &place.display_name }
}

pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}: {}", self.file, self.message)
    }
}
