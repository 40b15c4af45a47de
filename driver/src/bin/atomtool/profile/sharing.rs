//! Tells whether a process's threads update the same bytes, the same cache lines, or neither.
//!
//! In a large array most samples meet no other. So a site is judged by those that do: by how many
//! of them met another thread's.

use std::collections::BTreeMap;
use std::ops::Range;

use serde::Serialize;

use super::cells::LINE;

/// The least part of a site's updates that makes it shared.
const MATERIAL: f64 = 0.1;
/// One update by another thread counts for at most this many of a site's own, so that a stray one
/// makes nothing shared.
const LEVERAGE: f64 = 4.0;
/// Fewer meetings on the same bytes than this could all be of one thread by chance.
const EVIDENCE: f64 = 8.0;
/// How many lines are kept for each site, and how many of other sites' touches in each.
const LINES: usize = 4;
const FOREIGN_TOUCHES: usize = 16;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Sharing {
    #[default]
    None,
    False,
    True,
}

/// Sampled updates of one cell by one thread at one site.
#[derive(Clone, Copy, Default)]
pub struct Touch {
    pub thread: u64,
    pub site: usize,
    pub address: u64,
    pub bytes: u64,
    pub uses_result: bool,
    pub samples: f64,
    /// How many updates those stand for.
    pub updates: f64,
}

#[derive(Default)]
pub struct Verdict {
    pub sharing: Sharing,
    /// Its cells have updates whose results are used, its own or another site's.
    pub is_watched: bool,
    /// The touches of its most contended lines, and then of its busiest.
    pub lines: Vec<Vec<Touch>>,
    /// Under false sharing: a touch of its own, and another thread's beside it.
    pub neighbours: Option<[Touch; 2]>,
}

/// Sums over a site's touches.
#[derive(Default)]
struct Totals {
    samples: f64,
    updates: f64,
    in_cell: Meetings,
    in_line: Meetings,
    /// The updates that met one whose result is used.
    watched: f64,
    /// For each line, how much it is contended and updated, and where its touches are.
    lines: Vec<([f64; 2], Range<usize>)>,
}

#[derive(Default)]
struct Meetings {
    /// The samples that met any other.
    samples: f64,
    /// The updates that those stand for.
    updates: f64,
    /// The part of those that met another thread's.
    contended: f64,
}

/// What some touches of one line add up to.
struct Load {
    samples: [f64; LINE as usize],
    updates: [f64; LINE as usize],
    all_samples: f64,
    all_updates: f64,
}

pub fn judge(mut touches: Vec<Touch>) -> BTreeMap<usize, Verdict> {
    let key = |it: &Touch| (it.line(), it.thread, it.site, it.address, it.bytes, it.uses_result);
    touches.sort_unstable_by_key(key);
    touches.dedup_by(|later, first| {
        let is_same = key(later) == key(first);
        if is_same {
            first.samples += later.samples;
            first.updates += later.updates;
        }
        is_same
    });
    let (mut sites, mut start) = (BTreeMap::new(), 0);
    for line in touches.chunk_by(|one, next| one.line() == next.line()) {
        add_line(line, start..start + line.len(), &mut sites);
        start += line.len();
    }
    sites.into_iter().map(|(site, totals)| (site, totals.verdict(site, &touches))).collect()
}

fn add_line(line: &[Touch], range: Range<usize>, sites: &mut BTreeMap<usize, Totals>) {
    let (all, watching) = (Load::of(line), Load::of(line.iter().filter(|it| it.uses_result)));
    for thread in line.chunk_by(|one, next| one.thread == next.thread) {
        let own = Load::of(thread);
        for touch in thread {
            let totals = sites.entry(touch.site).or_default();
            totals.samples += touch.samples;
            totals.updates += touch.updates;
            let most = |at: &dyn Fn(usize) -> f64| touch.offsets().map(at).fold(0.0, f64::max);
            let others = most(&|byte| all.updates[byte] - own.updates[byte]);
            let mine = most(&|byte| own.updates[byte]);
            totals.in_cell.add(touch, most(&|byte| all.samples[byte]), others / mine);
            let watchers = most(&|byte| watching.updates[byte] / all.updates[byte]);
            totals.watched += touch.updates * (LEVERAGE * watchers).min(1.0);
            let others = all.all_updates - own.all_updates;
            let contended = totals.in_line.add(touch, all.all_samples, others / own.all_updates);

            match totals.lines.last_mut().filter(|(_, last)| *last == range) {
                Some((sums, _)) => *sums = [sums[0] + contended, sums[1] + touch.updates],
                None => totals.lines.push(([contended, touch.updates], range.clone())),
            }
        }
    }
}

impl Totals {
    fn verdict(mut self, site: usize, touches: &[Touch]) -> Verdict {
        let sharing = self.sharing();
        let is_watched = self.watched > MATERIAL * self.in_cell.updates;
        self.lines.sort_by(|(a, _), (b, _)| b[0].total_cmp(&a[0]).then(b[1].total_cmp(&a[1])));
        let lines = self.lines.iter().map(|(_, range)| &touches[range.clone()]);
        let neighbours = match sharing {
            Sharing::False => lines.clone().find_map(|line| neighbours(site, line)),
            _ => None,
        };
        let lines = lines.take(LINES).map(|line| chief_touches(site, line)).collect();
        Verdict { sharing, is_watched, neighbours, lines }
    }

    fn sharing(&self) -> Sharing {
        let sampled = (self.samples / self.updates).min(1.0);
        // Were its cells each updated once by each of two threads, as many would have met.
        let least = sampled * self.updates;
        let part = |meetings: &Meetings| meetings.contended / meetings.updates.max(least);
        let (of_cells, of_lines) = (part(&self.in_cell), part(&self.in_line));
        let evidence = self.in_cell.samples.max(sampled * self.samples / 2.0);
        // Threads that scatter over the same lines seldom keep to different bytes.
        let is_doubtful = evidence < EVIDENCE && sampled < 0.5;
        match () {
            () if of_lines < MATERIAL => Sharing::None,
            () if of_cells >= of_lines / 4.0 || is_doubtful => Sharing::True,
            () => Sharing::False,
        }
    }
}

impl Meetings {
    /// `ratio` is other threads' updates there, over this one's. Gives what is contended.
    fn add(&mut self, touch: &Touch, samples_there: f64, ratio: f64) -> f64 {
        let contended = touch.updates * (LEVERAGE * ratio).clamp(0.0, 1.0);
        if samples_there > 1.0 {
            self.samples += touch.samples;
            self.updates += touch.updates;
            self.contended += contended;
        }
        contended
    }
}

impl Load {
    fn of<'a>(touches: impl IntoIterator<Item = &'a Touch>) -> Self {
        let zeros = [0.0; LINE as usize];
        let mut load = Self { samples: zeros, updates: zeros, all_samples: 0.0, all_updates: 0.0 };
        for touch in touches {
            load.all_samples += touch.samples;
            load.all_updates += touch.updates;
            for byte in touch.offsets() {
                load.samples[byte] += touch.samples;
                load.updates[byte] += touch.updates;
            }
        }
        load
    }
}

impl Touch {
    pub fn line(&self) -> u64 {
        self.address / LINE
    }

    /// Its bytes within the line where it starts.
    pub fn offsets(&self) -> Range<usize> {
        let start = self.address % LINE;
        start as usize..(start + self.bytes.clamp(1, LINE)).min(LINE) as usize
    }
}

/// A site's own and the busiest of the rest, by thread.
fn chief_touches(site: usize, line: &[Touch]) -> Vec<Touch> {
    let (mut own, mut others): (Vec<Touch>, _) = line.iter().partition(|it| it.site == site);
    others.sort_by(|one, other| other.updates.total_cmp(&one.updates));
    own.extend(others.into_iter().take(FOREIGN_TOUCHES));
    own.sort_by_key(|touch| (touch.thread, touch.address));
    own
}

/// The busiest of each.
fn neighbours(site: usize, line: &[Touch]) -> Option<[Touch; 2]> {
    let busier = |one: &&Touch, other: &&Touch| one.updates.total_cmp(&other.updates);
    let own = line.iter().filter(|it| it.site == site).max_by(busier)?;
    let is_apart = |other: &Touch| !other.offsets().any(|byte| own.offsets().contains(&byte));
    let other = line.iter().filter(|it| it.thread != own.thread && is_apart(it)).max_by(busier)?;
    Some([*own, *other])
}

#[cfg(test)]
mod tests {
    use xxhash_rust::xxh3::xxh3_64;

    use super::*;

    /// Each thread makes 4,000 samples of 100 million updates. `cell` is given the thread and a
    /// random number.
    fn check(threads: u64, cell: impl Fn(u64, u64) -> u64, expected: Sharing) {
        for seed in 0..4 {
            let touch = |number: u64| {
                let thread = number % threads;
                let address = 8 * cell(thread, xxh3_64(&(number + (seed << 32)).to_le_bytes()));
                Touch { thread, address, bytes: 8, samples: 1.0, updates: 25e3, ..Touch::default() }
            };
            assert_eq!(judge((0..4000 * threads).map(touch).collect())[&0].sharing, expected);
        }
    }

    #[test]
    fn the_size_of_an_array_does_not_change_the_verdict() {
        for cells in [1, 64, 1 << 12, 1 << 17, 1 << 19] {
            check(2, |_, random| random % cells, Sharing::True);
            check(2, |thread, random| random % cells * 2 + thread, Sharing::False);
            check(2, |thread, random| random % cells + (thread << 24), Sharing::None);
        }
    }

    #[test]
    fn one_line_at_a_border_is_no_sharing() {
        check(4, |thread, random| thread * 1004 + random % 1004, Sharing::None);
    }

    #[test]
    fn a_stray_update_changes_nothing() {
        let touch = |thread, address, updates| Touch {
            thread,
            site: thread as usize,
            address,
            bytes: 8,
            uses_result: false,
            samples: f64::min(updates, 4000.0),
            updates,
        };
        let of_first = |touches: &[Touch]| judge(touches.to_vec())[&0].sharing;
        assert_eq!(of_first(&[touch(0, 0, 1e7), touch(2, 0, 1.0)]), Sharing::None);
        let beside = [touch(0, 0, 1e7), touch(1, 8, 1e7), touch(2, 0, 1.0)];
        assert_eq!(of_first(&beside), Sharing::False);
        assert_eq!(of_first(&[touch(0, 0, 1e7), touch(1, 4, 1e7)]), Sharing::True);
    }
}
