//! Adds processes to a [`Profile`]. An address means nothing in another process, so each one's
//! samples are judged here, and then dropped.

use std::collections::{BTreeMap, HashMap};

use atomcc_codegen::probe::{self, Counted, Probe};
use atomcc_codegen::record::Place;

use super::cells::Footprint;
use super::cost::PROBE;
use super::file::{Process, Slot, Tally};
use super::names::{Names, start_of};
use super::sharing::{self, Touch};
use super::site::{Part, Profile, Run, Site, Visit};

/// A site may have been missed by this many ticks.
const MISSED_TICKS: f64 = 2.0;

#[derive(Default)]
pub struct Merger {
    pub profile: Profile,
    /// By file, line and column, and by function where the line is unknown.
    indices: HashMap<(String, u32, u32, String), usize>,
    names: Names,
}

impl Merger {
    pub fn add(&mut self, file: String, process: &Process) {
        let mut run = run_of(file, process);
        let (mut parts, mut touches) = (BTreeMap::<_, Vec<_>>::new(), vec![]);
        for unit in &process.units {
            let mut tallies = vec![vec![]; unit.probes.len()];
            unit.tallies.iter().for_each(|tally| tallies[tally.probe].push(tally));
            let counts: Vec<_> = tallies.iter().map(|own| total(own, |it| it.count)).collect();
            for (probe, own) in unit.probes.iter().zip(&tallies).filter(|it| !it.1.is_empty()) {
                let Probe::Site(probe) = probe else { continue };
                let site = self.index_of(probe);
                parts.entry(site).or_default().push(part_of(probe, own, &counts, process, &run));
                touches.extend(own.iter().flat_map(|tally| touches_of(tally, site, probe)));
            }
        }
        fit_within(run.cpu, parts.values_mut().flatten().collect());

        let mut addresses = BTreeMap::<_, Vec<_>>::new();
        touches.iter().for_each(|it| addresses.entry(it.site).or_default().push(it.address));
        let mut verdicts = sharing::judge(touches);
        for (site, parts) in parts {
            let verdict = verdicts.remove(&site).unwrap_or_default();
            let shown = verdict.lines.iter().flatten().chain(verdict.neighbours.iter().flatten());
            for &Touch { address, .. } in shown {
                run.names.extend(self.names.at(process, address).map(|name| (address, name)));
            }
            let bytes = parts.iter().map(|part| part.probe.bytes).min().unwrap_or(0);
            let mut visit = Visit { run: self.profile.runs.len(), parts, footprint: None, verdict };
            let addresses = addresses.remove(&site).unwrap_or_default();
            visit.footprint = Footprint::estimate(addresses, bytes, visit.updates());
            self.profile.sites[site].visits.push(visit);
        }
        self.profile.runs.push(run);
    }

    fn index_of(&mut self, probe: &probe::Site) -> usize {
        let &probe::Site { ref file, line, column, ref function, .. } = probe;
        let key = (file.clone(), line, column, if line == 0 { function } else { "" }.to_owned());
        *self.indices.entry(key).or_insert_with(|| {
            let (file, function) = (file.clone(), function.clone());
            let place = Place { file, line, column, function, ..Place::default() };
            self.profile.sites.push(Site { place, visits: vec![] });
            self.profile.sites.len() - 1
        })
    }
}

fn run_of(file: String, process: &Process) -> Run {
    let total =
        |of: fn(&Slot) -> u64| process.threads.iter().map(|it| seconds(of(it))).sum::<f64>();
    let (ran, waited) = (total(|slot| slot.cpu_ns), total(|slot| slot.waited_ns));
    Run {
        file,
        started: start_of(process),
        wall: seconds(process.wall_ns),
        cpu: seconds(process.cpu_ns),
        processors: process.processors.max(1).into(),
        running: if ran > 0.0 { ran / (ran + waited) } else { 1.0 },
        atomic: seconds(process.atomic_ps) / 1000.0,
        threads: process.threads.len(),
        sampled: total(|slot| slot.sampled_ns),
        ticks: process.threads.iter().map(|slot| slot.ticks as f64).sum(),
        kept_signal: process.kept_signal,
        sampled_at_ticks: process.sampled_at_ticks,
        counted_all: process.counted_all,
        names: BTreeMap::new(),
    }
}

fn part_of(probe: &probe::Site, own: &[&Tally], counts: &[u64], of: &Process, run: &Run) -> Part {
    let (counted, retries) = (total(own, |it| it.count), total(own, |it| it.failures));
    let count = counted.saturating_sub(retries * u64::from(probe.counts == Counted::Attempts));

    // Ticks are pooled, since a thread that is brief has one only now and then.
    let tick = run.sampled / run.ticks.max(1.0);
    let timed = run.sampled.min(total(own, |it| it.ticks) as f64 * tick);
    let probing = if probe.counts == Counted::Gathered { 0.0 } else { counted as f64 * PROBE };
    let sampled = (timed - probing).max(0.0);
    let thread_seconds: f64 = own.iter().map(|it| seconds(of.threads[it.slot].sampled_ns)).sum();
    let variance = timed * tick * (1.0 - timed / thread_seconds).max(0.0);
    // Where ticks are too few to tell, each atomic is taken to cost what a lone one does.
    let is_cheaper = probe.skips || probe.counts == Counted::Gathered;
    let at_least = if is_cheaper { 0.0 } else { counted as f64 * run.atomic };
    let at_most = thread_seconds.min(sampled + MISSED_TICKS * tick);

    let unchanged = |tally: &&Tally| {
        let found = tally.samples.iter().filter(|sample| sample.unchanged != 0).count();
        (!tally.samples.is_empty()).then(|| found as f64 * updates_per_sample(tally))
    };
    Part {
        probe: probe.clone(),
        count,
        retries,
        seconds: sampled.max(at_least.min(at_most)),
        certain_seconds: at_least.min(at_most),
        variance,
        probing,
        thread_seconds,
        slots: own.iter().map(|it| (it.slot, it.count as f64 / counted as f64)).collect(),
        entries: probe.coverings.iter().map(|it| counts[it.entries] as f64).collect(),
        unchanged: own
            .iter()
            .filter_map(unchanged)
            .reduce(|a, b| a + b)
            .map(|it| it / counted as f64),
    }
}

/// Estimates may add up to more than the process took.
fn fit_within(cpu: f64, parts: Vec<&mut Part>) {
    let all: f64 = parts.iter().map(|part| part.seconds).sum();
    if all > cpu {
        for part in parts {
            part.seconds *= cpu / all;
            part.certain_seconds *= cpu / all;
        }
    }
}

fn touches_of(tally: &Tally, site: usize, probe: &probe::Site) -> impl Iterator<Item = Touch> {
    let (updates, bytes, uses_result) = (updates_per_sample(tally), probe.bytes, probe.uses_result);
    tally.samples.iter().map(move |sample| Touch {
        thread: sample.thread,
        site,
        address: sample.address,
        bytes,
        uses_result,
        samples: 1.0,
        updates,
    })
}

fn updates_per_sample(tally: &Tally) -> f64 {
    tally.count as f64 / tally.samples.len() as f64
}

fn total(tallies: &[&Tally], field: impl Fn(&Tally) -> u64) -> u64 {
    tallies.iter().map(|tally| field(tally)).fold(0, u64::saturating_add)
}

fn seconds(nanoseconds: u64) -> f64 {
    nanoseconds as f64 / 1e9
}
