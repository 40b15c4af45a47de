//! The loops of a graph, and how they nest.

use std::collections::BTreeSet;

use super::graph::{Graph, reach};

const DEEPEST_NEST: usize = 32;

pub struct Loops {
    loops: Vec<Loop>,
    /// For each node.
    innermost: Vec<Option<usize>>,
}

struct Loop {
    body: BTreeSet<usize>,
    parent: Option<usize>,
}

impl Loops {
    /// This is Kosaraju's search for strongly connected components. A loop's first node in reverse
    /// postorder is its header, and without that it falls apart into its inner loops.
    pub fn find(graph: &Graph) -> Self {
        let mut this = Self { loops: vec![], innermost: vec![None; graph.code.len()] };
        let mut is_done = vec![false; graph.code.len()];
        for header in postorder(graph).into_iter().rev() {
            let parent = this.innermost[header];
            let is_open = |at: usize| !is_done[at] && this.innermost[at] == parent;
            let body = reach(graph.predecessors[header].clone(), &graph.predecessors, is_open);
            if !body.is_empty() && this.around(header).count() < DEEPEST_NEST {
                body.iter().for_each(|&at| this.innermost[at] = Some(this.loops.len()));
                this.loops.push(Loop { body, parent });
            }
            is_done[header] = true;
        }
        this
    }

    /// The bodies of the loops that hold a node, innermost first.
    pub fn around(&self, at: usize) -> impl Iterator<Item = &BTreeSet<usize>> {
        let indexes = std::iter::successors(self.innermost[at], |&it| self.loops[it].parent);
        indexes.map(|index| &self.loops[index].body)
    }
}

fn postorder(graph: &Graph) -> Vec<usize> {
    let (mut order, mut is_seen) = (vec![], vec![false; graph.code.len()]);
    for root in 0..graph.code.len() {
        if std::mem::replace(&mut is_seen[root], true) {
            continue;
        }
        let mut stack = vec![(root, graph.successors[root].iter())];
        while let Some((at, successors)) = stack.last_mut() {
            if let Some(&next) = successors.find(|&&next| !is_seen[next]) {
                is_seen[next] = true;
                stack.push((next, graph.successors[next].iter()));
            } else {
                order.push(*at);
                stack.pop();
            }
        }
    }
    order
}
