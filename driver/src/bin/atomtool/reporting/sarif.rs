//! An outline as SARIF 2.1.0, with all that GitHub's code scanning requires.

use std::collections::{BTreeSet, HashMap};
use std::env;

use atomcc_codegen::record::Place;
use serde_json::{Value, json};
use xxhash_rust::xxh3::xxh3_64;

use super::entry::{Entry, Outline, function_name};
use super::function::stable_name;
use super::gate::Verdict;
use super::kind::Kind;
use super::rule::Rule;
use super::sources::{Sources, word_length};

const SCHEMA: &str =
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";

/// The name of the folder that relative paths start from.
const BASE: &str = "SRCROOT";

/// GitHub refuses a run with more.
const MOST_RESULTS: usize = 25_000;

/// One thing to say of an entry. SARIF calls it a result.
struct Remark<'a> {
    entry: &'a Entry,
    rule: &'a str,
    level: &'static str,
    text: String,
    is_new: Option<bool>,
}

#[derive(Default)]
struct Writer {
    sources: Sources,
    /// How many results have had each hash.
    occurrences: HashMap<u64, usize>,
}

pub fn render(outline: &Outline, verdict: &Verdict) -> String {
    let entries = outline.entries.iter().enumerate();
    let mut remarks: Vec<_> =
        entries.flat_map(|(index, entry)| remarks(index, entry, verdict)).collect();
    let mut notices = outline.notices.clone();
    if remarks.len() > MOST_RESULTS {
        let left_out = remarks.extract_if(.., |remark| remark.level == "note").count();
        notices.push(format!("{left_out} notes are left out of a run of over {MOST_RESULTS}"));
    }
    let rules: BTreeSet<_> = remarks.iter().map(|remark| remark.rule).collect();
    let mut writer = Writer::default();
    let results: Vec<_> = remarks.iter().map(|remark| writer.result(remark)).collect();

    let failures = outline.failures.iter().map(|failure| {
        json!({
            "level": "error",
            "message": message(&failure.to_string()),
            "locations": [{"physicalLocation": {"artifactLocation": artifact(&failure.file)}}],
        })
    });
    let notices = notices.iter().map(|text| json!({"level": "note", "message": message(text)}));
    let here = env::current_dir().unwrap_or_default().join("");
    let mut log = json!({
        "$schema": SCHEMA,
        "version": "2.1.0",
        "runs": [{
            "tool": {"driver": {
                "name": "atomtool",
                "version": env!("CARGO_PKG_VERSION"),
                "semanticVersion": env!("CARGO_PKG_VERSION"),
                "rules": rules.into_iter().map(rule).collect::<Vec<_>>(),
            }},
            "invocations": [{
                "executionSuccessful": outline.failures.is_empty(),
                "toolExecutionNotifications": failures.chain(notices).collect::<Vec<_>>(),
            }],
            "originalUriBaseIds": {BASE: artifact(&here.to_string_lossy())},
            "columnKind": "unicodeCodePoints",
        }],
    });
    log["runs"][0]["results"] = Value::Array(results);
    format!("{log:#}\n")
}

/// One for the outcome, one for each finding, and one for a promise if `--deny` names that.
fn remarks<'a>(index: usize, entry: &'a Entry, verdict: &Verdict) -> Vec<Remark<'a>> {
    let remark = |rule, kind: Option<Kind>, warns, text| {
        let level = match kind {
            Some(kind) if verdict.denies(index, kind) => "error",
            _ if warns => "warning",
            _ => "note",
        };
        Remark { entry, rule, level, text, is_new: kind.and_then(|it| verdict.is_new(index, it)) }
    };
    let notes: String = entry.notes.iter().map(|(label, it)| format!("\n{label}: {it}")).collect();
    let text = entry.headline.clone() + &notes;
    let mut remarks = vec![remark(&entry.outcome, entry.kind, entry.is_warning(), text)];
    if entry.rests_on_promise && verdict.watches(Kind::Promise) {
        let text = entry.headline_for(Kind::Promise) + &notes;
        remarks.push(remark("promise", Some(Kind::Promise), false, text));
    }
    if entry.retries_library_call && verdict.watches(Kind::Libcall) {
        remarks.push(remark("libcall", Some(Kind::Libcall), false, entry.headline.clone()));
    }
    for finding in &entry.findings {
        let kind = Kind::of_finding(&finding.name);
        remarks.push(remark(&finding.name, kind, true, finding.message.clone()));
    }
    remarks
}

fn rule(id: &str) -> Value {
    let Rule { summary, description, help } = Rule::named(id);
    json!({
        "id": id,
        "shortDescription": {"text": summary},
        "fullDescription": {"text": description},
        "help": {"text": help, "markdown": help},
    })
}

impl Writer {
    fn result(&mut self, remark: &Remark) -> Value {
        let Entry { place, record, .. } = remark.entry;
        let mut location = self.location(place);
        if !place.function.is_empty() {
            let (name, whole) = (&place.function, function_name(place));
            location["logicalLocations"] =
                json!([{"name": name, "fullyQualifiedName": whole, "kind": "function"}]);
        }
        let mut result = json!({
            "ruleId": remark.rule,
            "level": remark.level,
            "message": message(&remark.text),
            "locations": [location],
            "partialFingerprints": {"primaryLocationLineHash": self.fingerprint(remark)},
        });
        if record.is_object() {
            result["properties"] = record.clone();
        }
        if let Some(is_new) = remark.is_new {
            result["baselineState"] = json!(if is_new { "new" } else { "unchanged" });
        }
        if !place.chain.is_empty() {
            result["codeFlows"] = json!([{"threadFlows": [{"locations": self.steps(place)}]}]);
        }
        result
    }

    /// The user's call, and each call beneath it.
    fn steps(&self, place: &Place) -> Vec<Value> {
        let step = |at: &Place, function: &str| {
            let mut location = self.location(at);
            location["message"] = message(function);
            json!({"location": location})
        };
        let callees = place.chain.iter().map(|callee| {
            let at = Place { file: callee.file.clone(), line: callee.line, ..Place::default() };
            step(&at, &callee.function)
        });
        [step(place, function_name(place))].into_iter().chain(callees).collect()
    }

    /// The word at the column, or with no column the line. GitHub needs all four numbers, so with
    /// no line it is the start of the file.
    fn location(&self, at: &Place) -> Value {
        let (start, length) = match self.sources.around(at) {
            Some((before, after)) => {
                let marked = if at.column == 0 { &after } else { &after[..word_length(&after)] };
                (before.chars().count() + 1, marked.chars().count())
            }
            None => (at.column.max(1) as usize, 0),
        };
        let (line, end) = (at.line.max(1), start + length.max(1));
        json!({"physicalLocation": {
            "artifactLocation": artifact(&at.file),
            "region": {"startLine": line, "startColumn": start, "endLine": line, "endColumn": end},
        }})
    }

    /// It stays the same when the line moves or is indented anew.
    fn fingerprint(&mut self, Remark { entry, rule, .. }: &Remark) -> String {
        let Entry { place, subject, .. } = entry;
        let function = stable_name(function_name(place));
        let line = self.sources.line(&place.file, place.line).unwrap_or_default();
        let parts = [rule, place.target.as_str(), &place.file, &function, subject, line.trim()];
        let hash = xxh3_64(parts.join("\0").as_bytes());
        let occurrence = self.occurrences.entry(hash).or_default();
        *occurrence += 1;
        format!("{hash:016x}:{occurrence}")
    }
}

/// Brackets would make a link of the user's text, and braces a placeholder.
fn message(text: &str) -> Value {
    let escapes = [("\\", "\\\\"), ("[", "\\["), ("]", "\\]"), ("{", "{{"), ("}", "}}")];
    json!({"text": escapes.iter().fold(text.to_owned(), |text, (from, to)| text.replace(from, to))})
}

fn artifact(file: &str) -> Value {
    let encode = |byte: u8| match byte {
        b'/' | b'-' | b'.' | b'_' | b'~' => char::from(byte).into(),
        _ if byte.is_ascii_alphanumeric() => char::from(byte).into(),
        _ => format!("%{byte:02X}"),
    };
    let path: String = file.bytes().map(encode).collect();
    if file.starts_with('/') {
        json!({"uri": format!("file://{path}")})
    } else {
        json!({"uri": path, "uriBaseId": BASE})
    }
}
