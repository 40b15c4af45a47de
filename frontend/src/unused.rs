//! Warns of a pragma that had no effect, where the user would want to know.
//!
//! Code that Clang did not generate proves nothing: it may be dead, or for the other side of a
//! CUDA compile.

use std::collections::{HashMap, HashSet};

use atomcc_codegen::SiteUsage;
use atomcc_pragma::cache_hint::{self, Direction};

use crate::bridge::{Clang, Level, Loc, Side};
use crate::pragmas::{NameHint, Pragmas};

/// The sites that each pragma covers.
#[derive(Default)]
pub struct Usage {
    /// The blocks of this side's functions, in the order first walked.
    walked: Vec<Loc>,
    sites_of_block: HashMap<Loc, Vec<u32>>,
    sites_of_name: HashMap<NameId, Vec<u32>>,
    reported: HashSet<NameId>,
}

/// Where a name is written, with what it stands for: pragmas from AST files have one place each.
type NameId = (Loc, Loc, Direction);

fn id(hint: &NameHint) -> NameId {
    (hint.at, hint.declared, hint.direction)
}

impl Usage {
    pub fn walked(&mut self, block: Loc, side: Side) {
        if side == Side::Here {
            self.sites_of_block.entry(block).or_insert_with(|| {
                self.walked.push(block);
                vec![]
            });
        }
    }

    pub fn site_in(&mut self, blocks: impl Iterator<Item = Loc>, site: u32) {
        for block in blocks {
            self.sites_of_block.entry(block).and_modify(|sites| sites.push(site));
        }
    }

    pub fn name_used(&mut self, hint: &NameHint, site: u32) {
        self.sites_of_name.entry(id(hint)).or_default().push(site);
    }

    /// Reports a name whose type only an instance of its template shows to be wrong.
    pub fn wrong_type(&mut self, clang: Clang, hint: &NameHint) {
        if self.reported.insert(id(hint)) {
            clang.report(Level::Error, hint.at, &cache_hint::not_a_pointer(&hint.name, &[]).0, &[]);
        }
    }

    pub fn warn(&self, clang: Clang, pragmas: &Pragmas, outcome: &SiteUsage) {
        let is_unused = |sites: &[u32], has_effect: &dyn Fn(u32) -> bool| {
            let was_generated =
                sites.is_empty() || sites.iter().any(|site| outcome.emitted.contains(site));
            was_generated && !sites.iter().any(|site| has_effect(*site))
        };
        for end in &self.walked {
            let Some(block) = pragmas.of_block(*end) else { continue };
            if let Some((at, requirement)) = block.requirement
                && is_unused(&self.sites_of_block[end], &|site| outcome.reached.contains(&site))
            {
                let message = format!(
                    "'{requirement}' reaches no atomic: it covers those written in this block, and \
                     those of the wrappers that the block calls"
                );
                clang.report(Level::PragmaWarning, at, &message, &[]);
            }
            for hint in &block.hints {
                let sites = self.sites_of_name.get(&id(hint)).map_or(&[][..], Vec::as_slice);
                if is_unused(sites, &|site| outcome.accessed.contains(&(site, hint.direction))) {
                    let (name, access) = (&hint.name, hint.direction.word());
                    let message = format!(
                        "cache hint matches no access: this block has no {access} through '{name}'"
                    );
                    clang.report(Level::PragmaWarning, hint.at, &message, &[]);
                }
            }
        }
    }
}
