//! What is known of a program's atomics, from any number of its runs.

use std::collections::{BTreeMap, BTreeSet};
use std::time::SystemTime;

use atomcc_codegen::probe::{self, Counted};
use atomcc_codegen::record::Place;

use super::cells::Footprint;
use super::sharing::{Sharing, Verdict};

#[derive(Default)]
pub struct Profile {
    pub runs: Vec<Run>,
    /// In the order in which they were met. Other things name a site by its index here.
    pub sites: Vec<Site>,
}

/// One process. All times are in seconds.
pub struct Run {
    pub file: String,
    pub started: SystemTime,
    pub wall: f64,
    pub cpu: f64,
    pub processors: f64,
    /// The part of the time for which its threads wanted a processor that they had one.
    pub running: f64,
    /// The time of an add that no other thread contends for.
    pub atomic: f64,
    /// The most threads with atomics that were alive at once.
    pub threads: usize,
    /// The CPU time in which the clock looked at the threads, and how often it did.
    pub sampled: f64,
    pub ticks: f64,
    pub kept_signal: bool,
    pub sampled_at_ticks: bool,
    pub counted_all: bool,
    /// The variable and the offset of some addresses in its sites' verdicts.
    pub names: BTreeMap<u64, (String, u64)>,
}

/// The atomics at one place in the source: a template's instances, inlined copies, a macro's all.
pub struct Site {
    pub place: Place,
    /// One for each run that reached it.
    pub visits: Vec<Visit>,
}

pub struct Visit {
    pub run: usize,
    pub parts: Vec<Part>,
    pub footprint: Option<Footprint>,
    pub verdict: Verdict,
}

/// One probe in one run.
pub struct Part {
    pub probe: probe::Site,
    /// With no retry counted.
    pub count: u64,
    pub retries: u64,
    pub seconds: f64,
    /// The part of those that its count alone accounts for.
    pub certain_seconds: f64,
    /// The square of the error that sampling leaves in `seconds`.
    pub variance: f64,
    /// What counting it took, which is not in `seconds`.
    pub probing: f64,
    /// The CPU time of its threads, each from its first atomic on.
    pub thread_seconds: f64,
    /// Each slot of threads, with its part of the count.
    pub slots: Vec<(usize, f64)>,
    /// How often the loop of each of the probe's coverings was entered.
    pub entries: Vec<f64>,
    /// The part of its updates that changed nothing.
    pub unchanged: Option<f64>,
}

impl Profile {
    pub fn cpu(&self) -> f64 {
        self.runs.iter().map(|run| run.cpu).sum()
    }

    /// What the program would have taken with no probes.
    pub fn unprobed_cpu(&self) -> f64 {
        let parts = self.sites.iter().flat_map(Site::parts);
        let atomics: f64 = parts.clone().map(|part| part.seconds).sum();
        (self.cpu() - parts.map(|part| part.probing).sum::<f64>()).max(atomics)
    }

    /// The sites' indices, costliest first.
    pub fn ranking(&self) -> Vec<usize> {
        let mut order: Vec<_> = (0..self.sites.len()).collect();
        let costs: Vec<_> = self.sites.iter().map(|it| (it.seconds(), it.count())).collect();
        order.sort_by(|&a, &b| costs[b].0.total_cmp(&costs[a].0).then(costs[b].1.cmp(&costs[a].1)));
        order
    }
}

impl Site {
    pub fn parts(&self) -> impl Iterator<Item = &Part> + Clone {
        self.visits.iter().flat_map(|visit| &visit.parts)
    }

    pub fn seconds(&self) -> f64 {
        self.parts().map(|part| part.seconds).sum()
    }

    pub fn share_of(&self, cpu: f64) -> f64 {
        if self.seconds() > 0.0 { self.seconds() / cpu } else { 0.0 }
    }

    /// The updates that the source asked for, gathered or not.
    pub fn count(&self) -> u64 {
        let asked = self.parts().filter(|part| part.probe.counts != Counted::Applied);
        asked.map(|part| part.count).fold(0, u64::saturating_add)
    }

    pub fn retries(&self) -> u64 {
        self.parts().map(|part| part.retries).fold(0, u64::saturating_add)
    }

    pub fn is_gathered(&self) -> bool {
        self.parts().any(|part| part.probe.counts == Counted::Gathered)
    }

    pub fn operations(&self) -> String {
        let names: BTreeSet<_> = self.parts().map(|part| part.probe.op.as_str()).collect();
        Vec::from_iter(names).join(", ")
    }

    /// `None` where it was gathered, since only the totals were sampled.
    pub fn unchanged(&self) -> Option<f64> {
        let known = self.parts().filter_map(|part| Some((part.unchanged?, part.count as f64)));
        let all: f64 = known.clone().map(|(_, count)| count).sum();
        let unchanged: f64 = known.map(|(part, count)| part * count).sum();
        (all > 0.0 && !self.is_gathered()).then_some(unchanged / all)
    }

    /// The cells that one run updates, and the updates of each. `None` as for `unchanged`.
    pub fn cells_and_reuse(&self) -> Option<(f64, f64)> {
        let visit = self.typical();
        let cells = visit.footprint.filter(|_| !self.is_gathered())?.cells;
        Some((cells, visit.updates() / cells))
    }

    /// Its busiest run, or the busiest with sharing unless those made under a tenth of its updates.
    pub fn typical(&self) -> &Visit {
        let is_shared = |visit: &&Visit| visit.verdict.sharing != Sharing::None;
        let shared: f64 = self.visits.iter().filter(is_shared).map(Visit::updates).sum();
        let matters = 10.0 * shared > self.visits.iter().map(Visit::updates).sum();
        let visits = self.visits.iter().filter(|visit| !matters || is_shared(visit));
        visits.max_by(|a, b| a.updates().total_cmp(&b.updates())).expect("a site was visited")
    }
}

impl Visit {
    pub fn updates(&self) -> f64 {
        self.parts.iter().map(|part| part.count as f64).sum()
    }
}

impl Part {
    /// How many threads' worth of the busiest one's work it has.
    pub fn threads(&self) -> f64 {
        1.0 / self.slots.iter().map(|&(_, part)| part).fold(f64::MIN_POSITIVE, f64::max)
    }
}
