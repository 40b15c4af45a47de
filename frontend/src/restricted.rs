//! Where the blocks with a restriction lie in the source.
//!
//! This is the net under the marks. It goes by position alone, so it still finds the functions that a
//! restriction is about when the walk of the syntax tree has missed some of their code.

use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use crate::bridge::{Clang, Loc};

/// Some source, by [`Clang::offset`].
pub type Extent = RangeInclusive<u32>;

#[derive(Default)]
pub struct RestrictedBlocks {
    /// By where the pragma is, and then by the block's closing brace: a macro may have several.
    ends: BTreeMap<(u32, u32), (u32, Loc)>,
    /// The furthest end of any block up to each key.
    furthest: OnceCell<BTreeMap<(u32, u32), u32>>,
}

impl RestrictedBlocks {
    pub fn add(&mut self, clang: Clang, pragma: Loc, block: Loc) {
        self.ends.insert((clang.offset(pragma), block.raw()), (clang.offset(block), block));
        self.furthest.take();
    }

    pub fn is_empty(&self) -> bool {
        self.ends.is_empty()
    }

    /// Whether the pragma of any lies in `code`.
    pub fn any_in(&self, code: &Extent) -> bool {
        self.ends
            .range((*code.start(), 0)..)
            .next()
            .is_some_and(|((pragma, _), _)| code.contains(pragma))
    }

    /// Those in `code` and around it, the last first.
    pub fn overlapping(&self, code: &Extent) -> Vec<Loc> {
        let furthest = self.furthest.get_or_init(|| {
            let mut most = 0;
            self.ends
                .iter()
                .map(|(&key, &(end, _))| {
                    most = most.max(end);
                    (key, most)
                })
                .collect()
        });
        let earlier = self.ends.range(..=(*code.end(), u32::MAX)).rev();
        let candidates = earlier.take_while(|(key, _)| furthest[key] >= *code.start());
        candidates
            .filter(|(_, (end, _))| end >= code.start())
            .map(|(_, &(_, block))| block)
            .collect()
    }
}
