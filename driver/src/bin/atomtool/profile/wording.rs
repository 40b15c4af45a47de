//! The words for cures, promises and figures.

use atomcc_codegen::probe::Hindrance;

use super::cure::{Cure, Reason};

/// As the pragma spells them.
pub fn options(cure: &Cure) -> String {
    let (options, needs_reach) = match *cure {
        Cure::Pad => ("pad", false),
        Cure::Skip { is_ordered: false, needs_reach } => ("skip_unchanged(on)", needs_reach),
        Cure::Skip { needs_reach, .. } => ("ordering(relaxed) skip_unchanged(on)", needs_reach),
        Cure::Combine(ref at) if at.needs_reduction => ("combine(reduction)", at.needs_reach),
        Cure::Combine(ref at) => ("combine(on)", at.needs_reach),
        Cure::Backoff { needs_reach } => ("backoff(on)", needs_reach),
    };
    format!("{options}{}", if needs_reach { " reach(calls)" } else { "" })
}

/// `None` if it takes none.
pub fn promise(cure: &Cure, sums_floats: bool) -> Option<String> {
    let promise = match cure {
        Cure::Pad | Cure::Backoff { .. } => return None,
        Cure::Skip { is_ordered: false, .. } => "no fence relies on a write that changes nothing",
        Cure::Skip { .. } => "nothing relies on the block's updates to order other memory",
        Cure::Combine(at) if at.needs_reduction => {
            "while the loop runs, its cells stay alive, no thread touches them except by updates \
             of the same kind whose results are unused, and nothing relies on those for ordering"
        }
        Cure::Combine(_) => {
            "the loop touches its cells only by these updates, and other threads may see them late"
        }
    };
    let reorders = sums_floats && matches!(cure, Cure::Combine(_));
    Some(format!("{promise}{}", if reorders { "; the sum may be reordered" } else { "" }))
}

pub fn reason(reason: Reason) -> String {
    match reason {
        Reason::TooCheap(gain) if gain < 1.01 => "it takes under 1% of the time".into(),
        Reason::TooCheap(gain) => format!("to remove it would gain only {}", times(gain)),
        Reason::Gathered => "its updates are combined already".into(),
        Reason::Unoptimized => "nothing is combined at -O0".into(),
        Reason::GainsLittle(gain) if gain < 1.01 => {
            "its loop is too short, or its cells repeat too seldom, to gather the updates".into()
        }
        Reason::GainsLittle(gain) => {
            format!("an option might gain {}, which is too little to be sure of", times(gain))
        }
        Reason::Synchronises(gain) => format!(
            "an option might gain {}, but it acquires or releases, or the results of updates to its \
             cells are used, so the promise looks false",
            times(gain)
        ),
        Reason::ActsOnOldValue => {
            "its CAS loop acts on the old value, so it cannot be gathered".into()
        }
        Reason::UsesResult => "its result is used, so each update must reach the cell".into(),
        Reason::Hindered(Hindrance::OtherAccess) => {
            "its loop also reads or changes that data in another way, which `combine` forbids"
                .into()
        }
        Reason::Hindered(Hindrance::Rounds) => {
            "its loop meets other threads in each trip, and they may look at its cells".into()
        }
        Reason::Hindered(Hindrance::Unsuited) => {
            "`combine` does not gather an update of this kind".into()
        }
        Reason::Hindered(Hindrance::Conditional) => {
            "its CAS loop compares with the old value, and other code may rely on the outcome"
                .into()
        }
        Reason::Hindered(Hindrance::Declined) => {
            "`combine` would decline it; under the pragma, `-Rpass=atomcc` says why".into()
        }
        Reason::NoLoop => "no loop was found that `combine` would gather it over".into(),
    }
}

pub fn times(ratio: f64) -> String {
    let places = if ratio < 1.2 { 2 } else { usize::from(ratio < 10.0) };
    format!("{ratio:.places$}x")
}

pub fn percent(part: f64) -> String {
    let places = usize::from(part > 0.0 && !(0.0995..0.9995).contains(&part) && part < 0.5);
    format!("{:.places$}%", 100.0 * part)
}

/// As in `4,000,000`.
pub fn grouped(number: u64) -> String {
    match (number / 1000, number % 1000) {
        (0, last) => last.to_string(),
        (rest, last) => format!("{},{last:03}", grouped(rest)),
    }
}

/// An estimate that is large keeps two digits.
pub fn roughly(number: f64) -> String {
    if number < 999.5 {
        return format!("{number:.0}");
    }
    let unit = 10_f64.powf(number.log10().floor() - 1.0);
    format!("~{}", grouped(((number / unit).round() * unit) as u64))
}

pub fn duration(seconds: f64) -> String {
    if seconds < 1.0 { format!("{:.0} ms", seconds * 1e3) } else { format!("{seconds:.1} s") }
}
