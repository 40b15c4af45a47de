//! Where a pragma would have to stand for `combine` to gather an update over a loop.

use std::ops::RangeInclusive;
use std::path::Path;

use crate::ir::probe::Covering;
use crate::ir::trace::TracedFrame;
use crate::llvm::{self, Loop};

/// The starts of the names of functions with which a thread hands its work over to others.
const ENDS_OF_A_ROUND: &[&str] = &[
    "__kmpc_barrier",
    "__kmpc_dispatch_init",
    "pthread_barrier_wait",
    "pthread_cond_",
    "sem_",
    "MPI_",
];

/// Whether other threads are likely to look at the cells in each trip, so that no promise holds.
pub fn runs_in_rounds(body: &Loop) -> bool {
    body.instructions().any(|code| llvm::calls_any(code, ENDS_OF_A_ROUND))
}

/// For a loop around the first of `frames`. `None` if no pragma covers it: it is made of `goto`, or
/// is a library's and runs no lambda. The caller fills in what depends on the update.
pub fn of(frames: &[TracedFrame], body: &Loop) -> Option<Covering> {
    let (index, line) = statement(frames, body)?;
    let (beneath, owner) = (&frames[..index], &frames[index]);
    let file = owner.at.file.as_str();

    let is_body =
        |frame: &TracedFrame| !frame.is_wrapper && frame.at.function.name.starts_with("operator()");
    let is_from_outside = |&body: &usize| owner.is_wrapper || beneath[body].at.file != file;
    let body = beneath.iter().rposition(is_body).filter(is_from_outside);
    body.and_then(|body| around_call(frames, body, index)).or_else(|| {
        let (file, needs_reach) = (file.into(), has_helper(beneath));
        (!owner.is_wrapper).then(|| Covering { file, line, needs_reach, ..Covering::default() })
    })
}

/// For the library's loop in frame `owner`, which runs the lambda or functor in frame `body`.
fn around_call(frames: &[TracedFrame], body: usize, owner: usize) -> Option<Covering> {
    let callee = &frames[body];
    let is_lambda = ["lambda", "$_"].iter().any(|sign| callee.display_name.contains(sign));
    let is_parent =
        |frame: &&TracedFrame| callee.display_name.contains(&format!("{}::", frame.display_name));
    let call = match is_lambda {
        true => frames[body + 1..].iter().find(is_parent),
        // `reach(calls)` may not get through a library that is not inlined, as a thread pool is not.
        false => Some(frames[owner + 1..].iter().find(|frame| !frame.is_wrapper)?),
    };
    // A block around the call does not hold a lambda that was given a name before.
    let place = |frame: &TracedFrame| (frame.at.line, frame.at.column);
    let apart = call.filter(|call| !is_lambda || place(callee) < place(call));
    let own = (&callee.at.function.file, callee.at.function.line);
    let (file, line) = apart.map_or(own, |call| (&call.at.file, call.at.line));
    Some(Covering {
        file: file.clone(),
        line,
        is_around_lambda: true,
        is_call_unseen: call.is_none(),
        needs_reduction: true,
        needs_reach: apart.is_some() || has_helper(&frames[..body]),
        ..Covering::default()
    })
}

fn has_helper(frames: &[TracedFrame]) -> bool {
    frames.iter().any(|frame| !frame.is_wrapper)
}

/// The index of the frame that the loop is written in, and the line where it starts.
fn statement(frames: &[TracedFrame], body: &Loop) -> Option<(usize, u32)> {
    let ((file, line, _), has_lines) = (body.position()?, body.lines().is_some());
    frames.iter().enumerate().find_map(|(index, frame)| {
        // The loop's file is named as it was given, and a frame's has its folder too.
        if !Path::new(&frame.at.file).ends_with(file.trim_start_matches("./")) {
            return None;
        }
        if !has_lines {
            // The line is that of some instruction. An OpenMP loop's lines are only its pragma's.
            let holds = |lines: &&RangeInclusive<u32>| {
                (*lines.start()..=frame.at.line.max(*lines.end())).contains(&line)
            };
            return Some((index, *frame.loops.iter().find(holds)?.start()));
        }
        // An OpenMP region's function starts after the pragma that its loop is placed at.
        let starts_earlier = frame.at.function.line <= line || index + 1 == frames.len();
        (frame.is_in_loop && starts_earlier && line <= frame.at.line).then_some((index, line))
    })
}
