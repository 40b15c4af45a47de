//! An HTML page that needs nothing else. Its script builds it from the data, and only ever sets text.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::sources::Sources;

/// What a command adds to the frame, the style sheet and the script that every page has.
pub struct Page<'a> {
    pub tool: &'a str,
    pub body: &'a str,
    pub style: &'a str,
    pub script: &'a str,
}

impl Page<'_> {
    pub fn render(&self, data: &Value) -> String {
        format!(
            include_str!("frame.html"),
            tool = self.tool,
            body = self.body,
            style = [include_str!("common.css"), self.style].concat(),
            script = [include_str!("common.js"), self.script].join("\n"),
            // With no `<` in it, the data can neither end its element nor open a comment.
            data = data.to_string().replace('<', "\\u003c"),
        )
    }
}

/// Some lines of a file, with `context` more on each side.
pub fn excerpt(sources: &Sources, file: &str, named: &BTreeSet<u32>, context: u32) -> Value {
    let around = |line: &u32| line.saturating_sub(context).max(1)..=line.saturating_add(context);
    let near: BTreeSet<_> = named.iter().flat_map(around).collect();
    let lines = near.into_iter().filter_map(|number| {
        let text = sources.line(file, number);
        (text.is_some() || named.contains(&number)).then(|| json!([number, text]))
    });
    json!({"name": file, "lines": lines.collect::<Vec<_>>()})
}
