//! The few instructions that show what an atomic is.

use crate::instruction::{Flow, Instruction, Role};

/// How many other instructions may stand between an atomic and a fence that is shown with it.
const FARTHEST_FENCE: usize = 4;
const LONGEST: usize = 48;

/// The `body` of the atomic `at`, with the fences around it. `...` stands for what is left out.
pub fn of(code: &[Instruction], at: usize, mut body: Vec<usize>) -> Vec<String> {
    body.sort_unstable();
    body.dedup();
    let (first, last) = (body[0], body[body.len() - 1]);
    body.extend(fences(code, (0..first).rev()).chain(fences(code, last + 1..code.len())));
    body.sort_by_key(|node| node.abs_diff(at));
    let is_cut = body.len() > LONGEST;
    body.truncate(LONGEST);
    body.sort_unstable();

    let mut lines = vec![];
    for (index, &node) in body.iter().enumerate() {
        if index > 0 && body[index - 1] + 1 != node {
            lines.push("...".into());
        }
        lines.push(format!("{:x}: {}", code[node].address, code[node].text));
    }
    lines.extend(is_cut.then(|| "...".into()));
    lines
}

/// The fences that come soon along `nodes`, before any branch or other atomic.
fn fences(code: &[Instruction], nodes: impl Iterator<Item = usize>) -> impl Iterator<Item = usize> {
    let mut others = 0;
    let near = nodes.take_while(move |&at| {
        others += usize::from(code[at].role != Role::Fence);
        others <= FARTHEST_FENCE && code[at].flow == Flow::Next && !code[at].role.is_atomic()
    });
    near.filter(|&at| code[at].role == Role::Fence)
}
