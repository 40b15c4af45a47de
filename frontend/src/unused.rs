//! Which sites each pragma covers, and the warning for a cache hint that had no effect.
//!
//! Code that Clang did not generate proves nothing: it may be dead, or for the other side of a
//! CUDA compile.

use std::collections::{HashMap, HashSet};

use atomcc_codegen::SiteUsage;
use atomcc_pragma::cache_hint::Direction;
use atomcc_pragma::hint_name::Name;

use crate::bridge::{Clang, Level, Loc, Side};
use crate::pragmas::{NameHint, Pragmas};

/// The sites that each pragma covers.
#[derive(Default)]
pub struct Usage {
    /// The blocks of this side's functions, in the order first walked.
    pub walked: Vec<Loc>,
    pub sites_of_block: HashMap<Loc, Vec<u32>>,
    /// The blocks around each site, outermost first. For unmarked code, those that may be.
    pub blocks_of_site: HashMap<u32, Vec<Loc>>,
    /// The sites for the unmarked code that may be in each block.
    pub unmarked_in_block: HashMap<Loc, Vec<u32>>,
    /// The first `omp critical` in each block.
    pub criticals: HashMap<Loc, Loc>,
    /// The blocks that only the other side of a CUDA or HIP compile answers for.
    other_side: HashSet<Loc>,
    sites_of_name: HashMap<NameId, Vec<u32>>,
    reported: HashSet<NameId>,
}

/// Where a name is written, and the name: pragmas from AST files have one place each.
type NameId = (Loc, Name, Direction);

fn id(hint: &NameHint) -> NameId {
    (hint.at, hint.name.clone(), hint.direction)
}

impl Usage {
    /// Only a walk of the whole block can show that its pragmas reach nothing.
    pub fn walked(&mut self, block: Loc, side: Side, is_whole: bool) {
        if side == Side::Here {
            self.sites_of_block.entry(block).or_insert_with(|| {
                self.walked.extend(is_whole.then_some(block));
                vec![]
            });
        } else {
            self.other_side.insert(block);
        }
    }

    pub fn site_in(&mut self, blocks: impl Iterator<Item = Loc>, site: u32) {
        let blocks: Vec<_> =
            blocks.filter(|block| self.sites_of_block.contains_key(block)).collect();
        blocks.iter().for_each(|&block| self.sites_of_block.entry(block).or_default().push(site));
        if !blocks.is_empty() {
            self.blocks_of_site.insert(site, blocks);
        }
    }

    pub fn unmarked_site_in(&mut self, blocks: impl Iterator<Item = Loc>, site: u32) {
        let is_here = |block: &Loc| {
            self.sites_of_block.contains_key(block) || !self.other_side.contains(block)
        };
        let blocks: Vec<_> = blocks.filter(is_here).collect();
        blocks
            .iter()
            .for_each(|&block| self.unmarked_in_block.entry(block).or_default().push(site));
        self.blocks_of_site.insert(site, blocks);
    }

    pub fn critical_in(&mut self, blocks: impl Iterator<Item = Loc>, at: Loc) {
        blocks.for_each(|block| _ = self.criticals.entry(block).or_insert(at));
    }

    pub fn name_used(&mut self, hint: &NameHint, site: u32) {
        self.sites_of_name.entry(id(hint)).or_default().push(site);
    }

    /// Reports a name whose type only an instance of its template shows to be wrong.
    pub fn wrong_type(&mut self, clang: Clang, hint: &NameHint, message: &str) {
        if self.reported.insert(id(hint)) {
            clang.report(Level::Error, hint.at, message, &[]);
        }
    }

    pub fn warn_of_hints(&self, clang: Clang, pragmas: &Pragmas, outcome: &SiteUsage) {
        for block in self.walked.iter().filter_map(|&end| pragmas.of_block(end)) {
            for hint in &block.hints {
                let sites = self.sites_of_name.get(&id(hint)).map_or(&[][..], Vec::as_slice);
                if is_idle(sites, outcome, |site| {
                    outcome.accessed.contains(&(site, hint.direction))
                }) {
                    let (name, access) = (&hint.name, hint.direction.word());
                    let cure = match sites.iter().any(|site| outcome.stopped_at_call.contains(site))
                    {
                        true => {
                            "; add 'reach(calls)' to follow it into the functions that the block calls"
                        }
                        false => "",
                    };
                    let message = format!(
                        "cache hint matches no access: this block has no {access} through '{name}'{cure}"
                    );
                    clang.report(Level::PragmaWarning, hint.at, &message, &[]);
                }
            }
        }
    }
}

/// Whether the sites were generated, if there are any, and none had an effect.
pub fn is_idle(sites: &[u32], outcome: &SiteUsage, has_effect: impl Fn(u32) -> bool) -> bool {
    let was_generated = sites.is_empty() || sites.iter().any(|site| outcome.emitted.contains(site));
    was_generated && !sites.iter().copied().any(has_effect)
}
