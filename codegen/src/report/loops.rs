//! Joins the two views of a CAS loop. Its meaning is read before the optimiser runs, and whether it
//! is still there is known only afterwards. Debug locations tell that the two are one loop.

use std::collections::HashMap;

use atomcc_rules::model::{SourceLoop, Ty};

use crate::ir::events::Code;
use crate::llvm::{self, Frame, Subprogram};

#[derive(Default)]
pub struct LoopMeanings(HashMap<Key, Vec<(Option<Subprogram>, SourceLoop)>>);

#[derive(PartialEq, Eq, Hash)]
enum Key {
    /// The exchange's place, and those of the calls that lead to it from the loop.
    Places(Vec<(String, u32, u32)>),
    /// For IR that has no debug locations.
    Function(String),
}

impl LoopMeanings {
    pub fn add(&mut self, at: &Code, meaning: SourceLoop) {
        let frames = at.frames();
        let instance = frames.last().and_then(|frame| frame.subprogram);
        self.0.entry(key(at, &frames)).or_default().push((instance, meaning));
    }

    /// The loop with its meaning, if that is known.
    pub fn complete(&self, at: &Code, found: SourceLoop) -> SourceLoop {
        self.find(at, found.swapped).unwrap_or(found)
    }

    /// The loop that an exchange of this type was written in, if it was in one whose meaning is known.
    pub fn find(&self, at: &Code, swapped: Ty) -> Option<SourceLoop> {
        let frames = at.frames();
        // A loop may have been read again in its caller, which tells more.
        let known = (frames.len().min(1)..=frames.len()).rev().find_map(|count| {
            let inner = &frames[..count];
            let fits = |(_, early): &&(_, SourceLoop)| [swapped, Ty::Huge].contains(&early.swapped);
            let all: Vec<_> = self.0.get(&key(at, inner))?.iter().filter(fits).collect();
            let instance = inner.last().and_then(|frame| frame.subprogram);
            let own: Vec<_> = all.iter().copied().filter(|(one, _)| *one == instance).collect();
            // Several loops in one macro, or in a template's copies, share their places.
            let mut updates =
                if own.is_empty() { all } else { own }.into_iter().map(|(_, early)| early.update);
            let first = updates.next()?;
            updates.all(|other| other == first).then_some(first)
        });
        known.map(|update| SourceLoop { swapped, update })
    }
}

fn key(at: &Code, frames: &[Frame]) -> Key {
    match frames {
        [] => Key::Function(llvm::name_of(at.function)),
        _ => Key::Places(
            frames.iter().map(|frame| (frame.file.clone(), frame.line, frame.column)).collect(),
        ),
    }
}
