//! Tells a compare-exchange that is retried from one that merely lies in a loop.

use std::collections::BTreeSet;

use super::dependence::{Dependence, Locations, step};
use super::graph::{Graph, reach};

const DEEPEST_NEST: usize = 16;

/// The loop that retries the compare-exchange `at`: one whose going on depends on the outcome.
pub fn retry_loop(graph: &Graph, at: usize, outcome: &Dependence) -> Option<Vec<usize>> {
    let tests: Vec<_> = outcome.readers(graph).filter(|&it| graph.is_choice(it)).collect();
    if tests.is_empty() {
        return None;
    }
    let nest = loops_around(graph, at);
    let left_by_test = nest.iter().rfind(|body| tests.iter().any(|&it| leaves(graph, it, body)));
    if let Some(body) = left_by_test {
        return Some(body.iter().copied().collect());
    }
    let innermost = nest.last()?;
    let mut inside = tests.into_iter().filter(|test| innermost.contains(test));
    inside.find_map(|test| shortcut(graph, at, test, innermost, outcome))
}

/// The loops that hold a node, outermost first. Without the edges to its headers, a loop falls
/// apart into its inner loops.
fn loops_around(graph: &Graph, at: usize) -> Vec<BTreeSet<usize>> {
    let mut nest = vec![];
    let mut body = graph.cycles_through(at, |_| true);
    while !body.is_empty() && nest.len() < DEEPEST_NEST {
        let is_header = |node: usize| {
            node == 0 || graph.predecessors[node].iter().any(|from| !body.contains(from))
        };
        let inner = graph.cycles_through(at, |node| body.contains(&node) && !is_header(node));
        let is_same = inner.len() == body.len();
        nest.push(std::mem::replace(&mut body, inner));
        if is_same {
            break;
        }
    }
    nest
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
