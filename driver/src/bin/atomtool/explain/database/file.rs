//! The syntax of compile_commands.json.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::{self, Path};
use std::{fmt, fs};

use anyhow::{Context, Result, bail};
use atomcc::response_file;
use serde::Deserialize;
use serde::de::{self, Deserializer, Visitor};

use super::command::Command;

/// Tools add keys of their own, which are ignored.
#[derive(Deserialize)]
#[serde(expecting = "an entry with a directory, a file, and a command or arguments")]
struct Record {
    directory: Text,
    file: Text,
    arguments: Option<Vec<Text>>,
    command: Option<Text>,
}

/// A string that need not be UTF-8, since a file's name need not be.
struct Text(OsString);

pub fn read(path: &Path) -> Result<Vec<Command>> {
    let mut text = response_file::decode(fs::read(path)?);
    // Clang's -MJ ends each entry with a comma, and those who join them seldom remove the last.
    if let Some(list) = text.trim_ascii_end().strip_suffix(b"]")
        && let Some(entries) = list.trim_ascii_end().strip_suffix(b",")
    {
        text = [entries, b"]"].concat();
    }
    let records: Vec<Record> = serde_json::from_slice(&text)?;
    let base = path::absolute(path)?.with_file_name("");
    let command = |(index, record): (usize, Record)| {
        record.into_command(&base).with_context(|| format!("entry {}", index + 1))
    };
    records.into_iter().enumerate().map(command).collect()
}

impl Record {
    fn into_command(self, base: &Path) -> Result<Command> {
        let split = |line: &Text| {
            let words = shlex::bytes::split(line.0.as_bytes()).context("a quote is not closed")?;
            anyhow::Ok(words.into_iter().map(OsString::from_vec).collect())
        };
        let words = match (self.arguments, self.command) {
            (Some(words), _) if words.len() == 1 => split(&words[0])?,
            (Some(words), _) => words.into_iter().map(|word| word.0).collect(),
            (None, Some(line)) => split(&line)?,
            (None, None) => bail!("it has neither `command` nor `arguments`"),
        };
        Command::new(base.join(self.directory.0), self.file.0.into(), words)
    }
}

impl<'de> Deserialize<'de> for Text {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_bytes(TextVisitor)
    }
}

struct TextVisitor;

impl Visitor<'_> for TextVisitor {
    type Value = Text;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a string")
    }

    fn visit_bytes<E: de::Error>(self, bytes: &[u8]) -> Result<Text, E> {
        Ok(Text(OsStr::from_bytes(bytes).into()))
    }
}
