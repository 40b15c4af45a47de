//! Finds the user's line for what became of each hint.

use std::collections::{HashMap, HashSet};

use atomcc_rules::model::{Event, HintDecision, Location};
use atomcc_rules::rules::HintVerdict;
use inkwell::module::Module;
use inkwell::values::InstructionValue;

use crate::ir::events::{Code, Listener};
use crate::ir::hint_manifest::ManifestEntry;
use crate::ir::hint_node::HintPair;
use crate::ir::hint_site::{Side, sides};
use crate::llvm::{self, Access, AccessKind, Metadata};

/// A decision with its place. It outlives the access.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct PlacedDecision<'ctx> {
    decision: HintDecision,
    /// The function's name in the IR.
    function: String,
    location: Option<Location>,
    position: Option<Metadata<'ctx>>,
}

impl<'ctx> PlacedDecision<'ctx> {
    pub fn new(
        at: InstructionValue<'ctx>,
        address: u32,
        pair: &HintPair,
        verdict: HintVerdict,
    ) -> Self {
        let side = sides(at).into_iter().find(|side| side.1 == address);
        let access = match (Access::of(at).map(Access::kind), side) {
            (Some(AccessKind::CompareExchange), _) => "a compare-and-swap",
            (Some(AccessKind::Update), _) => "an atomic update",
            (Some(AccessKind::Store), _) => noun(Side::Write),
            (_, Some((side, _))) => noun(side),
            (_, None) => "a call",
        };
        let Code { function, location, position, .. } = Code::of(at);
        let function = function.get_name().to_string_lossy().into_owned();
        Self { decision: describe(pair, access, verdict), function, location, position }
    }

    /// The decision for a hint whose accesses are gone.
    fn lost(entry: &ManifestEntry<'ctx>) -> Self {
        let why = "the optimiser removed the access, or merged it with one that lacks the hint";
        let location = entry.position.and_then(Metadata::as_position);
        Self {
            decision: describe(&entry.pair, noun(entry.side), Err(why)),
            function: entry.function.clone(),
            location: location.map(|(file, line, column)| Location { file, line, column }),
            position: entry.position,
        }
    }
}

/// Tells of the decisions, and of the manifest's hints that were lost, each once.
pub fn tell<'ctx>(
    module: &Module<'ctx>,
    mut decisions: Vec<PlacedDecision<'ctx>>,
    manifest: &[ManifestEntry<'ctx>],
    events: &dyn Listener<'ctx>,
) {
    let entries = |survived| {
        manifest.iter().filter(move |entry| entry.survived == survived).map(PlacedDecision::lost)
    };
    locate(&mut decisions, &entries(true).collect::<Vec<_>>());
    decisions.extend(entries(false));
    // Unrolling and inlining make many accesses of one in the source.
    let mut seen = HashSet::new();
    decisions.retain(|placed| {
        let frames =
            placed.position.into_iter().flat_map(|at| llvm::frames(module.get_context(), at));
        let calls: Vec<_> = frames.map(|frame| (frame.line, frame.column)).collect();
        placed.location.is_none()
            || seen.insert((PlacedDecision { position: None, ..placed.clone() }, calls))
    });
    for PlacedDecision { decision, function, location, position } in decisions {
        // A remark needs a function with a body, and the optimiser may have removed this one's.
        let mut hosts = module.get_function(&function).into_iter().chain(module.get_functions());
        if let Some(function) = hosts.find(|host| host.count_basic_blocks() > 0) {
            let code = Code { function, instruction: None, position, location, profile: None };
            events.notify(code, Event::Hint(&decision));
        }
    }
}

/// An access that was hoisted or merged has lost its line. Its decision gets a line where the same
/// hint was `written`: by preference one in the same function, and one that no other decision has.
fn locate<'ctx>(decisions: &mut [PlacedDecision<'ctx>], written: &[PlacedDecision<'ctx>]) {
    let hint = |PlacedDecision { decision, .. }: &PlacedDecision| {
        (decision.key.clone(), decision.value.clone(), decision.access == noun(Side::Read))
    };
    let with_line = |placed: &PlacedDecision| (hint(placed), placed.location.clone());
    let taken: HashSet<_> = decisions.iter().map(with_line).collect();
    let mut places: Vec<_> = written.iter().filter(|placed| placed.location.is_some()).collect();
    places.sort_by_key(|&placed| taken.contains(&with_line(placed)));
    let mut best = HashMap::new();
    for place in places {
        for function in [Some(place.function.clone()), None] {
            best.entry((hint(place), function)).or_insert(place);
        }
    }
    for decision in decisions.iter_mut().filter(|placed| placed.location.is_none()) {
        let functions = [Some(decision.function.clone()), None];
        if let Some(place) = functions.into_iter().find_map(|f| best.get(&(hint(decision), f))) {
            (decision.location, decision.position) = (place.location.clone(), place.position);
        }
    }
}

fn describe(pair: &HintPair, access: &'static str, verdict: HintVerdict) -> HintDecision {
    let (applied, reason) = (verdict.is_ok(), verdict.map_or_else(|why| why, |rule| rule.effect));
    HintDecision { key: pair.key.clone(), value: pair.value_text(), access, applied, reason }
}

fn noun(side: Side) -> &'static str {
    if side == Side::Read { "a load" } else { "a store" }
}
