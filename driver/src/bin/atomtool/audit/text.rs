//! An audit for the terminal: each function's atomics, what was not read, and the totals.

use atomcc_audit::{Lowering, Report, Site, Unread};

use super::wording::{headline, noun};
use crate::reporting::{count, visible};

const LOWERINGS: [Lowering; 5] =
    [Lowering::Cas, Lowering::Libcall, Lowering::Llsc, Lowering::Cmpxchg, Lowering::Native];

pub fn render(report: &Report) -> String {
    let mut lines = vec![];
    for sites in report.sites.chunk_by(|a, b| (&a.object, &a.target) == (&b.object, &b.target)) {
        lines.push(format!("{}, for {}", sites[0].object, sites[0].target));
        for sites in sites.chunk_by(|a, b| a.symbol == b.symbol) {
            lines.push(format!("  {}", sites[0].function));
            for site in sites {
                lines.push(format!("    {}: {}", position(site), headline(site)));
                lines.extend(site.listing.iter().map(|line| format!("        {line}")));
            }
        }
        lines.push(String::new());
    }
    lines.extend(report.unread.iter().map(unread));
    lines.push(totals(report));
    lines.iter().map(|line| format!("{}\n", visible(line))).collect()
}

fn position(site: &Site) -> String {
    match (&site.file, site.line) {
        (Some(file), Some(line)) => format!("{file}:{line}"),
        _ => format!("{:#x}", site.address),
    }
}

fn unread(unread: &Unread) -> String {
    let function = unread.function.as_ref().map(|function| format!(", in {function}"));
    format!("unread: {}{}: {}", unread.object, function.unwrap_or_default(), unread.reason)
}

fn totals(report: &Report) -> String {
    let kinds = LOWERINGS.into_iter().filter_map(|lowering| {
        let number = report.sites.iter().filter(|site| site.lowering == lowering).count();
        (number > 0).then(|| count(number, noun(lowering)))
    });
    let mut text = count(report.sites.len(), "atomic");
    if !report.sites.is_empty() {
        text += &format!(": {}", kinds.collect::<Vec<_>>().join(", "));
    }
    if !report.unread.is_empty() {
        text += &format!("; {} unread", count(report.unread.len(), "part"));
    }
    text
}
