//! A message for a terminal, with the line of the source that it is about.

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};
use atomcc_codegen::record::Place;

use super::entry::Note;
use super::sources::{Sources, visible, word_length};

pub struct Snippets {
    renderer: Renderer,
    pub sources: Sources,
}

impl Snippets {
    pub fn new(coloured: bool) -> Self {
        let renderer = if coloured { Renderer::styled() } else { Renderer::plain() };
        Self { renderer, sources: Sources::default() }
    }

    pub fn render(&self, level: Level, title: &str, at: &Place, notes: &[Note]) -> String {
        let (file, title) = (visible(&at.file), level.primary_title(visible(title)));
        let group: Group = match self.sources.around(at) {
            Some((before, after)) => {
                let word = before.len()..before.len() + word_length(&after);
                let snippet = Snippet::source(before + &after).line_start(at.line as usize);
                title.element(snippet.path(file).annotation(AnnotationKind::Primary.span(word)))
            }
            None => title.element(Origin::path(file).line(at.line as usize)),
        };
        let notes =
            notes.iter().map(|(label, note)| Level::NOTE.with_name(*label).message(visible(note)));
        self.renderer.render(&[group.elements(notes)])
    }
}
