//! The results, as the JSON has them. The other formats are made from this.

use std::collections::BTreeSet;
use std::fs;

use serde::Serialize;

use super::advice::advise;
use super::cure::{Advice, Cure, Plan, Suggestion};
use super::sharing::{Sharing, Touch};
use super::site::{Profile, Run, Site};
use super::wording;

const VERSION: u32 = 1;

/// With fewer, a share can be ten points out.
const ENOUGH_TICKS: f64 = 100.0;
/// Threads that ran for less of their time than this were kept waiting by other programs.
const BUSY: f64 = 0.75;
/// A larger gain leaves so little time that the profiler's own is much of it.
const LARGEST_SURE_GAIN: f64 = 10.0;

#[derive(Serialize)]
pub struct Report {
    version: u32,
    pub processes: usize,
    /// The most with atomics that one process had at once.
    pub threads: usize,
    pub seconds: f64,
    pub cpu_seconds: f64,
    /// If every suggestion is followed.
    pub gain: Option<f64>,
    pub notices: Vec<String>,
    pub sites: Vec<Row>,
}

#[derive(Serialize)]
pub struct Row {
    /// In the [`Profile`].
    #[serde(skip)]
    pub index: usize,
    /// The same for all that one suggestion is for.
    #[serde(skip)]
    pub cured_together: BTreeSet<usize>,
    pub file: String,
    pub line: u32,
    pub column: u32,
    pub function: String,
    pub op: String,
    pub variable: Option<String>,
    pub count: u64,
    pub share: f64,
    pub retries: u64,
    pub unchanged: Option<f64>,
    pub cells: Option<u64>,
    pub reuse: Option<f64>,
    pub sharing: Sharing,
    /// The pragma's options, or `pad`.
    pub suggestion: Option<String>,
    pub gain: Option<f64>,
    #[serde(rename = "where")]
    pub block: Option<Block>,
    pub promise: Option<String>,
    pub pad: Option<[Neighbour; 2]>,
    /// Why there is nothing to win.
    pub reason: Option<String>,
}

/// The pragma starts a block around the statement at this line.
#[derive(Serialize)]
pub struct Block {
    pub file: String,
    pub line: u32,
    pub around: Statement,
}

#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Statement {
    Loop,
    /// One that is given a lambda or a functor.
    Call,
    /// The one that starts at the line, together with the call that is given it.
    Lambda,
    /// With its CAS loop, if it has one.
    Update,
}

/// A cell that shares its cache line with another thread's, and the site that updates it.
#[derive(Serialize)]
pub struct Neighbour {
    pub file: String,
    pub line: u32,
    pub variable: Option<String>,
    /// In the variable, if its symbol was found.
    pub offset: Option<u64>,
    pub byte_of_line: usize,
}

impl Report {
    pub fn of(profile: &Profile) -> Self {
        let (Plan { advice, gain }, runs) = (advise(profile), &profile.runs);
        let gain = advice.iter().any(|it| matches!(it, Advice::Cure(_))).then_some(gain.expected);
        let cpu = profile.unprobed_cpu();
        let sites = profile.ranking().into_iter().map(|at| row(profile, at, &advice[at], cpu));
        Self {
            version: VERSION,
            processes: runs.len(),
            threads: runs.iter().map(|run| run.threads).max().unwrap_or(0),
            seconds: runs.iter().map(|run| run.wall).sum(),
            cpu_seconds: profile.cpu(),
            gain,
            notices: notices(profile, gain),
            sites: sites.collect(),
        }
    }
}

fn row(profile: &Profile, index: usize, advice: &Advice, cpu: f64) -> Row {
    let site = &profile.sites[index];
    let (place, visit, cells) = (&site.place, site.typical(), site.cells_and_reuse());
    let own = visit.verdict.lines.iter().flatten().find(|touch| touch.site == index);
    let (suggestion, reason) = match advice {
        Advice::Cure(suggestion) => (Some(suggestion), None),
        Advice::Nothing(reason) => (None, Some(wording::reason(*reason))),
    };
    let cure = suggestion.map(|it| &it.cure);
    Row {
        index,
        cured_together: suggestion.map(|it| it.sites.clone()).unwrap_or_default(),
        file: place.file.clone(),
        line: place.line,
        column: place.column,
        function: place.function.clone(),
        op: site.operations(),
        variable: own.and_then(|it| neighbour(profile, &profile.runs[visit.run], it).variable),
        count: site.count(),
        share: site.share_of(cpu),
        retries: site.retries(),
        unchanged: site.unchanged(),
        cells: cells.map(|(cells, _)| cells.round() as u64),
        reuse: cells.map(|(_, reuse)| reuse),
        sharing: visit.verdict.sharing,
        suggestion: cure.map(wording::options),
        gain: suggestion.map(|it| it.gain),
        block: cure.and_then(|cure| block(cure, site)),
        promise: suggestion.and_then(|it| wording::promise(&it.cure, sums_floats(profile, it))),
        pad: neighbours(profile, site).filter(|_| cure == Some(&Cure::Pad)),
        reason,
    }
}

fn block(cure: &Cure, Site { place, .. }: &Site) -> Option<Block> {
    let (file, line, around) = match cure {
        Cure::Pad => return None,
        Cure::Combine(at) if at.is_call_unseen => (&at.file, at.line, Statement::Lambda),
        Cure::Combine(at) if at.is_around_lambda => (&at.file, at.line, Statement::Call),
        Cure::Combine(at) => (&at.file, at.line, Statement::Loop),
        Cure::Skip { .. } | Cure::Backoff { .. } => (&place.file, place.line, Statement::Update),
    };
    Some(Block { file: file.clone(), line, around })
}

fn sums_floats(profile: &Profile, suggestion: &Suggestion) -> bool {
    let mut parts = suggestion.sites.iter().flat_map(|&site| profile.sites[site].parts());
    parts.any(|part| matches!(&*part.probe.op, "fadd" | "fsub"))
}

fn neighbours(profile: &Profile, site: &Site) -> Option<[Neighbour; 2]> {
    let mut visits = [site.typical()].into_iter().chain(&site.visits);
    let (run, mut pair) = visits.find_map(|it| Some((it.run, it.verdict.neighbours?)))?;
    pair.sort_by_key(|touch| touch.address);
    Some(pair.map(|touch| neighbour(profile, &profile.runs[run], &touch)))
}

pub fn neighbour(profile: &Profile, run: &Run, touch: &Touch) -> Neighbour {
    let (site, symbol) = (&profile.sites[touch.site], run.names.get(&touch.address));
    // The compiler's name holds only if every copy of the site has it.
    let mut written = site.parts().map(|part| &part.probe.variable);
    let written = written.next().filter(|&first| written.all(|other| other == first));
    Neighbour {
        file: site.place.file.clone(),
        line: site.place.line,
        variable: symbol.map(|(name, _)| name.clone()).or_else(|| written?.clone()),
        offset: symbol.map(|&(_, offset)| offset),
        byte_of_line: touch.offsets().start,
    }
}

fn notices(profile: &Profile, gain: Option<f64>) -> Vec<String> {
    let (runs, sites, mut notices) = (&profile.runs, &profile.sites, vec![]);
    if let Some(Run { file, .. }) = runs.iter().find(|run| !run.counted_all) {
        notices.push(format!("{file}: memory ran out, so some atomics were not counted"));
    }
    if runs.iter().any(|run| run.sampled_at_ticks && run.threads > 1) {
        notices.push(
            "perf_event_open was not allowed, so the shares of contended sites may be low".into(),
        );
    }
    let ticks: f64 = runs.iter().map(|run| run.ticks).sum();
    if let Some(Run { file, .. }) = runs.iter().find(|run| !run.kept_signal) {
        notices.push(format!("{file}: the program took SIGURG, so shares and gains are guesses"));
    } else if ticks < ENOUGH_TICKS && !sites.is_empty() {
        notices.push(format!(
            "shares and gains are rough, from {ticks} samples of the time; run longer, or merge \
             several runs"
        ));
    }
    if gain.is_some_and(|gain| gain > LARGEST_SURE_GAIN) {
        notices.push(format!(
            "a gain above {LARGEST_SURE_GAIN}x leaves too little time to sample, and may be several \
             times too low"
        ));
    }
    // Threads that outnumber the processors wait for each other.
    if runs.iter().any(|run| run.running < BUSY * (run.processors / run.threads as f64).min(1.0)) {
        notices.push("the machine was busy, so threads contended less than they could".into());
    }
    if sites.iter().flat_map(Site::parts).any(|part| part.probe.is_unoptimized) {
        notices.push("some sites were compiled at -O0; profile the build that you ship".into());
    }
    let first_start = runs.iter().map(|run| run.started).min();
    for file in sites.iter().map(|site| &site.place.file).collect::<BTreeSet<_>>() {
        if fs::metadata(file).and_then(|it| it.modified()).ok() > first_start {
            notices.push(format!("{file} is newer than the profile, so its lines may have moved"));
        }
    }
    notices
}
