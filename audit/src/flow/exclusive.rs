//! Pairs a load-linked with its store-conditional.

use std::collections::BTreeSet;

use super::graph::{Graph, reach};
use crate::instruction::{Atomic, CMPXCHG, Flow, Form, Instruction, OTHER_UPDATE, Role};

/// Processors promise progress only for a few instructions between the two, so few are searched.
const FARTHEST_STORE: usize = 64;

pub struct Exclusive {
    pub load: usize,
    pub store: usize,
    /// From the load to the branch that tests the store.
    pub body: Vec<usize>,
    /// The edges that lead straight back to the load when a store fails.
    pub restarts: Vec<(usize, usize)>,
    /// What was loaded decides whether, or which, store runs.
    compares: bool,
}

impl Exclusive {
    /// `None` unless `load` is a load-linked that has a store. Without one it only waits or loads.
    pub fn at(graph: &Graph, load: usize) -> Option<Self> {
        let role = |at: usize| &graph.code[at].role;
        if *role(load) != Role::LoadLinked {
            return None;
        }
        let is_store = |at: usize| *role(at) == Role::StoreConditional;
        let (mut between, mut stores) = (BTreeSet::<usize>::new(), BTreeSet::new());
        let mut frontier = BTreeSet::from([load]);
        let mut can_skip_store = false;
        for _ in 0..FARTHEST_STORE {
            between.extend(&frontier);
            can_skip_store |= frontier.iter().any(|&at| graph.returns(at));
            let next = frontier.iter().flat_map(|&at| &graph.successors[at]).copied();
            let next: Vec<_> = next.collect();
            stores.extend(next.iter().copied().filter(|&at| is_store(at)));
            can_skip_store |= next.iter().any(|&at| *role(at) == Role::LoadLinked);
            let is_new = |at: &usize| !between.contains(at) && !role(*at).is_atomic();
            frontier = next.into_iter().filter(is_new).collect();
        }
        let store = *stores.range(load..).next().or(stores.first())?;
        let mut body = reach(stores.iter().copied(), &graph.predecessors, |at| {
            stores.contains(&at) || between.contains(&at) && at != load
        });
        body.insert(load);
        let strays = |&at: &usize| graph.successors[at].iter().any(|to| !body.contains(to));
        let compares = can_skip_store || stores.len() > 1 || body.difference(&stores).any(strays);
        let restarts: Vec<_> = stores.iter().filter_map(|&it| restart(graph, it, load)).collect();
        body.extend(restarts.iter().map(|&(branch, _)| branch));
        Some(Self { load, store, body: body.into_iter().collect(), restarts, compares })
    }

    pub fn atomic(&self, code: &[Instruction]) -> Atomic {
        let name = format!("{}/{}", code[self.load].mnemonic(), code[self.store].mnemonic());
        let op = if self.compares { CMPXCHG } else { self.operation(code) };
        Atomic { op, name, form: Form::Instruction, space: None }
    }

    /// The update has a name if one kind of arithmetic makes it.
    fn operation(&self, code: &[Instruction]) -> &'static str {
        let between = code.get(self.load + 1..self.store).unwrap_or_default();
        let ops: BTreeSet<_> = (between.iter())
            .map(|it| if let Role::Arithmetic(op) = it.role { op } else { OTHER_UPDATE })
            .filter(|&op| op != "xchg")
            .collect();
        match ops.first() {
            None => "xchg",
            Some(op) if ops.len() == 1 => op,
            Some(_) => OTHER_UPDATE,
        }
    }
}

/// The edge from the test of a store's status that leads to the load by jumps alone.
fn restart(graph: &Graph, store: usize, load: usize) -> Option<(usize, usize)> {
    let only_successor = |at: usize| (!graph.is_choice(at)).then(|| graph.successors[at].first());
    let straight = |from: usize| {
        std::iter::successors(Some(from), move |&at| only_successor(at)?.copied()).take(4)
    };
    let test = straight(store).find(|&at| graph.is_choice(at))?;
    let is_jump = |&at: &usize| matches!(graph.code[at].flow, Flow::Jump { .. });
    let restarts = |&&to: &&usize| straight(to).find(|at| !is_jump(at)) == Some(load);
    graph.successors[test].iter().find(restarts).map(|&to| (test, to))
}
