//! Chooses what to do about each site.
//!
//! One line may cure several sites, so a cure is weighed by all that it would reach.

use std::collections::{BTreeMap, BTreeSet};

use atomcc_codegen::probe::{Counted, Covering};

use super::cost;
use super::cure::{Advice, Cure, Plan, Reason, Suggestion};
use super::gain::{Baseline, Effect, Gain};
use super::site::{Part, Profile, Visit};

/// Even a cautious estimate must reach these: for all suggestions together, and for each.
const LEAST_GAIN: f64 = 1.07;
const LEAST_GAIN_OF_EACH: f64 = 1.03;
/// A cure that promises less is chosen if it wins this much of what the best one does.
const NEARLY: f64 = 0.8;
/// A site with less of its cure's saving neither widens the promise, nor is told of it.
const NEGLIGIBLE: f64 = 0.02;
/// An ordered update that reads one of fewer cells than this may well take a lock.
const MOST_LOCKS: f64 = 1024.0;

/// What a cure is applied to, in the order of how much it promises.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Target<'a> {
    /// The sites that share lines, by the first of them.
    Pad(usize),
    Skip(usize),
    /// The loop's file and line.
    Combine(&'a str, u32),
    Backoff(usize),
}

struct Adviser<'a> {
    profile: &'a Profile,
    baseline: Baseline<'a>,
    least_gain: f64,
    effects: BTreeMap<Target<'a>, Vec<Effect<'a>>>,
    /// Those whose stronger form would promise what one of their sites seems to deny.
    doubtful: BTreeSet<Target<'a>>,
    /// Each site's, with an inner loop before an outer.
    targets: Vec<Vec<Target<'a>>>,
}

pub fn advise(profile: &Profile) -> Plan {
    let with_least = |least| Adviser::new(profile, least).plan();
    let plan = with_least(LEAST_GAIN_OF_EACH);
    if plan.gain.cautious >= LEAST_GAIN { plan } else { with_least(f64::INFINITY) }
}

impl<'a> Adviser<'a> {
    fn new(profile: &'a Profile, least_gain: f64) -> Self {
        let (mut effects, mut targets) = (BTreeMap::<_, Vec<_>>::new(), vec![]);
        let (groups, mut doubtful) = (neighbourhoods(profile), BTreeSet::new());
        for (site, visits) in profile.sites.iter().map(|it| &it.visits).enumerate() {
            let mut own = vec![];
            for (visit, part) in visits.iter().flat_map(|it| it.parts.iter().map(move |p| (it, p)))
            {
                let run = &profile.runs[visit.run];
                let loops = part.probe.coverings.iter().zip(&part.entries).map(|(at, &entries)| {
                    let remaining = cost::combined(part, visit, at.is_register, entries);
                    (Target::Combine(&at.file, at.line), Some(remaining))
                });
                let others = [
                    (Target::Pad(groups[site]), cost::padded(part, visit, run)),
                    (Target::Skip(site), cost::skipping(part, visit)),
                    (Target::Backoff(site), cost::waiting(part, visit, run)),
                ];
                for (target, remaining) in loops.chain(others) {
                    let Some(remaining) = remaining else { continue };
                    let remaining = remaining.max(cost::hidden(part));
                    let overlap =
                        if let Target::Combine(..) = target { cost::OVERLAP } else { 0.0 };
                    let effect = Effect { site, run: visit.run, part, remaining, overlap };
                    effects.entry(target).or_default().push(effect);
                    doubtful.extend(synchronises(target, part, visit).then_some(target));
                    own.extend(Some(target).filter(|it| !own.contains(it)));
                }
            }
            own.sort_by_key(
                |&it| if let Target::Combine(..) = it { Target::Combine("", 0) } else { it },
            );
            targets.push(own);
        }
        Self { profile, baseline: Baseline::of(profile), least_gain, effects, doubtful, targets }
    }

    fn plan(mut self) -> Plan {
        let (mut advice, mut cured) = (vec![None; self.profile.sites.len()], vec![]);
        // Padding comes first, or a loop's pragma might claim one site of a pair.
        let (pads, others): (Vec<_>, Vec<_>) =
            self.profile.ranking().into_iter().partition(|&site| self.is_worth_padding(site));
        for site in pads.into_iter().chain(others) {
            if advice[site].is_some() {
                continue;
            }
            match self.choose(site) {
                Ok((target, suggestion)) => {
                    let sites = &suggestion.sites;
                    cured
                        .extend(self.effects[&target].iter().filter(|it| sites.contains(&it.site)));
                    sites
                        .iter()
                        .for_each(|&it| advice[it] = Some(Advice::Cure(suggestion.clone())));
                    self.withdraw(sites);
                }
                Err(reason) => advice[site] = Some(Advice::Nothing(reason)),
            }
        }
        Plan { advice: advice.into_iter().flatten().collect(), gain: self.baseline.gain(&cured) }
    }

    fn is_worth_padding(&self, site: usize) -> bool {
        let pad = self.targets[site].iter().find(|target| matches!(target, Target::Pad(_)));
        pad.is_some_and(|pad| self.baseline.gain(&self.effects[pad]).cautious >= self.least_gain)
    }

    fn choose(&self, site: usize) -> Result<(Target<'a>, Suggestion), Reason> {
        let (mut sound, mut best_small, mut best_doubtful) = (vec![], 1.0_f64, 1.0_f64);
        for target in &self.targets[site] {
            let Gain { expected, cautious } = self.baseline.gain(&self.effects[target]);
            let sites = helped(&self.effects[target]);
            if !sites.contains(&site) {
                continue;
            }
            let cure = self.cure(*target, &sites);
            if cure.denies_ordering() && self.doubtful.contains(target) {
                best_doubtful = best_doubtful.max(expected);
            } else if cautious < self.least_gain {
                best_small = best_small.max(expected);
            } else {
                sound.push((cautious - 1.0, *target, Suggestion { cure, gain: expected, sites }));
            }
        }
        let enough = NEARLY * sound.iter().map(|&(won, ..)| won).fold(0.0, f64::max);
        // Padding takes no promise, and helps every other use of the line too.
        let chosen = sound.into_iter().find(|(won, _, it)| it.cure == Cure::Pad || *won >= enough);
        chosen.map(|(_, target, suggestion)| (target, suggestion)).ok_or_else(
            || match best_doubtful {
                LEAST_GAIN_OF_EACH.. => Reason::Synchronises(best_doubtful),
                _ => self.reason(site, best_small),
            },
        )
    }

    fn cure(&self, target: Target, sites: &BTreeSet<usize>) -> Cure {
        let effects = self.effects[&target].iter().filter(|it| sites.contains(&it.site));
        let probes = effects.map(|effect| &effect.part.probe);
        let needs_reach = probes.clone().any(|probe| probe.has_helper);
        match target {
            Target::Pad(_) => Cure::Pad,
            Target::Skip(_) => {
                Cure::Skip { is_ordered: probes.clone().any(|probe| probe.is_ordered), needs_reach }
            }
            Target::Backoff(_) => Cure::Backoff { needs_reach },
            Target::Combine(file, line) => {
                let all = probes.flat_map(|probe| &probe.coverings);
                let here = all.filter(|it| (&*it.file, it.line) == (file, line)).cloned();
                let for_both = |one: Covering, other: Covering| Covering {
                    needs_reduction: one.needs_reduction || other.needs_reduction,
                    needs_reach: one.needs_reach || other.needs_reach,
                    ..one
                };
                Cure::Combine(here.reduce(for_both).expect("the target came from one"))
            }
        }
    }

    fn reason(&self, site: usize, best_gain: f64) -> Reason {
        let own = &self.profile.sites[site];
        let free = own.visits.iter().flat_map(|visit| {
            visit.parts.iter().map(|part| Effect {
                site,
                run: visit.run,
                part,
                remaining: 0.0,
                overlap: 0.0,
            })
        });
        let at_most = self.baseline.gain(&free.collect::<Vec<_>>()).expected;
        if own.is_gathered() {
            Reason::Gathered
        } else if at_most < LEAST_GAIN_OF_EACH {
            Reason::TooCheap(at_most)
        } else if own.parts().all(|part| part.probe.is_unoptimized) {
            Reason::Unoptimized
        } else if best_gain > 1.0 || own.parts().any(|part| !part.entries.is_empty()) {
            Reason::GainsLittle(best_gain)
        } else if own
            .parts()
            .any(|part| part.probe.counts == Counted::Attempts && part.probe.uses_result)
        {
            Reason::ActsOnOldValue
        } else if own.parts().any(|part| part.probe.uses_result) {
            Reason::UsesResult
        } else {
            let hindrance = own.parts().find_map(|part| part.probe.hindrance);
            hindrance.map_or(Reason::NoLoop, Reason::Hindered)
        }
    }

    /// A site's time is saved only once.
    fn withdraw(&mut self, sites: &BTreeSet<usize>) {
        let targets: BTreeSet<_> = sites.iter().flat_map(|&site| &self.targets[site]).collect();
        for target in targets {
            self.effects.entry(*target).or_default().retain(|it| !sites.contains(&it.site));
        }
    }
}

/// Whether it looks like a lock, a reference count, or the publishing of data.
fn synchronises(target: Target, part: &Part, visit: &Visit) -> bool {
    let are_few = visit.footprint.is_none_or(|footprint| footprint.cells < MOST_LOCKS);
    part.probe.has_chosen_order
        || match target {
            Target::Skip(_) => part.probe.uses_result && are_few,
            _ => visit.verdict.is_watched,
        }
}

/// The sites that these effects save a fair part of their time at.
fn helped(effects: &[Effect]) -> BTreeSet<usize> {
    let mut saved = BTreeMap::<_, f64>::new();
    effects
        .iter()
        .for_each(|it| *saved.entry(it.site).or_default() += it.part.seconds - it.remaining);
    let least = NEGLIGIBLE * saved.values().fold(0.0, |most, it| it.max(most));
    saved.into_iter().filter(|&(_, saved)| saved > least).map(|(site, _)| site).collect()
}

/// For each site, the first of those that it falsely shares lines with, directly or not.
fn neighbourhoods(profile: &Profile) -> Vec<usize> {
    let mut parents: Vec<_> = (0..profile.sites.len()).collect();
    let root = |parents: &[usize], mut site: usize| {
        while parents[site] != site {
            site = parents[site];
        }
        site
    };
    let visits = profile.sites.iter().flat_map(|site| &site.visits);
    for pair in visits.filter_map(|visit| visit.verdict.neighbours) {
        let [one, other] = pair.map(|touch| root(&parents, touch.site));
        parents[one.max(other)] = one.min(other);
    }
    (0..parents.len()).map(|site| root(&parents, site)).collect()
}
