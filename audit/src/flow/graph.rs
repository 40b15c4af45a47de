//! A function's control-flow graph, with a node for each instruction.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use crate::instruction::{Flow, Instruction, Role};

pub struct Graph<'a> {
    pub code: &'a [Instruction],
    pub successors: Vec<Vec<usize>>,
    pub predecessors: Vec<Vec<usize>>,
}

impl<'a> Graph<'a> {
    pub fn new(code: &'a [Instruction]) -> Self {
        let empty = vec![vec![]; code.len()];
        let mut graph = Self { code, successors: empty.clone(), predecessors: empty };
        for (at, instruction) in code.iter().enumerate() {
            let falls_through = match &instruction.flow {
                Flow::Next | Flow::Call => true,
                Flow::Return { is_conditional } => *is_conditional,
                Flow::IndirectJump | Flow::Stop => false,
                Flow::Jump { targets, is_conditional } => {
                    for &target in targets {
                        // A jump may skip an instruction's prefix, as glibc's skip `lock`.
                        let after = code.partition_point(|it| it.address <= target);
                        if after > 0 && code.last().is_some_and(|last| target <= last.address) {
                            graph.add_edge(at, after - 1);
                        }
                    }
                    *is_conditional
                }
            };
            if falls_through && at + 1 < code.len() {
                graph.add_edge(at, at + 1);
            }
        }
        graph.detach_padding();
        graph.guess_indirect_targets();
        graph
    }

    fn add_edge(&mut self, from: usize, to: usize) {
        if !self.successors[from].contains(&to) {
            self.successors[from].push(to);
            self.predecessors[to].push(from);
        }
    }

    pub fn remove_edge(&mut self, from: usize, to: usize) {
        self.successors[from].retain(|&it| it != to);
        self.predecessors[to].retain(|&it| it != from);
    }

    /// Padding that nothing reaches leads nowhere.
    fn detach_padding(&mut self) {
        for at in 1..self.code.len().saturating_sub(1) {
            if self.code[at].role == Role::Padding && self.predecessors[at].is_empty() {
                self.remove_edge(at, at + 1);
            }
        }
    }

    /// Code that nothing else reaches is taken for a case of the last indirect jump before it.
    fn guess_indirect_targets(&mut self) {
        let is_indirect = |instruction: &Instruction| instruction.flow == Flow::IndirectJump;
        let Some(mut jump) = self.code.iter().position(is_indirect) else { return };
        for (at, instruction) in self.code.iter().enumerate().skip(1) {
            if self.predecessors[at].is_empty() && instruction.role != Role::Padding {
                self.add_edge(jump, at);
            }
            if is_indirect(instruction) {
                jump = at;
            }
        }
    }

    /// A branch to code that can only abort is an assertion, and no choice between two ways on.
    pub fn detach_dead_ends(&mut self) {
        let stops = |&at: &usize| self.code[at].flow == Flow::Stop;
        let mut dead: Vec<_> = (0..self.code.len()).filter(stops).collect();
        while let Some(at) = dead.pop() {
            for from in std::mem::take(&mut self.predecessors[at]) {
                self.successors[from].retain(|&it| it != at);
                if self.successors[from].is_empty() && !self.returns(from) {
                    dead.push(from);
                }
            }
        }
    }

    pub fn returns(&self, at: usize) -> bool {
        matches!(self.code[at].flow, Flow::Return { .. })
    }

    /// Whether control has two ways or more to go from here.
    pub fn is_choice(&self, at: usize) -> bool {
        self.successors[at].len() + usize::from(self.returns(at)) > 1
    }

    /// Whether some path from `start` returns, and passes no node that is `avoided`.
    pub fn can_return(&self, start: usize, avoided: impl Fn(usize) -> bool) -> bool {
        let reached = reach([start], &self.successors, |at| !avoided(at));
        reached.into_iter().any(|at| self.returns(at))
    }

    /// A shortest path from one node to another, with both.
    pub fn path(&self, from: usize, to: usize) -> Option<Vec<usize>> {
        let mut came_from = BTreeMap::from([(from, from)]);
        let mut queue = VecDeque::from([from]);
        while !came_from.contains_key(&to) {
            let at = queue.pop_front()?;
            for &next in &self.successors[at] {
                came_from.entry(next).or_insert_with(|| {
                    queue.push_back(next);
                    at
                });
            }
        }
        let back = std::iter::successors(Some(to), |at| (*at != from).then(|| came_from[at]));
        let mut path: Vec<_> = back.collect();
        path.reverse();
        Some(path)
    }
}

/// The `allowed` nodes that `edges` lead to from `starts`, and those.
pub fn reach(
    starts: impl IntoIterator<Item = usize>,
    edges: &[Vec<usize>],
    allowed: impl Fn(usize) -> bool,
) -> BTreeSet<usize> {
    let mut reached = BTreeSet::new();
    let mut pending: Vec<_> = starts.into_iter().collect();
    while let Some(at) = pending.pop() {
        if allowed(at) && reached.insert(at) {
            pending.extend(&edges[at]);
        }
    }
    reached
}
