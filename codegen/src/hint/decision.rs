//! What became of a hint.

use std::collections::{HashMap, HashSet};
use std::fmt;

use inkwell::values::InstructionValue;

use super::node::Pair;
use super::rules::Verdict;
use super::site::{Side, sides};
use crate::llvm::{self, Access, AccessKind, InstructionExt, Metadata};
use crate::{Location, metadata};

/// The fate of one key on one access. Its `Display` is the remark.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Decision<'ctx> {
    /// The function's name in the IR.
    pub function: String,
    pub location: Option<Location>,
    pub key: String,
    pub value: String,
    /// The access in words, such as "a load".
    pub access: &'static str,
    pub applied: bool,
    /// What the access became, or why the hint is dropped.
    pub reason: &'static str,
    pub(crate) position: Option<Metadata<'ctx>>,
}

impl<'ctx> Decision<'ctx> {
    pub(super) fn new(
        at: InstructionValue<'ctx>,
        address: u32,
        pair: &Pair,
        verdict: Verdict,
    ) -> Self {
        let side = sides(at).into_iter().find(|it| it.1 == address).map(|it| it.0);
        let is_intrinsic = at.callee().is_some();
        let access = match (Access::of(at).map(Access::kind), side) {
            (Some(AccessKind::CompareExchange), _) => "a compare-and-swap",
            (Some(AccessKind::Update), _) => "an atomic update",
            (None, Some(_)) if !is_intrinsic => "an atomic update",
            (_, Some(side)) => noun(side),
            (_, None) => "a call",
        };
        Self {
            function: at.function().get_name().to_string_lossy().into_owned(),
            location: metadata::location(at),
            key: pair.key.clone(),
            value: pair.value_text(),
            access,
            applied: verdict.is_ok(),
            reason: verdict.map_or_else(|why| why, |rule| rule.effect),
            position: llvm::position(at),
        }
    }

    /// The decision for a hint whose accesses are gone.
    pub(super) fn lost(
        function: String,
        at: Option<Metadata<'ctx>>,
        side: Side,
        pair: &Pair,
    ) -> Self {
        let location = at.and_then(Metadata::as_position);
        Self {
            function,
            location: location.map(|(file, line, column)| Location { file, line, column }),
            key: pair.key.clone(),
            value: pair.value_text(),
            access: noun(side),
            applied: false,
            reason: "the optimiser removed the access, or merged it with one that lacks the hint",
            position: at,
        }
    }
}

/// An access that was hoisted or merged has lost its line. This gives its decision that of the same
/// hint as it was `written`: in the same function if there is one, and best a line not yet heard of.
pub(super) fn locate<'ctx>(decisions: &mut [Decision<'ctx>], written: &[Decision<'ctx>]) {
    let hint = |it: &Decision| (it.key.clone(), it.value.clone(), it.access == noun(Side::Read));
    let heard: HashSet<_> = decisions.iter().map(|it| (hint(it), it.location.clone())).collect();
    let mut places: Vec<_> = written.iter().filter(|it| it.location.is_some()).collect();
    places.sort_by_key(|&it| heard.contains(&(hint(it), it.location.clone())));
    let mut best = HashMap::new();
    for place in places {
        for function in [Some(place.function.clone()), None] {
            best.entry((hint(place), function)).or_insert(place);
        }
    }
    for decision in decisions.iter_mut().filter(|it| it.location.is_none()) {
        let functions = [Some(decision.function.clone()), None];
        if let Some(place) = functions.into_iter().find_map(|it| best.get(&(hint(decision), it))) {
            (decision.location, decision.position) = (place.location.clone(), place.position);
        }
    }
}

fn noun(side: Side) -> &'static str {
    if side == Side::Read { "a load" } else { "a store" }
}

impl fmt::Display for Decision<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let (key, value) = (self.key.escape_debug(), self.value.escape_debug());
        let fate = if self.applied { "applied" } else { "dropped" };
        write!(f, "cache hint {key}({value}) on {} is {fate}: {}", self.access, self.reason)
    }
}
