//! What a table says of an atomic.

use annotate_snippets::renderer::AnsiColor;
use atomcc_codegen::record::Atomic;

use crate::reporting::table::Cell;

/// Each different thing that `word` says of the outcomes.
pub fn of(outcomes: &[&Atomic], word: impl Fn(&Atomic) -> String) -> Cell {
    let mut words = Vec::new();
    for word in outcomes.iter().map(|atomic| word(atomic)) {
        if !words.contains(&word) {
            words.push(word);
        }
    }
    let has_loop = outcomes.iter().any(|it| it.has_cas_loop());
    let colour = if has_loop { AnsiColor::Yellow } else { AnsiColor::Green };
    if words.is_empty() {
        Cell::plain("-".into())
    } else {
        Cell::coloured(words.join(", "), colour)
    }
}

/// As in `native* ~40`.
pub fn lowering_and_cost(atomic: &Atomic) -> String {
    let promise = if atomic.rests_on.is_empty() { "" } else { "*" };
    let estimate = if atomic.cost_is_estimate { "~" } else { "" };
    format!("{}{promise} {estimate}{}", atomic.lowering.name(), atomic.cost)
}

pub const LEGEND: &str =
    "Each figure is a cost in cycles; ~ marks an estimate. * rests on a promise.\n";
