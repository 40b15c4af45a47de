//! Tells a compare-exchange that is retried from one that merely lies in a loop.

use std::collections::BTreeSet;

use super::dependence::{Dependence, Locations, MOST_WORK, step};
use super::graph::{Graph, reach};
use super::loops::Loops;

/// How many tests of one outcome are tried for a [`shortcut`].
const MOST_SHORTCUTS: usize = 8;

pub struct Retries<'a> {
    graph: &'a Graph<'a>,
    loops: Loops,
    work: usize,
}

impl<'a> Retries<'a> {
    pub fn new(graph: &'a Graph<'a>) -> Self {
        Self { graph, loops: Loops::find(graph), work: 0 }
    }

    /// Whether some search was given up.
    pub fn is_exhausted(&self) -> bool {
        self.work > MOST_WORK
    }

    /// The loop that retries a compare-exchange: one whose going on depends on the outcome, which
    /// the `origins` give. It starts at the first of them.
    pub fn find(&mut self, origins: &[usize]) -> Option<Vec<usize>> {
        let (graph, at) = (self.graph, origins[0]);
        for (depth, body) in self.loops.around(at).enumerate() {
            if self.work > MOST_WORK {
                return None;
            }
            let outcome = Dependence::on_outcome(graph, origins, |node| body.contains(&node));
            self.work += outcome.work;
            let tests: Vec<_> = outcome.readers(graph).filter(|&it| graph.is_choice(it)).collect();
            if tests.iter().any(|&test| leaves(graph, test, body)) {
                return Some(body.iter().copied().collect());
            }
            for &test in tests.iter().take(if depth == 0 { MOST_SHORTCUTS } else { 0 }) {
                self.work += body.len();
                if let Some(cycle) = shortcut(graph, at, test, body, &outcome) {
                    return Some(cycle);
                }
            }
        }
        None
    }
}

fn leaves(graph: &Graph, at: usize, body: &BTreeSet<usize>) -> bool {
    body.contains(&at)
        && (graph.returns(at) || graph.successors[at].iter().any(|to| !body.contains(to)))
}

/// A retry loop may share its header with the loop around it, and so seem part of that. It then
/// shows as a way round from `test` that gets nowhere, beside another that can leave the loop.
fn shortcut(
    graph: &Graph,
    at: usize,
    test: usize,
    body: &BTreeSet<usize>,
    outcome: &Dependence,
) -> Option<Vec<usize>> {
    let is_endless = !body.iter().any(|&node| leaves(graph, node, body));
    graph.successors[test].iter().find_map(|&again| {
        let mut cycle = graph.path(at, test)?;
        cycle.extend(graph.path(again, at)?);
        cycle.pop();
        let off_cycle = |node| body.contains(&node) && !cycle.contains(&node);
        let other_way = reach(graph.successors[test].iter().copied(), &graph.successors, off_cycle);
        let goes_on = other_way.iter().any(|&node| is_endless || leaves(graph, node, body));
        (goes_on && !makes_progress(graph, &cycle, outcome)).then_some(cycle)
    })
}

/// Whether the compare-exchange that starts a cycle, or a branch on it, uses a variable that each
/// turn changes whatever the outcome, such as a counter.
fn makes_progress(graph: &Graph, cycle: &[usize], outcome: &Dependence) -> bool {
    let turn = || cycle.iter().map(|&at| (at, &graph.code[at]));
    let mut changing: Locations = turn().flat_map(|(_, it)| it.writes.clone()).collect();
    // What is computed afresh from constants drops out in the first turn.
    let mut uses_counter = false;
    for is_second_turn in [false, true] {
        for (at, instruction) in turn() {
            changing.retain(|it| !outcome.holds(at, it));
            let depends = step(instruction, &mut changing);
            uses_counter |= is_second_turn && depends && (at == cycle[0] || graph.is_choice(at));
        }
    }
    uses_counter
}
