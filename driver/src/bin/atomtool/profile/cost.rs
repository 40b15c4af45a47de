//! The CPU time that a probe's updates would still take under each cure, in seconds.
//!
//! `make bench ONLY=advice` compares these estimates with what the cures gain.

use atomcc_codegen::probe::LONGEST_SHADOW;

use super::cells::{Footprint, LINE};
use super::sharing::Sharing;
use super::site::{Part, Run, Visit};

const NANOSECOND: f64 = 1e-9;
const KIB: f64 = 1024.0;
const MIB: f64 = KIB * KIB;

/// What counting adds to each update.
pub const PROBE: f64 = 0.5 * NANOSECOND;

/// An atomic that is gathered saves this much more than its own time, since the code on either side
/// of it can then overlap.
pub const OVERLAP: f64 = 0.07;

const INSTRUCTION: f64 = 0.25 * NANOSECOND;
/// How much of its shadow a processor really runs is a guess, so it gets at most this part of a time.
const MOST_HIDDEN: f64 = 0.5;

const IN_REGISTER: f64 = 0.3 * NANOSECOND;
const IN_BLOCK: f64 = 3.0 * NANOSECOND;
const IN_MEMORY: f64 = 20.0 * NANOSECOND;
/// A plain access to a cell, by the bytes of the lines that a thread uses.
const IN_CACHE: [(f64, f64); 5] = [
    (32.0 * KIB, 0.6 * NANOSECOND),
    (512.0 * KIB, 1.0 * NANOSECOND),
    (4.0 * MIB, 2.5 * NANOSECOND),
    (16.0 * MIB, 4.5 * NANOSECOND),
    (32.0 * MIB, 8.0 * NANOSECOND),
];

// The accumulators' limits, from docs/accumulators.md.
const SHORTEST_LOOP: f64 = 1280.0;
const GLANCE: f64 = 576.0;
const CELLS_AT_A_GLANCE: f64 = 2304.0;
const BACKING_OFF: f64 = 8192.0;
const LARGEST_ARRAY: f64 = 36.0 * MIB;
const MOST_BLOCKS: f64 = 448.0;

/// Padding takes a line for each cell, so it is no cure for an array.
const MOST_PADDED_CELLS_OF_A_THREAD: f64 = 64.0;
/// `backoff` lets one thread run alone, which helps only where all want the same few cells.
const MOST_CELLS_TO_WAIT_FOR: f64 = 4.0;
const LEAST_RETRIES_TO_WAIT: f64 = 0.05;

/// The part of its time in which the processor did other work too. No cure saves that.
pub fn hidden(part: &Part) -> f64 {
    let shadow = part.count as f64 * f64::from(part.probe.shadow) * INSTRUCTION;
    let outside = (part.thread_seconds - part.seconds - part.probing).max(0.0);
    // Little time elsewhere means that a short shadow is quick. A long one may be all hidden.
    let is_long = part.probe.shadow >= LONGEST_SHADOW;
    shadow.min(MOST_HIDDEN * if is_long { part.seconds } else { outside.min(part.seconds) })
}

/// Gathered over a loop that is entered `entries` times.
pub fn combined(part: &Part, visit: &Visit, is_register: bool, entries: f64) -> f64 {
    let updates = part.count.max(1) as f64;
    let (each, in_one_loop) = (part.seconds / updates, updates / entries.max(1.0));
    if is_register {
        return part.seconds / in_one_loop.max(1.0) + updates * IN_REGISTER;
    }
    let Some(own) = footprint_of_a_thread(part, visit).filter(|_| in_one_loop >= SHORTEST_LOOP)
    else {
        return part.seconds * 1.05;
    };
    // Some updates are atomics before the form is chosen, and one for each cell is afterwards.
    let privately = |before: f64, access: f64| {
        let gathered = (in_one_loop - before).max(0.0);
        let saved = (gathered - own.cells.min(gathered)) * each - gathered * access;
        part.seconds - saved * updates / in_one_loop
    };
    let spanned = own.span / part.probe.bytes.max(1) as f64;
    if spanned <= CELLS_AT_A_GLANCE {
        privately(GLANCE, access(own))
    } else if own.span <= LARGEST_ARRAY && spanned < in_one_loop {
        privately(spanned.max(BACKING_OFF), access(own))
    } else if own.blocks <= MOST_BLOCKS {
        privately(BACKING_OFF, IN_BLOCK)
    } else if each > 2.0 * IN_MEMORY && own.cells > in_one_loop / 4.0 {
        // The queue hides a part of each miss.
        part.seconds / 2.0 + updates * IN_MEMORY / 2.0
    } else {
        part.seconds * 1.05
    }
}

/// `None` if `skip_unchanged` would not apply.
pub fn skipping(part: &Part, visit: &Visit) -> Option<f64> {
    let own = footprint_of_a_thread(part, visit).filter(|_| part.probe.may_skip)?;
    // A write to a shared line makes each other thread's next read miss.
    let readers = if visit.verdict.sharing == Sharing::None { 1.0 } else { part.threads() };
    let still_slow = ((1.0 - part.unchanged?) * readers).min(1.0);
    Some(part.seconds * still_slow + part.count as f64 * access(own))
}

/// `None` if `backoff` would not apply.
pub fn waiting(part: &Part, visit: &Visit, run: &Run) -> Option<f64> {
    let is_race = part.retries as f64 >= LEAST_RETRIES_TO_WAIT * part.count as f64;
    let suits = part.probe.may_wait && is_race && visit.footprint?.cells <= MOST_CELLS_TO_WAIT_FOR;
    // The threads take turns, at their other work too.
    let other_work = part.thread_seconds - part.seconds;
    let in_turn = uncontended(part, run) + other_work;
    suits.then(|| in_turn * part.threads().min(run.processors) - other_work)
}

/// `None` if it has no false sharing that padding would cure.
pub fn padded(part: &Part, visit: &Visit, run: &Run) -> Option<f64> {
    visit.verdict.neighbours?;
    let are_few = footprint_of_a_thread(part, visit)?.cells <= MOST_PADDED_CELLS_OF_A_THREAD;
    are_few.then(|| uncontended(part, run).min(part.seconds))
}

fn uncontended(part: &Part, run: &Run) -> f64 {
    let has_loop = part.probe.may_wait;
    part.count as f64 * run.atomic * if has_loop { 1.5 } else { 1.0 }
}

fn footprint_of_a_thread(part: &Part, visit: &Visit) -> Option<Footprint> {
    let all = visit.footprint?;
    Some(match visit.verdict.sharing {
        Sharing::True => all,
        Sharing::False => Footprint { cells: all.divided(part.threads()).cells, ..all },
        Sharing::None => all.divided(part.threads()),
    })
}

fn access(footprint: Footprint) -> f64 {
    let fits = IN_CACHE.iter().find(|(size, _)| footprint.lines * LINE as f64 <= *size);
    fits.map_or(IN_MEMORY, |&(_, time)| time)
}
