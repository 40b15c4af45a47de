//! Where a pragma would have to stand for `combine` to gather an update over a loop.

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

/// For the loop at this file and line, around the first of `frames`. `None` if the loop is a
/// library's, and runs no lambda. The caller fills in what depends on the update.
pub fn of(frames: &[TracedFrame], file: &str, line: u32) -> Option<Covering> {
    let holds_loop = |(index, frame): (usize, &TracedFrame)| {
        // An OpenMP region's function starts after the pragma that its loop is placed at.
        let starts_earlier = frame.at.function.line <= line || index + 1 == frames.len();
        // The loop's file is named as it was given, and a frame's has its folder too.
        let is_in_file = Path::new(&frame.at.file).ends_with(file.trim_start_matches("./"));
        frame.is_in_loop && is_in_file && starts_earlier && line <= frame.at.line
    };
    let index = frames.iter().enumerate().position(holds_loop)?;
    let (beneath, owner) = (&frames[..index], &frames[index]);
    let file = owner.at.file.as_str();
    let has_helper = |frames: &[TracedFrame]| frames.iter().any(|frame| !frame.is_wrapper);

    let is_body =
        |frame: &TracedFrame| !frame.is_wrapper && frame.at.function.name.starts_with("operator()");
    let is_from_outside = |&body: &usize| owner.is_wrapper || beneath[body].at.file != file;
    let Some(body) = beneath.iter().rposition(is_body).filter(is_from_outside) else {
        let (file, needs_reach) = (file.into(), has_helper(beneath));
        return (!owner.is_wrapper).then(|| Covering {
            file,
            line,
            needs_reach,
            ..Covering::default()
        });
    };
    let TracedFrame { at, display_name, .. } = &beneath[body];
    let is_lambda = ["lambda", "$_"].iter().any(|sign| display_name.contains(sign));
    Some(Covering {
        file: at.function.file.clone(),
        line: at.function.line,
        is_around_lambda: true,
        needs_reduction: true,
        needs_reach: !is_lambda || has_helper(&beneath[..body]),
        ..Covering::default()
    })
}
