//! Where the blocks with an atomic pragma lie in the source, and what each restricts.
//!
//! This is the net under the marks. It goes by position alone, so it still finds the functions that a
//! restriction is about when the walk of the syntax tree has missed some of their code.

use std::cell::OnceCell;
use std::collections::{BTreeMap, HashMap};
use std::ops::RangeInclusive;

use atomcc_pragma::{AtomicOptions, Lowering};

use crate::bridge::{Clang, Loc};

/// Some source, by [`Clang::offset`].
pub type Extent = RangeInclusive<u32>;

#[derive(Default)]
pub struct RestrictedBlocks {
    /// By where the pragma is, and then by the block's closing brace: a macro may have several.
    ends: BTreeMap<(u32, u32), (u32, Loc)>,
    /// The furthest end of any block up to each key.
    furthest: OnceCell<BTreeMap<(u32, u32), u32>>,
    /// By the block's closing brace.
    restrictions: HashMap<Loc, AtomicOptions>,
}

impl RestrictedBlocks {
    pub fn add(&mut self, clang: Clang, pragma: Loc, block: Loc) {
        self.ends.insert((clang.offset(pragma), block.raw()), (clang.offset(block), block));
        self.furthest.take();
    }

    /// Notes what a block's pragma, or an attribute anywhere in the block, has written.
    pub fn restrict(&mut self, block: Loc, written: AtomicOptions) {
        let reach = written.reach.filter(|_| written.reaches_calls());
        let all = self.restrictions.entry(block).or_default();
        *all = strictest(*all, AtomicOptions { reach, ..written.restrictions() });
    }

    /// The restrictions of all these blocks, if there are any, with the furthest reach.
    pub fn of_all(&self, blocks: &[Loc]) -> Option<AtomicOptions> {
        let each = blocks.iter().filter_map(|block| self.restrictions.get(block).copied());
        each.reduce(strictest).filter(|all| !all.restrictions().is_empty())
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

fn strictest(one: AtomicOptions, other: AtomicOptions) -> AtomicOptions {
    let native = one.lowering.filter(|&asked| asked == Lowering::Native);
    let both = one.overridden_by(other);
    let scope = one.scope.into_iter().chain(other.scope).max_by_key(|scope| scope.threads);
    AtomicOptions { lowering: native.or(both.lowering), scope, ..both }
}
