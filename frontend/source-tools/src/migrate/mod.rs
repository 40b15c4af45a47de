//! Rewrites blocks between `#pragma clang atomic` and `[[clang::atomic]]`.
//!
//! The two nest as equals, and differ only in what they reach. So a block is rewritten only if all
//! that it holds, inner blocks included, is reached by both or by neither. Each block can then be
//! judged alone: its meaning does not depend on which of those around or within it are left.

mod blocks;
mod edit;
mod names;
mod obstacle;
mod reach;

use std::ops::Range;

use atomcc_pragma::{AtomicOptions, Severity};

use self::blocks::Block;
pub use self::blocks::Spelling;
use self::edit::{Edit, Editor};
use self::obstacle::Obstacle;
use self::reach::{Reach, Surroundings};
use crate::braces::{self, Braces};
use crate::outline::Outline;
use crate::{Error, Message, Source, syntax};

#[derive(Default)]
pub struct Migration {
    /// The file's new bytes, if any block was rewritten.
    pub rewritten: Option<Vec<u8>>,
    pub rewritten_blocks: usize,
    /// One for each block that was left.
    pub left: Vec<Message>,
}

pub fn migrate(source: &Source, to: Spelling) -> Result<Migration, Error> {
    if !source.may_contain("atomic") {
        return Ok(Migration::default());
    }
    let outline = Outline::of(&source.text);
    let blocks = blocks::find(&source.text, &outline);
    let (mut migration, mut edits) = (Migration::default(), vec![]);

    let mut candidates = vec![];
    for block in blocks.iter().filter(|block| block.spelling != to) {
        match (&block.obstacle, block.brace) {
            (None, Some(brace)) => candidates.push((brace, block)),
            (obstacle, _) => migration.leave(block, obstacle.clone()),
        }
    }
    let editor = Editor { text: &source.text, outline: &outline };
    syntax::parse_around(source, &outline, candidates.iter().map(|&(at, _)| at), |tree, share| {
        let braces = braces::classify(tree);
        let extent = |brace: usize| {
            let start = outline.items[brace].span.start;
            braces.get(&start).map(|&(kind, end)| (kind, start..end))
        };
        let extents_where = |holds: fn(&AtomicOptions) -> bool| -> Vec<_> {
            let braces = blocks.iter().filter(|it| holds(&it.options)).filter_map(|it| it.brace);
            let taken = braces.filter(|&brace| tree.is_taken[outline.items[brace].branch]);
            let to_end = |brace: usize| outline.items[brace].span.start..usize::MAX;
            taken.map(|brace| extent(brace).map_or(to_end(brace), |(_, span)| span)).collect()
        };
        let around = Surroundings {
            keeping_denormals: extents_where(|options| options.ignore_denormal_mode == Some(false)),
            wrappers: extents_where(|options| options.inherit == Some(true)),
        };
        let wanted: Vec<_> = share.iter().filter_map(|brace| Some(extent(*brace)?.1)).collect();
        let reach = Reach::of(source, &outline, tree, &wanted, around);
        for (brace, block) in candidates.iter().filter(|(at, _)| share.binary_search(at).is_ok()) {
            match rewrite(block, extent(*brace), &reach, &editor) {
                Ok(more) => {
                    edits.extend(more);
                    migration.rewritten_blocks += 1;
                }
                Err(obstacle) => migration.leave(block, Some(obstacle)),
            }
        }
    })?;

    migration.left.sort_by_key(|message| message.at.start);
    migration.rewritten = (!edits.is_empty()).then(|| source.encode(&editor.apply(edits)));
    Ok(migration)
}

fn rewrite(
    block: &Block,
    braces: Option<(Braces, Range<usize>)>,
    reach: &Reach,
    editor: &Editor,
) -> Result<Vec<Edit>, Obstacle> {
    let obstacle = |reason: &str| Obstacle { at: block.written[0].clone(), reason: reason.into() };
    let (kind, extent) = match braces {
        None => return Err(obstacle("its block cannot be parsed without expanding macros")),
        Some((Braces::NoBlock, _)) => return Err(obstacle(blocks::MISPLACED)),
        Some((Braces::StatementExpression, _)) => {
            return Err(obstacle("an attribute cannot stand on a statement expression"));
        }
        Some(found) => found,
    };
    if let Some(difference) = reach.first_difference(&extent) {
        return Err(difference.clone());
    }
    Ok(match block.spelling {
        Spelling::Pragma => editor.to_attribute(block, &extent, kind == Braces::Statement),
        Spelling::Attribute => editor.to_pragma(block, &extent, reach.is_whole_body(&extent)),
    })
}

impl Migration {
    fn leave(&mut self, block: &Block, obstacle: Option<Obstacle>) {
        let at = block.written[0].clone();
        let Obstacle { at: cause, reason } =
            obstacle.unwrap_or(Obstacle { at: at.clone(), reason: blocks::MISPLACED.into() });
        let what = match block.spelling {
            Spelling::Pragma => "pragma",
            Spelling::Attribute => "attribute",
        };
        self.left.push(if cause == at {
            Message::new(Severity::Warning, format!("this {what} is left: {reason}"), at)
        } else {
            let text = format!("this {what} is left: its meaning could change");
            Message { cause: Some((cause, reason)), ..Message::new(Severity::Warning, text, at) }
        });
    }
}
