//! Follows a value forward through registers and the stack.

use std::collections::{BTreeMap, BTreeSet};

use super::graph::Graph;
use crate::instruction::{Flow, Instruction, Location};

pub type Locations = BTreeSet<Location>;

/// What depends on some instructions' results, on entry to each instruction.
pub struct Dependence {
    on_entry: BTreeMap<usize, Locations>,
    /// The search was given up if this is above [`MOST_WORK`].
    pub work: usize,
}

/// How much is spent on a function. To visit an instruction costs 1, and more if much is dependent.
pub const MOST_WORK: usize = 2_000_000;

impl Dependence {
    /// What depends on one run of a compare-exchange, which starts at the first of `origins`, as far
    /// as control keeps `within` some nodes.
    pub fn on_outcome(graph: &Graph, origins: &[usize], within: impl Fn(usize) -> bool) -> Self {
        Self::follow(graph, origins, true, within)
    }

    fn follow(
        graph: &Graph,
        origins: &[usize],
        through_branches: bool,
        within: impl Fn(usize) -> bool,
    ) -> Self {
        let mut this = Self { on_entry: BTreeMap::new(), work: 0 };
        let mut pending: BTreeSet<_> = origins.iter().copied().collect();
        while let Some(at) = pending.pop_first().filter(|_| this.work <= MOST_WORK) {
            let instruction = &graph.code[at];
            let before = this.on_entry.get(&at).filter(|_| at != origins[0]);
            let mut after = before.cloned().unwrap_or_default();
            this.work += 1 + after.len() / 4;
            let depends = step(instruction, &mut after);
            if origins.contains(&at) {
                after.extend(&instruction.writes);
            }
            let decides = through_branches && depends && graph.is_choice(at);
            for &next in &graph.successors[at] {
                let chosen = decides.then(|| constants_chosen(graph, next)).flatten();
                for (to, locations) in
                    chosen.iter().map(|(to, it)| (*to, it)).chain([(next, &after)])
                {
                    if within(to) && this.add(to, locations) {
                        pending.insert(to);
                    }
                }
            }
        }
        this
    }

    /// Says whether any of them is new.
    fn add(&mut self, at: usize, locations: &Locations) -> bool {
        if locations.is_empty() {
            return false;
        }
        let known = self.on_entry.entry(at).or_default();
        let count = known.len();
        known.extend(locations);
        known.len() > count
    }

    pub fn holds(&self, at: usize, location: &Location) -> bool {
        self.on_entry.get(&at).is_some_and(|known| known.contains(location))
    }

    /// The instructions that read something dependent.
    pub fn readers(&self, graph: &Graph) -> impl Iterator<Item = usize> {
        let reads = |&at: &usize| graph.code[at].reads.iter().any(|it| self.holds(at, it));
        self.on_entry.keys().copied().filter(reads)
    }

    pub fn is_returned(&self, graph: &Graph, results: &[Location]) -> bool {
        let has_result = |at| results.iter().any(|it| self.holds(at, it));
        self.on_entry.keys().any(|&at| graph.returns(at) && has_result(at))
    }
}

/// For each instruction that loads a function's address, the calls and jumps that go through it.
pub fn users_of_address(
    code: &[Instruction],
    loads: impl Iterator<Item = usize>,
) -> Vec<Vec<usize>> {
    let graph = Graph::new(code);
    let calls = |&at: &usize| matches!(code[at].flow, Flow::Call | Flow::IndirectJump);
    let users = |load| {
        Dependence::follow(&graph, &[load], false, |_| true).readers(&graph).filter(calls).collect()
    };
    loads.map(users).collect()
}

/// Updates the `dependent` locations for an instruction, and says whether it read one.
pub fn step(instruction: &Instruction, dependent: &mut Locations) -> bool {
    let depends = instruction.reads.iter().any(|it| dependent.contains(it));
    dependent.retain(|it| !instruction.clobbers.contains(it));
    if depends {
        dependent.extend(&instruction.writes);
    } else if !instruction.is_predicated {
        dependent.retain(|it| !instruction.writes.contains(it));
    }
    depends
}

/// In `if (exchanged) done = true;` the flag depends on the outcome though no value flows to it.
/// For a branch's arm that runs straight to a join, this gives the join and the constants set.
fn constants_chosen(graph: &Graph, mut at: usize) -> Option<(usize, Locations)> {
    const LONGEST_ARM: usize = 32;
    let mut constants = Locations::new();
    for _ in 0..LONGEST_ARM {
        let instruction = &graph.code[at];
        if graph.predecessors[at].len() > 1 || graph.returns(at) {
            return Some((at, constants));
        }
        let &[next] = graph.successors[at].as_slice() else { return None };
        step(instruction, &mut constants);
        if instruction.flow == Flow::Call {
            constants.retain(|it| !instruction.writes.contains(it));
        }
        if instruction.is_constant {
            constants.extend(&instruction.writes);
        }
        at = next;
    }
    None
}
