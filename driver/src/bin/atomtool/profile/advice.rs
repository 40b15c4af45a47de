//! Chooses what to do about each site.
//!
//! One line may cure several sites, so a cure is weighed by all that it would reach.

use std::collections::{BTreeMap, BTreeSet};

use atomcc_codegen::probe::Covering;

use super::cost;
use super::gain::{Baseline, Effect, Gain};
use super::site::Profile;

/// Even a cautious estimate must reach this.
const LEAST_GAIN: f64 = 1.07;
/// A cure that promises less is chosen if it wins this much of what the best one does.
const NEARLY: f64 = 0.8;
/// A site with less of its cure's saving neither widens the promise, nor is told of it.
const NEGLIGIBLE: f64 = 0.02;

#[derive(Clone, PartialEq)]
pub enum Advice {
    Cure(Suggestion),
    Nothing(Reason),
}

#[derive(Clone, PartialEq)]
pub struct Suggestion {
    pub cure: Cure,
    pub gain: f64,
    /// All that it is for.
    pub sites: BTreeSet<usize>,
}

#[derive(Clone, PartialEq)]
pub enum Cure {
    Pad,
    Skip { is_ordered: bool, needs_reach: bool },
    Combine(Covering),
    Backoff { needs_reach: bool },
}

/// Why there is nothing to win.
#[derive(Clone, Copy, PartialEq)]
pub enum Reason {
    /// Without it the program would be no faster than this.
    TooCheap(f64),
    Gathered,
    Unoptimized,
    /// The best cure would gain this.
    GainsLittle(f64),
    UsesResult,
    NoLoop,
}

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
    effects: BTreeMap<Target<'a>, Vec<Effect<'a>>>,
    /// Each site's, with an inner loop before an outer.
    targets: Vec<Vec<Target<'a>>>,
}

/// One for each site.
pub fn advise(profile: &Profile) -> Vec<Advice> {
    let mut adviser = Adviser::new(profile);
    let mut advice = vec![None; profile.sites.len()];
    for site in profile.ranking() {
        if advice[site].is_some() {
            continue;
        }
        let chosen = adviser.choose(site);
        if let Advice::Cure(Suggestion { sites, .. }) = &chosen {
            sites.iter().for_each(|&cured| advice[cured] = Some(chosen.clone()));
            adviser.withdraw(sites);
        }
        advice[site] = Some(chosen);
    }
    advice.into_iter().flatten().collect()
}

impl<'a> Adviser<'a> {
    fn new(profile: &'a Profile) -> Self {
        let (mut effects, mut targets) = (BTreeMap::<_, Vec<_>>::new(), vec![]);
        let groups = neighbourhoods(profile);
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
                    let effect = Effect { site, run: visit.run, part, remaining };
                    effects.entry(target).or_default().push(effect);
                    own.extend(Some(target).filter(|it| !own.contains(it)));
                }
            }
            own.sort_by_key(
                |&it| if let Target::Combine(..) = it { Target::Combine("", 0) } else { it },
            );
            targets.push(own);
        }
        Self { profile, baseline: Baseline::of(profile), effects, targets }
    }

    fn choose(&self, site: usize) -> Advice {
        let helps = |target: &&Target| helped(&self.effects[target]).contains(&site);
        let weigh = |&target: &Target<'a>| (target, self.baseline.gain(&self.effects[&target]));
        let weighed: Vec<_> = self.targets[site].iter().filter(helps).map(weigh).collect();
        let best = |those: &mut dyn Iterator<Item = &(Target, Gain)>| {
            those.map(|(_, gain)| gain.expected).fold(1.0, f64::max)
        };
        let worthwhile = weighed.iter().filter(|(_, gain)| gain.cautious >= LEAST_GAIN);
        let enough = 1.0 + NEARLY * (best(&mut worthwhile.clone()) - 1.0);
        // Padding takes no promise, and helps every other use of the line too.
        let will_do =
            |it: &&(Target, Gain)| matches!(it.0, Target::Pad(_)) || it.1.expected >= enough;
        match worthwhile.clone().find(will_do) {
            Some(&(target, gain)) => Advice::Cure(self.suggestion(target, gain.expected)),
            None => Advice::Nothing(self.reason(site, best(&mut weighed.iter()))),
        }
    }

    fn suggestion(&self, target: Target, gain: f64) -> Suggestion {
        let sites = helped(&self.effects[&target]);
        let effects = self.effects[&target].iter().filter(|it| sites.contains(&it.site));
        let probes = effects.map(|effect| &effect.part.probe);
        let needs_reach = probes.clone().any(|probe| probe.has_helper);
        let cure = match target {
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
        };
        Suggestion { cure, gain, sites }
    }

    fn reason(&self, site: usize, best_gain: f64) -> Reason {
        let own = &self.profile.sites[site];
        let free = own.visits.iter().flat_map(|visit| {
            visit.parts.iter().map(|part| Effect { site, run: visit.run, part, remaining: 0.0 })
        });
        let at_most = self.baseline.gain(&free.collect::<Vec<_>>()).expected;
        if own.is_gathered() {
            Reason::Gathered
        } else if at_most < LEAST_GAIN {
            Reason::TooCheap(at_most)
        } else if own.parts().all(|part| part.probe.is_unoptimized) {
            Reason::Unoptimized
        } else if best_gain > 1.0 || own.parts().any(|part| !part.entries.is_empty()) {
            Reason::GainsLittle(best_gain)
        } else if own.parts().any(|part| part.probe.uses_result) {
            Reason::UsesResult
        } else {
            Reason::NoLoop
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
