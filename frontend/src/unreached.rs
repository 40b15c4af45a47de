//! Warns of an atomic option that reaches no atomic, and of a restriction that misses one.

use std::collections::{HashMap, HashSet};

use atomcc_codegen::{SiteKind, SiteUsage, Unreached};
use atomcc_pragma::AtomicOptions;
use atomcc_rules::model::NotReached;

use crate::bridge::{Clang, Level, Loc};
use crate::functions::Functions;
use crate::pragmas::Pragmas;
use crate::sites::Sites;
use crate::unused::{Usage, is_idle};

const COVERED: &str =
    "it covers those written in this block, and those of the wrappers that the block calls";

pub struct Warnings<'a> {
    pub clang: Clang,
    pub pragmas: &'a Pragmas,
    pub sites: &'a Sites,
    pub functions: &'a Functions<'a>,
    pub usage: &'a Usage,
    pub outcome: &'a SiteUsage,
}

/// The atomics that one pragma's restrictions miss for one reason.
struct Missed<'a> {
    pragma: Loc,
    written: AtomicOptions,
    atomics: Vec<&'a Unreached>,
}

impl<'a> Warnings<'a> {
    pub fn give(&self) {
        let mut by_site = HashMap::<_, Vec<_>>::new();
        self.outcome
            .unreached
            .iter()
            .for_each(|atomic| by_site.entry(atomic.site).or_default().push(atomic));
        let idle: HashSet<_> = self
            .usage
            .walked
            .iter()
            .flat_map(|&block| self.idle_pragmas(block, &by_site))
            .collect();
        for Missed { pragma, written, atomics } in
            self.missed().into_iter().filter(|missed| !idle.contains(&missed.pragma))
        {
            let is_missed = |(name, _): &(&str, &str)| {
                atomics.iter().any(|atomic| atomic.restriction == Some(name))
            };
            let settings: Vec<_> = written
                .settings()
                .filter(is_missed)
                .map(|(name, value)| format!("{name}({value})"))
                .collect();
            let (place, cure) = atomics[0].why.explain();
            let message =
                format!("'{}' does not reach an atomic {place}; {cure}", settings.join(" "));
            self.clang.report(Level::NewPragmaWarning, pragma, &message, &[]);
            self.point_at(&atomics);
        }
    }

    /// Warns of each of a block's pragmas that has options that reach nothing. Gives those whose
    /// restrictions do not: that warning has said all.
    fn idle_pragmas(&self, block: Loc, by_site: &HashMap<u32, Vec<&Unreached>>) -> Vec<Loc> {
        let Some(pragmas) = self.pragmas.of_block(block) else { return vec![] };
        let (sites, outcome) = (&self.usage.sites_of_block[&block], self.outcome);
        let unmarked = self.usage.unmarked_in_block.get(&block).map_or(&[][..], Vec::as_slice);
        let restricts_nothing = is_idle(sites, outcome, |site| outcome.restricted.contains(&site))
            && !unmarked.iter().any(|site| outcome.restricted.contains(site));
        let promises_nothing = is_idle(sites, outcome, |site| outcome.reached.contains(&site));
        let mut warned = vec![];
        for &(at, written) in &pragmas.written {
            let idle = match (restricts_nothing, promises_nothing) {
                (true, _) => written.for_atomics(),
                (false, true) => written.promises(),
                (false, false) => continue,
            };
            if idle.is_empty() {
                continue;
            }
            let atomics: Vec<_> = sites
                .iter()
                .chain(unmarked)
                .filter_map(|site| by_site.get(site))
                .flatten()
                .copied()
                .collect();
            let critical = self.usage.criticals.get(&block);
            let advice = match (atomics.first(), critical) {
                (Some(atomic), _) => {
                    let (place, cure) = atomic.why.explain();
                    format!("it misses one {place}; {cure}")
                }
                (None, Some(_)) => "'omp critical' takes a lock instead; write 'omp atomic'".into(),
                (None, None) => COVERED.into(),
            };
            // Only the warning for these was always given.
            let (level, setting) = match idle.requirement() {
                Some(setting) => (Level::PragmaWarning, setting.into()),
                None => (Level::NewPragmaWarning, idle.spelling()),
            };
            self.clang.report(level, at, &format!("'{setting}' reaches no atomic: {advice}"), &[]);
            self.point_at(&atomics);
            if let Some(&critical) = critical {
                self.clang.report(Level::Note, critical, "this is a lock, and no atomic", &[]);
            }
            warned.extend(restricts_nothing.then_some(at));
        }
        warned
    }

    /// The restrictions that were not honoured, by the pragma that has them and by the reason.
    fn missed(&self) -> Vec<Missed<'a>> {
        let (mut all, mut indices) = (Vec::<Missed>::new(), HashMap::new());
        for atomic in &self.outcome.unreached {
            let (Some(name), Some(blocks)) =
                (atomic.restriction, self.usage.blocks_of_site.get(&atomic.site))
            else {
                continue;
            };
            let written = blocks
                .iter()
                .rev()
                .filter_map(|&end| self.pragmas.of_block(end))
                .flat_map(|block| block.written.iter().rev());
            let mut writers =
                written.clone().filter(|(_, options)| options.restrictions().sets(name)).peekable();
            // An attribute has no warning of its own, so the nearest pragma gets it.
            let in_force = self.sites.get(atomic.site).in_force.written();
            let nearest =
                written.map(|&(at, _)| (at, in_force)).next().filter(|_| writers.peek().is_none());
            let is_in_doubt = self.sites.get(atomic.site).kind == SiteKind::Unmarked;
            for (pragma, written) in
                writers.copied().take(if is_in_doubt { usize::MAX } else { 1 }).chain(nearest)
            {
                let index = *indices.entry((pragma, atomic.why)).or_insert_with(|| {
                    all.push(Missed { pragma, written, atomics: vec![] });
                    all.len() - 1
                });
                all[index].atomics.push(atomic);
            }
        }
        all
    }

    /// Adds notes at each call, and at an atomic that it leads to.
    fn point_at(&self, atomics: &[&Unreached]) {
        let mut noted = HashSet::new();
        let mut note = |at: Loc, text: &str| {
            if at != Loc::NOWHERE && noted.insert(at) {
                self.clang.report(Level::Note, at, text, &[]);
            }
        };
        for atomic in atomics {
            match self.sites.get(atomic.site).kind {
                SiteKind::Unmarked => note(
                    self.sites.place(atomic.site),
                    "Clang generates the code for it in this function",
                ),
                _ if atomic.atomic == Some(atomic.site) && atomic.why != NotReached::Omitted => {}
                _ => note(self.sites.place(atomic.site), "this call leads to the atomic"),
            }
            match atomic.atomic.map(|site| self.sites.place(site)).filter(|&at| at != Loc::NOWHERE)
            {
                Some(at) => note(at, "the atomic is here"),
                None => self
                    .functions
                    .body(&atomic.function)
                    .into_iter()
                    .for_each(|body| note(body.begin, "the atomic is in this function")),
            }
        }
    }
}
