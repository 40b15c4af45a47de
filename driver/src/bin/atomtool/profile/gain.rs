//! From the CPU time that some probes would save to the speed-up of the whole program.

use std::collections::BTreeMap;

use super::site::{Part, Profile, Run};

/// Sampling cannot tell a smaller remainder from none.
const MOST_GAIN: f64 = 100.0;
/// However little other code there is, overlap speeds it up by no more than this.
const MOST_FROM_OVERLAP: f64 = 1.25;

/// What a cure would do to one probe in one run.
#[derive(Clone, Copy)]
pub struct Effect<'a> {
    pub site: usize,
    pub run: usize,
    pub part: &'a Part,
    /// The CPU time that it would still take.
    pub remaining: f64,
    /// What the code around it may save, as a part of its own saving.
    pub overlap: f64,
}

#[derive(Clone, Copy)]
pub struct Gain {
    pub expected: f64,
    /// If sampling has overstated the probes' time by one standard error, and nothing else is saved.
    pub cautious: f64,
}

/// How long each run would have taken with no probes.
pub struct Baseline<'a> {
    runs: &'a [Run],
    walls: Vec<f64>,
}

impl<'a> Baseline<'a> {
    pub fn of(profile: &'a Profile) -> Self {
        let mut probes = vec![vec![]; profile.runs.len()];
        for visit in profile.sites.iter().flat_map(|site| &site.visits) {
            probes[visit.run].extend(visit.parts.iter().map(|part| (part, part.probing)));
        }
        let without = |(run, probes): (&Run, Vec<_>)| {
            (run.wall - elapsed(run, probes.into_iter())).max(run.wall / 2.0)
        };
        Self { runs: &profile.runs, walls: profile.runs.iter().zip(probes).map(without).collect() }
    }

    pub fn gain(&self, effects: &[Effect]) -> Gain {
        let sum = |of: &dyn Fn(&Effect) -> f64| effects.iter().map(of).sum::<f64>();
        let seconds = sum(&|it| it.part.seconds);
        let certain = sum(&|it| it.part.certain_seconds);
        let at_least = (seconds - sum(&|it| it.part.variance).sqrt()).max(certain);
        let caution = if seconds > 0.0 { at_least / seconds } else { 0.0 };
        let at_most = MOST_FROM_OVERLAP * self.speed_up(effects, |_| 1.0);
        let expected = self.speed_up(effects, |effect| 1.0 + effect.overlap).min(at_most);
        Gain { expected, cautious: self.speed_up(effects, |_| caution) }
    }

    fn speed_up(&self, effects: &[Effect], scale: impl Fn(&Effect) -> f64) -> f64 {
        let mut of_runs = BTreeMap::<_, Vec<_>>::new();
        effects.iter().for_each(|effect| of_runs.entry(effect.run).or_default().push(effect));
        let saved_in = |(index, own): (usize, Vec<&Effect>)| {
            let run = &self.runs[index];
            let saved =
                own.iter().map(|it| (it.part, scale(it) * (it.part.seconds - it.remaining)));
            let left = elapsed(run, own.iter().map(|it| (it.part, it.remaining)));
            elapsed(run, saved).min(self.walls[index] - left)
        };
        let before: f64 = self.walls.iter().sum();
        let after = before - of_runs.into_iter().map(saved_in).sum::<f64>();
        if before > 0.0 { before / after.max(before / MOST_GAIN) } else { 1.0 }
    }
}

/// The wall time of some CPU time, which is spread over the threads as each probe's count is.
fn elapsed<'a>(run: &Run, times: impl Iterator<Item = (&'a Part, f64)>) -> f64 {
    let mut of_slots = BTreeMap::<_, f64>::new();
    for (part, seconds) in times {
        part.slots
            .iter()
            .for_each(|(slot, own)| *of_slots.entry(slot).or_default() += seconds * own);
    }
    let all: f64 = of_slots.values().sum();
    let busiest = of_slots.values().fold(f64::MIN_POSITIVE, |most, it| most.max(it.abs()));
    let at_once = (all.abs() / busiest).max(1.0) * run.running;
    // Threads that run beside these gain nothing, and the program still waits for them.
    all / at_once.max(run.cpu / run.wall).min(run.processors)
}
