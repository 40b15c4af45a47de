//! What the tools say about a place in a file, and how that is shown.

use std::ops::Range;

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Patch, Renderer, Snippet, Title};
use atomcc_pragma::Severity;

use crate::Source;

/// A longer line is not quoted: it is generated code, and may hold a great many findings.
const LONGEST_QUOTED_LINE: usize = 1000;

#[derive(Clone, Debug)]
pub struct Message {
    pub severity: Severity,
    pub text: String,
    pub at: Range<usize>,
    /// A second place, and what it has to do with the first.
    pub cause: Option<(Range<usize>, String)>,
    pub help: Option<&'static str>,
    /// A place, and the text to put there.
    pub fix: Option<(Range<usize>, String)>,
}

impl Message {
    pub(crate) fn new(severity: Severity, text: impl Into<String>, at: Range<usize>) -> Self {
        Self { severity, text: text.into(), at, cause: None, help: None, fix: None }
    }
}

/// Each message with the source that it is about.
pub fn render(source: &Source, messages: &[Message], coloured: bool) -> String {
    if messages.is_empty() {
        return String::new();
    }
    let lines = Lines::of(source);
    let renderer = if coloured { Renderer::styled() } else { Renderer::plain() };
    let shown: String =
        messages.iter().map(|message| renderer.render(&lines.report(message)) + "\n\n").collect();
    // The renderer disarms ASCII's control characters only.
    shown.replace(|c: char| c.is_control() && !c.is_ascii(), "\u{FFFD}")
}

struct Lines {
    path: String,
    /// With a lone carriage return, which ends a line for Clang, as a line feed.
    text: String,
    starts: Vec<usize>,
}

impl Lines {
    fn of(source: &Source) -> Self {
        let parts: Vec<_> = source.text.split("\r\n").map(|it| it.replace('\r', "\n")).collect();
        let text = parts.join("\r\n");
        let starts = [0].into_iter().chain(text.match_indices('\n').map(|hit| hit.0 + 1)).collect();
        Self {
            path: source.path.to_string_lossy().replace(char::is_control, "\u{FFFD}"),
            text,
            starts,
        }
    }

    fn report<'a>(&'a self, message: &'a Message) -> Vec<Group<'a>> {
        let level = match message.severity {
            Severity::Error => Level::ERROR,
            Severity::Warning => Level::WARNING,
        };
        let main = self.pointing(level.primary_title(&message.text), &message.at);
        let mut groups = vec![main.elements(message.help.map(|help| Level::HELP.message(help)))];
        if let Some((at, text)) = &message.cause {
            groups.push(self.pointing(Level::NOTE.primary_title(text), at));
        }
        if let Some((at, text)) = &message.fix
            && let Some((snippet, at)) = self.quote(at)
        {
            let help = Level::HELP.secondary_title("write it so");
            groups.push(help.element(snippet.patch(Patch::new(at, text))));
        }
        groups
    }

    fn pointing<'a>(&'a self, title: Title<'a>, span: &Range<usize>) -> Group<'a> {
        if let Some((snippet, at)) = self.quote(span) {
            return title.element(snippet.annotation(AnnotationKind::Primary.span(at)));
        }
        let (number, start) = self.line_at(span.start);
        title.element(Origin::path(&self.path).line(number).char_column(span.start - start + 1))
    }

    /// The line where `span` starts, and the part of it that `span` covers.
    fn quote<T: Clone>(&self, span: &Range<usize>) -> Option<(Snippet<'_, T>, Range<usize>)> {
        let (number, start) = self.line_at(span.start);
        let end = self.starts.get(number).copied().unwrap_or(self.text.len());
        let line = self.text[start..end].trim_end_matches(['\r', '\n']);
        let within = |offset: usize| (offset - start).min(line.len());
        (line.len() <= LONGEST_QUOTED_LINE).then(|| {
            let snippet = Snippet::source(line).line_start(number).path(&self.path);
            (snippet, within(span.start)..within(span.end))
        })
    }

    /// The line's number and its first offset.
    fn line_at(&self, offset: usize) -> (usize, usize) {
        let number = self.starts.partition_point(|start| *start <= offset);
        (number, self.starts[number - 1])
    }
}
