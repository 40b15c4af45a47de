//! The report as SARIF 2.1.0, for code-scanning services and editors.

use std::env;

use atomcc_codegen::record::{Atomic, Finding, Hint, Place};
use serde_json::{Value, json};

use super::headline::{headline, hint_headline, noun};
use super::report::Report;
use super::text;

const SCHEMA: &str =
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";

/// The name of the folder that relative paths start from.
const BASE: &str = "SRCROOT";

pub fn render(report: &Report, denies_cas: bool) -> Value {
    let mut rules = Vec::new();
    let mut rule = |id: &str, description: String| {
        let rule = json!({"id": id, "shortDescription": {"text": description}});
        if !rules.contains(&rule) {
            rules.push(rule);
        }
    };
    let mut results = Vec::new();
    for atomic @ Atomic { lowering, place, .. } in &report.atomics {
        rule(lowering.name(), format!("An atomic update that is {}", noun(*lowering)));
        let level = match atomic.has_cas_loop() {
            true if denies_cas => "error",
            true => "warning",
            false => "note",
        };
        let notes =
            text::notes(atomic).into_iter().map(|(label, note)| format!("\n{label}: {note}"));
        let message = headline(atomic) + &notes.collect::<String>();
        results.push(result(report, lowering.name(), level, &message, place, json!(atomic)));
        for Finding { name, message } in &atomic.findings {
            rule(name, format!("An atomic that is {name}"));
            results.push(result(report, name, "warning", message, place, json!(atomic)));
        }
    }
    for hint @ Hint { applied, place, reason, .. } in &report.hints {
        let (fate, level) = if *applied { ("applied", "note") } else { ("dropped", "warning") };
        let (id, message) = (format!("hint-{fate}"), format!("{}: {reason}", hint_headline(hint)));
        rule(&id, format!("A cache hint that is {fate}"));
        results.push(result(report, &id, level, &message, place, json!(hint)));
    }
    let failures = report.failures.iter().map(|failure| {
        json!({
            "level": "error",
            "message": message(&failure.to_string()),
            "locations": [{"physicalLocation": {"artifactLocation": artifact(&failure.file)}}],
        })
    });
    let here = env::current_dir().unwrap_or_default().join("");
    json!({
        "$schema": SCHEMA,
        "version": "2.1.0",
        "runs": [{
            "tool": {"driver": {"name": "atomtool", "version": env!("CARGO_PKG_VERSION"), "rules": rules}},
            "invocations": [{
                "executionSuccessful": report.failures.is_empty(),
                "toolExecutionNotifications": failures.collect::<Vec<_>>(),
            }],
            "originalUriBaseIds": {BASE: artifact(&here.to_string_lossy())},
            "columnKind": "unicodeCodePoints",
            "results": results,
        }],
    })
}

fn result(
    report: &Report,
    rule: &str,
    level: &str,
    text: &str,
    at: &Place,
    record: Value,
) -> Value {
    let mut location = json!({"artifactLocation": artifact(&at.file)});
    if at.line > 0 {
        location["region"] = json!({"startLine": at.line});
        if let Some((before, _)) = report.sources.around(at) {
            location["region"]["startColumn"] = json!(before.chars().count() + 1);
        }
    }
    json!({
        "ruleId": rule,
        "level": level,
        "message": message(text),
        "locations": [{
            "physicalLocation": location,
            "logicalLocations": [{"name": at.function, "kind": "function"}],
        }],
        "properties": record,
    })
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
