//! Each atomic's machine code, for the HTML page: `audit` reads the compile's object, and line
//! tables say which of its sites is which entry.

use std::collections::HashMap;
use std::path::Path;

use atomcc_audit::{Frame, Options, Site};
use atomcc_codegen::record::{Atomic, Callee, Lowering};

use super::plan::Job;
use super::unit::{starts_with_any, value_of};
use crate::reporting::Listing;

/// Unrolling and inlining make many copies of one atomic, and a few show what they are like.
const COPIES: usize = 3;

/// The atomics of one compile's object.
#[derive(Default)]
pub struct MachineCode {
    sites: Vec<Site>,
    /// The indices of the sites that each line number leads to, in whichever file.
    by_line: HashMap<u32, Vec<usize>>,
    /// Why the code, or some of it, was not read.
    trouble: Option<String>,
}

/// What makes a compiler job write code that `audit` can read, with line tables.
pub fn goal(job: &Job) -> &'static [&'static str] {
    match value_of(job, "-triple").is_some_and(|triple| starts_with_any(triple, &["nvptx"])) {
        // ptxas would take any more debug info as a request not to optimise, and it refuses a comment
        // that names a file outside ASCII.
        true => &["-S", "-debug-info-kind=line-directives-only", "-fno-verbose-asm"],
        false => &["-emit-obj", "-debug-info-kind=line-tables-only", "-dwarf-version=5"],
    }
}

impl MachineCode {
    pub fn read(object: &Path) -> Self {
        let report = match atomcc_audit::read_file(object, Options { listings: true }) {
            Ok(report) => report,
            Err(error) => return Self::missing(error.to_string()),
        };
        let mut by_line: HashMap<_, Vec<_>> = HashMap::new();
        for (index, site) in report.sites.iter().enumerate() {
            for line in site.frames.iter().filter_map(|frame| frame.line) {
                by_line.entry(line).or_default().push(index);
            }
        }
        by_line.values_mut().for_each(Vec::dedup);
        let trouble = report.unread.first().map(|unread| unread.reason.clone());
        Self { sites: report.sites, by_line, trouble }
    }

    pub fn missing(why: String) -> Self {
        Self { trouble: Some(why), ..Self::default() }
    }

    pub fn listing(&self, atomic: &Atomic) -> Listing {
        let (sites, is_certain) = self.sites_of(atomic);
        let shown: Vec<_> = sites.iter().take(COPIES).map(|site| site.listing.join("\n")).collect();
        let mut remarks = Vec::new();
        if sites.is_empty() {
            remarks.push(self.why_none(atomic));
        } else if !is_certain {
            remarks.push("This is the library's line, which other calls may share.".into());
        }
        if sites.len() > COPIES {
            remarks.push(format!("These are {COPIES} of {} copies.", sites.len()));
        }
        Listing { title: "Machine code", code: shown.join("\n...\n"), remark: remarks.join(" ") }
    }

    fn why_none(&self, atomic: &Atomic) -> String {
        let is_ordinary = matches!(&*atomic.op, "load" | "store" | "fence")
            || matches!(atomic.lowering, Lowering::Plain | Lowering::Deleted);
        match &self.trouble {
            Some(why) => format!("The machine code was not read: {why}."),
            None if is_ordinary => {
                "Only read-modify-write instructions and calls are listed.".into()
            }
            None => "The line tables lead from no atomic instruction to this line.".into(),
        }
    }

    /// The entry's sites, and whether the line tables lead from them to the user's own line. They do
    /// not if a function between was not inlined.
    fn sites_of(&self, atomic: &Atomic) -> (Vec<&Site>, bool) {
        let at = &atomic.place;
        let candidates = |line| {
            let indices = self.by_line.get(&line).into_iter().flatten();
            indices.map(|&index| &self.sites[index]).filter(|site| could_be(site, atomic))
        };
        let is_own = |frame: &Frame| {
            is_at(frame, &at.file, at.line)
                && (at.column == 0 || frame.column.is_none_or(|column| column == at.column))
        };
        let is_beneath = |site: &&Site| {
            let is_in =
                |it: &Callee| site.frames.iter().any(|frame| is_at(frame, &it.file, it.line));
            at.chain.last().is_none_or(is_in)
        };
        let mut sites: Vec<_> =
            candidates(at.line).filter(|site| site.frames.iter().any(is_own)).collect();
        let is_certain = !sites.is_empty();
        if let (false, Some(callee)) = (is_certain, at.chain.last()) {
            // A site that is inlined into another line is that line's.
            let is_in_chain =
                |frame: &Frame| at.chain.iter().any(|it| is_at(frame, &it.file, it.line));
            sites.extend(candidates(callee.line).filter(|it| it.frames.iter().all(is_in_chain)));
        }
        prefer(&mut sites, is_beneath);
        // Line tables may have only the short name of a function that was inlined.
        for name in [&at.display_name, &at.function].into_iter().filter(|name| !name.is_empty()) {
            prefer(&mut sites, |site| {
                let inlined = site.frames.iter().filter_map(|frame| frame.function.as_ref());
                inlined.chain([&site.function]).any(|function| function.contains(name))
            });
        }
        prefer(&mut sites, |site| at.chain.iter().any(|it| it.function == site.function));
        (sites, is_certain)
    }
}

/// A line may hold several atomics, and SASS has no columns.
fn could_be(site: &Site, atomic: &Atomic) -> bool {
    let is_access = |op: &str| matches!(op, "load" | "store" | "fence");
    let is_call_or_loop = atomic.has_cas_loop() || atomic.lowering == Lowering::Libcall;
    match &*atomic.op {
        "store" if site.op == "xchg" => true,
        op if is_access(op) => site.op == op || is_call_or_loop,
        _ => !is_access(site.op) || is_call_or_loop,
    }
}

/// The two spell folders in their own ways, so only the files' names are compared. ptxas garbles
/// what is not ASCII, so of such a name only the end is.
fn is_at(frame: &Frame, file: &str, line: u32) -> bool {
    let [own, other] = [&*frame.file, file].map(|path| path.rsplit('/').next().unwrap_or(path));
    let end = other.rsplit_once(|c: char| !c.is_ascii()).map(|(_, end)| end);
    frame.line == Some(line) && end.map_or(own == other, |end| own.ends_with(end))
}

/// Keeps only the sites that pass, if any does.
fn prefer(sites: &mut Vec<&Site>, passes: impl Fn(&&Site) -> bool) {
    if sites.iter().any(&passes) {
        sites.retain(passes);
    }
}
